"""Credentials that are known by a name beside them, and by a value that can be one."""

import re
from collections.abc import Iterator

from handoff.text.secret_values import Extent, is_code, is_made_up, is_path, is_random, stands_in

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
    r"""(?:(?P<quote>\\?["'`])(?![),] )(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n\\])){4,512})(?P=quote)"""
    r"""|(?P<bare>[\x00-\x08\x0e-\x1f!#-&(-:=?-_a-\x7f]{4,512}))"""
)
# ASCII without spaces, quotes, brackets, commas and semicolons. To name all that it lacks would compile slowly.
_NEARBY = r"[\x00-\x08\x0e-\x1f!#-&*+\--:=?-Z\\^_a-z|~\x7f]{6,512}"
_NO_CREDENTIAL = (
    r"(?i)(?:commit|sha\d*|hash|digest|checksum|fingerprint|rev\w*|[\W_]id|uuid|etag|trace\w*|request|커밋|コミット"
    r"|提交)\W{0,4}$|\bin $|@$"
)
# As a whole word after a name, each of these makes it stand for something about a credential.
_ABOUT = (
    r"(?:(?:user|file|path)?name|(?:file)?path|file|dir|directory|url|uri|type|kind|len|length|size|count|limit|min|max"
    r"|minimum|maximum|hash\w*|namespace|digest|regexp?|re|pattern|label|field|ttl|expir\w+|polic\w+|reset|confirm\w*"
    r"|prompt|hint|error|message|algo|algorithm|method|mode|version|header|prefix|ref|reference|arn|fingerprint"
    r"|encod\w+|strength|id|uuid)s?"
)
_WORD_OF_A_NAME = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
# As a whole word before "key" or "token", these make it one that opens nothing.
_OTHER_KEY = (
    r"(?i)(?:pub(?:lic|lishable)?|(?:(?<![a-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
    r"(?:primary|foreign|partition|sort|cache|idempotency|object|row|dedup\w*|page|next|by|com))[ _.-]?$"
)
_HOST_KEY = r"(?i)host[ _.-]?keys?$"
# A table's primary key opens nothing, but Azure calls its account keys that too.
_ACCOUNT_KEY = r"(?i)primary[ _.-]?key\W{1,6}([a-z\d+/]{40,}=*)"
_SAYS_SO = (
    r"(?i)(?: (?:for|of|on) [\w .@-]{1,24}?)?(?: (?:is|was|to|now|changed|set))* [('\"`]?|[^\x00-\x7f]{0,4}[:： ]{0,2}"
)
_MIXED_CASE = r"(?a)(?<![\w./+@=%-])(?=[\w+/~-]{0,64}[A-Z])(?=[\w+/~-]{0,64}[a-z\d])[\w+/~.-]{24,200}+=*"
_USER_AND_PASSWORD = r"(?i)\b(?:log ?in|creds|credentials)\b[^\n]{0,40}?\w (?:/|with) (\S{6,64})"
_CUE = r"(?i)token|secret|bearer|\bkey\b|login|\bsign\b|\bseed\b|auth(?!or: )|password| -p "
# A dot ends the author's part of a byline. The branch that follows may well have a random name.
_AFTER_AUTHOR = r"(?i)author: [^·]*$"
_PUBLIC = (
    r"(?i)(?:req|msg|call|toolu|chatcmpl|pi|ch|cus|sub|evt|price|prod|acct|in|cs|pm|pk|org|user|usr|sha\d+|phc)[_-]"
    r"|AAAA|0\d[0-9A-Z]{24}$"
)
_HEX = r"(?i)[0-9a-f]+"
_MAY_BE_AN_ID = r"(?i)[0-9a-f]{40}|[0-9a-f-]{36}|\d\d-[0-9a-f-]{50,}"
_MAY_BE_CHOSEN = r"(?i)(?:(?:api|secret|access|private)[\W_]?key|token|auth|secret)s?$"

# Kubernetes, CloudFormation, .NET and the clouds' commands give a setting's name and its value a field each.
_PAIR = (
    r"""(?i)(?:name|key)[\\"' :=]{1,8}(?P<name>[\w./:-]{2,80})[\\"',\s]{1,40}(?:--|parameter)?value"""
    r"""\\?["']?[ :=]{1,8}(?P<quote>\\?["'])?"""
    r"""(?P<value>(?(quote)[^\n"']{4,512}?(?=(?P=quote))|[^\s"'`,}]{4,512}))"""
)
# After these, "secret:" is part of an AWS resource's name, and "PASS:" is the verdict on a test.
_NO_SETTING = r"(?::\d{12}:secret|--- PASS)$"


