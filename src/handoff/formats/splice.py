"""Puts an entry into the log without touching a byte around it."""

from handoff.text.strings import newline_of

ENTRIES_MARK = b"<!-- handoff:entries"
EARLIER_MARK = b"<!-- handoff:earlier -->"
EARLIER_LINE = b"**Earlier entries** " + EARLIER_MARK


def gap_after(text: bytes, newline: bytes) -> bytes:
    """Return what must follow `text` for there to be a blank line after it."""
    ending = text[-4:].replace(b"\r", b"")
    return b"" if not text or ending.endswith(b"\n\n") else newline * (1 if ending.endswith(b"\n") else 2)


def needs_divider(following: bytes) -> bool:
    """Return whether this text, put below one of our entries, would be read as part of it."""
    first_line = following.partition(b"\n")[0]
    return bool(following) and not first_line.startswith((b"## ", b"# ")) and EARLIER_MARK not in first_line


def prepend(data: bytes, top: int, entries: list[str], replacing: tuple[int, int] | None = None) -> bytes:
    """Insert entries at offset `top`. `replacing` is the span of an earlier version of one of them."""
    newline = newline_of(data)
    view = memoryview(data)
    below = [view[top : replacing[0]], view[replacing[1] :]] if replacing else [view[top:]]
    following = b"".join(bytes(part[:200]) for part in below)
    block = "\n".join(entries).encode().replace(b"\n", newline) + (newline if following else b"")
    if needs_divider(following):
        block += EARLIER_LINE + newline * 2
    return b"".join([view[:top], gap_after(data[max(top - 4, 0) : top], newline), block, *below])
