"""What a path's name says about it. Paths come from `Place`: in lower case, with forward slashes."""

import re

from agaa_tui.policy.paths import ANY_HOME, Place
from agaa_tui.text import words

REBUILDABLE_FOLDERS = words("""
    node_modules bower_components jspm_packages .pnpm-store dist build out target obj coverage tmp temp .tmp
    .cache .next .nuxt .output .svelte-kit .astro .angular .vite .vite-temp .turbo .parcel-cache .docusaurus
    .expo .swc .nx .nyc_output .rollup.cache .webpack .sass-cache storybook-static playwright-report
    test-results blob-report dist-ssr dist-electron __pycache__ .pytest_cache .mypy_cache .ruff_cache
    .hypothesis .tox .nox .eggs .venv venv htmlcov .pytype .pyre .ipynb_checkpoints .import_linter_cache
    .gradle .cxx .kotlin .dart_tool pods deriveddata .build _build _site .jekyll-cache .stack-work
    dist-newstyle elm-stuff zig-out zig-cache .zig-cache cmakefiles cmake-build-debug cmake-build-release
    build-debug build-release builddir testresults .vs .terraform .terragrunt-cache cdk.out .aws-sam
""")
# In a source folder, these are as likely to be code.
_ALSO_SOURCE = words("build out target coverage tmp temp pods")
_SOURCE_FOLDERS = words("src lib")
_REBUILDABLE_ENDINGS = tuple(
    words("""
    .pyc .pyo .o .obj .class .log .tmp .temp .tsbuildinfo .egg-info .gcda .gcno .gcov .profraw .pdb .ilk .aux
    .toc .swp .orig .rej .js.map .css.map .ds_store thumbs.db .eslintcache .stylelintcache .coverage .whl
    coverage.xml coverage.out lcov.info cmakecache.txt package-lock.json yarn.lock pnpm-lock.yaml bun.lockb
    podfile.lock .pid
""")
)
_REBUILDABLE_PATH = re.compile(
    r"(?:^|/)(?:bin/(?:debug|release)(?:/|$)|\.coverage\.\*$|[^/]*\.egg-info/|(?:npm-debug|yarn-error)\.log)"
)

_WHOLE = re.compile(
    rf"(?:{ANY_HOME}|[a-z]:|/(?:mnt|media|volumes)(?:/[^/]+)?|(?:[a-z]:)?/(?:home|users)|//[^/]+(?:/[^/]+)?|/?)"
    r"(?:/\.\.)*(?:/[*.]+)*"
)
_ALL_SETTINGS = re.compile(
    rf"{ANY_HOME}/(?:\.config|\.local(?:/share)?|library(?:/application support)?"
    r"|appdata(?:/local|/roaming)?)(?:/\*+)?"
)
_SYSTEM = re.compile(
    r"(?:(?:/private)?/(?:etc|bin|sbin|boot|dev|proc|sys|lib\d*|usr|var(?!/www)|run(?!/media)|root|snap|system|library)"
    r"|(?:[a-z]:|/mnt/[a-z]|/[a-z])?/(?:windows|program files[^/]*|progra~\d|programdata|recovery"
    r"|system volume information|\$recycle\.bin))(?:/|$)|/(?:opt|srv|private|applications)$"
)
_START_UP = re.compile(
    r"(?:^|/)(?:\.(?:bashrc|bash_(?:profile|login|logout|aliases)|profile|z(?:shrc|shenv|profile|login|logout)"
    r"|t?cshrc|kshrc|login|xinitrc|xprofile|xsession|pam_environment|gitconfig)"
    r"|(?:microsoft\.\w+_)?profile\.ps1"
    r"|(?:\.config/(?:fish|nushell|powershell|autostart|systemd|environment\.d|git)|library/launch(?:agents|daemons)"
    r"|documents/(?:windows)?powershell|start menu/programs/startup)(?:/.*)?)$"
)
_AGENT_SETTING = re.compile(
    r"""(?:^|/)(?: [._]agents?/(?:hooks[^/]*|settings\.json|plugins/[^/]+/hooks\.json
                          |(?:h\w*)?[*?][\w*?]*(?:\.json)?)
      | \.gemini(?:/config|/antigravity[^/]*)?(?:/\*|/[^/]*(?:hook|settings|config|permission)[^/]*)?
      | \.gemini/(?:policies|config/(?:projects|permissions|plugins/[^/]+/hooks\.json))(?:/.*)?
      | (?:antigravity[^/]*|\.antigravity[^/]*-server/data)/(?:user|machine)/(?:settings\.json|.*state\.vscdb)
    )$""",
    re.X,
)
_GIT_HOOK = r"(?:pre|post)-[a-z-]+|(?:prepare-)?commit-msg|applypatch-msg|reference-transaction"
# Files that something runs by itself later, each with what does.
_RUN_UNASKED = {
    re.compile(rf"(?x)(?:^|/)(?:{pattern})$"): runner
    for runner, pattern in {
        "an editor": r"""\.vscode/(?:tasks|settings)\.json | [^/]*\.code-workspace | \.devcontainer\.json
            | \.devcontainer/(?:[^/]+/)?devcontainer\.json | \.idea/(?:workspace|watchertasks)\.xml
            | \.zed/(?:tasks|settings)\.json""",
        "git": rf"""\.(?:husky|githooks)/(?:_/)?[^/.]+(?:\.sh)? | (?:[^/]*hooks?|husky)/(?:{_GIT_HOOK})
            | \.pre-commit-config\.ya?ml | \.?lefthook(?:-local)?\.ya?ml""",
        "the shell": r"\.envrc",
        "a build server": r"""\.(?:github|gitea|forgejo)/(?:workflows/[^/]+|actions/.+/action)\.ya?ml
            | \.(?:circleci|buildkite|woodpecker)/[^/]+\.ya?ml | jenkinsfile | \.?appveyor\.yml
            | (?:\.gitlab-ci|\.travis|\.drone|\.?(?:azure|bitbucket)-pipelines|cloudbuild)\.ya?ml""",
        "an agent": r"""(?:[._]agents?|\.gemini(?:/[^/]+)?)/(?:plugins|extensions|hooks)/.+(?<!\.md)
            | \.?mcp(?:_config|_servers)?\.json | \.(?:claude|cursor)/(?:settings[^/]*\.json|hooks.*)""",
    }.items()
}
_FOLDER_RUN_UNASKED = re.compile(
    r"(?:^|/)(?:\.husky|\.githooks|\.github/workflows|[._]agents?/plugins(?:/[^/]+)?)$"
)
AGENT_SETTING = "where Antigravity keeps its hooks and permissions"
OUR_SECRETS = "where agaa-tui keeps its tokens and its restore points"
_DISK = re.compile(
    r"/dev/(?:[shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|loop|mapper/|k?mem$)|.*physicaldrive\d"
)


