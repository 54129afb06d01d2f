"""Credentials that are known by a name beside them, and by a value that can be one."""

import re
from collections.abc import Iterator

from handoff.text.secret_values import is_code, is_made_up, is_path, is_random, stands_in

_PASSWORD = r"pass(?:word|wd|phrase|code)?s?|pwd?|비밀번호|비번|패스워드|암호|パスワード|密码|密碼|口令"
_SECRET = (
    r"secrets?|tokens?|keys?|auth(?:orization)?|credentials?|sess(?:ion)?_?id|sig|salt|psk|hmac|토큰|시크릿|키|トークン|キー"
    r"|鍵|シークレット|令牌|密钥|秘钥"
)
_KEYWORD = rf"(?i)(?:(?P<password>{_PASSWORD})|{_SECRET})(?-i:(?![a-z]))(?=(?P<suffix>(?a:[\w-]{{0,30}})))"
_ASSIGNED = (
    r"""\\?["'`*\]]{0,3}(?:: ?[A-Za-z&][\w\[\]|<> ]{1,20}?(?= ?= ?["']))?[ \t]{0,8}"""
    r"""(?P<sign>:=|=>|=(?!=)|[:：>]|,(?= ?["'])|\((?=["'])|(?<= )(?=["']))\*{0,2}[ \t]{0,8}(?:\[\]byte\("""
    r"""|[bru](?=["']))?"""
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^\n"'`\\]{4,512})\\?(?P=quote)|(?P<bare>[\x00-\x08\x0e-\x1f!#-&(-:=?-_a-\x7f]{4,512}))"""
)
# ASCII without spaces, quotes, brackets, commas and semicolons. To name all that it lacks would compile slowly.
_NEARBY = r"[\x00-\x08\x0e-\x1f!#-&*+\--:=?-Z\\^_a-z|~\x7f]{6,512}"
_NO_CREDENTIAL = (
    r"(?i)(?:commit|sha\d*|hash|digest|checksum|fingerprint|rev\w*|[\W_]id|uuid|etag|trace\w*|request|커밋|コミット"
    r"|提交)\W{0,4}$|\bin $|@$"
)
# These make a name stand for something about a credential, or for another kind of key.
_ABOUT = (
    r"(?i)id$|ids$|name|file|path|dir|url|uri|type|kind|len|size|count|limit|min|max|hash|digest|regex|_re$|pattern|label|field|ttl"
    r"|expir|polic|reset|confirm|prompt|hint|error|message|algo|method|mode|version|header|prefix|ref|arn"
    r"|fingerprint|encod|strength"
)
_OTHER_KEY = (
    r"(?i)(?:pub(?:lic|lishable)?|primary|foreign|partition|sort|cache|idempotency|object|row|dedup\w*|page"
    r"|next|host|by|com)[ _.-]?$"
)
_SAYS_SO = (
    r"(?i)(?: (?:for|of|on) [\w .@-]{1,24}?)?(?: (?:is|was|to|now|changed|set))* [('\"`]?|[^\x00-\x7f]{0,4}[:： ]{0,2}"
)
_MIXED_CASE = r"(?a)(?<![\w./+@=%-])(?=[\w+/~-]{0,64}[A-Z])(?=[\w+/~-]{0,64}[a-z\d])[\w+/~.-]{24,200}+=*"
_USER_AND_PASSWORD = r"(?i)\b(?:log ?in|creds|credentials)\b[^\n]{0,40}?\w (?:/|with) (\S{6,64})"
_CUE = r"(?i)token|secret|bearer|\bkey\b|login|\bsign\b|\bseed\b|auth(?!or: )|password| -p "
_PUBLIC = (
    r"(?i)(?:req|msg|call|toolu|chatcmpl|pi|ch|cus|sub|evt|price|prod|acct|in|cs|pm|pk|org|user|usr|sha\d+|phc)[_-]"
    r"|AAAA|0\d[0-9A-Z]{24}$"
)

Span = tuple[int, int]


def find(text: str) -> Iterator[Span]:
    for name in re.finditer(_KEYWORD, text):
        if _is_prose(text[name.end() : name.end() + 600]):
            continue
        before = text[max(name.start() - 24, 0) : name.start()]
        if not re.search(_ABOUT, name["suffix"]) and not re.search(_OTHER_KEY, before):
            yield from _assigned(text, name, before) or _nearby(text, name)
    for pair in re.finditer(_USER_AND_PASSWORD, text) if " / " in text or " with " in text.lower() else ():
        if is_made_up(value := pair[1].rstrip(".,)")):
            yield pair.start(1), pair.start(1) + len(value)
    yield from _on_a_line_about_credentials(text)


