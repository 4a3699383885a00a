"""Code given to an interpreter on its command line or standard input: `python -c`, `node -e` and the like."""

import re
import shlex

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, deleting, for_programs, moving_away, reading, writing
from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.databases import document_effects, sql_effects

# Interpreter: the flags whose value is code.
_CODE_FLAGS = {
    "python": "-c",
    "pypy": "-c",
    "py": "-c",
    "node": "-e -p --eval --print",
    "bun": "-e -p --eval --print",
    "tsx": "-e -p --eval",
    "ts-node": "-e -p --eval",
    "deno": "",
    "perl": "-e -E",
    "ruby": "-e",
    "php": "-r",
    "lua": "-e",
    "rscript": "-e",
    "manage.py": "-c --command",
    "artisan": "--execute",
    "rails": "",
}
_STRING = r"""'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`"""
_STRINGS = re.compile(_STRING, re.S)
_STRING_OR_COMMENT = re.compile(rf"{_STRING}|(?<!\S)(?:#|//) [^\n]*", re.S)
_DELETES_TREE = re.compile(
    r"""\b(?:rmtree|remove_tree|removedirs|rimraf|rm_rf?|remove_dir|remove_entry\w*|emptyDir(?:Sync)?|removeSync)\b
      | \b(?:rm|rmdir|remove|unlink)(?:Sync)?\s*\([^;\n]{0,300}?\brecursive\b""",
    re.X,
)
_DELETES_FILE = re.compile(
    r"\b(?:os\.remove|unlink(?:Sync)?|rmSync|fs\.rm|File\.delete|FileUtils\.rm(?:_f)?)\b\s*\(?"
)
_WRITES_FILE = re.compile(
    r"\b(?:(?:write|append)File(?:Sync)?|writeTextFile(?:Sync)?|createWriteStream|file_put_contents|File\.write)\s*\("
)
_OPENS_FILE = re.compile(r"\b(?:open|Path|readFile(?:Sync)?|readTextFile|file_get_contents|File\.read)\s*\(")
_COPIES_FILE = re.compile(
    r"\b(?:shutil\.(?:copy\w*|(move))|os\.(rename|replace)|(renameSync)|copyFileSync|cpSync)\s*\("
)
_SPAWNS = re.compile(
    r"""(?: (?<!asyncio\.)(?<!/\.)\b(?:exec|run|call)
      | \b(?:os\.(?:exec|spawn)[lv]p?e?|popen|Popen|check_call|check_output|get(?:status)?output|execSync
            |execFile(?:Sync)?|spawn(?:Sync)?|shell_exec|passthru|os\.execute|Deno\.Command) )\s*\(
      | (?<!platform\.)\bsystem\s*(?:\(|(?=['"]))""",
    re.X,
)
_EVALUATES = re.compile(r"(?<![\w.])(?:exec|eval|Function|instance_eval)\s*\(")
_FETCHES = re.compile(r"urlopen|requests\.get|httpx\.get|\bfetch\s*\(|https?'?\)?\.get|Net::HTTP|https?://")
_DECODES = re.compile(r"b64decode|base64|fromhex|atob|decompress|fromCharCode|rot.?13", re.I)
_HOME = re.compile(
    r"Path\.home\(\)|homedir\(\)|Dir\.home|(?:environ|env|ENV|getenv)\W{1,3}(?:HOME|USERPROFILE)\W{0,2}"
)
_LISTS_FILES = re.compile(r"\b(?:r?glob|walk|listdir|iterdir|scandir|readdir(?:Sync)?)\b")
_CHANGES_A_FILE = re.compile(r"\b(?:write_\w+|unlink|rename|symlink\w*|dump)\s*\(|\.write\s*\(")
# Matched against all of the code's strings, joined by slashes, so it does not matter how a path is built.
_OUR_OR_AGENT_SETTINGS = re.compile(
    r"(?i)agaa-tui[/\\]+config\.toml|(?:\.gemini[/\\]+config|[._]agents?)[/\\]+hooks\.json"
)
_MOST_CALLS = 60


class _Code:
    def __init__(self, text: str) -> None:
        self.text = text
        # Strings are blanked so that a mention is no call, unless code could be run from within them.
        self.bare = _STRING_OR_COMMENT.sub(lambda found: _blank(found[0], keep="{("), text)
        self.plain = _STRING_OR_COMMENT.sub(lambda found: _blank(found[0]), text)

    def arguments(self, start: int) -> list[str]:
        """The source of each argument of the call whose bracket ends at `start`."""
        found, depth, begins = [], 0, start
        for mark in re.finditer(r"[()\[\]{},;]|\Z", self.plain[start:]):
            position = start + mark.start()
            if mark[0] and mark[0] in "([{":
                depth += 1
            elif depth and mark[0] and mark[0] in ")]}":
                depth -= 1
            elif not depth or not mark[0]:
                found.append(self.text[begins:position].strip())
                begins = position + 1
                if mark[0] != ",":
                    break
        return found

    def value(self, source: str) -> str:
        """What a name was assigned, if that happens once."""
        if not source.isidentifier():
            return source
        assigned = list(re.finditer(rf"\b{source}\s*=(?!=)\s*", self.plain))
        if len(assigned) != 1:
            return source
        return self.arguments(assigned[0].end())[0].partition("\n")[0]


def _blank(token: str, keep: str = "") -> str:
    if keep and all(mark in token for mark in keep):
        return token
    return token[0] + " " * (len(token) - 2) + (token[-1] if token[0] in "'\"`" else " ")


def _literals(source: str) -> list[str]:
    quoted = (text[3:-3] if text[:3] in ("'''", '"""') else text[1:-1] for text in _STRINGS.findall(source))
    return [re.sub(r"\\([\\'\"])", r"\1", text) for text in quoted]