def find(text: str) -> Iterator[Extent]:
    """Yield the extents of credentials, in any order."""
    yield from _after_a_name(text)
    yield from _in_pairs(text)
    yield from _account_keys(text)
    yield from _after_a_user_name(text)
    yield from _on_a_line_about_credentials(text)


def _after_a_name(text: str) -> Iterator[Extent]:
    for name in re.finditer(_KEYWORD, text):
        if _is_prose(text[name.end() : name.end() + 600]):
            continue
        before = text[max(name.start() - 24, 0) : name.start()]
        if _names_something_else(name, before):
            continue
        if extent := _assigned(text, name, before) or _nearby(text, name):
            yield extent


def _in_pairs(text: str) -> Iterator[Extent]:
    """Yield the value in `{name: DB_PASSWORD, value: ...}`, if it would be a credential in `DB_PASSWORD="..."`."""
    if "value" not in text.lower():
        return
    for pair in re.finditer(_PAIR, text):
        is_variable = not pair["quote"] and is_code(pair["value"])
        has_fields = re.search("[:=]|--value", text[pair.start() : pair.start("value")])
        is_label = re.fullmatch("[A-Za-z]+(?: [A-Za-z]+){1,2}", pair["value"])  # as on a form's button
        if has_fields and not is_variable and not is_label and any(_after_a_name(f'{pair["name"]}="{pair["value"]}"')):
            yield pair.span("value")


def _names_something_else(name: re.Match[str], before: str) -> bool:
    """Return whether the words around a name make it no credential's, as in `PASSWORD_FILE` and `cacheKey`."""
    if any(re.fullmatch(_ABOUT, word.lower()) for word in re.findall(_WORD_OF_A_NAME, name["suffix"])):
        return True
    if re.search(_NO_SETTING, before + name[0]):
        return True
    is_always_secret = name["password"] or name[0].lower().startswith("secret")
    return not is_always_secret and bool(re.search(_OTHER_KEY, before) or re.search(_HOST_KEY, before + name[0]))


def _is_prose(rest: str) -> bool:
    """Return whether a sentence goes on in plain words, as most do."""
    words = rest.partition("\n")[0].partition(". ")[0].replace(",", " ").removesuffix(".").split()
    return all(word.isalpha() and word == word.lower() and len(word) < 14 for word in words)


def _extent(start: int, value: str) -> Extent:
    return start, start + len(value)


def _assigned(text: str, name: re.Match[str], before: str) -> Extent | None:
    """Return the value that code or a config file gives to a name."""
    assignment = re.compile(_ASSIGNED).match(text, name.end("suffix"))
    if not assignment:
        return None
    # In `${TOKEN:?message}`, what follows the name is not its value.
    if re.search(r"\$\{\w*$", before) and assignment[0].startswith((":?", ":+")):
        return None
    # In `"name": "PASSWORD", "value": ...`, it is the next field's name.
    if assignment["sign"] == "," and text.startswith(":", assignment.end()):
        return None
    if assignment["quote"]:
        start, value = assignment.start("quoted"), assignment["quoted"]
    else:
        start, value = assignment.start("bare"), re.split(r"&\w+=", assignment["bare"])[0].rstrip(".,)}")
        if is_code(value):
            return None
    if stands_in(value):
        return None

    is_literal = _is_literal(assignment, name[0], before)
    if name["password"]:
        # No variable has a hyphen in its name.
        has_hyphen = assignment[0].startswith("=") and "-" in value
        is_secret = _is_password(value, is_literal or has_hyphen)
    else:
        is_secret = _is_key(value, before + name[0], is_literal)
    return _extent(start, value) if is_secret else None


