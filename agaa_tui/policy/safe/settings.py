"""Which variables a line may set without changing what its commands, or later ones, do."""

import re

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.safe.arguments import NotSafe
from agaa_tui.policy.safe.installed import keeps_to_installed_programs

_PLAIN_SETTING = re.compile(
    r"(?:CI|NODE_ENV|RAILS_ENV|DEBUG|TZ|LANG|LC_\w+|TERM|COLUMNS|NO_COLOR|FORCE_COLOR|CLICOLOR|RUST_BACKTRACE"
    r"|RUST_LOG|CARGO_TERM_COLOR|CGO_ENABLED|GOOS|GOARCH|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE|UTF8|IOENCODING)"
    r"|\$(?i:ErrorActionPreference|ProgressPreference))=[\w.,:*/ -]*|(?:GIT_)?PAGER=(?:cat)?"
)
_ENCODING = re.compile(r"(?i)(?:\$|\[(?:system\.)?console\]::)(?:out|in)putencoding")
_POWERSHELL_OWN = re.compile(r"(?i)\$(?:_|ps\w+|\w+preference|ofs|pwd|home|profile)")
# A variable that is already exported reaches programs without `export`, so a name in capitals must be
# one that no shell or tool is known to read.
_SCRATCH_NAME = re.compile(
    r"(?!GIT|GH_|BASH|ZSH|ZDOT|PS\d|PROMPT|HIST|LESS|MAIL|LD_|DYLD|XDG|SSH|SSL|NODE|NPM|PNPM|YARN|BUN|NVM|PY|PIP"
    r"|UV_|CONDA|GO|CARGO|RUST|RUBY|GEM|PERL|JAVA|DOTNET|DOCKER|COMPOSE|KUBE|HELM|AWS|AWK|GREP|RIPGREP|TE?MP)"
    r"(?!\w*(?:PAGER|EDITOR|SHELL|OPTS?|FLAGS|IGNORE|PROXY|NULLCMD)$|[A-Z]*(?<!FILE)PATH$)"
    r"(?!(?:HOME|IFS|ENV|PWD|OLDPWD|VISUAL|BROWSER|TAPE|GZIP|UNZIP|RANDOM|OPTIND|SECONDS|CC|CXX)$)"
    r"(?:[A-Z][A-Z\d]*|[A-Z_]+_(?:FILES?|DIRS?|FOLDER|NAME|PATTERN|LINES?|COUNT|BRANCH|VERSION)|FILE_PATH)"
)
_SHELL_OWN = re.compile(
    r"(?:cd|f|man|module_|mail)?path|\w+_proxy|npm_\w+|r?prompt\d?|psvar|histchars|argv"
    r"|\w+_functions|(?:dis_)?(?:functions|[gs]?aliases)|commands|options"
)


def is_plain_setting(name: str, value: str) -> bool:
    """Whether an environment variable changes only how programs print, not what they run."""
    if name.upper() == "PATH":
        return keeps_to_installed_programs(value)
    return _PLAIN_SETTING.fullmatch(f"{name}={value}") is not None


def check_assignment(part: Part, name: str, value: Word) -> None:
    if is_plain_setting(name, value.text) or _ENCODING.fullmatch(name):
        return
    if part.words or not _is_scratch(name, part):
        raise NotSafe(f"it sets {name}, which can change what commands do")
    if re.match(r"--?[A-Za-z]", value.text):  # The terminal keeps it for later commands.
        raise NotSafe(f"it keeps a flag in {name}")


def _is_scratch(name: str, part: Part) -> bool:
    if part.shell == "powershell":
        return re.fullmatch(r"\$\w+", name) is not None and not _POWERSHELL_OWN.fullmatch(name)
    return part.shell == "bash" and is_scratch_in_bash(name)


def check_loop_variable(name: str, *, in_bash: bool) -> None:
    is_scratch = is_scratch_in_bash(name) if in_bash else not _POWERSHELL_OWN.fullmatch(f"${name}")
    if not is_scratch:
        raise NotSafe(f"it sets {name}, which can change what commands do")


def is_scratch_in_bash(name: str) -> bool:
    if re.fullmatch(r"[a-z_][a-zA-Z\d_]*", name):
        return not _SHELL_OWN.fullmatch(name)
    return _SCRATCH_NAME.fullmatch(name) is not None
