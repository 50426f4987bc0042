"""Masking keys, tokens and passwords, by their shape or by the words before them."""

from __future__ import annotations

from context_refresh.text.words import word_set, words

MASK = "[masked]"

_PREFIXES = tuple(
    word_set("""sk- sk_ rk_ pk_live_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- xoxa-
        xoxb- xoxp- xoxr- xoxs- xapp- AKIA ASIA AIza ya29. GOCSPX- npm_ pypi- hf_ gsk_ xai- pplx-
        r8_ dop_v1_ shpat_ shpss_ sq0atp- sq0csp- lin_api_ ntn_ sbp_ hvs. dckr_pat_ SG. eyJ
        AGE-SECRET-KEY-""")
)
_PASSWORD_NAMES = ("password", "passwd", "passphrase", "passcode", "pwd", "_pass", "_pw")
_KEY_NAMES = ("secret", "token", "key", "credential", "credentials", "authorization", "_auth")
_SCHEMES = ("bearer", "basic")
_ANY_NAME = (*_PASSWORD_NAMES, *_KEY_NAMES, "pw", "pass", "sig", "signature")
_SIGNS = (*_ANY_NAME, *_SCHEMES, "://", " -u", "--user", " -p", " -a ")
_LINKS = ("is", "was", "to", "be", "=", ":", ":=", "=>", "-", "now", "just", "still")
_REVISIONS = word_set("""commit commits sha sha1 sha256 sha512 rev revision revert pick checkout
    hash digest reset git""")
_STAGES = word_set("prod production staging stage dev test local live old new")
_KEY_USES = ("api", "secret", "private", "access", "crypt", "signing", "master", "auth", "license")
_AFTER_A_LABEL = ("for", "of", "on", "to", "should", "will")
_PROSE = word_set("""a an the not no in on at of for to from too also always never only being wrong
    right correct incorrect invalid valid empty blank null none nil true false set sent shown hidden
    kept weak strong short long optional same different visible plain plaintext and or but if when
    that this it its my our your their what where there here fine ok good bad string str text reset
    unset undefined mandatory secret must should use via with""")
_WRAPPING = "\"'`“”‘’()[]{}<>,;"
_RUN_BREAKS = {
    code: " " for code in range(128) if not (chr(code).isalnum() or chr(code) in "_-+/.")
}
_PART_BREAKS = dict.fromkeys(map(ord, "_-/."), " ")


def mask(text: str) -> str:
    """Return the text with whatever looks like a secret replaced by MASK."""
    if "PRIVATE KEY" in text:
        text = _mask_private_keys(text)
    lines = text.replace("\xa0", " ").split("\n")
    for number, line in enumerate(lines):
        # A label that ends a line names the first word of the next one.
        label = lines[number - 1][-40:].split()[-3:] if number else []
        label = label if label and (label[-1].endswith(":") or label[-1] == "is") else []
        if label or _may_hold_secret(line):
            lines[number] = _mask_line(line, label)
    return "\n".join(lines)


def _may_hold_secret(line: str) -> bool:
    lowered = line.lower()
    return any(map(lowered.__contains__, _SIGNS)) or max(map(len, line.split()), default=0) >= 16


def _mask_private_keys(text: str) -> str:
    kept, *blocks = text.split("-----BEGIN ")
    parts = [kept]
    for block in blocks:
        if "PRIVATE KEY" in block[:40]:
            parts.append(MASK + block.partition("-----END ")[2].partition("-----")[2])
        else:
            parts.append(f"-----BEGIN {block}")
    return "".join(parts)


def _mask_line(line: str, before: list[str]) -> str:
    before = [word.lower() for word in before]
    kept: list[str] = []
    closer = ""  # of a quoted secret with spaces in it
    for spaced in line.replace("\t", " \t").split(" "):
        word = spaced.strip()
        if closer:
            _, closed, rest = spaced.partition(closer)
            kept[-1] += rest
            closer = "" if closed else closer
            continue
        if word.lower().startswith("password") and _names_a_password(before[-3:]) and kept[2:]:
            kept[-3] = MASK
        masked = _mask_word(word, before) if word else word
        if masked != word and MASK in masked:
            closer = next((q for q in "\"'" if masked.endswith(q + MASK)), "")
        kept.append(spaced.replace(word, masked + closer) if masked != word else spaced)
        if word:
            before = [*before[-5:], masked[-60:].lower().replace("**", "")]
    return " ".join(kept).replace(" \t", "\t")


