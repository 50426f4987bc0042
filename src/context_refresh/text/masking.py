"""Masking keys, tokens and passwords, by their shape or by the label before them.

What is left is later quoted to the model, so a value that may well be a word or code stays.
Patterns are verbose and ignore case. To stay linear, each bounds what comes before its secret.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from context_refresh.text.words import word_set

MASK = "[masked]"
_MOST_PASSES = 8

_PREFIXES = word_set("""sk- sk_ rk_ pk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-
    glrt- xoxa- xoxb- xoxp- xoxr- xoxs- xapp- AKIA ASIA AIza ya29. GOCSPX- npm_ pypi- hf_ gsk_ xai-
    pplx- r8_ dop_v1_ shpat_ shpss_ sq0atp- sq0csp- lin_api_ ntn_ sbp_ hvs. dckr_pat_ SG. eyJ
    AGE-SECRET-KEY-""")
_PASSWORDS = ("password", "passwd", "passphrase", "passcode", "pwd", "dbpass", "sshpass")
_TOKENS = ("secret", "token", "credential", "credentials", "apikey", "secretkey", "accesskey")
_KEY_USES = word_set("api secret private access encryption signing master auth license account app")
_LOOKUPS = word_set("""cache primary foreign sort partition idempotency public object row redis
    lookup page next continuation cancellation design color""")
_ABOUT_A_SECRET = word_set("""file path dir url uri endpoint name id type length len size min max
    count limit budget cost usage ttl expiry expires expiration timeout lifetime policy regex
    pattern field input label hint prompt header prefix env var hash hasher encoder algorithm reset
    required enabled stdin command ref arn provider store manager service method mode format error
    authentication range""")
_PROSE = word_set("""a an the not no yes in on off for to too also only wrong right correct
    incorrect invalid valid empty blank set sent shown hidden kept weak strong short long optional
    same different plain plaintext and or that this it there here fine ok okay good bad reset
    mandatory secret unique secure insecure safe unknown old new gone lost broken public private
    present absent necessary stale above below flag option options argument parameter instead""")
_LITERALS = word_set("""null none nil true false undefined unset string str text bool boolean int
    bytes any required password pass pwd token include omit same-origin inherit 0 1""")
_STANDS_FOR_A_VALUE = r"""(?x) \$[{(] | \$(env:)?([A-Z_][A-Z\d_]*|[A-Za-z_]+|\d)$ | %(\w+%|[sd]\b)
    | \#?\{ | < | (~|\.\.?|[A-Z]:)[/\\] | /[A-Z]?[a-z.]+(/|$) | \w+:// | (os|process|ENV)[.\[]
    | [A-Z]+(_[A-Z]+)+$ | (?i:your[-_ ]) | \W+$ | .{0,16}(\.\.\.|…|xxxx|XXXX) | .*\[masked"""
_CODE = r"[A-Za-z_][\w.]*[(\[<][^!@#$%^&*+]*$|[a-z_]+(\.[A-Za-z_]+)+!?$"
_RUN = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"

_CUES = ("pass", "pw", "secret", "token", "key", "credential", "auth", "sig")
_LABEL = rf"""(?<![\w-]) (?P<label> (?:[a-z]{{1,12}}[ ](?=key|token))?
    (?=[\w-]{{0,60}}?(?:{"|".join(_CUES)})) [\w-]{{2,80}} )"""
# All that is between quotes; or a word, up to the next field and less its closing punctuation.
_VALUE = r"""(?: (?P<quote>\\?["'`]|“) (?![\s),;]) | ["'] )? (?P<secret> (?(quote)
    (?: (?!(?P=quote)) (?:[^\\\n“”]|\\.) )+ (?=(?P=quote)|”) |
    [^\s"'`“\\=>,;&()\[{] (?: [^\s"'`\\,;&。，] | [,;&'](?=\w)(?![\w ]{1,30}[=:]) )*
    (?<![.:)\]}]) ))"""
_GAP = r"[ \t]{0,40}"
_OPTIONS = r"[ ] (?:[^\s|;&]{1,80}[ ]){0,8}?"


def _is_value(match: re.Match[str]) -> bool:
    """Tell a value from a type, or from a variable, path or placeholder that stands for one."""
    value = match["secret"]
    return value.lower() not in _LITERALS and not re.match(_STANDS_FOR_A_VALUE, value)


def _is_odd(value: str) -> bool:
    """Tell whether this is unlike a word, a quantity or a file's name."""
    is_plain = re.match(r"~|[\d.,]+(-[a-z]+|[a-z%+]{1,2})$|[\w/-]+\.[a-z]{1,4}(:\d+)?$", value)
    has_marks = re.search(r"[\d!@#$%^&+=]", value.rstrip("!"))
    return len(value) >= 6 and value.isascii() and bool(has_marks) and not is_plain


