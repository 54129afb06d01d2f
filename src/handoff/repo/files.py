"""Reading a user's file, and replacing it in one step with its link, mode and form kept."""

import codecs
import errno
import json
import os
import re
import stat
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from handoff.errors import HandoffError
from handoff.text.strings import newline_of

MEGABYTE = 1024 * 1024
_RENAME_RETRIES = 40 if os.name == "nt" else 0


class ChangedMeanwhile(HandoffError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} keeps changing while it is being written", "close what is writing it, and try again")


class NotUtf8(HandoffError):
    """A file is neither Unicode nor in the configured encoding."""


class Form(NamedTuple):
    """How a file was saved."""

    encoding: str = "utf-8"
    has_bom: bool = False
    bare_cr: bool = False  # lines end in CR alone


class Content(NamedTuple):
    data: bytes  # UTF-8, without a byte-order mark
    form: Form

    @property
    def text(self) -> str:
        return self.data.decode()


class TextFile(NamedTuple):
    """A file as it was read. A missing one is empty, with no stamp."""

    path: Path  # with links resolved, so that replacing it leaves them links
    name: str
    data: bytes
    form: Form
    stamp: str

    @property
    def text(self) -> str:
        return self.data.decode()

    def with_own_line_ends(self, text: str) -> bytes:
        return text.encode().replace(b"\n", newline_of(self.data))


def decode(raw: bytes, name: str, configured: str = "", *, is_markdown: bool = True) -> Content:
    """Return what a file holds. `configured` is the encoding that the user has named for files that are not Unicode."""
    # A file that we make is UTF-8, also beside one in the configured encoding.
    for encoding in filter(None, (_unicode_encoding(raw), configured)):
        with suppress(UnicodeError):
            text = raw.decode(encoding)
            form = Form(encoding, has_bom=text.startswith("\ufeff"), bare_cr="\n" not in text and "\r" in text)
            if form == Form() and encoding != configured:
                return Content(raw, form)  # as most files are; converting a large log is a tenth of an `end`
            text = text.removeprefix("\ufeff")
            if form.bare_cr:
                text = text.replace("\r", "\n")
            if is_markdown and encoding == configured:
                text = _without_references(text, encoding)
            return Content(text.encode(), form)
    line = raw.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1
    raise NotUtf8(
        f"{name} is not UTF-8: it may be UTF-8 except at line {line}, or in another encoding",
        'retype that line, or name the encoding in .handoff.toml, as in encoding = "cp949"',
    )


def encode(data: bytes, form: Form) -> bytes:
    """Return UTF-8 content as a file of this form holds it."""
    if form == Form():
        return data
    text = data.decode()
    if form.bare_cr:
        text = text.replace("\n", "\r")
    if form.has_bom:
        text = "\ufeff" + text
    # Markdown reads &#8212; as the dash that CP949 lacks.
    return text.encode(form.encoding, "xmlcharrefreplace")


def _unicode_encoding(raw: bytes) -> str:
    """Return the name of a file's Unicode encoding with its byte order, which writing it back has to keep."""
    if encoding := _utf_16_by_line_ends(raw[:4096]):
        return encoding
    # It goes by the byte-order mark, or else by where the first zero bytes are. That fits any text, not only JSON.
    encoding = json.detect_encoding(raw).removesuffix("-sig")
    if encoding not in ("utf-16", "utf-32"):
        return encoding
    is_big_endian = raw.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return f"{encoding}-be" if is_big_endian else f"{encoding}-le"


def _utf_16_by_line_ends(start: bytes) -> str:
    """Return which UTF-16 a file's start is in, if any. Its first character may have no zero byte to tell by."""
    # Line ends of one byte, and runs of zeros, are signs of another encoding.
    if b"\0" not in start or re.search(rb"\r\n|\n[\n#-]|\0\0\0", start) or _is_plainly_utf_8(start):
        return ""
    return next((encoding for encoding in ("utf-16-le", "utf-16-be") if "\n" in start.decode(encoding, "ignore")), "")


def _is_plainly_utf_8(start: bytes) -> bool:
    """A stray zero beside a line end looks like UTF-16. But there, a space between words has a zero beside it too."""
    if start.startswith(codecs.BOM_UTF8):
        return True
    try:
        text = codecs.getincrementaldecoder("utf-8")().decode(start)  # which may end within a character
    except UnicodeError:
        return False
    return re.search(r"[^\0- ]{2} [^\0- ]{2}", text) is not None


def _without_references(text: str, encoding: str) -> str:
    """Undo the `&#8212;` that `encode` writes for a character that the encoding lacks."""

    def character(reference: re.Match[str]) -> str:
        number = int(reference[1])
        is_character = 0x9F < number < 0x110000 and not 0xD800 <= number <= 0xDFFF
        if is_character and not chr(number).encode(encoding, "ignore"):
            return chr(number)
        return reference[0]

    return re.sub(r"&#([1-9]\d{2,6});", character, text)


