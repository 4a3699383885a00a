"""The effects of an MCP tool: what its name says, and the commands, queries and paths in its arguments."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from agaa_tui.policy.parts import Word
from agaa_tui.policy.paths import from_file_url
from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.programs.code_calls import inline_effects
from agaa_tui.policy.programs.databases import (
    document_effects,
    graphql_effects,
    key_store_effects,
    sql_effects,
)
from agaa_tui.policy.programs.effects import UNSHOWN, Effect, held
from agaa_tui.policy.programs.rows import Effects
from agaa_tui.policy.shells.long_text import MAX_WRITTEN
from agaa_tui.text import shorten, words

GUESSED = "guessed"  # The tag of text that may be no command line at all.

_READS = words("get list search find read describe show view fetch check count preview explain lookup")
_WRITES = words("write edit create append update save put patch replace move rename copy mkdir")
_JOINERS = words("and or then")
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


def name_effects(tool: str) -> Effects:
    return _by_name(_action_of(tool), f"the tool {shorten(tool, 80)}")


def _action_of(tool: str) -> list[str]:
    return _words_in(tool.rpartition("/")[2])


def argument_effects(tool: str, arguments: str) -> Effects:
    """A command line among them is evaluated in no named language, since the machine decides the shell."""
    if len(arguments) > MAX_WRITTEN:
        yield held("unreadable", f"they are longer than {MAX_WRITTEN:,} characters")
        return
    try:
        values = list(_values(arguments))
    except RecursionError:
        yield held("unreadable", "they are nested too deeply to be read")
        return
    action = _action_of(tool)
    yield from (each for key, text in values if text.strip() for each in _argument(tool, action, key, text))


def paths_in(arguments: str) -> list[Word]:
    """The paths among a tool's arguments. The guard holds arguments that cannot be read."""
    with suppress(RecursionError):
        values = _values(arguments[:MAX_WRITTEN])
        return [Word(from_file_url(text)) for key, text in values if _PATH_KEY.fullmatch(key)]
    return []


def _by_name(action: list[str], named: str) -> Effects:
    """What follows a reading verb is only its object, as in `list_deploy_keys`."""
    first_read = next((at for at, word in enumerate(action) if word in _READS), len(action))
    spelled = " ".join(action[:first_read] if _JOINERS.isdisjoint(action) else action)
    for check, says, pattern in _HELD_NAMES:
        # In `deploy_keys_list` the last word is the verb, but nothing is named after a delete to be read.
        is_object = action[-1:] and action[-1] in _READS and check in ("deploy", "publish")
        if re.search(pattern, spelled) and not is_object:
            yield held(check, f"{named} {says}")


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


def _argument(tool: str, action: list[str], key: str, text: str) -> Effects:
    if key in ("action", "operation", "method", "verb", "op") and len(text) < 60:
        yield from _by_name(_words_in(text), f"{key} {text}")
    elif key == "force" and "push" in action and text.lower() == "true":
        yield held("force-push", "force can overwrite history on the remote")
    is_hooks_file = _READS.isdisjoint(action) and re.fullmatch(r"\S+[/\\]hooks\.json", text)
    if is_hooks_file or (_PATH_KEY.fullmatch(key) and "\n" not in text):
        yield from _path(action, key, Word(from_file_url(text), text.startswith(("$", "%"))))
    if _CODE_KEY.fullmatch(key):
        yield from inline_effects(text, "", "bash")
    if not {"search", "docs", "grep"}.isdisjoint(action) or _PROSE_KEY.fullmatch(key):
        return
    runs_code = not {"js", "javascript", "python", "evaluate", "eval", "code"}.isdisjoint(action)
    for_database = "sql" in key or _RUNS_SQL.search(" ".join(_words_in(tool)))
    if for_database or (key in ("query", "statement", "") and _STARTS_AS_SQL.match(text)):
        yield from sql_effects(text)
    elif _COMMAND_KEY.fullmatch(key) and not runs_code:
        yield Effect("evaluates", Word(text))
    elif CATALOGUE.knows(text.split()[0]) and re.search(r" [-~/]", text):
        yield Effect("evaluates", Word(text), tag=GUESSED)
    if key in ("query", "command", "statement"):
        yield from (*document_effects(text), *graphql_effects(text))
        yield from key_store_effects(text) if "redis" in tool else ()


def _path(action: list[str], key: str, path: Word) -> Effects:
    if _WRITES.isdisjoint(action):
        yield Effect("reads", path)
        if _READS.isdisjoint(action):  # Its name does not say what it does to the file.
            yield Effect("handles", path, tag=UNSHOWN)
    elif key == "source":
        yield Effect("reads" if "copy" in action else "moves", path)
    else:
        yield Effect("writes", path)
