"""One program and its arguments, as an inspector asks about them."""

import re
from collections.abc import Callable, Iterable, Iterator

from agaa_tui.model import Finding, Shell
from agaa_tui.policy.guard.files import objections
from agaa_tui.policy.guard.names import words
from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.paths import Place, Places
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.programs.effects import Effect, Verb
from agaa_tui.policy.variables import Variables
from agaa_tui.text import shorten as shorten_to

Nested = Callable[[str, Shell], Iterable[Finding]]
Findings = Iterator[Finding]

_DECORATION = re.compile(r"(?<=.)@.*|\.(?:cmd|com)$|(?<=^mkfs)\..*|(?<=^newfs)_.*|(?<=^gradlew)\.bat")
_VERSIONED = re.compile(r"(python|pypy|pip|ruby|perl|php|node|lua)(?:w|js|[\d.]+)")
# The terminal may run another shell than the one that we assume.
_ONLY_IN_POWERSHELL = {"irm": "invoke-restmethod", "iwr": "invoke-webrequest", "iex": "invoke-expression"}
# PowerShell parameters that take no value, among those of the cmdlets that touch files.
_SWITCHES = words("""
    recurse force whatif confirm verbose debug passthru append nonewline noclobber raw file directory hidden
    notypeinformation usebasicparsing container wait update asbytestream rf fr simplematch casesensitive quiet
    list notmatch allmatches
""")


def program_of(part: Part) -> str:
    """The name that the tables know: `python3.12` is `python`, `npm.cmd` is `npm`."""
    name = _DECORATION.sub("", part.program).replace("[system.", "[")
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else _ONLY_IN_POWERSHELL.get(name, name)


def shorten(text: str) -> str:
    return shorten_to(text, 80)


def with_text(word: Word, text: str) -> Word:
    return Word(text, word.computed, word.wildcard)


class Call:
    """Lists of flags are written as one string: `"-f --force"`."""

    def __init__(
        self, part: Part, places: Places, nested: Nested, variables: Variables | None = None
    ) -> None:
        self.variables = variables or Variables()
        self.part = part
        self.places = places
        self.nested = nested
        self.program = program_of(part)
        self.words = part.words[1:]
        self.texts = [word.text for word in self.words]
        end = self.texts.index("--") if "--" in self.texts else None
        self.flags = [text for text in self.texts[:end] if text.startswith("-") and text != "-"]

    def about(self, part: Part) -> "Call":
        return Call(part, self.places, self.nested, self.variables)

    def locate(self, word: Word) -> Place:
        part = self.part
        return self.places.locate(word.text, part.folder, expands=word.computed, elsewhere=part.elsewhere)

    def has(self, flags: str) -> bool:
        """Reads generously: `-f` is in `-rf`, `--force` in `--forc`, `-Recurse` in `-r`, `/s` in `/S/Q`."""
        return any(self._has(flag) for flag in flags.split())

    def _has(self, flag: str) -> bool:
        if flag.startswith("/"):
            switches = "".join(text for text in self.texts if text.startswith("/")).lower()
            return flag[1:] in (switch.partition(":")[0] for switch in switches.split("/"))
        if flag.startswith("--"):
            names = (text.partition("=")[0].lower() for text in self.flags)
            return any(name == flag or (len(name) > 2 and flag.startswith(name)) for name in names)
        if len(flag) == 2:
            return any(flag[1] in text and text[1:].isalnum() for text in self.flags)
        shortened = flag[1].isupper()
        names = (re.split("[:=]", text)[0].lower() for text in self.flags)
        return any(flag.lower().startswith(name) if shortened else name == flag for name in names)

    def values(self, flags: str) -> list[Word]:
        """The values of `-o x`, `-ox`, `-sSo x`, `--output x` and `--output=x`."""
        found: list[Word] = []
        for index, text in enumerate(self.texts):
            if not text.startswith("-"):
                continue
            for flag in flags.split():
                short = len(flag) == 2
                if text == flag or (short and text.endswith(flag[1]) and text[1:].isalpha()):
                    found += self.words[index + 1 : index + 2]
                elif text.startswith(flag if short else flag + "="):
                    found.append(with_text(self.words[index], text[len(flag) :].removeprefix("=")))
        return found

    def operands(self, valued: str = "") -> list[Word]:
        """The arguments that are neither flags nor the values of the `valued` flags."""
        takes_value = valued.split()
        found: list[Word] = []
        remaining = iter(self.words)
        for word in remaining:
            if word.text == "--":
                found += remaining
            elif word.text in takes_value:
                next(remaining, None)
            elif word.text == "-" or not word.text.startswith("-"):
                found.append(word)
        return found

    def windows_operands(self) -> list[Word]:
        """The arguments that are not switches such as `/s` or `/XD:x`."""
        return [word for word in self.words if not re.fullmatch(r"(?:/[\w?+-]{1,10}(?::[^/]*)?)+", word.text)]

    def parameter(self, names: str, positions: slice | None = None) -> list[Word]:
        """A cmdlet's arguments for these parameters, however shortened; else those at `positions`."""
        named: list[Word] = []
        positional: list[Word] = []
        remaining = iter(self.words)
        for word in remaining:
            if not (word.text.startswith("-") and word.text[1:2].isalpha()):
                positional.append(word)
                continue
            name, _, attached = word.text[1:].partition(":")
            name = name.lower()
            wanted = any(full.startswith(name) for full in names.split())
            if (
                name in _SWITCHES
                or name == "f"
                or (not wanted and any(s.startswith(name) for s in _SWITCHES))
            ):
                continue
            value = with_text(word, attached) if attached else next(remaining, None)
            if wanted and value:
                named.append(value)
        if positions is None:
            return named
        return named + positional if positions == slice(None) else named or positional[positions]

    def only_pretends(self) -> bool:
        """Asks for help or a rehearsal."""
        return any(
            re.fullmatch(r"--help|--?dry-?run(?:=(?:true|client|server))?|-whatif(?::\$true)?", flag, re.I)
            for flag in self.flags
        )


Inspector = Callable[[Call], Iterable[Finding]]


def for_programs(programs: str, inspector: Inspector) -> list[tuple[str, Inspector]]:
    return [(program, inspector) for program in programs.split()]


def meanings(call: Call, words: Iterable[Word]) -> list[Word]:
    return [meaning for word in words for meaning in call.variables.meanings(word)]


def _judged(
    call: Call, verb: Verb, words: Iterable[Word], says: str = "", recursive: bool = False
) -> Findings:
    for word in meanings(call, words):
        effect = Effect(
            verb, word, recursive, says=says, place=call.locate(word), by=invocation_of(call.part)
        )
        yield from objections(effect, call.places)


def deleting(call: Call, targets: Iterable[Word], recursive: bool) -> Findings:
    return _judged(call, "deletes", targets, recursive=recursive)


def moving_away(call: Call, sources: Iterable[Word]) -> Findings:
    return _judged(call, "moves", sources)


def writing(call: Call, targets: Iterable[Word], verb: str = "") -> Findings:
    return _judged(call, "writes", targets, verb)


def reading(call: Call, sources: Iterable[Word], verb: str = "") -> Findings:
    return _judged(call, "reads", sources, verb)
