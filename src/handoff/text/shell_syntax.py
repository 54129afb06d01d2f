"""Splits a shell line into the simple commands that it would run. Nothing is expanded."""

import re
from typing import NamedTuple

_LONGEST_LINE = 500_000
_WORD_END = r"(?=[\s;&|()<>]|\Z)"
_BLANKS = r"(?:[^\S\n]+|\\\r?\n)*(?:#.*)?"
_SEPARATOR = r"&&|\|\||\|&?|;;&?|;&|;|&(?!>)|\n"
_REDIRECTION = r"(?:\d*(?:<<<|<<-?|>>|[<>]&|>\||<>|[<>])|&>>?)(?!\()"
_PLAIN = r"""[^\s;&|()<>'"`$\\]+"""
_CLOSERS = ("}", "fi", "done", "esac")
_OPENERS = {"{": "}", "if": "fi", "while": "done", "until": "done"}
_CONNECTIVES = ("then", "else", "elif", "do", "!")
_ENDS_OF_CASE = (";;", ";;&", ";&")
_ESCAPES_IN_QUOTES = {'\\"': '"', "\\$": "$", "\\`": "`", "\\\\": "\\", "\\\n": ""}
_NEED_MORE = ("&&", "||", "|", "|&")


class SimpleCommand(NamedTuple):
    words: list[str]  # as its program gets them, but with variables and substitutions as they were typed
    redirected: dict[str, str]  # the word after each operator. That of a here-document is its text, under "<<"
    ends_with: str = ""  # the separator after it


class _Unparsable(Exception):
    pass


class _HereDocument(NamedTuple):
    delimiter: str
    may_be_indented: bool
    redirected: dict[str, str]  # of its command


def simple_commands(line: str) -> list[SimpleCommand]:
    """Return a line's commands, also those in substitutions. There are none if a shell could not parse it."""
    if len(line) > _LONGEST_LINE:
        return []
    try:
        return _Scanner(line).all_commands()
    except (_Unparsable, RecursionError):
        return []


