"""Which files and variables hold secrets. The names themselves are masking's, which needs them too.

The guard holds what is a secret. Safe mode also asks about what may be one.
"""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from agaa_tui.masking.named import certainty_of
from agaa_tui.masking.secret_files import is_project_secret, is_store, often_holds_secrets
from agaa_tui.policy.paths import ANY_HOME
from agaa_tui.text import words

METADATA_HOSTS = ("169.254.169.254", "169.254.170.2", "metadata.google.internal", "fd00:ec2::254")
# A search for one of these words is a search for secrets.
TELLING_WORD = re.compile(r"(?i)secret|passw|token|credential|(?:api|private|access).?key")

_BELOW_HOME = re.compile(rf"{ANY_HOME}/(.*)")
_ENV_FILE = re.compile(r"\.env(?:\.(?!test|bak|backup|tmp|old)[\w.]+)?")
# What a glob is tried on. `\0` stands for any name.
_USUAL_FILES = (".env", ".env.local", ".envrc", ".npmrc", "\0.pem", "\0.key", "\0.tfvars")
_USUAL_VARIABLES = words("""
    API_KEY OPENAI_API_KEY GEMINI_API_KEY GOOGLE_API_KEY ANTHROPIC_API_KEY GITHUB_TOKEN GH_TOKEN HF_TOKEN
    AWS_SECRET_ACCESS_KEY AZURE_CLIENT_SECRET STRIPE_SECRET_KEY DB_PASSWORD
""")
_ENDS_IN_SECRET = re.compile(
    rf"(?i)(?:{TELLING_WORD.pattern[4:]})(?:ord|d|(?<=credential)s)?(?:_(?:key|id|base))?$"
)
# Settings that carry a password inside them: `DATABASE_URL`, `SENTRY_DSN`.
_CARRIES_SECRET = re.compile(
    r"(?i)_(?:key|sk|pat|pass|pwd|dsn|auth)$|connection_?string|webhook"
    r"|(?:database|db|redis|mongo|postgres|amqp)\w*_ur[il]"
)
_LONGEST_NAME = 200


def is_credential_store(path: str) -> bool:
    """Keys and logins of the user or the machine. Takes the `path` of a Place, as the next two do."""
    in_home = _BELOW_HOME.match(path)
    return is_store(path, in_home[1] if in_home else "")


def is_secret(path: str) -> bool:
    return is_project_secret(path) or is_credential_store(path)


def is_env_file(path: str) -> bool:
    """A file of the developer's own settings, which git does not have."""
    return _ENV_FILE.fullmatch(path.rpartition("/")[2]) is not None and is_project_secret(path)


def may_be_secret(written: str) -> bool:
    """A glob counts if it picks out secrets, as `.e*` does, and not if it takes every file, as `*` does."""
    path = written.lower().replace("\\", "/")
    name = path.rpartition("/")[2]
    if is_secret(path) or often_holds_secrets(path):
        return True
    if not re.search(r"[*?\[]", name):
        return False
    if len(name) > _LONGEST_NAME:
        return True
    if fnmatchcase("readme.md", name):
        return False
    without_wildcards = re.sub(r"\[[^\]]*\]|[*?]", "", name)
    return is_secret(without_wildcards) or any(fnmatchcase(usual, name) for usual in _USUAL_FILES)


@lru_cache(maxsize=1024)
def is_secret_variable(name: str) -> bool:
    """Also for a glob that picks out such variables, as `*API*` does."""
    name = name[-_LONGEST_NAME:]
    if "*" in name or "?" in name:
        picks = any(fnmatchcase(usual, name.upper()) for usual in _USUAL_VARIABLES) and name.strip("*?")
        return bool(picks) or is_secret_variable(re.sub(r"[*?]", "", name).upper())
    # A short name in lower case, such as `$pass`, is more likely the line's own.
    is_exported = name.isupper() and "_" in name
    return bool(_ENDS_IN_SECRET.search(name)) or (is_exported and certainty_of(name) == "sure")


def may_be_secret_variable(name: str) -> bool:
    name = name[-_LONGEST_NAME:]
    is_named_so = name.lower() != "pwd" and certainty_of(name) == "sure"
    return is_named_so or is_secret_variable(name) or _CARRIES_SECRET.search(name) is not None


def is_plain_key(name: str) -> bool:
    """Whether a setting or an environment variable of this name may be printed."""
    is_telling = TELLING_WORD.search(name) or re.search(r"(?i)auth(?!or)|key|header", name)
    return re.fullmatch(r"[\w.-]+", name) is not None and not (is_telling or may_be_secret_variable(name))
