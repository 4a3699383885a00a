"""Finds the commands that another command runs."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.shells import launchers
from agaa_tui.policy.shells.inner import Inner, Unreadable, joined, skip_options
from agaa_tui.policy.shells.wrapper_table import GLOBAL_FOLDER, GLOBAL_VALUED, WRAPPERS, Wrapper

_STEMS = frozenset(name[:length] for name in WRAPPERS for length in range(1, len(name) + 1))
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
_XARGS_VALUED = frozenset(
    {"-a", "-d", "-E", "-I", "-J", "-L", "-n", "-P", "-R", "-s", "-S", "-j"}
    | {"--arg-file", "--delimiter", "--max-args", "--max-procs", "--max-chars", "--jobs"}
)


def opened(part: Part) -> Iterable[Inner]:
    if special := _SPECIAL.get(part.program):
        return special(part)
    return _from_table(part) if (part.program,) in _STEMS else ()


def _from_table(part: Part) -> Iterator[Inner]:
    words, at = part.words, 1
    name: tuple[str, ...] = (part.program,)
    folder = None
    while True:
        following, options = skip_options(words, at, GLOBAL_VALUED)
        if following >= len(words) or (*name, words[following].text) not in _STEMS:
            break
        name, at = (*name, words[following].text), following + 1
        folder = next((options[option] for option in GLOBAL_FOLDER & options.keys()), folder)
    if row := WRAPPERS.get(name):
        yield from _after_options(part, row, at, folder)


def _after_options(part: Part, row: Wrapper, at: int, folder: Word | None) -> Iterator[Inner]:
    words = part.words
    at, options = skip_options(words, at, row.valued)
    if row.operands:
        at, later = skip_options(words, at + row.operands, row.valued)
        options |= later
    if row.inert & options.keys():
        return
    assignments = []
    while at < len(words) and (match := _ASSIGNMENT.fullmatch(words[at].text)) and not row.joins:
        assignments.append((match[1], Word(match[2], words[at].computed)))
        at += 1
    rest = words[at:]
    if entry := options.get("--entrypoint"):
        rest = (entry, *rest)
    inner = Inner(
        shell="bash" if row.elsewhere or part.program == "wsl" else None,
        reach=1 if row.runner else at + 1,
        folder=next((options[option] for option in row.folder & options.keys()), folder),
        assignments=tuple(assignments),
        elsewhere=row.elsewhere,
        same_shell=row.same_shell,
        package=row.runner,
    )
    if scripts := row.script & options.keys():
        for option in sorted(scripts):
            yield replace(inner, script=joined((options[option], *rest)), reach=len(words))
    elif not rest:
        if part.more_arguments:
            raise Unreadable(f"what {part.program} runs is only known when it runs")
        if part.program in ("ssh", "wsl", "su"):
            yield from (replace(inner, **piped) for piped in launchers.piped_script(part))
    elif row.joins:
        yield replace(inner, script=joined(rest), reach=len(words))
        if part.program == "wsl" and any(" " in word.text for word in rest[1:]):
            yield replace(inner, words=rest)  # It keeps the quotes that ssh loses.
    else:
        yield replace(inner, words=rest)


def _xargs(part: Part) -> Iterator[Inner]:
    at, options = skip_options(part.words, 1, _XARGS_VALUED)
    words = part.words[at:]
    mark = next((options[name].text for name in ("-I", "-J", "--replace") if name in options), "")
    if mark:
        words = tuple(replace(word, text=word.text.replace(mark, "{}")) for word in words)
    yield Inner(words=words, reach=at + 1, more_arguments=True)


def _parallel(part: Part) -> Iterator[Inner]:
    at, _ = skip_options(part.words, 1, _XARGS_VALUED)
    command, _, values = joined(part.words[at:]).partition(":::")
    if not command.strip():
        raise Unreadable("parallel runs commands that it takes from its input")
    texts = [word.text for word in part.words]
    if not values:
        yield Inner(script=command, more_arguments=True)
    for value in texts[texts.index(":::") + 1 :] if ":::" in texts else values.split():
        quoted = shlex.quote(value)
        yield Inner(script=command.replace("{}", quoted) if "{}" in command else f"{command} {quoted}")


def _find(part: Part) -> Iterator[Inner]:
    starts = ("-exec", "-execdir", "-ok", "-okdir")
    if part.program != "find":
        starts = ("-x", "--exec", "-X", "--exec-batch")
    texts = [word.text for word in part.words]
    at = 0
    while (at := at + 1) < len(texts):
        if texts[at] in starts:
            end = at = at + 1
            while end < len(texts) and texts[end] != ";" and texts[end - 1 : end + 1] != ["{}", "+"]:
                end += 1
            yield Inner(words=part.words[at:end], reach=at + 1, more_arguments=True, fed_by_wrapper=True)
            at = end


def _eval(part: Part) -> Iterator[Inner]:
    if any(word.computed for word in part.words):
        raise Unreadable("eval runs text that is only known when it runs")
    words = part.words[1 + (joined(part.words[1:2]) == "--") :]
    yield Inner(script=joined(words), reach=len(part.words), same_shell=True)


def _trap(part: Part) -> Iterator[Inner]:
    at, _ = skip_options(part.words, 1, ())
    if len(part.words) > at + 1:
        yield Inner(script=part.words[at].text)


def _alias(part: Part) -> Iterator[Inner]:
    if any("=" in word.text for word in part.words):
        raise Unreadable("it gives a command another name, which hides what later words mean")
    yield from ()


def _each_a_script(part: Part) -> Iterator[Inner]:
    valued = ("-n", "--names", "-c", "--prefix-colors", "-p", "--prefix", "-s", "--success", "-w", "-r")
    at, _ = skip_options(part.words, 1, valued)
    yield from (Inner(script=word.text, reach=1) for word in part.words[at:] if " " in word.text)


def _git(part: Part) -> Iterator[Inner]:
    """The subcommands that run a command line of their own."""
    at, _ = skip_options(part.words, 1, ("-C", "-c", "--git-dir", "--work-tree"))
    subcommand = joined(part.words[at : at + 2])
    if subcommand == "submodule foreach":
        start, _ = skip_options(part.words, at + 2, ())
        yield Inner(script=joined(part.words[start:]), shell="bash", reach=len(part.words))
    elif subcommand == "bisect run":
        yield Inner(words=part.words[at + 2 :], reach=at + 3)
    elif subcommand.startswith("rebase "):
        for before, word in zip(part.words[at:], part.words[at + 1 :], strict=False):
            if before.text in ("-x", "--exec") or word.text.startswith("--exec="):
                yield Inner(script=word.text.removeprefix("--exec="), shell="bash", reach=len(part.words))


def _mise(part: Part) -> Iterator[Inner]:
    texts = [word.text for word in part.words]
    if texts[1:2] in (["exec"], ["x"]) and "--" in texts:
        yield Inner(script=shlex.join(texts[texts.index("--") + 1 :]), shell="bash", reach=1)


_SPECIAL: dict[str, Callable[[Part], Iterable[Inner]]] = {
    **dict.fromkeys(launchers.POSIX_SHELLS, launchers.posix_shell),
    **dict.fromkeys(("source", "."), launchers.source),
    **dict.fromkeys(("powershell", "pwsh"), launchers.powershell),
    **dict.fromkeys(("find", "fd", "fdfind"), _find),
    **dict.fromkeys(("xargs", "gxargs"), _xargs),
    **dict.fromkeys(("alias", "doskey"), _alias),
    "cmd": launchers.cmd,
    "start": launchers.start,
    "forfiles": launchers.forfiles,
    "start-process": launchers.start_process,
    "invoke-expression": launchers.invoke_expression,
    "parallel": _parallel,
    "eval": _eval,
    "trap": _trap,
    "concurrently": _each_a_script,
    "git": _git,
    "mise": _mise,
}


def is_wrapper(program: str) -> bool:
    """Whether running other commands is all that it does."""
    return (program,) in WRAPPERS or (program in _SPECIAL and program not in ("git", "find", "fd", "fdfind"))