def _names_a_password(before: list[str]) -> bool:
    """Tell whether these three words read like "hunter2 as the"."""
    is_phrase = len(before) == 3 and before[1] in ("is", "as") and before[2] in ("the", "my", "our")
    return is_phrase and _is_odd(before[0].strip(_WRAPPING))


def _mask_word(word: str, before: list[str]) -> str:
    value = word.strip(_WRAPPING).rstrip(".").rstrip(_WRAPPING)
    if value and MASK not in word and _is_announced(value, word[0] in "\"'`", before):
        return word.replace(value, MASK, 1)
    if word.startswith("-p") and len(word) > 5 and any("mysql" in earlier for earlier in before):
        return f"-p{MASK}"
    if "://" in word and "@" in word:
        word = "://".join(_mask_login(part) for part in word.split("://"))
    if "=" in word or ":" in word:
        word = _mask_assignments(word)
    return _mask_shapes(word, before) if len(word) >= 16 else word


def _is_announced(value: str, quoted: bool, before: list[str]) -> bool:
    """Tell whether the words before this one say that it is a secret."""
    if not before or value.lower() in _LINKS or value.lower() in _SCHEMES:
        return False
    if before[-1] in ("-u", "--user"):
        return ":" in value and not value.replace(":", "").isdigit()
    if before[-1].strip(_WRAPPING) in _SCHEMES:
        return len(value) >= 8 and _is_odd(value)
    if before[-1] in ("-p", "-a") and any(w in ("sshpass", "login", "redis-cli") for w in before):
        return True
    names = list(before)
    while len(names) > 1 and names[-1] in _LINKS:
        names.pop()
    linked = len(names) < len(before) or names[-1].endswith((":", "="))
    if linked and _is_secret(names[-1], value, quoted or before[-1].endswith("=")):
        return True
    if linked:  # "the password for the staging database is ..."
        pairs = zip(names, names[1:])
        names += [name for name, following in pairs if following in _AFTER_A_LABEL]
    if names[-1].startswith("--"):
        return _is_secret(names[-1], value, True)
    labels = names[len(before) - 2 :] if linked else names[-1:]
    return _is_odd(value) and any(_is_secret(name, value, False) for name in labels)


def _is_secret(name: str, value: str, assigned: bool) -> bool:
    is_labelled = assigned or name.endswith(":")
    name = _bare_name(name)
    if not value.strip("*") or _is_reference(value):
        return False
    if name in ("pass", "dbpass"):  # more often a verb
        return assigned or (is_labelled and _is_odd(value))
    if name.endswith(_PASSWORD_NAMES) or name == "pw":
        is_prose = value.lower() in _PROSE or (value.isalpha() and value.endswith(("ed", "ing")))
        return assigned or not is_prose
    if name.endswith("key") and len(name) > 3 and not assigned:
        name = name if name[-4] in "_-." or name.endswith(("apikey", "secretkey")) else ""
    if name.endswith(_KEY_NAMES) or name in ("sig", "signature"):
        if (
            assigned
            and len(value) >= 6
            and (any(use in name for use in _KEY_USES) or not name.endswith("key"))
        ):
            return not value.isdigit() or len(value) >= 8
        shortest = 6 if name.endswith("secret") else 8
        return len(value) >= shortest and _is_odd(value) and any(map(str.isdigit, value))
    return False


def _bare_name(name: str) -> str:
    """Return a label less its marks, and less an ending such as _PROD or _2."""
    name = name.lower().rstrip(_WRAPPING + ":=").lstrip(_WRAPPING)
    stem, _, ending = name.rpartition("_")
    return stem if stem and (ending in _STAGES or ending.isdigit()) else name