def _is_issued(match: re.Match[str]) -> bool:
    """Tell a token from a name with the same prefix, such as npm_config_registry."""
    value = match["secret"]
    has_body = re.search(r"[^\W_]{16}", value) or (_is_odd(value) and not value.islower())
    return bool(has_body) and _is_value(match)


def _is_random(match: re.Match[str]) -> bool:
    """Tell random text from names by its short runs of one kind. Hex digits are no evidence."""
    value = re.sub(r"(?i)(?<![^\W_])(0x)?[\da-f]{4,}(?![^\W_])", "", match["secret"][:200])
    if not re.search(r"[^\W_]{28}" if value.islower() or value.isupper() else r"[^\W_]{12}", value):
        return False
    runs = re.findall(_RUN, value)
    size = sum(map(len, runs))
    in_words = sum(len(run) for run in runs if len(run) > 2 and re.search("[aeiouy]", run))
    return 20 <= size < 3.2 * len(runs) and in_words < size * min(size / 48, 0.7)


def _kind_of(label: str) -> str:
    """Return "password", "token", "key" for one that may be harmless, or "" for no secret."""
    words = [word.lower() for word in re.findall(_RUN, label) if not word.isdigit()]
    for before, word in reversed(list(zip(["", *words], words))):
        if word in _ABOUT_A_SECRET or (before in _LOOKUPS and word in ("key", "token")):
            break
        if word.endswith(_PASSWORDS) or (word == words[-1] and word in ("pass", "pw")):
            return "password"
        if word.endswith(_TOKENS) or (word == "key" and before in _KEY_USES):
            return "token"
        if word == words[-1] and word in ("key", "auth", "authorization", "sig", "signature"):
            return "key"
    return ""


def _is_assigned(match: re.Match[str]) -> bool:
    """Judge what the syntax shows to be the label's value."""
    label, value, kind = match["label"], match["secret"], _kind_of(match["label"])
    if not kind or not _is_value(match):
        return False
    if kind == "key":
        return bool(re.fullmatch(r"(?=.*\d)(?=.*\D)[A-Za-z\d+/=%]{12,}", value))
    if " " in value:
        return kind == "password" and "password" not in value.lower()
    is_variable = not label.isupper() and re.fullmatch("[A-Za-z_]+", value) and _kind_of(value)
    if (is_variable or re.match(_CODE, value)) and not match.groupdict().get("quote"):
        return False
    return kind == "password" or len(value) >= (8 if value.isdigit() else 6)


def _is_stated(match: re.Match[str]) -> bool:
    """Judge what could also be the next word of a sentence: a plain word must end its clause."""
    value, after = match["secret"], match.string[match.end() : match.end() + 40] + "\n"
    if not _is_assigned(match):
        return False
    if _is_odd(value) or match["quote"] not in (None, "`"):
        return True
    is_password = _kind_of(match["label"]) == "password" and match["label"].lower() != "pass"
    is_prose = value.lower() in _PROSE or value.endswith(("ed", "ing", "ble", "ive", "ly", "less"))
    is_last = re.match(r"`|[.,;!]? *\r?\n|[.,;] | +(and|but|so|#|--?\w[\w-]*)\s", after)
    return is_password and value.isalnum() and value.isascii() and not is_prose and bool(is_last)


