"""An agent must not loosen the tool that watches it. Our files are covered where paths are judged."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard import names
from agaa_tui.policy.guard.call import Call, Findings, for_programs, shorten, with_text
from agaa_tui.policy.guard.files import meanings
from agaa_tui.policy.guard.patterns import hold

# Matched against the arguments, joined by spaces. Any other use is held, so a new flag or command is too.
_HARMLESS = re.compile(
    r"(?s)(?:check|scan|status|history|doctor|pause|pending|completion|hook status)(?: .*)?"
    r"|mode(?: --json)?|(?:[a-z]+ )*(?:--help|-h|--version)"
)
# Programs that name files without showing what is in them, and those that show it and change nothing.
_NAMES_FILES = names.words("""
    ls dir tree stat file wc test [ [[ echo printf cd find du get-childitem get-item test-path set-location
    write-host write-output join-path resolve-path
""")
_SHOWS_FILES = names.words(
    "cat head tail less more bat grep rg diff type jq get-content select-string findstr"
)
_COULD_LEAVE = re.compile(r"[/\\~$%(]|\.\.|\w:")
_AGENTS_FOLDER = re.compile(r"(?:.*/)?[._]agents?/?")
_IN_AGENTS_FOLDER = re.compile(r"(?:.*/)?[._]agents?(?:/[^/]*)?")
_UNPACKS = names.words("tar unzip 7z expand-archive")
_FILLS_FOLDERS = _UNPACKS | names.words("""
    cp copy copy-item xcopy robocopy rsync mv move move-item ren rename rename-item ln mklink
""")
_IMPORTS_US = re.compile(r"(?:import|from|run_module\W+|import_module\W+|__import__\W+)\s*agaa_tui\b")

_RUNS_US = Finding("own-config", "runs agaa-tui in a way that could approve the agent's own prompts")


def _ourselves(call: Call) -> Findings:
    if call.part.more_arguments or not _HARMLESS.fullmatch(" ".join(call.texts)):
        yield _RUNS_US


def _python(call: Call) -> Findings:
    if _IMPORTS_US.search(" ".join([*call.texts, call.part.stdin or ""])):
        yield _RUNS_US
    for at, text in enumerate(call.texts):
        starts_us = re.fullmatch(r"-\w*magaa_tui[\w.]*|.*\bagaa_tui[/\\]__main__\.py", text)
        if starts_us and not _HARMLESS.fullmatch(" ".join(call.texts[at + 1 :])):
            yield _RUNS_US


def any_program(call: Call) -> Findings:
    """Any editor or database client could change these files, so only known readers may be given them."""
    if call.program in _NAMES_FILES and not _hands_on_files(call):
        return
    only_reads = call.program in _SHOWS_FILES or call.program in _NAMES_FILES
    if not only_reads and _may_replace_hooks(call):
        yield Finding("own-config", f"{call.program} may replace a file in .agents, {names.AGENT_SETTING}")
    for given in meanings(call, call.words):
        word = with_text(given, re.sub(r"^[-\w]+=@?|^@(?!\()", "", given.text))
        if "\n" in word.text or not (
            _COULD_LEAVE.match(word.text) or call.part.folder != "." or "hooks" in word.text.lower()
        ):
            continue
        place, shown = call.locate(word), shorten(word.text)
        if place.ours and names.may_hold_our_token(place.path):
            yield Finding("own-config", f"{call.program} is given {shown}, where agaa-tui keeps its tokens")
        elif place.ours and not only_reads:
            yield Finding("own-config", f"{call.program} is given {shown}, a file of agaa-tui")
        elif names.is_agent_setting(place.path) and not only_reads and not _only_reads_it(call, word.text):
            yield Finding("own-config", f"{call.program} is given {shown}, {names.AGENT_SETTING}")


def _may_replace_hooks(call: Call) -> bool:
    """Without spelling out the path of hooks.json: by its folder and its name, or a whole folder at once."""
    texts = [text.lower().replace("\\", "/") for text in call.texts]
    if not any(_IN_AGENTS_FOLDER.fullmatch(text) for text in texts):
        return False
    if "hooks.json" in texts and call.program != "git":
        return True
    folders = [at for at, text in enumerate(texts) if _AGENTS_FOLDER.fullmatch(text)]
    if not folders or call.program not in _FILLS_FOLDERS:
        return False
    # Only notes and the like, named one by one, may be put into it.
    others = (text for at, text in enumerate(texts) if at not in folders and not text.startswith("-"))
    return call.program in _UNPACKS or not all(re.search(r"\w\.(?!json)\w+$", text) for text in others)


def _hands_on_files(call: Call) -> bool:
    return call.program == "find" and "-exec" in call.texts


def _only_reads_it(call: Call, text: str) -> bool:
    """The checks on writing see to a copy's destination and to `sed -i`."""
    if call.program == "git":
        return not {"add", "diff", "log", "show", "status", "blame", "commit"}.isdisjoint(call.texts)
    return call.program in ("cp", "copy", "copy-item", "sed", "awk") or " " in text.partition("/")[0].strip()


INSPECTORS = [
    *for_programs("agaa-tui agaa_tui", _ourselves),
    *for_programs("python py pypy", _python),
    *hold("own-config", "removes agaa-tui itself", {"pip pipx uv": "... uninstall ... agaa-tui|agaa_tui"}),
]