class _Scanner:
    """Each method reads one construct, and leaves the position behind it."""

    def __init__(self, text: str) -> None:
        self._text, self._at = text, 0
        self._found: list[SimpleCommand] = []
        self._uncalled: dict[str, list[SimpleCommand]] = {}  # the bodies of functions
        self._awaited: list[_HereDocument] = []
        self._open_substitutions = 0

    def all_commands(self) -> list[SimpleCommand]:
        self._commands_until("")
        return self._found

    def _take(self, pattern: str) -> str:
        found = re.compile(pattern).match(self._text, self._at)
        if found is None:
            return ""
        self._at = found.end()
        return found[0]

    def _take_text(self, text: str) -> bool:
        is_there = self._text.startswith(text, self._at)
        self._at += len(text) if is_there else 0
        return is_there

    def _expect(self, pattern: str) -> str:
        if text := self._take(pattern):
            return text
        raise _Unparsable

    def _peek(self, length: int = 1) -> str:
        return self._text[self._at : self._at + length]

    def _bare_word(self) -> str:
        """Return the next word without reading it, if it has no quoting and so may be a keyword."""
        found = re.compile(_PLAIN).match(self._text, self._at)
        return found[0] if found and self._text[found.end() : found.end() + 1] not in tuple("'\"`$\\") else ""

    # Commands.

    def _commands_until(self, *closers: str) -> str:
        """Read commands up to one of the closers, and return it. The empty one is the end of the text."""
        has_command = needs_command = False
        while True:
            self._take(_BLANKS)
            separator = self._take(_SEPARATOR)
            if separator == "\n":
                self._here_documents()
            elif (closer := self._closer(separator)) is not None:
                if needs_command or closer not in closers:
                    raise _Unparsable
                return closer
            elif not separator:
                self._command()
                has_command, needs_command = True, False
                continue
            elif not has_command:
                raise _Unparsable
            if has_command:
                self._end_command(separator)
                has_command, needs_command = False, separator in _NEED_MORE

    def _closer(self, separator: str) -> str | None:
        if separator:
            return separator if separator in _ENDS_OF_CASE else None
        word = self._bare_word() or self._peek()
        if word not in ("", ")", *_CLOSERS):
            return None
        self._at += len(word)
        return word

    def _end_command(self, separator: str) -> None:
        if self._found and not self._found[-1].ends_with:
            self._found[-1] = self._found[-1]._replace(ends_with=separator)

    def _command(self) -> None:
        word = self._bare_word()
        if word in _CONNECTIVES or (word == "time" and re.match(r"time +[({]", self._peek(20))):
            self._at += len(word)
        elif word in _OPENERS:
            self._at += len(word)
            self._commands_until(_OPENERS[word])
        elif word in ("for", "select"):
            self._loop_over_words()
        elif word == "case":
            self._case()
        elif word == "[[":
            self._words_until(r"\]\]" + _WORD_END, passing=r"[\s;&|()<>]+")
        elif self._peek(2) == "((":
            self._arithmetic()
        elif self._take_text("("):
            self._commands_until(")")
        elif word == "function":
            self._function(self._expect(r"function\s+[\w:.-]+(?: *\( *\))?").split()[1].partition("(")[0])
        else:
            self._simple_command()

    def _simple_command(self) -> None:
        command = SimpleCommand([], {})
        while True:
            self._take(_BLANKS)
            if operator := self._take(_REDIRECTION):
                self._redirection(operator, command.redirected)
            elif (word := self._word()) is not None:
                command.words.append(word)
            else:
                break
        if self._peek() == "(":
            self._expect(r"\( *\)")
            if len(command.words) != 1:
                raise _Unparsable
            self._function(command.words[0])
        elif command.words:
            self._found += [*self._uncalled.pop(command.words[0], []), command]

    def _function(self, name: str) -> None:
        """Read a function's body, which runs only if the line goes on to call it."""
        start = len(self._found)
        self._take(r"\s+")
        self._command()
        self._uncalled[name] = self._found[start:]
        del self._found[start:]

    def _loop_over_words(self) -> None:
        self._take(r"\w+\s*")
        if self._peek(2) == "((":
            self._arithmetic()
            self._take(r" *;")
        else:
            self._words_until(r"[;\n]", passing=_BLANKS)
        self._commands_until("done")

    def _case(self) -> None:
        self._words_until("in" + _WORD_END, passing=r"\s+")
        while True:
            self._take(r"(?:\s+|#.*)*\(?")
            if self._take("esac" + _WORD_END):
                return
            self._words_until(r"\)", passing=r"[ \t|]+")
            if self._commands_until("esac", *_ENDS_OF_CASE) == "esac":
                return

    def _words_until(self, end: str, passing: str) -> None:
        """Read words that are no command, though a substitution among them is."""
        while not self._take(end):
            if not self._take(passing) and self._word() is None:
                raise _Unparsable

    def _redirection(self, operator: str, redirected: dict[str, str]) -> None:
        self._take(_BLANKS)
        word = self._word()
        if word is None:
            raise _Unparsable
        if operator.lstrip("0123456789") in ("<<", "<<-"):
            self._awaited.append(_HereDocument(word.replace("\\", ""), operator.endswith("-"), redirected))
        else:
            redirected[operator] = word

    def _here_documents(self) -> None:
        for document in self._awaited:
            indent = r"\t*" if document.may_be_indented else ""
            ending = r"(?=\r?$|\))" if self._open_substitutions else r"(?=\r?$)"
            last_line = re.compile(f"(?m)^{indent}{re.escape(document.delimiter)}{ending}")
            found = last_line.search(self._text, self._at)
            end, after = found.span() if found else (len(self._text), len(self._text))
            document.redirected["<<"] = self._text[self._at : end]
            self._at = after
        self._awaited = []

    # Words.

    def _word(self) -> str | None:
        parts: list[str] = []
        while (part := self._part_of_word(parts[-1] if parts else "")) is not None:
            parts.append(part)
        return "".join(parts) if parts else None

    def _part_of_word(self, previous: str) -> str | None:
        if plain := self._take(_PLAIN):
            return plain
        start, first = self._at, self._peek()
        if first == "'":
            return self._expect("'[^']*'")[1:-1]
        if self._peek(2) == "$'":
            return self._expect(r"(?s)\$'(?:\\.|[^'\\])*'")[2:-1]
        if self._take_text('"'):
            return self._double_quoted()
        if first == "\\":
            return self._escaped()
        if first in ("$", "`") or self._peek(2) in ("<(", ">("):
            return self._substitution()
        if first == "(" and previous.endswith(("=", "@", "!", "?", "*", "+")):  # an array, or a pattern
            self._at += 1
            self._words_until(r"\)", passing=r"[\s|]+|#.*")
            return self._text[start : self._at]
        return None

    def _escaped(self) -> str:
        """A backslash before a letter stays, as in a Windows path."""
        pair = self._take(r"(?s)\\(?:\r\n|.)?")
        if pair.endswith("\n"):
            return ""
        return pair if re.fullmatch(r"\\[\w.]?", pair) else pair[1]

    def _double_quoted(self) -> str:
        parts = []
        while not self._take_text('"'):
            if self._peek() in ("$", "`"):
                parts.append(self._substitution())
            else:
                part = self._expect(r'(?s)[^"$`\\]+|\\.')
                parts.append(_ESCAPES_IN_QUOTES.get(part, part))
        return "".join(parts)

    def _substitution(self) -> str:
        """Read what starts with a dollar sign, a backtick or `<(`, and return it as it was typed."""
        start = self._at
        if self._peek() == "`":
            inner = self._expect(r"(?s)`(?:\\.|[^`\\])*`")[1:-1]
            self._found += _Scanner(inner.replace("\\`", "`")).all_commands()
        elif self._peek(3) == "$((":
            self._at += 1
            self._arithmetic()
        elif self._peek(2) in ("$(", "<(", ">("):
            self._at += 2
            awaited, self._awaited = self._awaited, []
            self._open_substitutions += 1
            self._commands_until(")")
            self._open_substitutions -= 1
            self._awaited = awaited + self._awaited
        elif self._take_text("${"):
            self._expansion()
        else:
            self._at += 1
        return self._text[start : self._at]

    def _expansion(self) -> None:
        while not self._take_text("}"):
            if self._peek() in ("$", "`"):
                self._substitution()
            elif self._take_text('"'):
                self._double_quoted()
            else:
                self._expect(r"""(?s)[^}$`"'\\]+|\\.|'[^']*'""")

    def _arithmetic(self) -> None:
        self._at += 1
        depth = 1
        while depth:
            if self._peek() in ("$", "`"):
                self._substitution()
            else:
                depth += {"(": 1, ")": -1}.get(self._expect(r"[()]|[^()$`]+"), 0)