def _is_literal(assignment: re.Match[str], name: str, before: str) -> bool:
    """Return whether a value is the thing itself, as in `DB_PASSWORD=hunter`. In `password=given` it may not be."""
    is_environment_variable = name.isupper() and (assignment[0].startswith("=") or before.endswith("_"))
    is_xml_element = assignment["sign"] == ">" and assignment.string.startswith("</", assignment.end())
    is_argument = assignment["sign"] in ("", ",", "(") and name != "PASSWORD" and not before.endswith("-")
    is_string = (assignment["quote"] or "").endswith(('"', "'")) and not is_argument
    return is_string or is_environment_variable or is_xml_element


def _is_password(value: str, is_literal: bool) -> bool:
    is_label = re.search(r"(?i)passw|[a-z]_[a-z]+$", value) is not None or not value.isascii()
    return is_random(value) or (is_made_up(value) and " " not in value) or (is_literal and not is_label)


def _is_key(value: str, name: str, is_literal: bool) -> bool:
    if " " in value:
        return False
    if is_random(value) and not is_path(value):
        return True
    # Most things that are called a key are no credentials, so only some names may have a value that a person chose.
    if not re.search(_MAY_BE_CHOSEN, name):
        return False
    return len(value) >= 8 and is_made_up(value) and (is_literal or "secret" in name.lower())


def _nearby(text: str, name: re.Match[str]) -> Extent | None:
    """Return a value that follows its name in a sentence or a command: "the password is ...", `--token ...`."""
    start = name.end("suffix")
    sentence = re.split(r"\n|\. ", text[start : start + 600])[0]
    for word in re.finditer(_NEARBY, sentence):
        label, equals, _ = word[0].rstrip("=").rpartition("=")
        between = sentence[: word.start()] + label + equals
        value = sentence[len(between) : word.end()].rstrip(".:")
        if len(between) > 40 or re.search(_NO_CREDENTIAL, between):
            break
        if _is_value_of(name, between, value):
            return _extent(start + len(between), value)
    if name["password"]:
        quoted = re.match(r""" (?:is|was) (["'])([^\n"']{6,100})\1""", sentence)
        if quoted and not stands_in(quoted[2]):
            return _extent(start + quoted.start(2), quoted[2])
    return None


def _is_value_of(name: re.Match[str], between: str, value: str) -> bool:
    """Return whether a word is the credential that a sentence has named, given the text between the two."""
    if stands_in(value) or ("@" in value and not name["password"]):
        return False
    is_plural = re.search("(?i)[yn]s$", name[0])
    is_said_to_be = re.fullmatch(_SAYS_SO, between) and not name["suffix"] and not is_plural
    if is_said_to_be and name["password"] and is_made_up(value):
        return True
    # A commit, a fingerprint or a request's id is only a credential if the sentence says that it is.
    if not is_said_to_be and re.fullmatch(_MAY_BE_AN_ID, value):
        return False
    return len(value) >= 20 and _is_private_and_random(value)


def _is_private_and_random(value: str) -> bool:
    return is_random(value) and not is_path(value) and not re.match(_PUBLIC, value)


def _account_keys(text: str) -> Iterator[Extent]:
    if "primary" not in text.lower():
        return
    for found in re.finditer(_ACCOUNT_KEY, text):
        if is_random(found[1]) and not re.fullmatch(_HEX, found[1]):
            yield found.span(1)


def _after_a_user_name(text: str) -> Iterator[Extent]:
    """Yield the password in "log in as admin / ..." and the like."""
    if " / " not in text and " with " not in text.lower():
        return
    for pair in re.finditer(_USER_AND_PASSWORD, text):
        value = pair[1].rstrip(".,)")
        if is_made_up(value):
            yield _extent(pair.start(1), value)


def _on_a_line_about_credentials(text: str) -> Iterator[Extent]:
    """Yield long random values with capitals in them. Hashes and most ids have none, or say what they are."""
    for word in re.finditer(_MIXED_CASE, text):
        before = text[max(word.start() - 80, 0) : word.start()].rpartition("\n")[2]
        after = text[word.end() : word.end() + 40].partition("\n")[0]
        if not re.search(_CUE, before + after) and not re.search(_AFTER_AUTHOR, before):
            continue
        value = word[0].rstrip(".")
        is_called_public = re.search(_NO_CREDENTIAL, before) or re.search(r"(?i)pub|\bids?\b|_id|nonce", before)
        is_hex = re.fullmatch(r"[0-9A-F-]+", value)
        if _is_private_and_random(value) and not (is_called_public or is_hex or stands_in(value)):
            yield _extent(word.start(), value)