def _is_mentioned(match: re.Match[str]) -> bool:
    """Judge what merely stands beside a label."""
    label, value = match["label"], match["secret"]
    is_long = len(value) >= 12 or _kind_of(label) == "password"
    return label.lower() != "pass" and is_long and _is_odd(value) and _is_assigned(match)


class _Form(NamedTuple):
    name: str
    cues: tuple[str, ...]  # the pattern is not even compiled until a text has one of these
    pattern: str
    is_secret: Callable[[re.Match[str]], bool] = _is_value


_FORMS = (
    _Form("private key, even if cut short", ("private key",),
        r"""(?P<secret> -----BEGIN[ A-Z\d]{1,30}PRIVATE[ ]KEY(?:[ ]BLOCK)?-----
        (?= (?:[^\w\\]|\\[rn]){0,40} (?:MI[IG]|Proc-Type|Version:|Comment:|[\w+/]{16}) )
        (?s:.*?) (?:-----END[ A-Z\d]{1,50}-----|\Z) )""", bool),
    _Form("token of a well-known service", tuple(map(str.lower, _PREFIXES)),
        rf"""(?<![\w-]) (?P<secret> (?-i:{"|".join(map(re.escape, sorted(_PREFIXES)))})
        [\w-]{{12,}} (?:\.[\w-]{{6,}})* )""", _is_issued),
    _Form("webhook or bot address", ("hooks.slack.com/", "/api/webhooks/", "telegram.org/bot"),
        r"""(?: slack\.com/services/\w+/\w+/ | /api/webhooks/\d+/ | telegram\.org/bot\d+: )
        (?P<secret> [\w-]{20,} )"""),
    _Form("https://token@host", ("://",),
        r"https?:// (?=[a-z_-]*\d) (?P<secret>[\w-]{20,}) (?::|:x-oauth-basic)? @"),
    _Form("scheme://user:password@host", ("://",),
        r"""://[^\s:/\[]{0,100}: (?!\d+[/?]) (?P<secret> (?:(?!://)[^\s"`])+ ) @"""),
    _Form("Authorization: Scheme value, or Bearer value", ("authorization", "bearer "),
        r"""(?: authorization [\\"'\]]{0,3}[ ]?[:=,][ ]?[\\"']{0,2} (?:bearer|basic|token|bot)[ ]
        | \bbearer[ ](?=[a-z_-]{0,40}\d) ) (?P<secret> [\w+/=~-]{8,} (?:\.[\w+/=~-]+)* )"""),
    _Form("Cookie: name=value", ("cookie:",),
        r"""\bcookie:[ ]?[\w.-]{1,80}= (?P<secret> [^\s"'`]{8,} (?:(?<=;)[ ][^\s"'`]+)* )"""),
    _Form("IDENTIFIED BY 'value', PASSWORD 'value'", ("identified ", "password '"),
        rf"""\b(?: (?:user|to)[ ]\S{{1,80}}[ ]identified[ ](?:with[ ]\w+[ ])?by[ ](?=')
        | (?-i:IDENTIFIED[ ](?:WITH[ ]\w+[ ])?BY[ ](?![A-Z]+\b))
        | (?:(?-i:PASSWORD)|(?:with|login|encrypted)[ ]password)[ ](?=') ) {_VALUE}"""),
    _Form("curl -u user:password", ("curl ",),
        r"""\bcurl (?:[^\n|;]|(?<=\\)\n){0,300}? [ ](?-i:-u[ ]?|--user[ =]) ["']?
        [^\s:"']{1,100}: (?P<secret>[^\s"'`]+)"""),
    _Form("mysql -pvalue", ("mysql", "mariadb", "sshpass", " login ", "redis-cli"),
        rf"""\b(?-i: (?:mysql|mariadb)\w{{0,8}} {_OPTIONS} -p(?!\d+:) | redis-cli {_OPTIONS} -a[ ]
        | (?:sshpass[ ]|(?:docker|podman|az|oc)[ ]login {_OPTIONS}) -p[ ] ) {_VALUE}"""),
    _Form("<name>value</name>", ("</",),
        r"""<(?:\w+:)?(?P<label>[\w.-]{1,80})> \s{0,40} (?:<!\[CDATA\[)?
        (?P<secret>[^<\s](?:[^<\n]*?[^<\s])??) (?:\]\]>)? \s{0,40} </""", _is_assigned),
    _Form('key="name" value="value", as in XML or Kubernetes', ("value=", "value:", 'value":'),
        rf"""\b(?:key|name)"?[=:][ ]?["']? (?P<label>[\w.:-]{{1,80}}) ["']?,?\s{{1,40}}
        "?value"?[=:][ ]? {_VALUE}""", _is_assigned),
    _Form('NAME=value, "name": "value", name = "value"', _CUES,
        rf"""{_LABEL} (?: = | [\\"'\]]{{0,3}} {_GAP} (?::=|=>|[:=]) {_GAP} (?=\\?["']) )
        {_VALUE}""", _is_assigned),
    _Form("name: value, --name value, the name for this is value", _CUES,
        rf"""(?=(?P<flag>--)|) {_LABEL} (?(flag) [ ](?!-) | ["'`*]{{0,2}}
        (?: {_GAP}(?::=|[:=])\*{{0,2}} | (?:[ ](?:for|of|on|to)(?:[ ][\w.@-]{{1,40}}){{1,4}}?)?
            (?: : | [ ](?:is|was|(?:will|should)[ ]be)(?:[ ](?:now|just|still))?:? ) (?=\s) )
        (?: (?<!=){_GAP}\r?\n{_GAP}(?=\S{{1,200}}(?<!:)\r?(?:\n|$)) | {_GAP} ) ) {_VALUE}""",
        _is_stated),
    _Form("name value, set the name to value", _CUES,
        rf"{_LABEL} [ ] (?:to[ ]|-[ ])? {_VALUE}", _is_mentioned),
    _Form("value as the password", ("the password", "my password", "our password"),
        r"""(?<!\S) ["'`]? (?P<secret>[^\s"'`]+) ["'`]?
        [ ](?:is|as)[ ](?:the|my|our)[ ] (?P<label>password) (?![ ]hash)""", _is_mentioned),
    _Form("long random string that is no path, checksum or id", ("",),
        r"""(?<![\w+/.\\-]) (?<!base64,) (?<!h1:)
        (?! (?-i:/?[A-Z]?[a-z]{3,}/) | sha\d+- | (?:toolu|msg|req|call|price|prod|cus|sub)_ )
        (?P<secret> [\w+/-]{20,} (?:\.[\w-]{6,})* (?:==?(?!\w))? )""", _is_random),
)  # fmt: skip


def mask(text: str) -> str:
    """Return the text with whatever looks like a secret replaced by MASK."""
    text = text.replace("\xa0", " ")
    for _ in range(_MOST_PASSES):  # a mask can uncover a label that was joined to its secret
        before, lowered = text, text.lower()
        for form in _FORMS:
            if any(map(lowered.__contains__, form.cues)):
                text = _mask_form(text, form)
        if text == before:
            return text
    return MASK


def _mask_form(text: str, form: _Form) -> str:
    search = re.compile(form.pattern, re.VERBOSE | re.IGNORECASE | re.ASCII).search
    kept, done, position = [], 0, 0
    while match := search(text, position):
        start, position = match.span("secret")
        if form.is_secret(match):
            kept += [text[done:start], MASK]
            done = position
        elif match.start() < start and position - start < 100:
            position = start  # it may hold a label itself; reading long ones twice is quadratic
    return "".join(kept) + text[done:]
