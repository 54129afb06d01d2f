"""Credentials that are known by their form, or by their place in a URL, a header or a command."""

import re
from collections.abc import Iterator

from handoff.text.secret_values import Extent, is_made_up, is_random, stands_in

_VALUE = r"""(?P<quote>['"]?)(?P<value>(?:(?<=['"])[^\n'"]{3,200}|[^\s`'"-][^\s`'"]{2,200}))(?P=quote)"""
# Each pattern stands behind words that it cannot match without, so most texts compile none of them.
# The credential is the whole match, or the group named `secret`, or one named `value` unless that only stands in
# for a credential, or one named `random` or `made_up` if it looks so.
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
    (
        (
            "dckr_pat_",
            "lin_api_",
            "sbp_",
            "glsa_",
            "hvs.",
            "pul-",
            "dapi",
            "ntn_",
            "figd_",
            "pplx-",
            "xai-",
            "nvapi-",
            "r8_",
        ),
        r"(?a)(?<![\w-])(?:dckr_pat_|lin_api_|sbp_|glsa_|hvs\.|pul-|dapi|ntn_|figd_|pplx-|xai-|nvapi-|r8_)(?=[\w-]{0,40}\d)[\w-]{24,}",
    ),
    (
        (
            "age-secret-key-",
            "dp.",
            "pmak-",
            "nrak-",
            "atatt",
            "sq0",
            "shpss_",
            "glrt-",
            "rubygems_",
            "pscale_",
            "tskey-",
            "sntry",
        ),
        r"(?a)\b(?:AGE-SECRET-KEY-|dp\.(?:pt|st)\.|PMAK-|NRAK-|ATATT|sq0(?:atp|csp)-|shpss_|glrt-|rubygems_|pscale_\w{2,5}_|tskey-|sntry[su]_)"
        r"(?=[\w.=-]{0,40}\d)[\w.=+/-]{20,}",
    ),
    ((":aa",), r"(?a)(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    (("://",), r"://[^\s/:@]{0,128}:(?P<value>[^\s/]{1,256})@"),
    # A password in Base64 may have a slash. After digits alone, that starts the path behind a port.
    (("://",), r"(?a)://[\w.-]{1,128}:(?!\d+/)(?P<value>[\w+]{1,128}/[\w+=/]{0,128})@"),
    (("://",), r"(?a)://(?P<secret>(?=[\w-]{0,64}\d)[\w-]{20,128}):?@"),
    (("@tcp(", "@unix("), r"(?a)\w:(?P<value>[^\s:]{3,128})@(?:tcp|unix)\("),
    (("@",), r"(?a)\w:(?P<made_up>[^\s/:]{6,128})@[\w.-]{1,128}:\d{2,5}\b"),
    # ODBC quotes with braces, which a template has around a variable.
    (("pwd={", "password={"), r"(?i); ?(?:pwd|password)=\{(?P<made_up>[^{}\s]{6,128})\}"),
    (
        ("mnemonic", "phrase"),
        r"""(?i:mnemonic|(?:seed|recovery)[ _-]?phrase)['"]? ?[:=] ?['"]?"""
        # A sentence has words that no wallet's list has.
        r"(?![a-z ]{0,100}\b(?:the|and|for|with|from|are|not|was|them)\b)"
        r"(?P<secret>[a-z]{3,8}(?: [a-z]{3,8}){11,23})\b",
    ),
    (("curl ",), r"\bcurl [^\n]{0,200}?(?:-u|--user) ['\"]?[^\s:]{0,64}:(?P<value>[^\s`'\"]{3,})"),
    (("mysql", "mariadb"), rf"(?<!name )\b(?:mysql|mariadb)[a-z]{{0,8}} [^\n]{{0,200}}?(?<= )-p(?!\d+:\d){_VALUE}"),
    (
        ("sshpass", " login", "mongo", "sqlcmd", "twine"),
        rf"\b(?:sshpass|(?<=\w )login|mongo\w*|sqlcmd|twine)[^\n]{{0,100}}? -[pP] {_VALUE}",
    ),
    (("redis",), rf"\bredis-cli[^\n]{{0,100}}? -a {_VALUE}"),
    (("pass:",), r" -pass(?:in|out)? ['\"]?pass:(?P<value>[^\s`'\"]{3,})"),
    (("openssl",), r"\bopenssl [^\n]{0,100}?-K (?P<secret>[0-9A-Fa-f]{32,})"),
    (("-stdin",), rf"\b(?:echo(?: -n)?|printf(?: '%s')?) {_VALUE} ?\|[^\n|]{{0,200}}?--password-stdin"),
    (("secret set ",), rf"\bsecret set [^\n]{{0,100}}? (?:-b|--body) {_VALUE}"),
    (
        ("http ", "https ", "smbclient "),
        r"\b(?:https?|smbclient) (?:(?:-\S{1,40}|[A-Z]{3,7}|\S{0,80}[./]\S{1,80}) ){0,6}"
        r"-[aU] ['\"]?[\w.@-]{1,64}[:%](?P<value>[^\s`'\"]{3,})",
    ),
    (("rabbitmqctl",), rf"\brabbitmqctl (?:add_user|change_password) \S+ {_VALUE}"),
    (("chpasswd",), r"""['"][\w.-]{1,32}:(?P<value>[^\n'"]{3,200})['"] ?\| ?(?:sudo )?chpasswd"""),
    (("zip", "mosquitto", "7z "), rf"\b(?:unzip|zip|mosquitto_[ps]ub)\b[^\n]{{0,100}}? -P {_VALUE}"),
    (("login ",), r"(?a)\b[a-z]+ login (?P<random>[\w-]{24,})"),
    (("getconnection(",), r"""getConnection\([^\n]{1,200}?, ?"[^\n"]{1,64}", ?"(?P<value>[^\n"]{3,200})"\)"""),
    (("htpasswd",), rf"\bhtpasswd (?:-\w+ ){{0,3}}-\w*b\w* \S+ \S+ {_VALUE}"),
    (("sqlplus", "jdbc:oracle"), r"(?:sqlplus (?:-\w+ )?|jdbc:oracle:\w+:)\w{1,32}/(?P<value>[^\s@]{3,64})@"),
    (("ldap",), rf"\bldap[a-z]+ [^\n]{{0,200}}?-w {_VALUE}"),
    (("securestring",), r"""(?i)ConvertTo-SecureString (?:-String )?['"](?P<value>[^\n'"]{3,200})['"]"""),
    (
        ("login(", "auth"),
        r"""(?i)(?:login|auth\w{0,12}=?)\(['"][^\n'"]{1,64}['"], ?['"](?P<value>[^\n'"]{3,200})['"]\)""",
    ),
    # 32 bytes in Base64 are a key, unless they are called a hash.
    (("=",), r"(?a)(?<![\w+/:-])(?<!sha256 )(?<!hash=)(?!sha\d|pin-)(?P<random>[\w+/-]{43}=)(?![\w=])"),
    (("identified ",), r"""(?i)\bidentified (?:with \w+ )?by ['"](?P<value>[^\n'"]{3,200})['"]"""),
    (("bearer ",), r"(?ai)\bbearer (?P<random>[\w.~+/-]{16,}=*)"),
    (("authorization",), r"(?ai)authorization\W{1,4}basic (?P<secret>[A-Za-z0-9+/]{8,}=*)"),
)
_GROUPS = ("secret", "value", "random", "made_up")
_TRIGGERED = [(trigger, pattern) for triggers, pattern in _FORMATS for trigger in triggers]


def find(text: str, lowered: str) -> Iterator[Extent]:
    """Yield the extents of credentials, in any order. `lowered` is the text in small letters."""
    for pattern in {pattern for trigger, pattern in _TRIGGERED if trigger in lowered}:
        for found in re.finditer(pattern, text):
            group = next((name for name in _GROUPS if name in found.re.groupindex), 0)
            if not _is_harmless(found[group], group):
                yield found.span(group)


def _is_harmless(value: str, group: str | int) -> bool:
    if group == "value" and stands_in(value):
        return True
    if group == "random" and not is_random(value):
        return True
    if group == "made_up" and (stands_in(value) or not is_made_up(value)):
        return True
    return re.search(r"(?i)x{8}|\*{4}|your[_-]", value) is not None
