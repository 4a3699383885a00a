"""Secrets that only the program gives away: `mysql -pX`, `curl -u me:X`, `echo X | docker login`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from agaa_tui.masking.contents import values_in
from agaa_tui.masking.named import certainty_of
from agaa_tui.masking.secret_files import is_secret_file
from agaa_tui.masking.values import Span, is_literal

# Programs, and their flags whose value is a secret. `-p+` must have the value attached, as in `-pX`, and the
# value of `-u:` is a login such as `me:X`. Flags with telling names, such as --password, need no entry.
_FLAGS = {
    "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlshow mysqlpump mysqlsh mysqlbinlog mariadb "
    "mariadb-dump mariadb-admin 7z 7za 7zz rar unrar": "-p+",
    "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat cqlsh cypher-shell mycli sshpass "
    "login useradd usermod psexec psexec64 certutil jf snowsql": "-p",
    "sqlcmd osql isql bcp tsql mssql-cli zip unzip mosquitto_pub mosquitto_sub ipmitool": "-P",
    "redis-cli valkey-cli keydb-cli redis-benchmark": "-a",
    "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd": "-w",
    "curl": "-u: -U: --user: --proxy-user: -b --cookie",
    "http https xh": "-a: --auth:",
    "lftp smbclient rpcclient": "-u: -U: --user:",
    "openssl": "-k -K",
    "ssh-keygen": "-N -P",
    "nuget": "-k",
    "twine": "-p",
    "influx": "-t",
    "signtool": "/p",
    "schtasks": "/rp /p",
    "plink pscp putty": "-pw",
    "add-generic-password add-internet-password": "-w",
    "unlock-keychain create-keychain": "-p",
    "secret secrets": "-b --body --value",
    "put-parameter": "--value",
}
_FLAGS_OF = {program: flags.split() for programs, flags in _FLAGS.items() for program in programs.split()}
_NEVER_ATTACHED = ("-k", "-K", "-b")  # These start other flags, such as openssl's -key.
# These run another program, whose flags mean something else: `sshpass -p X ssh -p 22`.
_ONE_FLAG = ("sshpass", "psexec", "psexec64")

# Words that lead to a secret, and how many other arguments come between.
_POSITIONS = {
    "net user": 1,
    "vault login": 0,
    "convertto-securestring": 0,
    "mysqladmin password": 0,
    "rabbitmqctl add_user": 1,
    "rabbitmqctl change_password": 1,
    "cargo login": 0,
    "config add-authtoken": 0,
    "ngrok authtoken": 0,
    "nuget setapikey": 0,
    "snyk auth": 0,
    "redis-cli auth": 0,
    "wpa_passphrase": 1,
}
_READS_A_SECRET = (
    r"(?i)--(?:password|passphrase|token)-(?:stdin|fd)|--with-(?:api-key|token)|\bsudo -\w*S|\b(?:ch)?passwd$"
    r"|\bpasswd -|\bsecrets? (?:put|set|create)|\benv add|\bkinit\b|convertto-securestring"
)
# Commands that store each NAME=value that follows: `fly secrets set A=b`, `heroku config:set A=b`.
_STORES_PAIRS = (
    r"\b(?:secrets?|env|vars|variables?|appsettings)[ :](?:set|add|create|put|update)\b"
    r"|\bconfig:(?:set|add)\b|\bvault (?:kv (?:put|patch)|write)\b|\brailway variables\b"
    r"|--(?:set|update)-(?:env-vars|secrets)\b"
)
# And those that take the name and the value as two words: `netlify env:set A b`.
_STORES_ONE = r"\b(?:netlify env:set|dotenvx? set|(?:doppler|infisical) secrets set|convex env set)\b"
_PRINTS = ("echo", "printf", "write-output")
_SAVES = ("tee", "set-content", "add-content", "out-file")
_HINT = "|".join(
    [
        rf"\b(?:{'|'.join(sorted({*_FLAGS_OF, *(words.split()[0] for words in _POSITIONS)}))})\b(?!:)",
        r"passw|passph|token|api-key|sudo -|env add|kinit|-value|env:|from-literal|(?:env|dotenvx?) set",
        *_PRINTS,
        *_SAVES,
        _STORES_PAIRS,
    ]
)
_TOKEN = (
    r"""[\\`^]\r?\n|(?P<end>&&|\|\||[;&|\n()])"""
    r"""|(?P<word>(?>"""
    r"""(?:\$\([^()\n]{0,200}+\)|[^\s"'\\;&|()]|\\[^\r\n]|"(?>(?:[^"\\]|\\.)*)"|'[^']*+')+))"""
)
_MAX_DEPTH = 2  # Of commands within quotes, as after `ssh` or `bash -c`.


class _Word(NamedTuple):
    text: str  # With its quotes.
    start: int

    def from_index(self, index: int) -> "_Word":
        return _Word(self.text[index:], self.start + index)


def secrets_in(text: str, offset: int = 0, depth: int = 0) -> Iterator[Span]:
    if not re.search(_HINT, text.lower()):
        return
    piped: list[_Word] = []
    for words, end in _commands(text, offset):
        for word in (
            *_flag_values(words),
            *_positional(words),
            *_named_by_parameter(words),
            *_fed(words, piped),
            *_stored(words),
            *_written_to_a_secret_file(words, piped),
        ):
            if is_literal(word.text):
                yield word.start, word.start + len(word.text)
        piped = words if end == "|" else []
        for word in words:
            if depth < _MAX_DEPTH and word.text[0] in "\"'" and " " in word.text:
                yield from secrets_in(word.text[1:-1], word.start + 1, depth + 1)


def _commands(text: str, offset: int) -> Iterator[tuple[list[_Word], str]]:
    """The words of each command, and the operator that ends it."""
    words: list[_Word] = []
    for token in re.finditer(_TOKEN, text, re.DOTALL):
        if token["word"]:
            words.append(_Word(token["word"], offset + token.start()))
        elif token["end"]:
            yield words, token["end"]
            words = []
    yield words, ""


def _program(word: _Word) -> str:
    return word.text.strip("\"'").replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _flag_values(words: Sequence[_Word]) -> Iterator[_Word]:
    flags: list[str] = []
    program = ""
    for index, word in enumerate(words):
        following = words[index + 1] if index + 1 < len(words) else None
        if value := next(filter(None, (_value_of(flag, word, following) for flag in flags)), None):
            yield value
            if program in _ONE_FLAG:
                flags = []
        elif _program(word) in _FLAGS_OF and _is_run(words, index):
            program = _program(word)
            flags = [*flags[:8], *_FLAGS_OF[program]]


def _is_run(words: Sequence[_Word], index: int) -> bool:
    """In `docker run --name mongo -p 27017:27017` it is a name, and in `cat secret -b` a file."""
    if index and words[index - 1].text in ("--name", "-n", "--service", "mkdir"):
        return False
    if _program(words[index]) in ("secret", "secrets"):
        return index + 1 < len(words) and words[index + 1].text in ("set", "create")
    return True


def _value_of(flag: str, word: _Word, following: _Word | None) -> _Word | None:
    name = flag.rstrip("+:")
    is_short = len(name) == 2 and name[0] == "-"
    ends_a_cluster = flag == "-u:" and re.fullmatch(r"-[a-zA-Z]{1,5}u", word.text)
    if word.text == name or ends_a_cluster:
        value = None if flag.endswith("+") or (following and following.text[0] == "-") else following
    elif word.text.startswith(name if is_short else f"{name}=") and name not in _NEVER_ATTACHED:
        value = word.from_index(len(name) + (not is_short))
    else:
        return None
    if value is None or (flag == "-p" and re.fullmatch(r"\d+:\d+", value.text)):
        return None
    if flag in ("-b", "--cookie") and "." in value.text and "=" not in value.text:
        return None  # A file of cookies.
    return _password_of(value) if flag.endswith(":") else value


def _password_of(login: _Word) -> _Word | None:
    inner = _unquoted(login)
    divider = re.search(
        r":|(?<=\w)[,%](?!:)", inner.text if ":" not in inner.text else re.sub("[,%]", "_", inner.text)
    )
    if divider is None:
        return None
    # In `-u KEY:` the key stands in for the user's name.
    is_key = divider.end() == len(inner.text) > 16
    return _Word(inner.text[:-1], inner.start) if is_key else inner.from_index(divider.end())


def _positional(words: Sequence[_Word]) -> Iterator[_Word]:
    operands = [word for word in words if not word.text.startswith(("-", "/")) or word.text.count("/") > 1]
    names = [_program(word) for word in operands]
    for index, name in enumerate(names):
        for lead in (name, " ".join(names[max(0, index - 1) : index + 1])):
            if lead in _POSITIONS:
                at = index + 1 + _POSITIONS[lead]
                yield from (
                    word for word in operands[at : at + 1] if word.text != "*" and "=" not in word.text[:12]
                )
    if names[:2] == ["net", "use"]:
        yield from [word for word in operands[2:] if not re.match(r"""["']?\\\\|\w:$|\*$""", word.text)][:1]
    if "htpasswd" in names[:3] and any(re.match(r"-[a-zA-Z]*b", word.text) for word in words):
        yield operands[-1]
    if "user-secrets" in names and "set" in names[:-2] and certainty_of(names[names.index("set") + 1]):
        yield operands[names.index("set") + 2]


def _named_by_parameter(words: Sequence[_Word]) -> Iterator[_Word]:
    """The value in `Set-Item -Path Env:API_KEY -Value X` or `--name API_KEY --value X`."""
    is_secret = False
    for flag, word in pairwise(words):
        name = flag.text.lstrip("-").lower()
        if name in ("name", "path", "key") or word.text.lower().startswith("env:"):
            is_secret = certainty_of(word.text[:100]) == "sure" and "." not in word.text
        elif is_secret and (name == "value" or name.startswith("env:")) and word.text[0] != "-":
            yield word


def _fed(words: Sequence[_Word], piped: Sequence[_Word]) -> Iterator[_Word]:
    """What `echo` or a here-string hands to a program that reads a secret."""
    fed = [after for word, after in pairwise(words) if word.text == "<<<"]
    if piped and (_program(piped[0]) in _PRINTS or (piped[-1].text[0] in "\"'" and len(piped) == 1)):
        fed.append(piped[-1])
    if fed and re.search(_READS_A_SECRET, " ".join(word.text for word in words[:40])):
        yield from fed


def _stored(words: Sequence[_Word]) -> Iterator[_Word]:
    """The values that go to a store of secrets or settings, whatever their names."""
    start = " ".join(word.text for word in words[:12]).lower()
    stores_pairs = re.search(_STORES_PAIRS, start)
    for before, word in pairwise(words):
        if word.text.startswith("--from-literal="):
            yield from _after_its_name(word.from_index(len("--from-literal=")))
        elif re.fullmatch(r"[A-Z][A-Z\d_]*", before.text) and re.search(_STORES_ONE, start):
            yield word
        elif before.text == "--from-literal" or (stores_pairs and word.text[0] != "-"):
            yield from _after_its_name(word)


def _after_its_name(pair: _Word) -> Iterator[_Word]:
    """The value of `NAME=value` or `"NAME=value"`."""
    inner = _unquoted(pair)
    if name := re.match(r"[\w.-]+=(?=.)", inner.text):
        yield inner.from_index(name.end())


def _unquoted(word: _Word) -> _Word:
    is_quoted = len(word.text) > 1 and word.text[0] in "\"'" and word.text.endswith(word.text[0])
    return _Word(word.text[1:-1], word.start + 1) if is_quoted else word


def _written_to_a_secret_file(words: Sequence[_Word], piped: Sequence[_Word]) -> Iterator[_Word]:
    """The values in `echo 'A=b' > .env`, `echo A=b | tee .env` or `Set-Content .env 'A=b'`."""
    program = _program(words[0]) if words else ""
    if program in _PRINTS:
        redirect = re.search(
            r""">\s*["']?([^>"']+)["']?$""", " ".join(word.text[-200:] for word in words[-2:])
        )
        files, texts = [redirect[1]] if redirect else [], list(words[1:])
    elif program in _SAVES:
        is_text = piped and (_program(piped[0]) in _PRINTS or piped[0].text[0] in "\"'")
        printed = piped[_program(piped[0]) in _PRINTS :] if is_text else ()
        files, texts = [_unquoted(word).text for word in words[1:]], [*printed, *words[1:]]
    else:
        return
    for word in texts if any(map(is_secret_file, files)) else ():
        text = _unquoted(word if word.text[0] in "\"'" else word._replace(text=word.text.partition(">")[0]))
        if not (re.fullmatch(r"-[a-zA-Z]+|\d?|(?i:utf-?8|ascii)", text.text) or is_secret_file(text.text)):
            yield from (
                _Word(text.text[start:end], text.start + start) for start, end in values_in(text.text)
            )
