"""Wrappers that start a shell or a process with a command line of its own."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.shells.inner import OUT_OF_REACH, Inner, Unreadable, joined, skip_options
from agaa_tui.policy.shells.programs import printed_by

POSIX_SHELLS = ("sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh")
MISQUOTED = 'here \\" does not escape a quote, so a path can turn into the root of the drive'

_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_POWERSHELL_VALUED = ("executionpolicy", "windowstyle", "version", "inputformat", "outputformat")
_START_VALUED = ("verb", "windowstyle", "credential", "erroraction", "environment")
_CMD_SWITCH = re.compile(r"(?:/{1,2}[a-z](?::\w+)?)*?/{1,2}[ckr](.*)", re.IGNORECASE | re.DOTALL)


def piped_script(part: Part) -> Iterator[dict[str, Any]]:
    """The fields of an Inner for the commands that a shell takes from its input."""
    for source in part.fed_by:
        text = printed_by(source)
        escaped = source.shell == "bash" and source.program != "cat" and "\\" in (text or "")
        if text is None or escaped or any(word.computed for word in source.words):
            raise Unreadable(f"{part.program} runs whatever is piped into it, which cannot be seen here")
    if any(word.computed for word in part.reads):
        raise Unreadable(f"{part.program} runs the output of another command, which cannot be seen here")
    if part.stdin is not None:
        yield {"script": part.stdin, "passes_input": False, "reach": OUT_OF_REACH}


def _script_file(part: Part, at: int) -> Iterator[Inner]:
    if at >= len(part.words) or part.words[at].text in _STANDARD_INPUT:
        yield from (Inner(shell="bash", **piped) for piped in piped_script(part))
    elif part.words[at].text.startswith("<("):
        raise Unreadable(f"{part.program} runs the output of another command, which cannot be seen here")


def posix_shell(part: Part) -> Iterator[Inner]:
    words = [Word("-" + word.text[1:]) if word.text.startswith("+") else word for word in part.words]
    at, options = skip_options(words, 1, ("-o", "-O", "--rcfile", "--init-file", "--command"))
    if "--command" in options:
        yield Inner(script=options["--command"].text, shell="bash", reach=at)
    elif "-c" in options:
        if at >= len(words):
            raise Unreadable(f"{part.program} -c is given no command to read")
        if part.more_arguments and re.search(r"(?:^|[;&|\n])\s*\{\}", words[at].text):
            raise Unreadable(f"{part.program} runs commands that it takes from its input")
        yield Inner(script=part.words[at].text, shell="bash", reach=at + 1)
    elif "-n" not in options:
        yield from _script_file(part, len(words) if "-s" in options else at)


def source(part: Part) -> Iterator[Inner]:
    return _script_file(part, 1)


def powershell(part: Part) -> Iterator[Inner]:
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
        yield from (Inner(shell="powershell", folder=folder, **piped) for piped in piped_script(part))
    else:
        yield Inner(script=script, shell="powershell", folder=folder, reach=len(words))


def _command_line(words: Sequence[Word]) -> str:
    """The words as Windows hands them on: in quotes where they hold a space."""
    return " ".join(f'"{word.text}"' if " " in word.text else word.text for word in words)


def cmd(part: Part) -> Iterator[Inner]:
    for at, word in enumerate(part.words[1:], 2):
        if switch := _CMD_SWITCH.fullmatch(word.text):
            words = ((Word(switch[1]),) if switch[1] else ()) + part.words[at:]
            script = words[0].text.strip() if len(words) == 1 else _command_line(words)
            if part.shell == "bash" and any('"' in word.text for word in words):
                raise Unreadable(MISQUOTED)  # Git Bash hands each inner quote on as \".
            yield Inner(script=script, shell="cmd", reach=len(part.words))
            return
    yield from (Inner(shell="cmd", **piped) for piped in piped_script(part))


def start(part: Part) -> Iterator[Inner]:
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
        if (
            not titled and len(words) > 1
        ):  # A title of one word looks like a program once its quotes are gone.
            yield Inner(words=(Word("start"), Word(""), *words[1:]), shell="cmd", reach=len(part.words))


def forfiles(part: Part) -> Iterator[Inner]:
    options = {name.text.lower(): value for name, value in zip(part.words, part.words[1:], strict=False)}
    if "/c" in options:
        script = re.sub(r"(?i)@(?:file|path|relpath|fname)", "%file%", options["/c"].text)
        yield Inner(script=script, shell="cmd", folder=options.get("/p"))


def start_process(part: Part) -> Iterator[Inner]:
    named: dict[str, list[Word]] = {"filepath": [], "argumentlist": [], "workingdirectory": [], "": []}
    taking = None
    for word in part.words[1:]:
        name = word.text[1:].lower() if re.fullmatch(r"-[A-Za-z]{2,}", word.text) else None
        if name and (full := next((key for key in named if key.startswith(name)), None)):
            taking = full
        elif name == "args":
            taking = "argumentlist"
        elif name and (name.startswith("redirect") or name in _START_VALUED):
            taking = ""
        elif name not in ("wait", "nonewwindow", "passthru", "usenewenvironment", "loaduserprofile"):
            named[taking if taking is not None else "argumentlist" if named["filepath"] else "filepath"] += [
                word
            ]
            taking = None
    program, arguments, folder = named["filepath"], named["argumentlist"], named["workingdirectory"]
    if not program or "://" in program[0].text:
        return
    if program[0].computed or any(re.fullmatch(r"[$@(]\S*", word.text) for word in arguments):
        raise Unreadable("what Start-Process starts is only known when it runs")
    script = f"{_command_line(program)} {joined(arguments)}"
    yield Inner(script=script, shell="cmd", folder=folder[0] if folder else None, reach=len(part.words))


def invoke_expression(part: Part) -> Iterator[Inner]:
    words = [word for word in part.words[1:] if not "-command".startswith(word.text.lower())]
    if any(word.computed for word in words):
        raise Unreadable("Invoke-Expression runs text that is only known when it runs")
    if words:
        yield Inner(script=joined(words), reach=len(part.words), same_shell=True)
    else:
        yield from (Inner(same_shell=True, **piped) for piped in piped_script(part))
