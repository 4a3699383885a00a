"""The effects of Python, JavaScript and their like, whether given on a command line or in a script.

What cannot be worked out is `unreadable` or a computed word. That holds inline code, and never a script.
"""

import posixpath
import re
import shlex
from collections.abc import Iterator

from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.databases import document_effects, sql_effects
from agaa_tui.policy.programs.effects import EVERY_VARIABLE, Effect, held
from agaa_tui.policy.shells.code import UNKNOWN, Code, Span, Value, literals

Found = Iterator[tuple[int, Effect]]  # Each with its offset in the code.

MAX_INLINE_CALLS = 60
INLINE = "inline"  # The tag of an effect that comes from the generous reading of inline code.

_DELETES_TREE = r"""(?x) \b(?:rmtree|remove_tree|removedirs|rimraf(?:\.sync|Sync)?|rm_rf?|remove_dir
    |remove_entry\w*|emptyDir(?:Sync)?|removeSync|fse?\.remove)\b"""
_DELETES_IF_TOLD = r"\b(?:rm|rmdir|remove|unlink)(?:Sync)?\s*\("  # fs.rmSync(…, { recursive: true })
# A tree delete that spells out a path below the current folder: `shutil.rmtree('dist')`.
_DELETES_NAMED_TREE = r"""\b(?:rmtree|rmSync)\s*\(\s*(['"])([\w.][\w./-]*)\1(?=\s*[,)])"""
_DELETES = r"\b(?:os\.remove|unlink(?:Sync)?|rmSync|fs\.rm|File\.delete|FileUtils\.rm(?:_f)?)\b\s*\(?"
_WRITES = r"""(?x) \b(?:(?:write|(append))File(?:Sync)?|writeTextFile(?:Sync)?|createWriteStream
    |file_put_contents|File\.write)\s*\("""
_OPENS = r"\b(?:open|Path|readFile(?:Sync)?|readTextFile|file_get_contents|File\.read)\s*\("
_COPIES = r"\b(?:shutil\.(?:copy\w*|(move))|os\.(rename|replace)|(renameSync)|copyFileSync|cpSync)\s*\("
# The first group is a name that starts a program only where such a module is in use.
_SPAWNS = r"""(?x) (?: (?<!asyncio\.)(?<!/\.)\b(exec|run|call)
    | \b(?:os\.(?:exec|spawn)[lv]p?e?|popen|Popen|check_call|check_output|get(?:status)?output|execSync
          |execa\w*|execFile(?:Sync)?|spawn(?:Sync)?|shell_exec|passthru|os\.execute|Deno\.Command
          |create_subprocess_shell) )\s*\(
    | (?<!platform\.)\bsystem\s*(?:\(|(?=['"]))"""
# requests.delete(url), fetch(url, …) or session.request("DELETE", url)
_ASKS_A_SERVER = (
    r"(?:(?:\b(requests|httpx|axios|got|ky))?\.(delete|post|put)|\b(?:fetch|[Rr]equest|axios))\s*\("
)
_SENDS_MAIL = r"\.send_?[Mm]ail\s*\("
# print(os.environ) or console.log(process.env)
_PRINTS_ENVIRONMENT = r"\b(?:p?print|console\.log)\s*\(\s*(?:dict\()?(?:os\.environ|process\.env)\s*\)"
_EVALUATES = r"(?<![\w.])(?:exec|eval|Function|instance_eval)\s*\(|\.then\(eval\)"
_RUNS_A_FILE = r"(?:\brunpy\.run_path|\bexec\(open|\bfork)\s*\("
_FETCHES = r"urlopen|requests\.get|httpx\.get|\bfetch\s*\(|https?'?\)?\.get|Net::HTTP"
_DECODES = r"(?i)b64decode|base64|fromhex|atob|decompress|fromCharCode|rot.?13"
_QUERIES = r"\.(?:execute\w*|exec|query|run|raw|\$\w+)\s*\("
_HOME = r"Path\.home\(\)|homedir\(\)|Dir\.home|(?:environ|env|ENV|getenv)\W{1,3}(?:HOME|USERPROFILE)\W{0,2}"
_LISTS_FILES = r"\b(?:r?glob|walk|listdir|iterdir|scandir|readdir(?:Sync)?)\b"
_CHANGES_A_FILE = r"\b(?:write_\w+|unlink|rename|symlink\w*|dump)\s*\(|\.write\s*\("
# Matched against all of the code's strings, joined by slashes, so it does not matter how a path is built.
_SETTINGS = r"(?i)agaa-tui[/\\]+config\.toml|(?:\.gemini[/\\]+config|[._]agents?)[/\\]+hooks\.json"


