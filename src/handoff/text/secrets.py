"""Finds credentials, so that they become `[redacted]` before anything is written."""

import re

from handoff.text import secret_formats, secret_names
from handoff.text.secret_values import Extent
from handoff.text.strings import clean, clip, one_line

REDACTED = "[redacted]"
# With one of these on it, a line is left alone. They are the marks that gitleaks and detect-secrets honour.
_ALLOWED = ("gitleaks:allow", "pragma: allowlist secret")
# `secret_names` finds nothing without one of these, and most texts have none.
_NAMES = (
    *("pass", "pw", "secret", "token", "key", "auth", "cred", "sessid", "sess_id", "sessionid", "session_id"),
    *("sig", "salt", "psk", "hmac", "login", "log in", "bearer", "seed", " -p "),
    *("비밀번호", "비번", "패스워드", "암호", "토큰", "시크릿", "키"),
    *("パスワード", "トークン", "キー", "鍵", "シークレット", "密码", "密碼", "口令", "令牌", "密钥", "秘钥"),
)
# Every entry names its author. That is only worth a closer look if a long word follows.
_PLAIN_AUTHOR = r"author: (?![^·\n]{0,80}?[\w+/~.-]{24})"


def find_secrets(text: str) -> list[Extent]:
    """Return the extents of credentials, in order and not overlapping."""
    extents: list[Extent] = []
    for start, end in sorted(_candidates(text)):
        if extents and start <= extents[-1][1]:
            extents[-1] = (extents[-1][0], max(end, extents[-1][1]))
        else:
            extents.append((start, end))
    return extents


def redact(text: str, keeps_lines: bool = False) -> str:
    """Return the text with `[redacted]` in place of each credential. With `keeps_lines`, no line changes its number."""
    parts = []
    position = 0
    for start, end in find_secrets(text):
        parts += [text[position:start], REDACTED, "\n" * text.count("\n", start, end) if keeps_lines else ""]
        position = end
    return "".join(parts) + text[position:]


def _candidates(text: str) -> list[Extent]:
    lowered = text.lower()
    extents = list(secret_formats.find(text, lowered))
    if _has_a_name(lowered):
        extents += secret_names.find(text)
    if not _is_allowed(lowered):
        return extents
    allowed_lines = [range(*line.span()) for line in re.finditer(".+", text) if _is_allowed(line[0].lower())]
    return [(start, end) for start, end in extents if not any(start in line for line in allowed_lines)]


def _is_allowed(lowered: str) -> bool:
    return any(mark in lowered for mark in _ALLOWED)


def _has_a_name(lowered: str) -> bool:
    lowered = re.sub(_PLAIN_AUTHOR, "", lowered)
    return any(name in lowered for name in _NAMES)


def displayed(text: str, budget: int = 200) -> str:
    """Return a name or subject from git as one safe line."""
    return clip(one_line(redact(clean(text))), budget)
