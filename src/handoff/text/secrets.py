"""Finds credentials, so that they become `[redacted]` before anything is written."""

import re
from collections.abc import Iterator

from handoff.text.strings import clean, clip, one_line

REDACTED = "[redacted]"

_NAMES = ("pass", "pwd", "secret", "token", "key", "비밀번호", "パスワード", "密码")
_ASSIGNMENT = (
    r"(?i)(?P<name>password|passwd|(?<=_)pwd|(?<=_)pass(?==)|(?-i:(?<=[A-Z]_)KEY(?==))|passphrase|secret|token|비밀번호|パスワード|密码"
    r"|(?:api|access|secret|private|account|auth|signing|encryption)[_ -]?key)(?:_base)?"
    r"""["'`*]{0,2}[ \t]{0,8}(?P<sign>:=|=>|=(?!=)|[:：])\*{0,2}[ \t]{0,8}"""
    r"""(?:(?P<quote>["'`])(?P<quoted>[^\n"'`]{4,512})(?P=quote)|(?P<bare>[^\s"'`,;<>]{4,}))"""
)
# Each pattern stands behind words that it cannot match without, so most texts compile none of them.
# The secret is the group named `secret`, or else the whole match.
_FORMATS = (
    (
        ("private key",),
        r"-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:\s|\\n|>){1,64}(?:[A-Za-z0-9+/=]{16,}|[\w-]{1,24}: [^\n]{1,80}"
        r"|[A-Za-z0-9+/=]{1,15}(?=[\s>\\n]{1,64}(?:-----END|=))))*"
        r"(?:(?:\s|\\n|>){0,64}-----END [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----)?",
    ),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"(?a)\bgh[pousr]_[A-Za-z0-9]{20,}"),
    (("github_pat_", "glpat-"), r"(?a)\b(?:github_pat_|glpat-)[\w-]{20,}"),
    (("sk-",), r"(?a)(?<![\w-])sk-(?:(?:ant|proj|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})"),
    (("k_live_", "k_test_", "whsec_"), r"(?a)\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    (("akia", "asia"), r"(?a)\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (("aiza", "ya29.", "gocspx-"), r"(?a)\b(?:AIza|ya29\.|GOCSPX-)[\w-]{24,}"),
    (("xox", "xapp-"), r"(?a)\b(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}"),
    (("hooks.slack.com",), r"(?a)hooks\.slack\.com/services/(?P<secret>[\w/]{20,})"),
    (("/api/webhooks/",), r"(?a)discord(?:app)?\.com/api/webhooks/(?P<secret>[\w/-]{20,})"),
    (("npm_", "hf_", "gsk_", "dop_v1_", "shpat_"), r"(?a)\b(?:npm|hf|gsk|dop_v1|shpat)_[A-Za-z0-9]{30,}"),
    (("pypi-",), r"(?a)\bpypi-Ag[\w-]{30,}"),
    (("sg.",), r"(?a)\bSG\.[\w-]{16,64}\.[\w-]{16,}"),
    (("eyj",), r"(?a)(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}"),
    (("://",), r"://[^\s/:@]{0,128}:(?P<secret>(?![$<{*\[])[^\s/]{1,256})@"),
    (("--password ", "--token "), r"--(?:password|token) (?P<secret>(?![-$<{\[])(?=[^\s`]{0,64}\d)[^\s`'\"]{6,})"),
    (("curl ",), r"\bcurl [^\n]{0,200}?(?:-u|--user) ['\"]?[^\s:]{1,64}:(?P<secret>(?![$<{\[])[^\s`'\"]{3,})"),
    (("mysql",), r"\bmysql\w* [^\n]{0,200}?(?<= )-p(?P<secret>(?![$<{\[])[^\s`'\"]{4,})"),
    (("bearer ",), r"(?ai)\bbearer (?P<secret>(?=[\w.~+/-]{0,64}\d)[\w.~+/-]{16,}=*)"),
    (("basic ",), r"(?ai)authorization: basic (?P<secret>[A-Za-z0-9+/]{8,}=*)"),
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
    for triggers, pattern in _FORMATS:
        if any(trigger in lowered for trigger in triggers):
            for found in re.finditer(pattern, text):
                yield found.span("secret" if "secret" in found.re.groupindex else 0)
    if any(name in lowered for name in _NAMES):
        for found in re.finditer(_ASSIGNMENT, text):
            group = "quoted" if found["quote"] else "bare"
            value = found[group] if found["quote"] else found[group].rstrip(".)")
            is_prose = found["sign"] in ":：" and found["quote"] in (None, "`")
            if _is_credential(found["name"].lower(), value, is_prose, bool(found["quote"])):
                yield found.start(group), found.start(group) + len(value)


def _is_credential(name: str, value: str, is_prose: bool, is_quoted: bool) -> bool:
    """Tell `password=hunter2` from `password=$PASSWORD` and from `token: expired`."""
    placeholder = r"(?i)\[redacted|[$%{<(\[/~]|\*+$|x+$|\.\.\.|your[_-]|(?:none|null|true|false|required)$"
    reference = r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]{2,}\w{0,24})+$|[A-Z]+(?:_[A-Z]+)+$|\w+://"
    if re.match(placeholder, value) or (not is_quoted and re.match(reference, value)):
        return False
    is_password = not name.endswith(("token", "key", "secret"))
    has_digit = any(character.isdigit() for character in value)
    if not value.isascii() and (is_prose or not is_password):
        return False
    if is_password:
        looks_made_up = has_digit or re.search(r"[!@#$%^&*]\w|[a-z][A-Z]", value) is not None
        return looks_made_up and len(value) >= 6 if is_prose else value.lower() != name
    if " " in value or (value.isdigit() and len(value) < 16):
        return False
    if is_prose:
        is_short_hash = len(value) <= 12 and re.fullmatch("[0-9a-f]+", value) is not None
        return has_digit and len(value) >= 12 and not is_short_hash
    return len(value) >= (6 if has_digit else 8 if is_quoted else 16)


def displayed(text: str, budget: int = 200) -> str:
    """Return a name or subject from git as one safe line."""
    return clip(one_line(redact(clean(text))), budget)