def _is_reference(value: str) -> bool:
    """Tell whether this says where a secret is, as a variable or a path does."""
    if value.startswith(("${", "$(", "/", "~/", "./", "-", "os.", "process.", "masked")):
        return True
    if value.startswith("$"):
        return value[1:].isidentifier() and (value.isupper() or not _is_odd(value[1:]))
    return value.isupper() and "_" in value and value.replace("_", "").isalpha()


def _is_odd(value: str) -> bool:
    """Tell whether this is unlike a word, a path or an identifier."""
    if len(value) < 4 or not value.isascii() or _is_file_name(value):
        return False
    return any(c.isdigit() or c in "!@#$%^&*+=" for c in value) or _changes(value) > 5


def _is_file_name(value: str) -> bool:
    stem, _, ending = value.partition(":")[0].rpartition(".")
    return bool(stem) and len(ending) <= 4 and ending.isalpha() and ending.islower()


def _mask_login(address: str) -> str:
    login, at, host = address.rpartition("@")
    user, _, password = login.partition(":")
    has_port = "/" in password and password.partition("/")[0].isdigit()
    if not at or not password or "/" in user or has_port:
        return address
    return f"{user}:{MASK}@{host}"


def _mask_assignments(word: str) -> str:
    """Mask the values in NAME=VALUE and "NAME":"VALUE", of which a word may hold several."""
    names = word.replace(":", "=").split("=")
    kept, done, start = [], 0, 0
    for name in names[:-1]:
        start += len(name) + 1
        if start <= done or not _bare_name(name[-40:]).endswith(_ANY_NAME):
            continue
        rest = word[start : start + 4096]
        quote = rest[:1] if rest[:1] in ("'", '"') else ""
        is_query = "?" in word[max(0, start - 4096) : start]
        value = rest[1:].partition(quote)[0] if quote else rest.rstrip(_WRAPPING)
        value = value.partition("&")[0] if is_query else value
        label = name[-40:].replace("&", "?").rpartition("?")[2]
        if MASK[:-1] not in value and _is_secret(
            label, value, bool(quote) or word[start - 1] == "="
        ):
            kept += [word[done : start + len(quote)], MASK]
            done = start + len(quote) + len(value)
    return "".join(kept) + word[done:]


def _mask_shapes(word: str, before: list[str]) -> str:
    plain = word if word.isascii() else word.encode("ascii", "replace").decode()
    near = words(" ".join([*before[-3:], word[:80]]).replace("'", " "))
    names_revision = "@" in word or not _REVISIONS.isdisjoint(near)
    kept, done, start = [], 0, 0
    for run in plain.translate(_RUN_BREAKS).split(" "):
        core = run.rstrip(".")
        if len(core) >= 16 and _looks_generated(core, names_revision):
            kept += [word[done:start], MASK]
            done = start + len(core)
        start += len(run) + 1
    return "".join(kept) + word[done:]


def _looks_generated(run: str, names_revision: bool) -> bool:
    parts = run.translate(_PART_BREAKS).split()
    if any(piece.startswith(_PREFIXES) and len(piece) >= 16 for piece in run.split("/")):
        is_name = run.islower() and all(len(part) < 14 for part in parts)
        if not is_name or (sum(map(str.isdigit, run)) > 5 and not _is_file_name(run)):
            return True
    for part in parts:
        if len(part) >= 32 and not part.lower().strip("0123456789abcdef"):
            return not names_revision
        if len(part) >= 20 and _is_scrambled(part, 0.3 if len(part) < 28 else 0.2):
            return True
    is_uuid = [len(part) for part in parts[-5:]] == [8, 4, 4, 4, 12]
    return len(run) >= 32 and "." not in run and not is_uuid and _is_scrambled("".join(parts), 0.45)


def _is_scrambled(text: str, share: float) -> bool:
    """Tell random text from camelCase by how often the kind of character changes."""
    return _changes(text) > len(text[:200]) * share


def _changes(text: str) -> int:
    kinds = "".join("9" if c.isdigit() else "A" if c.isupper() else "a" for c in text[:200])
    kinds = kinds.replace("Aaaa", "aaaa").replace("aAaa", "aaaa")
    return sum(left != right for left, right in zip(kinds, kinds[1:]))
