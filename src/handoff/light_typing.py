"""The names of `typing` that the hooks need. A type checker sees the real ones.

Loading `typing`, and compiling a constructor for each named tuple, would be a fifth of a hook's time.
"""

from collections import namedtuple
from operator import itemgetter
from types import GenericAlias

__all__ = ["TYPE_CHECKING", "Any", "ClassVar", "Generic", "NamedTuple", "TypeVar"]

_WORTH_COMPILING = 50
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Generic, NamedTuple, TypeVar
else:

    class Generic:
        __class_getitem__ = classmethod(GenericAlias)

    Any, ClassVar = object, Generic

    def TypeVar(name):
        return object

    class NamedTuple(tuple):
        _made = 0

        def __init_subclass__(cls):
            cls._fields = cls.__match_args__ = tuple(cls.__annotations__)
            cls._field_defaults = {name: vars(cls)[name] for name in cls._fields if name in vars(cls)}
            for index, name in enumerate(cls._fields):
                setattr(cls, name, property(itemgetter(index)))

        def __new__(cls, /, *values, **named):
            cls._made += 1
            if cls._made == _WORTH_COMPILING:
                cls.__new__ = namedtuple(cls.__name__, cls._fields, defaults=cls._field_defaults.values()).__new__
            for name in cls._fields[len(values) :]:
                if name not in named and name not in cls._field_defaults:
                    raise TypeError(f"{cls.__name__} needs {name}")
                values += (named.pop(name) if name in named else cls._field_defaults[name],)
            if named or len(values) > len(cls._fields):
                raise TypeError(f"{cls.__name__} has only the fields {cls._fields}")
            return tuple.__new__(cls, values)

        _make = classmethod(tuple.__new__)

        def _replace(self, /, **changes):
            changed = self._make(map(changes.pop, self._fields, self))
            if changes:
                raise TypeError(f"{type(self).__name__} has only the fields {self._fields}")
            return changed

        def __setattr__(self, name, value):
            raise AttributeError(f"{type(self).__name__} cannot be changed")

        def _asdict(self):
            return dict(zip(self._fields, self, strict=True))

        def __getnewargs__(self):
            return tuple(self)

        def __repr__(self):
            return f"{type(self).__name__}({', '.join(map('{}={!r}'.format, self._fields, self))})"
