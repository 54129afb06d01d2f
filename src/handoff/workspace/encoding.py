"""Files as people save them: read as UTF-8, and written back in their own form."""

import codecs
import re
from typing import NamedTuple

from handoff.errors import HandoffError

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CHUNK = 1 << 20


class Form(NamedTuple):
    encoding: str = "utf-8"
    bom: bytes = b""
    bare_cr: bool = False  # lines end in CR alone

    def encode(self, data: bytes) -> bytes:
        if self.bare_cr:
            data = data.replace(b"\n", b"\r")
        if self.encoding != "utf-8":
            # Markdown reads &#8212; as the dash that CP949 lacks.
            data = data.decode().encode(self.encoding, "xmlcharrefreplace")
        return self.bom + data if self.bom else data


def decode(raw: bytes, name: str, legacy: str = "") -> tuple[bytes, Form]:
    """The content as UTF-8. `legacy` is the configured encoding of files that are not Unicode."""
    bom, encoding = next(((bom, codec) for bom, codec in _BOMS if raw.startswith(bom)), (b"", ""))
    data = raw[len(bom) :] if bom else raw
    encoding = encoding or _unmarked_utf16(data) or "utf-8"
    try:
        if encoding == "utf-8":
            _validate(data)
        else:
            data = data.decode(encoding).encode()
    except UnicodeError:
        if encoding == "utf-8" and (line := _only_bad_line(data)):
            hint = "retype that line; it was added in another encoding, as PowerShell's >> does"
            raise HandoffError(f"{name} is UTF-8 except at line {line}", hint) from None
        if bom or not legacy:
            raise _unreadable(name, encoding) from None
        data, encoding = _from_legacy(raw, name, legacy), legacy
    bare_cr = b"\n" not in data and b"\r" in data
    return (data.replace(b"\r", b"\n") if bare_cr else data), Form(encoding, bom, bare_cr)


def _unmarked_utf16(data: bytes) -> str:
    even, odd = data[:2000:2].count(0), data[1:2000:2].count(0)
    if len(data) % 2 or max(even, odd) * 10 <= min(len(data), 2000) or min(even, odd) * 4 > max(even, odd):
        return ""
    return "utf-16-le" if odd > even else "utf-16-be"


def _validate(data: bytes) -> None:
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start in range(0, len(data), _CHUNK):
        decoder.decode(data[start : start + _CHUNK], final=start + _CHUNK >= len(data))


def _only_bad_line(data: bytes) -> int:
    """Where a file that is plainly UTF-8 first goes wrong. 0 if it looks like another encoding throughout."""
    text = data.decode(errors="replace")
    bad = text.count("\ufffd")
    good = len(text) - len(text.encode("ascii", "ignore")) - bad
    return text.count("\n", 0, text.find("\ufffd")) + 1 if good >= max(2 * bad, 3) else 0


def _from_legacy(raw: bytes, name: str, encoding: str) -> bytes:
    def character(reference: re.Match[str]) -> str:
        number = int(reference[1])
        is_character = 0x9F < number < 0x110000 and not 0xD800 <= number <= 0xDFFF
        return chr(number) if is_character and not chr(number).encode(encoding, "ignore") else reference[0]

    try:
        return re.sub(r"&#([1-9]\d{2,6});", character, raw.decode(encoding)).encode()
    except UnicodeError:
        raise HandoffError(
            f"{name} is neither UTF-8 nor {encoding}", "correct `encoding` in .handoff.toml, or save it as UTF-8"
        ) from None


def _unreadable(name: str, encoding: str) -> HandoffError:
    if encoding != "utf-8":
        return HandoffError(f"{name} starts as {encoding} but does not go on so", "save it as UTF-8")
    return HandoffError(
        f"{name} is not UTF-8, and its encoding cannot be told for certain",
        'save it as UTF-8, or name the encoding in .handoff.toml, as in encoding = "cp949" or "latin-1"',
    )


def repaired(argument: str) -> str:
    """A command-line argument that came in the locale's encoding and not in UTF-8."""
    if argument.isascii():
        return argument
    raw = argument.encode("utf-8", "surrogateescape")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        import locale

        return raw.decode(locale.getencoding(), "replace")