def is_rebuildable(below: str) -> bool:
    """Whether a path or glob below the workspace can only be output, a cache or installed packages."""
    in_source = False
    for name in below.split("/"):
        if name in REBUILDABLE_FOLDERS and not (in_source and name in _ALSO_SOURCE):
            return True
        in_source = in_source or name in _SOURCE_FOLDERS
    return below.endswith(_REBUILDABLE_ENDINGS) or _REBUILDABLE_PATH.search(below) is not None


def is_in_git_folder(path: str) -> bool:
    return "/.git/" in f"/{path}/"


def is_whole_home_or_drive(path: str) -> bool:
    return _WHOLE.fullmatch(path) is not None


def holds_all_settings(path: str) -> bool:
    return _ALL_SETTINGS.fullmatch(path) is not None


def is_home_setting(path: str) -> bool:
    return re.match(r"~/(?:\.[^/]+$|(?:\.(?:config|ssh|aws|gnupg|kube)|library|appdata)/)", path) is not None


def is_agent_setting(path: str) -> bool:
    """Antigravity's hooks and permission lists, or a folder that holds them."""
    return _AGENT_SETTING.search(path) is not None


def who_runs(path: str, *, may_be_folder: bool = False) -> str:
    """What would run this file without asking anyone, if anything would."""
    if may_be_folder and _FOLDER_RUN_UNASKED.search(path):
        return "another program"
    return next((runner for pattern, runner in _RUN_UNASKED.items() if pattern.search(path[-300:])), "")


def may_hold_our_token(path: str) -> bool:
    """Of our own files, only the config, the themes, the log and the history are known to hold none."""
    is_harmless = re.search(r"\.(?:toml|log(?:\.\d+)?|db)$|/themes(?:/|$)|/paused$", path)
    return not is_harmless or "/restore/" in path


def may_be_a_project(place: Place) -> bool:
    """Antigravity starts new projects among its scratch files, so a folder there is not expendable."""
    return place.agents and place.path.removesuffix(place.below).rstrip("/").endswith("/scratch")


def is_system(path: str) -> bool:
    return _SYSTEM.match(path) is not None


def is_start_up_file(path: str) -> bool:
    return _START_UP.search(path) is not None


def is_disk(path: str) -> bool:
    return _DISK.match(path) is not None