def inline_effects(text: str, language: str, shell: str) -> Iterator[Effect]:
    """Reads more generously than in a script: a name or a hint is enough."""
    code = Code(text, language)
    calls = code.with_templates
    if re.search(_EVALUATES, calls):
        if re.search(f"{_FETCHES}|https?://", text):
            yield held("download-and-run", "its inline code runs what it fetches from the network")
        elif re.search(_DECODES, text):
            yield held("unreadable", "its inline code runs encoded text")
        calls = text
    trees = re.finditer(rf"{_DELETES_TREE}|{_DELETES_IF_TOLD}[^;]{{0,300}}?\brecursive\b", calls)
    named = [re.compile(_DELETES_NAMED_TREE).match(text, found.start()) for found in trees]
    is_unsure = not all(named) or len(named) > MAX_INLINE_CALLS or (named and "chdir" in text)
    if is_unsure or re.search(r"require\(.rimraf.\)", text):
        yield held("delete-tree", "its inline code deletes a folder and all that is in it")
    else:
        yield from (Effect("deletes", Word(found[2]), recursive=True) for found in named if found)
    if re.search(_CHANGES_A_FILE, code.plain) and re.search(_SETTINGS, "/".join(literals(text))):
        yield held("own-config", "its inline code may change the settings of agaa-tui or Antigravity")
    patterns = (_SPAWNS, _DELETES, _WRITES, _COPIES, _OPENS, _ASKS_A_SERVER)
    if sum(len(re.findall(pattern, calls)) for pattern in patterns) > MAX_INLINE_CALLS:
        yield held("unreadable", f"its inline code touches more than {MAX_INLINE_CALLS} files or programs")
        return
    reader = _Reader(code, calls, shell, names_spawn=language in ("php", "ruby", "perl"))
    yield from (effect for _, effect in (*reader.commands(), *reader.files(), *reader.requests()))
    if language in ("perl", "ruby", "php"):
        yield from (
            Effect("evaluates", Word(each), language="bash") for each in re.findall("`([^`]+)`", text)
        )
    yield from document_effects(calls)
    for literal in literals(text) if re.search(_QUERIES, calls) else ():
        yield from sql_effects(literal)


def awk_effects(text: str) -> Iterator[Effect]:
    code = Code(re.sub(r'"\s*\$\w+', '$field"', text))  # As in `system("rm " $1)`.
    if re.search(r"\bsystem\s*\(", text):
        yield from (effect for _, effect in _Reader(code, code.plain, "bash", names_spawn=False).commands())
    yield from (Effect("writes", Word(path)) for path in re.findall(r'print[^;}]{0,500}>\s*"([^"]+)"', text))
    if re.search(r'\|\s*"(?:/bin/)?(?:ba|z)?sh"', text):
        yield held("unreadable", "awk hands a shell commands that are only known when it runs")


def script_effects(code: Code, shell: str) -> list[tuple[int, Effect]]:
    reader = _Reader(code, code.plain, shell, names_spawn=code.language not in ("python", "javascript"))
    found = (*reader.commands(), *reader.files(), *reader.requests(), *reader.only_in_scripts())
    return sorted(found, key=lambda pair: pair[0])


def _quoted(word: str) -> str:
    return shlex.quote(word).replace(UNKNOWN, f"'\"{UNKNOWN}\"'")