def stamp_of(path: str | os.PathLike[str]) -> str:
    """Return a text that changes whenever the file does. It is empty for a missing file."""
    return stamp_from(status_of(path))


def status_of(path: str | os.PathLike[str]) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except OSError:
        return None


def stamp_from(status: os.stat_result | None) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}" if status else ""


def is_writable(path: Path) -> bool:
    """Return whether a file may be written. The mode counts even for root, as someone has set it on purpose."""
    return bool(path.stat().st_mode & 0o222) and os.access(path, os.W_OK)


def is_behind_sandbox(path: Path) -> bool:
    """Return whether something may not be written although its owner and its mode allow that."""
    status = None if os.access(path, os.W_OK) else status_of(path)
    return status is not None and is_own(status) and bool(status.st_mode & stat.S_IWUSR)


def is_own(status: os.stat_result) -> bool:
    return not hasattr(os, "getuid") or status.st_uid == os.getuid()


def sandbox_error(name: str) -> HandoffError:
    return HandoffError(
        f"a sandbox or a read-only mount keeps this command from writing {name}",
        "run it outside the sandbox, or start the agent in the repository's root",
    )


def inside(root: Path, name: str) -> Path:
    """Return the real path of a name in the repository. A clone's links must not lead us anywhere else."""
    path = Path(os.path.realpath(root / name))
    parts = path.relative_to(root).parts if path.is_relative_to(root) else ()
    # Windows takes `.GIT.` for `.git`.
    is_internal = any(part.lower().rstrip(". ") in (".git", ".handoff") for part in parts)
    if not parts or is_internal:
        raise HandoffError(
            f"{name} leads outside the repository's own files", "name or link a file inside the repository"
        )
    return path


def read(path: Path, name: str, limit: int, configured: str = "") -> TextFile:
    """Return a file of at most `limit` bytes. `configured` is as for `decode`."""
    stamp = stamp_of(path)
    if not stamp:
        return TextFile(path, name, b"", form=Form(), stamp="")
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise HandoffError(f"{name} is not a regular file", "move it out of the way")
    if status.st_size > limit:
        raise HandoffError(
            f"{name} is larger than the limit of {limit // MEGABYTE} MB", "move its older part to another file"
        )
    data, form = decode(path.read_bytes(), name, configured)
    return TextFile(path, name, data, form=form, stamp=stamp)


def stage(file: TextFile, data: bytes, staged: Path) -> None:
    """Write the new content to a file of its own. This is the step that a full disk fails."""
    mode = stat.S_IMODE(file.path.stat().st_mode) if file.stamp else None
    if is_behind_sandbox(file.path):
        raise sandbox_error(file.name)
    # Renaming over a read-only file would succeed, so the mode has to be honoured here.
    if mode is not None and not is_writable(file.path):
        raise HandoffError(f"{file.name} is read-only", f"make it writable (chmod u+w {file.name})")
    write_new(staged, encode(data, file.form), durable=True)
    if mode is not None:
        os.chmod(staged, mode)


def write_new(path: Path, raw: bytes, durable: bool = False) -> None:
    path.unlink(missing_ok=True)
    try:
        with open(path, "xb") as stream:
            stream.write(raw)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
    except OSError:
        path.unlink(missing_ok=True)
        raise


def rename(source: Path, target: Path) -> None:
    """Replace a file, and on Windows wait for a reader that has it open."""
    for _ in range(_RENAME_RETRIES):
        with suppress(PermissionError):
            os.replace(source, target)
            return
        time.sleep(0.05)
    os.replace(source, target)


def find_program(name: str, environment: dict[str, str] | None = None) -> str | None:
    """Return a program on PATH. On Windows `shutil.which` would prefer a file that lies in the repository."""
    endings = ["", *os.environ.get("PATHEXT", "").split(";")] if os.name == "nt" else [""]
    for folder in filter(os.path.isabs, os.get_exec_path(environment)):
        for ending in reversed(endings):
            path = Path(folder, name + ending)
            if path.is_file() and os.access(path, os.X_OK):
                return str(path)
    return None


def swap_in(staged: Path, target: Path) -> None:
    """Put a staged file in the target's place in one step, also from another file system."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        rename(staged, target)
    except OSError as error:
        # Device numbers cannot tell this beforehand: a sandbox mounts folders of one file system apart.
        if error.errno != errno.EXDEV:
            raise
        sibling = target.with_name(f".{target.name}.handoff-tmp")
        write_new(sibling, staged.read_bytes(), durable=True)
        os.chmod(sibling, stat.S_IMODE(staged.stat().st_mode))
        rename(sibling, target)
        staged.unlink()
    # Makes the rename survive a power cut. Windows cannot open a folder, and does not need it.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def replace(file: TextFile, data: bytes, staged: Path) -> None:
    """Replace one file, unless it has changed since it was read. The caller holds the lock."""
    stage(file, data, staged)
    try:
        if stamp_of(file.path) != file.stamp:
            raise ChangedMeanwhile(file.name)
        swap_in(staged, file.path)
    finally:
        staged.unlink(missing_ok=True)
