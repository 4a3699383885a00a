"""Secrets that their name gives away: variables, flags, headers, fields and connection strings."""

import re
from collections.abc import Iterator
from typing import Literal

from agaa_tui.masking.values import Span, is_literal, looks_random

# How a word of a secret's name ends, as in PGPASSWORD or authtoken.
_SURE = (
    r".*(?:passw(?:or)?d|passwort|passphrase|passcode|contrase[nñ]a|secret|token|credentials?)"
    r"|(?!by|com|sur|over|under|tres|multi|low|high|first)[a-z]*pass|[a-z]*pwd|pw|pswd|psw|psk|creds|mnemonic"
    r"|(?:api|access|secret|priv|private|account|auth|app|application|client|service|db|master|license)key"
)
# These are as often ordinary words.
_POSSIBLE = (
    r"keys?|secrets|tokens|auth|authorization|bearer|jwt|pat|sig|signature|salt|pepper|pin|otp|sas|session"
    r"|sessionid|cookie"
)
_HINT = (
    r"pas|pw|ps[wk]|secret|token|key|cred|auth|bearer|jwt|pat(?!h)|sig|salt|pepper|pin|otp|sas|session|cookie"
    r"|mnem|contras"
)
# A name with one of these after the telling word is about the secret: TOKEN_FILE, --password-stdin.
_ABOUT = """
    file files filename path dir directory folder url uri endpoint host port domain name names id ids arn ref
    type kind format alg algorithm method mode provider scheme strategy policy backend driver store helper
    command cmd length len size bits count limit min max ttl expiry expires expiration expire timeout lifetime
    age days seconds minutes rounds stdin env var fd prompt header field prefix suffix label enabled disabled
    required reset hint user username email issuer audience version sock usage vault ring pair rate checking
    authentication through only manager location region source error input with
"""
# And with one of these before it, the word has another meaning: --no-password, SORT_KEY.
_OTHERWISE = """
    no ask use has is with without skip show max min num public pub primary foreign sort partition cache
    hash range row object idempotency group unique lookup index host eos bos pad page next continuation
"""

# A name, then `=`, `:` or the like, with the quotes and brackets of JSON, PowerShell or a program between.
_NAMED = r"""(?x) (?<![\w.-]) (?P<name>[\w.-]{1,100}+)
    (?: (?>(?P<closed>\\?["']{1,2}\]?|\})?)
        (?P<sign> [ \t]{0,20}+ (?::=|=>|=(?![=~])) [ \t]{0,20}+ | :(?![:/]) [ \t]{0,20}+ )
      | (?P<comma>["'],[ ]?) (?=["'])
      | (?P<tag>>) (?=[^<\n]{1,500}+</)
      | (?P<space>(?>(?:[ \t]|[\\`^]\r?\n)+)) (?![-=/]) )"""
# A quote that closes, as in `grep "token=" file`, starts no value.
_VALUE = r"""(?x) \\?+ (?P<value>
      ""[^"\s]{1,4096}+""
    | "(?![\s;&|)]) (?>(?:[^"`\n]|`\$){1,4096}) "
    | '(?![\s;&|)]) [^'\n]{1,4096}+ '
    | (?>(?:[^\s"'&;|<>()`\\^] | [\\^][^\s"'] | \^)+) )"""
# Inside quotes a value can hold what would otherwise end it, up to the next field.
_REST_OF_QUOTE = r"""(?x) (?P<value> (?>(?:[^\s"'`;&] | [;&](?![\w ]{1,30}=|[\s"'&])){1,500}) )
    (?=["'] | [;&][\w ]{1,30}=)"""
# A value with brackets, as in `Password=Hunter(22);Uid=me`. After a name in lower case it would be a call.
_WITH_BRACKETS = r"""(?P<value>[\w!#*+@.-]{1,200}+\([\w!#*+@.-]{1,200}+\)[^\s"'&;|<>()`]*+)"""
# The words before a name that a space divides from its value: `setx NAME value`.
_SETTER = (
    r"""(?x) \b(?: (?:(?i:setx)|setenv|set|SET|config) (?:[ ][-/][\w-]+){0,3} | ENV) [ ]["']?(?://\S*:)?$"""
)
_CMDLET = r"(?i)(?:get|read|new|invoke|import|convertto|convertfrom|select|request)-[a-z]+"
_BEFORE_A_HEADER = r"""(?i)(?:(?:-H|header)[ =]?["']?| /)$"""
_SETS_BY_CALL = r"""(?i)(?:set|put|add|append)\w*\(\s?["']$"""

Certainty = Literal["sure", "possible", ""]


