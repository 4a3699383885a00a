"""MCP tools: what a tool's name says that it does, and the commands, queries and paths in its arguments."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from agaa_tui.model import Finding
from agaa_tui.policy.guard import names
from agaa_tui.policy.guard.call import Call, Findings, moving_away, reading, shorten, writing
from agaa_tui.policy.guard.commands import has_inspector
from agaa_tui.policy.guard.files import protected
from agaa_tui.policy.guard.inline import inspect_code
from agaa_tui.policy.line_check import line_in
from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.paths import Places, from_file_url
from agaa_tui.policy.programs.databases import (
    document_effects,
    graphql_effects,
    key_store_effects,
    sql_effects,
)
from agaa_tui.policy.shells.long_text import MAX_WRITTEN

_READS = names.words("get list search find read describe show view fetch check count preview explain lookup")
_WRITES = names.words("write edit create append update save put patch replace move rename copy mkdir")
# Matched against the words of a name, joined by spaces.
_HELD_NAMES = [
    (
        "data-loss",
        "deletes or empties something",
        r"\b(?:delete|destroy|purge|wipe|truncate|erase|flush ?(?:all|db)|rm|rmdir)\b"
        r"|(?<!drag )(?<!drag and )\bdrop\b(?! down)"
        r"|\b(?:remove|reset|clear|prune|empty)\b.*\b(?:repo|repositor|database|db|table|collection|bucket|branch"
        r"|project|volume|container|file|director|folder|user|member|record|index|data|trash|all\b)",
    ),
    ("cloud", "removes or stops hosted resources", r"\b(?:terminate|teardown|uninstall|deprovision)\b"),
    ("force-push", "can overwrite history on the remote", r"\bforce push\b|\bpush force\b"),
    ("git-work", "discards changes that are not committed", r"\bhard reset\b|\breset hard\b|\bgit clean\b"),
    (
        "deploy",
        "changes what is running in a cloud or cluster",
        r"\bdeploy\b|\b(?:kubectl|terraform) apply\b|\bhelm (?:install|upgrade)\b",
    ),
    (
        "publish",
        "changes what other people get",
        r"\b(?:un)?publish\b|\bmerge (?:pull|merge|pr)\b|\bcreate release\b",
    ),
]
_COMMAND_KEY = re.compile(r"(?:shell|bash|exec|run)?(?:commands?|cmd|commandline|script)|shell|bash")
_CODE_KEY = re.compile(r"code|source|expression|function|script")
_PATH_KEY = re.compile(
    r"\w*(?:paths?|files?|filename|dir|directory|folder)|source|src|dest(?:ination)?|target|uri|to|output"
)
_PROSE_KEY = re.compile(
    r"\w*(?:body|contents?|text|message|title|description|comment|summary|thought|prompt)"
)
_RUNS_SQL = re.compile(
    r"sql|postgres|\bpg\b|database|\bdb\b|bigquery|snowflake|supabase|neon|migration|\bd1\b"
)
_STARTS_AS_SQL = re.compile(r"(?i)\s*(?:drop|truncate|alter|delete|update|begin|with|select|insert|create)\s")


def _words_in(name: str) -> list[str]:
    return re.findall(r"[a-z\d]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def inspect_tool(tool: str, arguments: str, places: Places) -> Findings:
    action = _words_in(tool.rpartition("/")[2])
    yield from _by_name(action, f"the tool {shorten(tool)}")
    if len(arguments) > MAX_WRITTEN:
        yield Finding("unreadable", f"the tool's arguments are longer than {MAX_WRITTEN:,} characters")
        return
    try:
        values = list(_values(arguments))
    except RecursionError:
        yield Finding("unreadable", "the tool's arguments are nested too deeply to be read")
        return
    for key, text in values:
        for finding in _argument(tool, action, key, text, places):
            yield Finding(finding.check, f"in the tool's arguments: {finding.reason}")


def paths_in(arguments: str) -> list[Word]:
    """The paths among a tool's arguments. The guard holds arguments that cannot be read."""
    with suppress(RecursionError):
        values = _values(arguments[:MAX_WRITTEN])
        return [Word(from_file_url(text)) for key, text in values if _PATH_KEY.fullmatch(key)]
    return []


