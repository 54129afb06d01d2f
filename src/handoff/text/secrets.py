"""Finds credentials, so that they become `[redacted]` before anything is written."""

import re
from collections.abc import Iterator
from itertools import chain

from handoff.text import secret_formats, secret_names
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


def find_secrets(text: str) -> list[tuple[int, int]]:
    """Return the spans of credentials, in order and not overlapping."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_candidates(text)):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def redact(text: str) -> str:
    if not text:
        return text
    parts, position = [], 0
    for start, end in find_secrets(text):
        parts += [text[position:start], REDACTED]
        position = end
    return "".join(parts) + text[position:]


def _candidates(text: str) -> Iterator[tuple[int, int]]:
    lowered = text.lower()
    spans = chain(secret_formats.find(text, lowered), secret_names.find(text) if _has_a_name(lowered) else ())
    if not any(mark in lowered for mark in _ALLOWED):
        return spans
    lines = [found.span() for found in re.finditer(".+", text) if any(mark in found[0].lower() for mark in _ALLOWED)]
    return (span for span in spans if not any(start <= span[0] < end for start, end in lines))


def _has_a_name(lowered: str) -> bool:
    return any(map(lowered.replace("author: ", "").__contains__, _NAMES))  # every entry has that word


def displayed(text: str, budget: int = 200) -> str:
    """Return a name or subject from git as one safe line."""
    return clip(one_line(redact(clean(text))), budget)