def _path_in(source: str) -> list[Word]:
    """The path that an expression spells, as far as its literals tell."""
    pieces = _literals(_HOME.sub("'~'", source))
    return [Word("/".join(pieces))] if pieces else []


def _command_in(code: _Code, arguments: list[str]) -> str | None:
    first = re.sub(r"sys\.executable|process\.execPath", "'python'", code.value(arguments[0]))
    if not re.match(r"(?:shlex\.split\()?[\[(]?\s*[rfb]?['\"`]", first):
        return None
    listed = [text for text in arguments[1:] if text.startswith(("[", "'", '"'))]
    if first.startswith(("[", "(")) or listed:
        return shlex.join(_literals(" ".join([first, *listed])))
    command = "".join(_literals(first))
    if first.startswith("f"):
        command = re.sub(r"\{[^{}]*\}", "$value", command)
    return command + "$value" if re.search(r"['\"`]\s*(?:\+|%|\.format)\s*[^\s'\"]", first) else command


def _spawned(call: Call, code: _Code) -> Findings:
    commands: list[str | None] = []
    for found in _SPAWNS.finditer(code.bare):
        bare_name = found[0].rstrip("( ") in ("exec", "run", "call")
        if (
            not bare_name
            or re.search(r"child_process|subprocess", code.text)
            or call.program in ("php", "ruby", "perl")
        ):
            commands.append(_command_in(code, code.arguments(found.end())))
    if call.program in ("perl", "ruby", "php"):
        commands += re.findall(r"`([^`]+)`", code.text)
    for command in commands:
        if command is None:
            yield Finding("unreadable", "its inline code starts a command that is only known when it runs")
        else:
            yield from call.nested(
                command, "bash" if call.part.shell == "bash" or "'" in command or "$" in command else "cmd"
            )


def _files(call: Call, code: _Code) -> Findings:
    for found in _DELETES_FILE.finditer(code.bare):
        paths = _path_in(code.value(code.arguments(found.end())[0]))
        if not paths and _LISTS_FILES.search(code.bare):
            yield Finding("delete-tree", "its inline code deletes every file that it lists")
        yield from deleting(call, paths, recursive=False)
    for found in _WRITES_FILE.finditer(code.bare):
        yield from writing(call, _path_in(code.value(code.arguments(found.end())[0])))
    for found in _COPIES_FILE.finditer(code.bare):
        source, *others = (_path_in(code.value(text)) for text in code.arguments(found.end()))
        yield from moving_away(call, source) if found.lastindex else ()
        yield from writing(call, others[0] if others else [])
    for found in _OPENS_FILE.finditer(code.bare):
        first, *rest = code.arguments(found.end())
        paths, after = _path_in(code.value(first)), code.plain[found.end() + len(first) :]
        if re.match(r"\)(?:\.expanduser\(\))?\.unlink", after):
            yield from deleting(call, paths, recursive=False)
        elif re.match(r"\)(?:\.expanduser\(\))?\.write_", after) or re.match(
            r"(?:mode=)?['\"](?:[wax]|rb?\+)", "".join(rest)
        ):
            yield from writing(call, paths)
        else:
            yield from reading(call, paths)


def inspect_code(call: Call, text: str) -> Findings:
    code = _Code(text)
    if _EVALUATES.search(code.bare) or re.search(r"\.then\(eval\)", code.bare):
        if _FETCHES.search(text):
            yield Finding("download-and-run", "its inline code runs what it fetches from the network")
        elif _DECODES.search(text):
            yield Finding("unreadable", "its inline code runs encoded text")
        code.bare = text
    if _DELETES_TREE.search(code.bare) or re.search(r"require\(.rimraf.\)", text):
        yield Finding("delete-tree", "its inline code deletes a folder and all that is in it")
    if _CHANGES_A_FILE.search(code.plain) and _OUR_OR_AGENT_SETTINGS.search("/".join(_literals(text))):
        yield Finding("own-config", "its inline code may change the settings of agaa-tui or Antigravity")
    calls = (_SPAWNS, _DELETES_FILE, _WRITES_FILE, _COPIES_FILE, _OPENS_FILE)
    if sum(len(pattern.findall(code.bare)) for pattern in calls) > _MOST_CALLS:
        yield Finding("unreadable", f"its inline code touches more than {_MOST_CALLS} files or programs")
        return
    yield from _spawned(call, code)
    yield from _files(call, code)
    yield from (Finding(each.check, each.says) for each in document_effects(code.bare))
    if re.search(r"\.(?:execute\w*|exec|query|run|raw|\$\w+)\s*\(", code.bare):
        for literal in _literals(text):
            yield from (Finding(each.check, each.says) for each in sql_effects(literal))


def _interpreter(call: Call) -> Findings:
    texts = [word.text for word in call.values(_CODE_FLAGS[call.program])]
    if call.texts[:1] in (["eval"], ["runner"]):
        texts += call.texts[1:]
    if call.part.stdin is not None and not texts:
        texts.append(call.part.stdin)
    for text in texts:
        yield from inspect_code(call, text)


def _awk(call: Call) -> Findings:
    for text in call.texts:
        if re.search(r"\bsystem\s*\(", text):
            yield from _spawned(call, _Code(re.sub(r'"\s*\$\w+', '$field"', text)))
        yield from writing(call, map(Word, re.findall(r'print[^;}]*>\s*"([^"]+)"', text)))
        if re.search(r'\|\s*"(?:/bin/)?(?:ba|z)?sh"', text):
            yield Finding("unreadable", "awk hands a shell commands that are only known when it runs")


INSPECTORS = [*for_programs(" ".join(_CODE_FLAGS), _interpreter), *for_programs("awk gawk mawk", _awk)]