def secrets_in(text: str) -> Iterator[Span]:
    if not re.search(_HINT, text.lower()):
        return
    done = 0
    for match in re.finditer(_NAMED, text):
        name = match["name"]
        if match.start() < done or not re.search(_HINT, name.lower()):
            continue
        before = text[max(0, match.start() - 80) : match.start()]
        if _can_name_a_value(match, before) and (certainty := certainty_of(name)):
            value = _value_after(match, before)
            if value and _is_secret(value, match, certainty):
                done = value.end("value")
                yield value.span("value")
            elif value and len(value[0]) > 200 and value["value"][0] not in "\"'":
                done = value.end()  # Reading it again for each name in it would take quadratic time.


def certainty_of(name: str) -> Certainty:
    words = [word.lower() for word in re.findall(r"[A-ZÑ]+(?![a-z])|[A-Z]?[a-zñ]+", name)]
    for index in reversed(range(len(words))):
        word, earlier, later = words[index], words[:index], words[index + 1 :]
        is_sure = re.fullmatch(_SURE, word)
        if not (is_sure or re.fullmatch(_POSSIBLE, word)):
            continue
        is_about_it = not set(later).isdisjoint(_ABOUT.split())
        if is_about_it or (earlier and earlier[-1] in _OTHERWISE.split()) or name == "OLDPWD":
            return ""
        if is_sure:
            return "sure"
        is_qualified = word in ("key", "auth", "pat", "pin", "salt") and (earlier or name.isupper())
        has_sure_word = any(re.fullmatch(_SURE, each) for each in earlier)
        return "sure" if has_sure_word or (is_qualified and not later) else "possible"
    return ""


def _can_name_a_value(match: re.Match[str], before: str) -> bool:
    if match["space"]:
        is_flag = match["name"].startswith("-") and before[-1:] in ("", " ", "\t", "\n")
        return is_flag or bool(re.search(_SETTER, before))
    if match["comma"]:
        return match["name"].startswith("-") or bool(re.search(_SETS_BY_CALL, before))
    if match["tag"]:
        return before.endswith("<")
    sign = match["sign"]
    if sign == ":" and not match["closed"]:
        # Without a space it may be a header or a Windows switch, but also `image:tag` or `$PWD:/app`.
        return match["name"].lower().startswith(("-", "x-")) or bool(re.search(_BEFORE_A_HEADER, before))
    # In `TOKEN= make` the value is empty.
    return not (sign.startswith("= ") and match["name"].isupper() and not before.endswith((":", "$")))


def _value_after(match: re.Match[str], before: str) -> re.Match[str] | None:
    text, at = match.string, match.end()
    patterns = [_WITH_BRACKETS, _VALUE] if match["sign"] == "=" and match["name"][0].isupper() else [_VALUE]
    if match["tag"]:
        patterns = [r"(?P<value>[^<]++)"]
    elif re.search(r"""(?i)(?:\bset|-e|--env) "$""", before) and match["sign"] == "=":
        patterns.insert(0, r'(?P<value>[^"\n]{1,500}+)"')
    elif not match["closed"] and re.search(r"""(?:\s["']|\w;)$""", before):
        patterns.insert(0, _REST_OF_QUOTE)
    return next(filter(None, (re.compile(pattern).match(text, at) for pattern in patterns)), None)


def _is_secret(value: re.Match[str], match: re.Match[str], certainty: Certainty) -> bool:
    text, after = value["value"], value.string[value.end() : value.end() + 1]
    if not is_literal(text.rstrip(",}") if text[0] not in "{$" else text):
        return False
    sign = match["sign"] or ""
    if text[0] not in "\"'":
        # Neither a list of settings (`--secret id=a,src=b`) nor a cmdlet (`$password = Read-Host`).
        if re.match(r"(?:id|type|src|source)=", text) or (" " in sign and re.fullmatch(_CMDLET, text)):
            return False
        # Source code: `token = read()`, `apiKey: process.env.KEY`, `password=args.password)`.
        is_code = re.fullmatch(r"(?:await|new|[A-Za-z_]+(?:\.[A-Za-z_]+)*)(?:\[.*)?,?", text[:200])
        is_argument = after == ")" and sign and not match["name"].startswith("-") and match["name"].islower()
        if is_code and (after == "(" or is_argument or text.endswith((",", "[")) or "env" in text.split(".")):
            return False
        # Prose and type annotations: `fix token: expire it sooner`.
        if (
            sign != "="
            and sign
            and is_code
            and (after in (" ", ";") or "." in text)
            and not looks_random(text)
        ):
            return False
    is_login = match["name"].endswith("-auth") and ":" in text
    return certainty == "sure" or is_login or looks_random(text)
