"""Files and variables that may hold keys. Safe mode asks about more of them than the guard holds."""

import re
from fnmatch import fnmatchcase

from agaa_tui.policy.guard.names import words
from agaa_tui.policy.guard.secrets import SECRET_NAME
from agaa_tui.policy.parts import Part, spelled_arguments
from agaa_tui.policy.secrets import is_secret

_SECRET_SETTING = (
    rf"(?:{SECRET_NAME}|\w+_(?:key|pat|pass|pwd|dsn|auth)"
    r"|\w*(?:database|db|redis|mongo\w*|postgres\w*)_ur[il]|\w*connection_?string\w*)"
)
SECRET_USE = re.compile(
    rf"(?i)(?:\$\{{?(?:env:)?|%){_SECRET_SETTING}\b(?!:?\+)|\bStartInfo\b|\bEnvironmentVariables\b"
)
_PLAIN_KEY = re.compile(rf"(?i)(?!.*(?:token|secret|passw|auth(?!or)|key|header)|{_SECRET_SETTING}$)[\w.-]+")

# These tell a file's name, size or checksum, and nothing of what is in it.
_NAME_FILES = words("""
    ls dir tree find fd stat du wc file test [ echo printf realpath readlink where md5sum sha256sum shasum
    get-childitem get-item test-path resolve-path get-acl get-filehash [io.file]::exists
    [system.io.file]::exists
""")
_ONLY_NAMES_OR_COUNTS = re.compile(
    r"git (?:-C \S+ |--no-pager )*(?:(?:status|ls-files|ls-tree|check-ignore)(?: .*)?"
    r"|log(?: --(?:all|oneline|stat|name-only|full-history)?| -\d+| [^-\s]\S*)*)"
    r"|grep -[iE]*[cql][iE]*(?: [^-\s]\S*)+"
)
_LEFT_OUT = re.compile(r"(?i)(?:(?:-not|!) -i?(?:name|path)|-exclude|-notmatch|-notlike|-ne) \S+")
_USUAL_SECRETS = (".env", ".env.local", ".envrc", "\0.pem", "\0.key")


def is_plain_key(name: str) -> bool:
    """Whether a setting or an environment variable of this name may be printed."""
    return _PLAIN_KEY.fullmatch(name) is not None


def shows_contents(part: Part) -> bool:
    if _ONLY_NAMES_OR_COUNTS.fullmatch(f"{part.program} {spelled_arguments(part)}"):
        return False
    return part.program not in _NAME_FILES or (part.program == "find" and part.shell != "bash")


def may_be_secret(path: str) -> bool:
    """A glob counts if it picks out secrets, as `.e*` does, and not if it takes every file, as `*` does."""
    path = path.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    if is_secret(path):
        return True
    if not re.search(r"[*?\[]", name) or fnmatchcase("readme.md", name):
        return False
    return any(fnmatchcase(usual, name) for usual in _USUAL_SECRETS)


def picks_secrets(part: Part) -> bool:
    """Whether a listing or a filter names a secret file, as `find -name '*.pem'` does."""
    spelled = _LEFT_OUT.sub("", " ".join(word.text for word in part.words[1:]))
    return any(map(may_be_secret, re.findall(r"(?:\.\w|[\w*])[\w.*?\[\]/-]*", spelled)))


def is_given_secrets(part: Part) -> bool:
    """Whether a listing of such files is piped into it."""
    is_listing = bool(part.fed_by) and part.fed_by[0].program in ("get-childitem", "get-item")
    return is_listing and any(map(picks_secrets, part.fed_by))