def _is_prose(rest: str) -> bool:
    """Return whether a sentence goes on in plain words, as most do. Then no other pattern need be compiled."""
    words = rest.partition("\n")[0].partition(". ")[0].replace(",", " ").removesuffix(".").split()
    return all(word.isalpha() and word == word.lower() and len(word) < 14 for word in words)


def _assigned(text: str, name: re.Match[str], before: str) -> list[Span]:
    """Return the value that code or a config file gives to a name."""
    found = re.compile(_ASSIGNED).match(text, name.end("suffix"))
    if not found or (re.search(r"\$\{\w*$", before) and found[0].startswith((":?", ":+"))):
        return []
    group = "quoted" if found["quote"] else "bare"
    value = found[group] if found["quote"] else re.split(r"&\w+=", found[group])[0].rstrip(".,)}")
    if stands_in(value) or (not found["quote"] and is_code(value)):
        return []
    # In `DB_PASSWORD=hunter` the value is a literal, while in `password=given` it may be a variable.
    is_variable_name = name[0].isupper() and (found[0].startswith("=") or before.endswith("_"))
    is_element = found["sign"] == ">" and text.startswith("</", found.end())
    is_argument = found["sign"] in ("", ",", "(") and name[0] != "PASSWORD" and not before.endswith("-")
    is_literal = (found["quote"] in ('"', "'") and not is_argument) or is_variable_name or is_element
    if name["password"]:
        is_secret = _is_password(value, is_literal or (found[0].startswith("=") and "-" in value))
    else:
        is_secret = _is_key(value, before + name[0], is_literal)
    return [(found.start(group), found.start(group) + len(value))] if is_secret else []


def _is_password(value: str, is_literal: bool) -> bool:
    is_label = re.search(r"(?i)passw|[a-z]_[a-z]+$", value) is not None or not value.isascii()
    return is_random(value) or (is_made_up(value) and " " not in value) or (is_literal and not is_label)


def _is_key(value: str, name: str, is_literal: bool) -> bool:
    # Most things that are called a key are no credentials, so there the value has to be a random one.
    may_be_chosen = re.search(r"(?i)(?:(?:api|secret|access|private)[\W_]?key|token|auth|secret)s?$", name)
    is_chosen = may_be_chosen and len(value) >= 8 and is_made_up(value) and (is_literal or "secret" in name.lower())
    return " " not in value and bool(is_chosen or (is_random(value) and not is_path(value)))


def _nearby(text: str, name: re.Match[str]) -> list[Span]:
    """Return a value that follows its name in a sentence or a command: "the password is ...", `--token ...`."""
    at = name.end("suffix")
    stretch = re.split(r"\n|\. ", text[at : at + 600])[0]
    for found in re.finditer(_NEARBY, stretch):
        label, equals, _ = found[0].rstrip("=").rpartition("=")
        between, value = stretch[: found.start()] + label + equals, found[0][len(label + equals) :].rstrip(".:")
        if len(between) > 40 or re.search(_NO_CREDENTIAL, between):
            break
        is_said = re.fullmatch(_SAYS_SO, between) and not name["suffix"] and not re.search("(?i)[yn]s$", name[0])
        # A commit, a fingerprint or a request's id is only a credential if the sentence says that it is.
        may_be_an_id = re.fullmatch(r"(?i)[0-9a-f]{40}|[0-9a-f-]{36}|\d\d-[0-9a-f-]{50,}", value)
        is_key = len(value) >= 20 and is_random(value) and not is_path(value) and not re.match(_PUBLIC, value)
        if stands_in(value) or ("@" in value and not name["password"]):
            continue
        if (is_said and name["password"] and is_made_up(value)) or (is_key and (is_said or not may_be_an_id)):
            return [(at + len(between), at + len(between) + len(value))]
    quoted = name["password"] and re.match(r""" (?:is|was) (["'])([^\n"']{6,100})\1""", stretch)
    return [(at + quoted.start(2), at + quoted.end(2))] if quoted and not stands_in(quoted[2]) else []


def _on_a_line_about_credentials(text: str) -> Iterator[Span]:
    """Yield long random values with capitals in them. Hashes and most ids have none, or say what they are."""
    for found in re.finditer(_MIXED_CASE, text):
        before, value = text[max(found.start() - 80, 0) : found.start()].rpartition("\n")[2], found[0].rstrip(".")
        line = before + text[found.end() : found.end() + 40].partition("\n")[0]
        is_public = (
            re.match(_PUBLIC, value)
            or re.search(_NO_CREDENTIAL, before)
            or re.search(r"(?i)pub|\bids?\b|_id|nonce", before)
        )
        is_hex = re.fullmatch(r"[0-9A-F-]+", value)
        if (
            re.search(_CUE, line)
            and is_random(value)
            and not (is_public or is_hex or is_path(value) or stands_in(value))
        ):
            yield found.start(), found.start() + len(value)