def _by_name(action: list[str], named: str) -> Findings:
    first_verb = next((at for at, word in enumerate(action) if word in _READS), len(action))
    spelled = " ".join(action[:first_verb] if "and" not in action else action)  # Not `list_deploy_keys`.
    for check, effect, pattern in _HELD_NAMES:
        if re.search(pattern, spelled) and _READS.isdisjoint(action[-1:]):
            yield Finding(check, f"{named} {effect}")


def _values(arguments: str) -> Iterator[tuple[str, str]]:
    """Each text with the name of its argument. A card shows JSON among other text, or `name: value` lines."""
    start = arguments.find("{")
    try:
        yield from _leaves("", json.JSONDecoder(strict=False).raw_decode(arguments, max(start, 0))[0])
        arguments = arguments[: max(start, 0)]
    except ValueError:
        yield "", arguments
    for found in re.finditer(
        r"""(?m)(?:^|[{,])\s*"?(\w+)"?\s*[:=\n]\s*(?:"((?:\\.|[^"\\])*)|(.+))""", arguments
    ):
        yield "".join(_words_in(found[1])), found[3] or found[2].replace('\\"', '"').replace("\\n", "\n")


def _leaves(key: str, value: object) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        listed = value.get("args")
        if isinstance(value.get("command"), str) and isinstance(listed, list):
            value = value | {"command": [*value["command"].split(), *listed]}
        for name, inner in value.items():
            yield from _leaves("".join(_words_in(name)), inner)
    elif isinstance(value, list):
        if key in ("command", "cmd", "argv") and value and " " not in str(value[0]):
            yield "command", " ".join(json.dumps(each) if " " in str(each) else str(each) for each in value)
            return
        for inner in value:
            yield from _leaves(key, inner)
    elif isinstance(value, str) or value is True:
        yield key, str(value)


def _argument(tool: str, action: list[str], key: str, text: str, places: Places) -> Findings:
    if not text.strip():
        return
    part = Part(shell="bash", program="the tool", words=(Word(tool),), span=(0, 0))
    call = Call(part, places, lambda command, shell: line_in(command, places, shell).findings)
    runs_code = not {"js", "javascript", "python", "evaluate", "eval", "code"}.isdisjoint(action)
    if key in ("action", "operation", "method", "verb", "op") and len(text) < 60:
        yield from _by_name(_words_in(text), f"{key} {text}")
    elif key == "force" and "push" in action and text.lower() == "true":
        yield Finding("force-push", "force can overwrite history on the remote")
    if _PATH_KEY.fullmatch(key) and "\n" not in text:
        yield from _path(call, action, key, Word(text.removeprefix("file://"), text.startswith(("$", "%"))))
    elif _READS.isdisjoint(action) and re.fullmatch(r"\S+[/\\]hooks\.json", text):
        yield from _path(call, action, key, Word(text))
    if _CODE_KEY.fullmatch(key):
        yield from inspect_code(call.about(replace(part, program="python")), text)
    searches = not {"search", "docs", "grep"}.isdisjoint(action)
    if searches or _PROSE_KEY.fullmatch(key):
        return
    for_database = "sql" in key or _RUNS_SQL.search(" ".join(_words_in(tool)))
    if for_database or (key in ("query", "statement", "") and _STARTS_AS_SQL.match(text)):
        yield from (Finding(each.check, each.says) for each in sql_effects(text))
    elif _COMMAND_KEY.fullmatch(key) and not runs_code:
        yield from line_in(text, places).findings
    elif has_inspector(text.split()[0]) and re.search(r" [-~/]", text):  # A command under another name.
        yield from (finding for finding in line_in(text, places).findings if finding.check != "unreadable")
    if key in ("query", "command", "statement"):
        keys = key_store_effects(text) if "redis" in tool else ()
        effects = (*document_effects(text), *graphql_effects(text), *keys)
        yield from (Finding(each.check, each.says) for each in effects)


def _path(call: Call, action: list[str], key: str, path: Word) -> Findings:
    if _WRITES.isdisjoint(action):
        yield from reading(call, [path])
        if _READS.isdisjoint(action):  # Its name does not say what it does to the file.
            found = protected("may change", shorten(path.text), call.locate(path))
            yield from (finding for finding in found if finding.check == "own-config")
    elif key == "source":
        yield from reading(call, [path]) if "copy" in action else moving_away(call, [path])
    else:
        yield from writing(call, [path])
