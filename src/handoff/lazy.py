"""Puts off the cost of a module or a pattern until it is used. Most of a run would go to those that it never uses."""

import re
import sys
from types import ModuleType

from handoff.light_typing import TYPE_CHECKING


def defer(*names: str) -> None:
    """Make `import` give these modules at once, and load each when one of its names is first read."""
    for name in names:
        sys.modules.setdefault(name, _Deferred(name))


class _Deferred(ModuleType):
    # importlib's LazyLoader will not do: it searches for the file at once, and an `import` statement sets it off.
    def __getattr__(self, name: str) -> object:
        if name == "__file__":  # `inspect` asks every module
            raise AttributeError(name)
        if sys.modules.get(self.__name__) is self:
            sys.modules.pop(self.__name__, None)
        __import__(self.__name__)
        module = sys.modules[self.__name__]
        vars(self).update(vars(module))
        return getattr(module, name)


if TYPE_CHECKING:
    LazyPattern = re.compile
else:

    class LazyPattern:
        """A pattern that is compiled when it is first used."""

        def __init__(self, source):
            self._source = source

        def __getattr__(self, name):
            vars(self)[name] = getattr(re.compile(self._source), name)
            return vars(self)[name]