class _Reader:
    def __init__(self, code: Code, calls: str, shell: str, *, names_spawn: bool) -> None:
        """`calls` is the text in which to look for them. `shell` runs the commands that are one string."""
        self._code, self._text, self._shell = code, calls, shell
        self._names_spawn = (
            names_spawn or re.search("child_process|subprocess|shelljs", code.text) is not None
        )
        changes = re.finditer(r"\bchdir\s*\(", calls) if code.path else ()
        self._folders = [
            (found.start(), code.values(code.arguments(found.end())[0])[0].text) for found in changes
        ]

    def _calls(self, pattern: str) -> Iterator[tuple[re.Match[str], list[Span]]]:
        code = self._code
        for found in re.finditer(pattern, self._text):
            if not code.path or (not code.is_exhausted and code.may_run(found.start())):
                yield found, code.arguments(found.end())

    def _folder(self, at: int) -> str:
        return next((folder for start, folder in reversed(self._folders) if start < at), "")

    def commands(self) -> Found:
        code = self._code
        for found, (first, *rest) in self._calls(_SPAWNS):
            if found[1] and (not self._names_spawn or (found[1], code.language) == ("exec", "python")):
                continue
            has_more = rest and (code.path or code.source(rest[0]).startswith(("[", "'", '"')))
            more = (
                [each for each in code.values(rest[0]) if each.is_list or not code.path] if has_more else []
            )
            for span in rest[1:] if more and not code.path else ():  # As in os.execl("rm", "rm", "-r", "a").
                if code.source(span).startswith(("[", "'", '"')):
                    more = [Value(more[0].words + code.values(span)[0].words, True)]
            cwd = re.compile(r"\bcwd\b\s*[=:]?").search(code.plain, first[1], (first, *rest)[-1][1])
            folder = code.values(code.arguments(cwd.end())[0])[0].text if cwd and code.path else ""
            for value in code.values(first):
                # In a helper, the program and its arguments must come from the same call of it.
                rests = [each for each in more if not (value.at and each.at) or each.at == value.at]
                for after in rests or [Value(())]:
                    at = value.at or after.at or found.start()
                    whole = Value(value.words + after.words, value.is_list or bool(after.words))
                    yield at, self._command(whole, folder or self._folder(at))

    def _command(self, value: Value, folder: str) -> Effect:
        words = value.words if self._code.path else [word for word in value.words if word != UNKNOWN]
        if not words or (value.text.startswith(UNKNOWN) and not value.is_list and not self._code.path):
            return held("unreadable", "its inline code starts a command that is only known when it runs")
        line = " ".join(map(_quoted, words)) if value.is_list else value.text
        shell = "bash" if value.is_list or "'" in line or "$" in line.replace(UNKNOWN, "") else self._shell
        line = f'cd "{folder}" && {line}' if folder else line
        return Effect(
            "evaluates", Word(line if shell == "bash" else line.replace(UNKNOWN, "%value%")), language=shell
        )

    def _paths(self, span: Span) -> Iterator[tuple[int, Word]]:
        code = self._code
        for value in code.values(span) if code.path else ():
            folder = self._folder(value.at or span[0])
            path = (
                f"{folder}/{value.text}" if folder and not re.match(r"[/\\~]|\w:", value.text) else value.text
            )
            if path.startswith(f"{code.path}/..") and UNKNOWN not in path:  # From the script's own folder.
                path = posixpath.normpath(path)
            if value.text and not value.is_list:
                yield value.at or span[0], Word(path, computed=UNKNOWN in path, wildcard="*" in path)
        if not code.path and (pieces := literals(re.sub(_HOME, "'~'", code.assigned(span)))):
            yield span[0], Word("/".join(pieces))

    def files(self) -> Found:
        code = self._code
        for _, spans in self._calls(_DELETES):
            paths = list(self._paths(spans[0]))
            if not (paths or code.path) and re.search(_LISTS_FILES, self._text):
                yield 0, held("delete-tree", "its inline code deletes every file that it lists")
            yield from ((at, Effect("deletes", path)) for at, path in paths)
        for found, spans in self._calls(_WRITES):
            yield from (
                (at, Effect("writes", path, replaces=not found[1])) for at, path in self._paths(spans[0])
            )
        for found, (source, *others) in self._calls(_COPIES):
            yield from ((at, Effect("moves", path)) for at, path in self._paths(source) if found.lastindex)
            yield from ((at, Effect("writes", path)) for span in others[:1] for at, path in self._paths(span))
        for _, (first, *rest) in self._calls(_OPENS):
            method = re.compile(r"\)(?:\.expanduser\(\))?\.(unlink|write_)").match(code.plain, first[1])
            mode = re.match(r"(?:mode=)?['\"]([wax]|rb?\+)", "".join(map(code.source, rest)))
            how = method[1] if method else mode[1] if mode else ""
            verb = "deletes" if how == "unlink" else "writes" if how else "reads"
            for at, path in self._paths(first):
                yield at, Effect(verb, path, replaces=how.startswith("w"))  # type: ignore[arg-type]

    def requests(self) -> Found:
        """Each as the command that would do the same. An address is followed in inline code too."""
        code = self._code if self._code.path else Code(self._code.text, self._code.language, UNKNOWN)
        for found, spans in self._calls(_ASKS_A_SERVER):
            source = code.source((spans[0][0], spans[-1][1]))
            deletes = found[2] == "delete" or re.search(r"(?i)(?:^|method\W{1,4})['\"`]delete['\"`]", source)
            says_so = re.search(r"(?i)method\W{1,4}(?:post|put)\b|\bdata\s*=", source)
            posts = found[2] in ("post", "put") or says_so
            # A script posts to services as its ordinary work, so there only a file counts.
            has_file = re.search(r"\bfiles\s*=|\bopen\(|ReadStream\(", source)
            uploads = posts and (has_file or not self._code.path)
            values = (
                [value for span in spans[:2] for value in code.values(span)] if deletes or uploads else []
            )
            urls = [value for value in values if re.match(r"https?://[^$]", value.text)]
            is_http = found[1] or not found[2]  # A set or a model has a `delete` too.
            for url in urls or ([Value((UNKNOWN,))] if deletes and is_http and not self._code.path else []):
                line = f"curl {'-X DELETE' if deletes else '-T file'} {_quoted(url.text)}"
                yield url.at or found.start(), Effect("evaluates", Word(line), language="bash")
        for found, _ in self._calls(_SENDS_MAIL):
            yield found.start(), Effect("sends", tag="upload", says="its code sends mail")
        for found, _ in self._calls(_PRINTS_ENVIRONMENT):
            yield found.start(), Effect("prints", EVERY_VARIABLE)

    def only_in_scripts(self) -> Found:
        """What inline code is held for at a mere hint."""
        code = self._code
        for found, spans in self._calls(rf"{_DELETES_TREE}\s*\(|({_DELETES_IF_TOLD})"):
            is_tree = not found[1] or "recursive" in code.plain[spans[0][1] : spans[-1][1]]
            for at, path in self._paths(spans[0]) if is_tree else ():
                yield at, Effect("deletes", path, recursive=True)
        # (ROOT / ".env").unlink(), or notes.write_text(…)
        for found, _ in self._calls(
            r"(?<![\w.])(\w+|\([^()\n]{1,200}\))\.(?:(unlink)|write_(?:text|bytes))\("
        ):
            for at, path in self._paths(found.span(1)):
                yield at, Effect("deletes", path) if found[2] else Effect("writes", path, replaces=True)
        for _, spans in self._calls(_RUNS_A_FILE):
            yield from (
                (at, Effect("runs", path, language=code.language)) for at, path in self._paths(spans[0])
            )
        # The shell of zx and Bun: $`git push`
        for found, _ in self._calls(r"(?<![\w$])\$(`[^`]*`)"):
            yield from (
                (found.start(), self._command(each, self._folder(found.start())))
                for each in code.values(found.span(1))
            )
        for found, spans in self._calls(_EVALUATES):
            if re.search(_FETCHES, code.assigned(spans[0])):
                yield found.start(), held("download-and-run", "runs what it fetches from the network")
        for found, spans in self._calls(_QUERIES):
            for value in code.values(spans[0]):
                # A statement that takes values is a program's own work, and no fixed loss.
                if not re.search(r"(?i)\bwhere\b.*(?:[?$]|%[s(]|[:@]\w)", value.text, re.S):
                    yield from ((value.at or found.start(), effect) for effect in sql_effects(value.text))
        for found, _ in self._calls(
            r"\.(?:drop\w*|flush\w+|delete_?[Mm]any|all\(\)\.delete)\s*\((?=\s*(?:\{\s*\})?\))"
        ):
            yield from ((found.start(), effect) for effect in document_effects(f"{found[0]})"))
