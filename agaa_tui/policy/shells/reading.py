"""What all readers share: the commands found so far, where they run, and how deep they lie."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from agaa_tui.model import Finding, Shell
from agaa_tui.policy.parts import Binding, Part, Scope, Word
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.shells.arithmetic import EVALUATES, holds_numbers
from agaa_tui.policy.shells.folders import ENTERING, Whereabouts, any_of, moved, stays_below
from agaa_tui.policy.shells.inner import Inner, Unreadable
from agaa_tui.policy.shells.long_text import MAX_LENGTH, TOO_LONG
from agaa_tui.policy.shells.programs import is_computed, printed_by, program_in, program_name

MAX_DEPTH = 8
MAX_COMMANDS = 1000
MAX_PIPE = 100
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
SPLIT_ARGUMENTS = 'its \\" does not escape a quote here, so its arguments are not what they seem'

_VARIABLE_AND_PATH = re.compile(r"(\$\{?\w+\}?)((?:[/\\][\w.+-]+)*)")

Span = tuple[int, int]


class Step(Struct, frozen=True):
    """A part, and how it came to run."""

    part: Part
    wrapper: "Step | None" = None
    reach: int = 0  # A prefix of this many of the wrapper's words names this step too.
    items: tuple[Part, ...] = ()  # The commands that PowerShell's `$_` comes from.
    position: int = 0  # How many commands of the line come before it.
    scope: Scope = ()


class Surroundings(Struct, frozen=True):
    """What a command inherits from the pipe, block or wrapper around it."""

    fed_by: tuple[Part, ...] = ()
    stdin: str | None = None
    more_arguments: bool = False
    elsewhere: bool = False
    span: Span | None = None  # Set in text that was read a second time, whose offsets mean nothing outside.
    wrapper: Step | None = None
    reach: int = 0
    items: tuple[Part, ...] = ()


class Reading:
    """What a reader has found in one line so far."""

    def __init__(self, readers: Mapping[Shell, Callable[[str, "Reading"], None]], folder: str | None) -> None:
        self._readers = readers
        self._depth = self._subshells = 0
        self._scope: Scope = (0,)
        self._new_scopes = count(1)
        self._in_arithmetic: set[str] = set()
        self.steps: list[Step] = []
        self.later: list[Step] = []  # Those of traps and functions.
        self.doubts: list[Finding] = []
        self.bindings: list[Binding] = []
        self.effects: list[str] = []  # What the syntax itself may do, besides running the steps.
        self.is_cut_short = False  # The reader gave up before the end.
        self.misquote: Span | None = None
        self.where = Whereabouts(folder)
        self.around = Surroundings()

    def doubt(self, reason: str, span: Span | None) -> None:
        self.doubts.append(Finding("unreadable", reason, self.around.span or span))

    def note_misquote(self, span: Span) -> None:
        """On Windows `\\"` may end a string that was meant to go on, and so split a path."""
        self.misquote = self.misquote or self.around.span or span
        self.effects.append(SPLIT_ARGUMENTS)

    def note_arithmetic(self, name: str) -> None:
        self._in_arithmetic.add(name)
        if not any(each.name == name and each.is_sure_in(self._scope) for each in self.bindings):
            self.effects.append(EVALUATES)

    def check_arithmetic(self) -> None:
        """Once all is read, since in a loop a later assignment comes first too."""
        if self._in_arithmetic and (
            any(step.part.program == "read" for step in self.steps)
            or not all(holds_numbers(each) for each in self.bindings if each.name in self._in_arithmetic)
        ):
            self.effects.append(EVALUATES)

    def repeat_later_steps(self) -> None:
        """A variable that is set again may have its new value by the time that a trap or function runs."""
        names = [binding.name for binding in self.bindings if not binding.loop]
        if len(set(names)) < len(names) or any(step.part.program == "read" for step in self.steps):
            self.steps += self.later

    def bind(self, name: str, values: Sequence[Word], first: int, *, loop: bool = False) -> None:
        """`first` is the number of steps that there were before the values were read."""
        sources, items = self.parts_since(first), self.around.items
        self.bindings.append(Binding(name, tuple(values), sources, items, len(self.steps), loop, self._scope))

    def parts_since(self, first: int) -> tuple[Part, ...]:
        return tuple(step.part for step in self.steps[first:])

    @contextmanager
    def inside(self, **changes: object) -> Iterator[None]:
        outer = self.around
        self.around = replace(outer, **changes)
        try:
            yield
        finally:
            self.around = outer

    @contextmanager
    def deeper(self) -> Iterator[None]:
        if self._depth >= MAX_DEPTH:
            raise Unreadable(TOO_DEEP)
        self._depth += 1
        try:
            yield
        finally:
            self._depth -= 1

    @contextmanager
    def subshell(self) -> Iterator[None]:
        """A `cd` or an assignment in here ends with it."""
        before, scope = self.where, self._enter_scope()
        self._subshells += 1
        try:
            yield
        finally:
            self.where, self._scope = before, scope
            self._subshells -= 1

    @contextmanager
    def branch(self, *, repeats: bool = False) -> Iterator[None]:
        """A `cd` or an assignment in here may or may not happen."""
        before, scope = self.where, self._enter_scope()
        yield
        self.where, self._scope = before.either(self.where), scope
        if repeats and self.where.folder != before.folder:
            self.effects.append("each turn of its loop may start in another folder")
            self.where = Whereabouts(None)

    @contextmanager
    def chain(self) -> Iterator[Callable[[str], AbstractContextManager[None]]]:
        """For commands joined by `&&` and `||`. Gives the context in which to read each, by its operator."""
        scope = self._scope

        def link_follows(operator: str) -> AbstractContextManager[None]:
            if operator == "&&":
                self._enter_scope()
            elif operator == "||":
                self._scope = scope
                return self.branch()
            return nullcontext()

        yield link_follows
        self._scope = scope

    def _enter_scope(self) -> Scope:
        """Gives the scope to return to."""
        outer = self._scope
        self._scope = (*outer, next(self._new_scopes))
        return outer

    def reread(self, text: str, shell: Shell, span: Span) -> None:
        """Reads a command line that stood inside another."""
        if len(text) > MAX_LENGTH:
            raise Unreadable(TOO_LONG, self.around.span or span)
        with self.deeper(), self.inside(span=self.around.span or span):
            try:
                self._readers[shell](text, self)
            except Unreadable as problem:
                raise Unreadable(problem.reason, self.around.span) from None

    def add(self, part: Part) -> None:
        """Takes a command as a reader found it, then whatever it wraps."""
        if len(self.steps) >= MAX_COMMANDS:
            raise Unreadable(f"it holds more than {MAX_COMMANDS:,} commands")
        around = self.around
        if len(around.fed_by) >= MAX_PIPE:
            raise Unreadable(f"it pipes together more than {MAX_PIPE} commands")
        stdin = around.stdin if part.stdin is None else part.stdin
        if stdin is None and around.fed_by:
            stdin = "\n".join(filter(None, map(printed_by, around.fed_by))) or None
        part = replace(
            part,
            span=around.span or part.span,
            folder=self.where.folder,
            stdin=stdin,
            fed_by=around.fed_by,
            more_arguments=around.more_arguments,
            elsewhere=around.elsewhere,
        )
        if program := self._program_behind(part):
            part = replace(part, program=program)
        step = Step(part, around.wrapper, around.reach, around.items, len(self.steps), self._scope)
        self.steps.append(step)
        if part.words and not program and is_computed(part):
            self.doubt("the name of the program is only known when it runs", part.span)
            return
        if part.program in ENTERING:
            self.where = self.where.after(replace(part, words=tuple(map(self._as_folder, part.words))))
        else:
            self.where = self.where.after(part)
        try:
            inners = list(invocation_of(part).inners())
        except Unreadable as problem:
            self.doubt(problem.reason, part.span)
            return
        for inner in inners:
            self.open(step, inner)

    def sole_binding(self, word: Word) -> Binding | None:
        """What sets `$name`, if the line does so in just one place and is sure to have done so by now."""
        if not (use := word.computed and re.fullmatch(r"\$\{?(\w+)\}?", word.text)):
            return None
        found = [binding for binding in self.bindings if binding.name.lower() == use[1].lower()]
        if len(found) != 1 or found[0].name not in (use[1], use[1].lower()):
            return None
        may_differ = any(step.part.program in ("read", "unset") for step in self.steps)
        return found[0] if found[0].is_sure_in(self._scope) and not may_differ else None

    def _program_behind(self, part: Part) -> str:
        """The program that `$tool`, `$folder/tool` or `(Get-Command a).Source` starts, if that is sure."""
        if part.words and part.words[0].expression and part.words[0].text.startswith("("):
            return program_in(part.words[0], "", part.shell)
        use = part.words and part.words[0].computed and _VARIABLE_AND_PATH.fullmatch(part.words[0].text)
        value = self._sole_value(Word(use[1], computed=True)) if use else None
        inner = value and value.computed and _VARIABLE_AND_PATH.fullmatch(value.text)
        if use and inner and (folder := self._sole_value(Word(inner[1], computed=True))):
            return program_in(folder, inner[2] + use[2], part.shell)
        return program_in(value, use[2], part.shell) if use and value else ""

    def _sole_value(self, word: Word) -> Word | None:
        binding = self.sole_binding(word)
        return binding.values[0] if binding and len(binding.values) == 1 else None

    def _as_folder(self, word: Word) -> Word:
        binding = self.sole_binding(word)
        if binding and binding.loop and stays_below(self.where.folder):
            several = len(binding.values) > 1 or binding.values[0].wildcard
            if several:
                return any_of(binding.values, may_fail=self._subshells > 0) or word
        return self._sole_value(word) or word

    def open(self, step: Step, inner: Inner) -> None:
        """Adds the steps that a wrapper runs."""
        part, before, scope, first = step.part, self.where, self._scope, len(self.steps)
        if inner.misquoted:
            self.note_misquote(part.span)
        if inner.script is not None and not inner.same_shell:  # A new shell has variables of its own.
            self._scope = (next(self._new_scopes),)
        if inner.elsewhere:
            self.where = Whereabouts(None)
        if inner.folder is not None:
            self.where = Whereabouts(moved(self.where.folder, inner.folder, part.shell))
        with self.inside(
            fed_by=(part,) if inner.fed_by_wrapper else part.fed_by if inner.passes_input else (),
            stdin=part.stdin if inner.passes_input else None,
            more_arguments=part.more_arguments or inner.more_arguments,
            elsewhere=part.elsewhere or inner.elsewhere,
            wrapper=step,
            reach=inner.reach,
        ):
            if inner.script is not None:
                self.reread(inner.script, inner.shell or part.shell, part.span)
            elif inner.words:
                with self.deeper():
                    self.add(_wrapped(part, inner))
        if inner.later:
            self.later += self.steps[first:]
        if not inner.same_shell:
            self.where, self._scope = before, scope


def _wrapped(wrapper: Part, inner: Inner) -> Part:
    name = inner.words[0]
    if inner.package:
        name = Word(re.sub(r"(?<=\w)(?:@|==).*", "", name.text))
    shell = inner.shell or wrapper.shell
    return Part(
        shell=shell,
        program=program_name(name.text),
        words=inner.words,
        span=wrapper.span,
        assignments=wrapper.assignments + inner.assignments,
        reads=wrapper.reads,
        substituted=wrapper.substituted,
    )
