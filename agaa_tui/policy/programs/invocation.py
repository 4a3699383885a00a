"""One command as the catalogue reads it: its name, its arguments with their roles, and its effects."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from agaa_tui.cached import cached_property
from agaa_tui.policy.parts import Part, Word, with_text
from agaa_tui.policy.paths import joined
from agaa_tui.policy.programs.effects import CHANGES, HERE, LOOKS, UNSHOWN, Effect
from agaa_tui.policy.programs.patterns import fitted
from agaa_tui.policy.programs.rows import Effects, Program, Shape, flags_in, is_wrapper
from agaa_tui.policy.programs.selections import with_input
from agaa_tui.policy.secrets import is_plain_key
from agaa_tui.policy.shells.inner import Inner
from agaa_tui.policy.shells.programs import program_name

if TYPE_CHECKING:
    from agaa_tui.policy.programs.catalogue import Catalogue

NO_ROW = Program("")

_EFFECTS_OF_ROLES = {
    **{verb: Effect(verb) for verb in ("names", "uses", "reads", "writes", "deletes", "moves", "runs")},
    "prints": Effect("prints"),
    "fetches": Effect("fetches"),
    "replaces": Effect("writes", replaces=True),
    "bash": Effect("evaluates", language="bash"),
    "powershell": Effect("evaluates", language="powershell"),
    "private": Effect("handles", tag=UNSHOWN),
}
# Shapes that any row may use as a role.
_SHAPES: dict[str, Shape] = {
    "name": r"(?![a-z+]+://)[\w@*][\w@./:=,~^*+\[\]-]*|\.(?:/[\w./]*)?",
    "number": r"[\d.]+[smh]?",
    "key": is_plain_key,
    "prints": is_plain_key,
}
_NO_PATH = ("pattern", "prose", "script", "revision", "private", "command")
_REHEARSAL = re.compile(r"(?i)--help|--?dry-?run(?:=(?:true|client|server))?|-whatif(?::\$true)?")
# Whatever the program, the file after one of these is a key to log in with.
_KEY_FLAG = re.compile(r"-i|--(?:kubeconfig|private-key|key-file|identity|ssh|ssh-key|userconfig)|KUBECONFIG")
# What stands around a path in `--data=@f`, `name=@f;type=x`, `if=f` and the mount `f:/root/f`.
_AROUND_PATH = re.compile(r"^(?:[\w.-]+=|-\w(?=@))?(?:@(?!\()|<)?(?:file://)?|;.*|(?<=..):[/~].*")
# An option or variable that is named for a command: `ProxyCommand=nc a 22` or `EDITOR=vi -n`.
_NAMES_A_COMMAND = re.compile(
    r"(?i)[-\w=.]{0,60}?(?:command[= ]|(?:cmd|exec|pager|editor|visual|program|hook|askpass|diff|rsh)=)!?"
    r"(?P<program>[^\s=]+) "
)


class Value(NamedTuple):
    role: str
    word: Word
    flag: tuple[str, ...] = ()  # The names of the flag or parameter that it is for. None for an operand.
    written: Word | None = None  # The word that it is cut from, as in `--output=x`.


class Invocation:
    """arguments.py fills this in. Lists of flags are written as one string: `"-f --force"`."""

    def __init__(self, part: Part, program: str, catalogue: "Catalogue") -> None:
        self.part, self.catalogue = part, catalogue
        self.words = part.words[1:]
        self.texts = [word.text for word in self.words]
        self.name: tuple[str, ...] = (program,)  # With its subcommands, as far as the catalogue has rows.
        self.named = 0  # How many of the words spell that name.
        self.rows = [NO_ROW]  # The program's, then those of its subcommands.
        self.flags: set[str] = set()  # By each of their names, in full.
        self.written_flags: list[str] = []
        self.given: list[Value] = []
        self.operands: list[Word] = []
        self.before_dashes: int | None = None  # How many operands stand before `--`, if that is given.
        # Subcommands and operands, each with whether it may really be the value of an unknown flag.
        self.positions: list[tuple[Word, bool]] = []
        self.commands: list[slice] = []  # Where other commands stand among the words.
        self.unexplained: list[str] = []  # Arguments that its row does not account for.
        self.other_reading: Invocation | None = None  # Windows may have another program of this name.

    @property
    def program(self) -> str:
        return self.name[0]

    @property
    def row(self) -> Program:
        return self.rows[-1]

    @property
    def rest(self) -> tuple[Word, ...]:
        """The words from the one whose role is `command`."""
        return self.words[self.commands[-1]] if self.commands else ()

    def about(self, part: Part) -> "Invocation":
        return self.catalogue.invocation_of(part)

    def about_words(self, words: tuple[Word, ...]) -> "Invocation":
        """Another command that stands among its words."""
        return self.about(
            replace(self.part, program=program_name(words[0].text) if words else "", words=words)
        )

    def has(self, flags: str) -> bool:
        """Reads generously: `-f` is in `-rf`, `--force` in `--forc`, `-Recurse` in `-r`, `/s` in `/S/Q`."""
        return any(self._has(flag) for flag in flags.split())

    def _has(self, flag: str) -> bool:
        if flag in self.flags:
            return True
        if flag.startswith("/"):
            switches = "".join(text for text in self.texts if text.startswith("/")).lower()
            return flag[1:] in (switch.partition(":")[0] for switch in switches.split("/"))
        if len(flag) == 2 or not self.written_flags:
            return False
        known = flags_in(self.row.flags, self.row.style)
        names = (re.split("[:=]", text)[0].lower() for text in self.written_flags)
        may_be_short = flag[1] == "-" or flag[1].isupper()
        return flag.lower() in self.flags or any(
            name == flag.lower() or (may_be_short and name not in known and flag.lower().startswith(name))
            for name in names
            if name.strip("-")
        )

    def values(self, flags: str) -> list[Word]:
        """The values of these flags or parameters, which its row must list."""
        wanted = set(flags.split()) | (set(flags.lower().split()) if self.row.style != "dash" else set())
        return [value.word for value in self.given if not wanted.isdisjoint(value.flag)]

    def role(self, role: str) -> list[Word]:
        return [value.word for value in self.given if value.role == role]

    def fits(self, patterns: str) -> bool:
        return fitted(self, patterns) is not None

    @cached_property
    def pretends(self) -> bool:
        """Whether it asks for help or a rehearsal."""
        return any(map(_REHEARSAL.fullmatch, self.written_flags))

    @cached_property
    def folder(self) -> str | None:
        """Where its relative paths start."""
        folder = self.part.folder
        for word in self.role("folder"):
            folder = joined(folder, word.text)
        return folder

    @cached_property
    def is_inquiry(self) -> bool:
        if not 0 < len(self.texts) < 5 or self.part.more_arguments:
            return False
        spelled = " ".join((*self.name, *self.texts[self.named :]))
        with_stars = re.sub(r" [a-z][a-z-]*(?= )", " *", spelled)
        return "*" not in spelled and not self.catalogue.inquiries.isdisjoint((spelled, with_stars))

    @property
    def is_wrapper(self) -> bool:
        """Whether running other commands is all that it does."""
        return is_wrapper(self.row)

    def inners(self) -> Iterable[Inner]:
        """The commands that it runs as steps of their own. Raises Unreadable if they cannot be told."""
        return self.row.opens(self) if self.row.opens and not self.is_inquiry else ()

    def shape_of(self, role: str) -> Shape | None:
        return next(
            (row.shapes[role] for row in reversed(self.rows) if role in row.shapes), _SHAPES.get(role)
        )

    def incomplete_by(self) -> str | None:
        """None if its effects are all that it does. Else the argument that is in the way, if one is."""
        if self.is_inquiry:
            return None
        complete = self.row.complete
        if not complete:
            has_subcommands = self.catalogue.has_subcommands(" ".join(self.name))
            return self.operands[0].text if has_subcommands and self.operands else ""
        if self.unexplained:
            return self.unexplained[0]
        for role, word, *_ in self.given:
            if shape := self.shape_of(role):
                is_shaped = re.fullmatch(shape, word.text) if isinstance(shape, str) else shape(word.text)
                if not is_shaped:
                    return word.text
        is_complete = self.fits(complete) if isinstance(complete, str) else complete is True or complete(self)
        return None if is_complete else ""

    @cached_property
    def effects(self) -> tuple[Effect, ...]:
        """What the program does. Its redirects are the shell's doing, and are not among these."""
        if self.is_inquiry or not self.part.words:
            return ()
        found = [effect for row in self.rows[:-1] if row.does for effect in row.does(self)]
        own = [*self._by_roles(), *(self.row.does(self) if self.row.does else ())]
        if self.pretends and (self.row.style == "cmdlet" or self.rows[0].rehearses):
            own = [each for each in own if each.verb in LOOKS or not _is_rehearsed(each)]
        found += own
        for pattern in () if self.pretends else self.catalogue.patterns_of(self.program):
            if (words := fitted(self, pattern.patterns)) is not None:
                says = " ".join([self.program, *words, pattern.effect.says])
                found.append(replace(pattern.effect, says=says))
        for other in filter(None, (self.launched, self.other_reading)):
            found += (replace(effect, by=effect.by or other) for effect in other.effects)
        return tuple(found)

    def _by_roles(self) -> Effects:
        row = self.row
        if self.role("folder"):
            yield Effect("names", HERE)
        recursive = row.recursive is True or self.has(row.recursive or "")
        last = row.operands.rpartition(" ")[2]
        by_role: dict[str, list[Word]] = {last[:-1]: []} if last.endswith(("*", "+")) else {}
        for role, word, flag, _ in self.given:
            if row.style == "cmdlet" or (not flag and role in by_role):
                by_role.setdefault(role, []).append(word)
            elif role in _EFFECTS_OF_ROLES:
                yield replace(_EFFECTS_OF_ROLES[role], target=word)
        for role, words in by_role.items():
            if effect := _EFFECTS_OF_ROLES.get(role):
                takes_input = effect.verb in CHANGES or effect.verb == "reads"
                for word in with_input(self, words) if takes_input else words:
                    yield replace(effect, target=word, recursive=recursive)

    @cached_property
    def launched(self) -> "Invocation | None":
        """The program that its first operand names, as in `yarn prisma` or `php artisan`."""
        if not (excepted := self.row.launches):
            return None
        for word, may_be_value in [*((each, False) for each in self.role("tool")), *self.positions]:
            name = program_name(word.text)
            if self.catalogue.has(name) and (excepted is True or name not in excepted.split()):
                at = next(at for at, text in enumerate(self.texts) if text.endswith(word.text))
                return self.about_words((word, *self.words[at + 1 :]))
            if not may_be_value:
                break
        return None

    def loose_words(self) -> Effects:
        """What it may do with the words that nothing explains: handle one as a path, or run it."""
        if self.is_inquiry or (self.other_reading and self.row.complete):
            return
        for name, value in self.part.assignments if self.part.words else ():
            yield from self._command_in(f"{name}={value.text}")
        known = {id(effect.target) for effect in self.effects if effect.verb in LOOKS}
        known -= {id(word) for word in self.role("uses")}
        read = {id(effect.target) for effect in self.effects if effect.verb == "reads"}
        if not self.row.complete:  # It may be wrong about a word, as about the last in `aws s3 cp a b`.
            known -= read.difference(map(id, self.role("reads")))
        for role, word, flag, written in self.given:
            if id(word) in known or (role in _NO_PATH and (flag or role != "command")):
                known.add(id(written or word))
        for before, word in zip(["", *self.texts], self.words, strict=False):
            if id(word) in known or word.text.startswith(("http://", "https://")) or "\n" in word.text:
                continue
            is_value = before.startswith("--") and "=" not in before
            yield from self._command_in(f"{before}={word.text}" if is_value else word.text)
            path = _AROUND_PATH.sub("", word.text)
            is_prose = not word.computed and re.match(r"[^/\\]*\s", path)
            if path and not is_prose and not re.fullmatch(r"-[\w-]*", path):
                is_key = _KEY_FLAG.fullmatch(before) or _KEY_FLAG.fullmatch(word.text.partition("=")[0])
                yield Effect(
                    "handles", with_text(word, path), tag=UNSHOWN if is_key or id(word) in read else ""
                )

    def _command_in(self, setting: str) -> Effects:
        found = _NAMES_A_COMMAND.match(setting[:1000]) if " " in setting else None
        if found and self.catalogue.has(program_name(found["program"])):
            yield Effect("evaluates", Word(setting[found.start("program") :]), language="bash")


def _is_rehearsed(effect: Effect) -> bool:
    return effect.verb in CHANGES or effect.verb == "sends" or effect.check not in ("", "unreadable")
