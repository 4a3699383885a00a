"""Shells, and the commands that start one or a process with a command line of its own."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.programs.effects import INPUT, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Inquiry, Program, Row, Table, spelled, table
from agaa_tui.policy.shells.inner import OUT_OF_REACH, Inner, Unreadable, joined
from agaa_tui.policy.shells.programs import printed_by

_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_POWERSHELL_VALUED = ("executionpolicy", "windowstyle", "version", "inputformat", "outputformat")
_FETCHES_IN_TEXT = re.compile(r"(?i)\b(?:download(?:string|data)|iwr|irm|invoke-(?:webrequest|restmethod))\b")
_CMD_SWITCH = re.compile(r"(?:/{1,2}[a-z](?::\w+)?)*?/{1,2}[ckr](.*)", re.IGNORECASE | re.DOTALL)


def running(call: Invocation, code: Word | None, language: str, *, inline: bool = False) -> Effects:
    """For a program that runs a script, or with `inline` the word itself, or else what is piped in."""
    if code is None or code.text in _STANDARD_INPUT:
        yield Effect("runs", INPUT, language=language)
        return
    if call.part.more_arguments or code.text.startswith(("$_", "$input")):
        yield Effect("runs", INPUT, language=language)
    yield Effect("evaluates" if inline else "runs", code, language=language)


def piped_script(part: Part, inner: Inner) -> Iterator[Inner]:
    """The commands that a shell takes from its input."""
    for source in part.fed_by:
        text = printed_by(source)
        escaped = source.shell == "bash" and source.program != "cat" and "\\" in (text or "")
        if text is None or escaped or any(word.computed for word in source.words):
            raise Unreadable(f"{part.program} runs whatever is piped into it, which cannot be seen here")
    if any(word.computed for word in part.reads):
        raise Unreadable(f"{part.program} runs the output of another command, which cannot be seen here")
    if part.stdin is not None:
        yield replace(inner, script=part.stdin, passes_input=False, reach=OUT_OF_REACH)


def _script_file(call: Invocation) -> Iterator[Inner]:
    if not call.rest or call.rest[0].text in _STANDARD_INPUT or call.has("-s"):
        yield from piped_script(call.part, Inner(shell="bash"))
    elif call.rest[0].text.startswith("<("):
        raise Unreadable(f"{call.program} runs the output of another command, which cannot be seen here")


def _posix_shell(call: Invocation) -> Iterator[Inner]:
    before = len(call.part.words) - len(call.rest)
    if lines := call.role("line"):
        yield Inner(script=lines[0].text, shell="bash", reach=before)
    elif call.has("-c"):
        if not call.rest:
            raise Unreadable(f"{call.program} -c is given no command to read")
        if call.part.more_arguments and re.search(r"(?:^|[;&|\n])\s*\{\}", call.rest[0].text):
            raise Unreadable(f"{call.program} runs commands that it takes from its input")
        yield Inner(script=call.rest[0].text, shell="bash", reach=before + 1)
    elif not call.has("-n"):
        yield from _script_file(call)


def _runs_its_script(call: Invocation) -> Effects:
    """A command line among its words is read as steps of its own, and so has no language here."""
    code = None if call.has("-s") else next(iter([*call.role("line"), *call.rest]), None)
    inline = call.has("-c --command")
    language = "" if inline or (call.part.shell != "bash" and call.program == ".") else "bash"
    return iter(()) if call.has("-n") and not inline else running(call, code, language, inline=inline)


def _runs_its_words(call: Invocation) -> Effects:
    words = [word for word in call.words if not re.fullmatch(r"(?:--?|/)[A-Za-z]+|(?i:bypass)", word.text)]
    if (
        not call.row.complete
        and any(word.computed for word in words)
        and _FETCHES_IN_TEXT.search(joined(words))
    ):
        yield held("download-and-run", "runs code straight from the network, unread")
    yield from running(call, words[0] if words else None, "", inline=True)


def _runs_powershell(call: Invocation) -> Effects:
    for flag, word in zip(call.texts, call.words[1:], strict=False):
        if re.fullmatch(r"(?i)(?:--?|/)f(?:i|il|ile)?", flag):
            return running(call, word, "powershell")
    return _runs_its_words(call)


def _powershell(call: Invocation) -> Iterator[Inner]:
    part = call.part
    words, at, folder = part.words, 1, None
    while at < len(words) and (switch := re.fullmatch(r"(?:--?|/)([a-z]+)", words[at].text.lower())):
        name = switch[1]
        at += 1
        if name == "ec" or "encodedcommand".startswith(name) or name.startswith("encodeda"):
            raise Unreadable("the command is encoded, so it cannot be read")
        if "command".startswith(name) or name in ("cwa", "commandwithargs"):
            break
        if "file".startswith(name):
            if joined(words[at : at + 1]) != "-":
                return
        elif name == "wd" or (len(name) > 1 and "workingdirectory".startswith(name)):
            folder = words[at] if at < len(words) else None
            at += 1
        elif name in ("ep", "if", "of") or any(valued.startswith(name) for valued in _POWERSHELL_VALUED):
            at += 1
    script = joined(words[at:])
    if script in ("", "-"):
        yield from piped_script(part, Inner(shell="powershell", folder=folder))
    else:
        yield Inner(script=script, shell="powershell", folder=folder, reach=len(words))


def _command_line(words: Sequence[Word]) -> str:
    """The words as Windows hands them on: in quotes where they hold a space."""
    return " ".join(f'"{word.text}"' if " " in word.text else word.text for word in words)


def _cmd(call: Invocation) -> Iterator[Inner]:
    part = call.part
    for at, word in enumerate(part.words[1:], 2):
        if switch := _CMD_SWITCH.fullmatch(word.text):
            words = ((Word(switch[1]),) if switch[1] else ()) + part.words[at:]
            script = words[0].text.strip() if len(words) == 1 else _command_line(words)
            misquoted = part.shell == "bash" and any('"' in word.text for word in words)
            yield Inner(script=script, shell="cmd", reach=len(part.words), misquoted=misquoted)
            return
    yield from piped_script(part, Inner(shell="cmd"))


def _start(call: Invocation) -> Iterator[Inner]:
    part = call.part
    words, folder, titled = list(part.words[1:]), None, False
    while words:
        text = words[0].text
        if text.lower() == "/d" and len(words) > 1:
            folder = words.pop(1)
        elif not titled and len(words) > 1 and (not text or " " in text):
            titled = True
        elif not re.fullmatch(r"/\w+", text):
            break
        del words[0]
    if words and "://" not in words[0].text:
        yield Inner(words=tuple(words), shell="cmd", folder=folder, reach=len(part.words))
        # A title of one word looks like a program once its quotes are gone.
        if not titled and len(words) > 1:
            yield Inner(words=(Word("start"), Word(""), *words[1:]), shell="cmd", reach=len(part.words))


def _forfiles(call: Invocation) -> Iterator[Inner]:
    for line in call.values("/c"):
        script = re.sub(r"(?i)@(?:file|path|relpath|fname)", "%file%", line.text)
        yield Inner(script=script, shell="cmd", folder=next(iter(call.values("/p")), None))


def _start_process(call: Invocation) -> Iterator[Inner]:
    program, arguments = call.values("-FilePath")[:1], call.values("-ArgumentList")
    # What only looks like a parameter is meant for the program, as in `Start-Process rm -rf, dist`.
    arguments[:0] = [Word(text) for text in call.written_flags if text.lower() in call.unexplained]
    arguments += [value.word for value in call.given if value.flag[0] in call.unexplained]
    if not program or "://" in program[0].text:
        return
    folder, reach = next(iter(call.values("-WorkingDirectory")), None), len(call.part.words)
    if program[0].computed and re.fullmatch(r"[\w ./\\:=-]*", plain := joined(arguments)):
        # The reader knows the program if the line has set its variable, and holds it otherwise.
        yield Inner(words=(program[0], *map(Word, plain.split())), folder=folder, reach=reach)
    elif program[0].computed or any(re.fullmatch(r"[$@(]\S*", word.text) for word in arguments):
        raise Unreadable("what Start-Process starts is only known when it runs")
    else:
        yield Inner(
            script=f"{_command_line(program)} {joined(arguments)}", shell="cmd", folder=folder, reach=reach
        )


def _starts(call: Invocation) -> Effects:
    as_another = any(word.text.lower().startswith("runas") for word in call.values("-Verb"))
    if as_another or call.values("-Credential"):
        yield held("privilege", "starts a program as an administrator or another user")
    words = [word for word in call.words if not word.text.startswith("-")]
    yield from (Effect(verb, word) for word in words for verb in ("starts", "handles"))


def _invoke_expression(call: Invocation) -> Iterator[Inner]:
    words = [word for word in call.words if not "-command".startswith(word.text.lower())]
    if any(word.computed for word in words):
        raise Unreadable("Invoke-Expression runs text that is only known when it runs")
    if words:
        yield Inner(script=joined(words), reach=len(call.part.words), same_shell=True)
    else:
        yield from piped_script(call.part, Inner(same_shell=True))


def _eval(call: Invocation) -> Iterator[Inner]:
    if any(word.computed for word in call.words):
        raise Unreadable("eval runs text that is only known when it runs")
    script = joined(call.words[call.texts[:1] == ["--"] :])
    yield Inner(script=script, reach=len(call.part.words), same_shell=True)


def _trap(call: Invocation) -> Iterator[Inner]:
    if len(call.rest) > 1:
        yield Inner(script=call.rest[0].text, later=True)


def _alias(call: Invocation) -> Iterator[Inner]:
    if any("=" in text for text in call.texts):
        raise Unreadable("it gives a command another name, which hides what later words mean")
    return iter(())


_POSIX = "-o|+o= -O= --rcfile= --init-file= --command=line"
_QUIET = r"(?i)(?:-(?:nop(?:rofile)?|nol(?:ogo)?|noni(?:nteractive)?|(?:ep|executionpolicy) \w+) )*"
_FOR_PWSH = spelled(_QUIET + r"-c(?:ommand)? [^-].*")
_FOR_POWERSHELL = spelled(_QUIET + r"(?:-c(?:ommand)? )?[^-/].*")
_TAKING_ANY_WORDS = [
    Program("source|.", does=_runs_its_script, opens=_script_file),
    Program("powershell", does=_runs_powershell, opens=_powershell, complete=_FOR_POWERSHELL),
    Program("pwsh", does=_runs_powershell, opens=_powershell, complete=_FOR_PWSH),
    Program("cmd", does=_runs_its_words, opens=_cmd, complete=spelled(r"(?i)(?:/[dsq] )*//?c .+")),
    Program("eval", does=_runs_its_words, opens=_eval),
    Program("invoke-expression", aliases="iex", does=_runs_its_words, opens=_invoke_expression),
    Program("invoke-command|[scriptblock]::create", does=_runs_its_words),
    Program("alias|doskey", opens=_alias),
    Program("start", does=_starts, opens=_start),
    Program("invoke-item|open|installer", does=_starts),
]

ROWS: list[Row] = [
    *table(f"""
        sh|bash|zsh: {_POSIX} -leuc command
    """).where(does=_runs_its_script, opens=_posix_shell, complete=spelled(r"-[leu]*c \S+")),
    Program("dash|ash|ksh|mksh|fish|csh|tcsh", _POSIX, "command", does=_runs_its_script, opens=_posix_shell),
    *Table(_TAKING_ANY_WORDS).where(operands="command", style="plain"),
    Program("trap", "", "command", opens=_trap),
    Program("forfiles", "/c=pattern /p=", "command*", "slash", opens=_forfiles),
    *table("""
        start-process: -FilePath=command -ArgumentList|-Args=command -WorkingDirectory= -Verb= -WindowStyle=
            -Credential= -Environment= -RedirectStandardOutput|-RedirectStandardError=writes
            -RedirectStandardInput=uses -Wait -NoNewWindow -PassThru -UseNewEnvironment -LoadUserProfile
            FilePath ArgumentList
    """).where(style="cmdlet", does=_starts, opens=_start_process),
    Inquiry("bash|zsh|pwsh", "--version"),
]
