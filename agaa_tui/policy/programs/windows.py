"""The commands of cmd, and the programs of Windows that take switches such as `/s`."""

import re

from msgspec.structs import replace

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.effects import HERE, ONTO_ONE_NAME, Effect, Verb
from agaa_tui.policy.programs.files import checks_existence, copying, moving
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Program, Row, Table, table
from agaa_tui.policy.programs.selections import at_any_depth, with_input
from agaa_tui.policy.programs.text import searching


def _delete(call: Invocation) -> Effects:
    """cmd also divides arguments at commas and semicolons. In bash, `del` is a tool that removes trees."""
    paths = [with_text(word, text) for word in call.operands for text in re.split("[,;]", word.text) if text]
    recursive = call.has("/s") or (call.part.shell == "bash" and call.program == "del")
    return (Effect("deletes", word, recursive) for word in with_input(call, paths))


def _two_paths(call: Invocation) -> tuple[list[Word], Word]:
    return call.operands[:1], call.operands[1] if len(call.operands) > 1 else HERE


def _robocopy(call: Invocation) -> Effects:
    sources, destination = _two_paths(call)
    if call.has("/mir /purge") and not call.has("/l"):
        yield Effect("deletes", destination, recursive=True)
    if call.has("/mov /move"):
        yield from (Effect("deletes", word) for word in sources)
    yield from copying(call, sources, destination)


def onto_one_name(sources: list[Word], destination: Word | None) -> Effects:
    """If the folder is missing, Windows renames each file to that name in turn, and only the last is left."""
    if (
        destination
        and any(word.wildcard for word in sources)
        and not destination.text.endswith(("/", "\\", "."))
    ):
        yield Effect("writes", destination, tag=ONTO_ONE_NAME)


def _move(call: Invocation) -> Effects:
    yield from moving(*_two_paths(call))
    yield from onto_one_name(*_two_paths(call))


def renaming(sources: list[Word], names: list[Word]) -> Effects:
    """The new name has no folder, and stays in that of the old one."""
    for word in sources:
        folder = re.sub(r"[^/\\]*$", "", word.text)
        destination = Word(folder + names[0].text, word.computed or names[0].computed) if names else None
        yield Effect("moves", word, to=destination)
        if destination and not destination.computed:
            yield Effect("writes", destination)


def _link(call: Invocation) -> Effects:
    yield from (Effect("writes", word) for word in call.operands[:1])
    yield from (Effect("handles", word, to=call.operands[0]) for word in call.operands[1:])


def _permissions(call: Invocation) -> Effects:
    sets_attribute = any(re.fullmatch(r"[+-][A-Za-z]", text) for text in call.texts)
    if sets_attribute or call.has("/grant /deny /remove /reset /setowner /inheritance /g /p /e /f"):
        paths = [word for word in call.operands if not word.text.startswith("+")]
        yield from (Effect("writes", word, says="changes the permissions of") for word in paths[:1])


def _find(call: Invocation) -> Effects:
    verb: Verb = "names" if call.unexplained else "uses" if call.has("/c") else "reads"
    return searching(call, verb, recursive=False)


def _findstr(call: Invocation) -> Effects:
    recursive = any("s" in flag for flag in call.flags)
    # Without a colon, what follows /c is no value of it.
    yield from (Effect("reads", each.word) for each in call.given if each.flag and not each.written)
    for effect in searching(call, "reads", recursive=recursive):
        yield effect
        if recursive and "*" in effect.target.text:
            yield replace(effect, target=at_any_depth(effect.target))


def _copy(call: Invocation) -> Effects:
    return copying(call, *_two_paths(call))


_COMMANDS = [
    *table("""
        dir: /a /b /s /o /w /d /q /n /x /t /l /c /-c /ad /a-d /ah /od /o-d /on /os /o-s /og /tw names*
        tree: /f /a names*
        where: /q /t /r=names names*
        type: reads*
        more: /e /s reads*
        fc: /a /b /c /l /n /w reads*
    """).where(complete=True),
    Program("sort", "/r /unique /o=writes", "reads", complete=True, selects=""),
    Program("find", "/v /c /n /i", "pattern file*", does=_find, complete=True),
    *table("""
        findstr: /b /e /l /r /s /i /x /v /n /m /o /p /c=pattern /si /sn /in /ni /is /sin /sni /spin /snip /rn
            /vi /nr /ns /nis /ins /irn /rin pattern file*
    """).where(instead="/c", does=_findstr, complete=True),
    Program("del|erase|rd|rmdir", "/s /q /f /a", "file+", does=_delete, complete=True),
    Program("copy", "/y", "source! destination", does=_copy, complete=True),
    Program("xcopy", does=_copy),
    Program("robocopy", does=_robocopy),
    Program("move", "/y", does=_move),
    Program("ren|rename", does=lambda call: renaming(call.operands[:1], call.operands[1:])),
    Program("md|mkdir", "", "writes+", does=checks_existence, complete=True),
    Program("mklink", does=_link),
    Program("icacls|cacls|takeown|attrib", does=_permissions),
]

ROWS: list[Row] = [
    *Table(_COMMANDS).where(style="slash"),
    Habit("only reads", "dir|type|findstr|where"),
    Habit("filters", "findstr"),
    Habit("one job", "md|copy"),
    Habit("by argument", "move"),
]
