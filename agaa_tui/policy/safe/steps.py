"""Proves, step by step, that a command line only reads."""

import re
from collections.abc import Callable, Iterable, Sequence

from agaa_tui.policy.line_check import Line
from agaa_tui.policy.parts import Binding, Part, Word, is_nowhere, spelled_arguments, stages
from agaa_tui.policy.paths import Place
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.programs.builtins import VARIABLE
from agaa_tui.policy.programs.effects import CHANGES, LOOKS, UNKNOWN_FILES, Effect, Verb
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.methods import replaces_text
from agaa_tui.policy.safe.arguments import Argument, Expander, NotSafe, only_known_later
from agaa_tui.policy.safe.commands import not_known, proven_effects
from agaa_tui.policy.safe.installed import is_installed
from agaa_tui.policy.safe.quoting import check_second_shell, check_test, check_windows_quoting
from agaa_tui.policy.safe.settings import check_assignment, check_loop_variable
from agaa_tui.policy.secrets import is_plain_key, may_be_secret, may_be_secret_variable
from agaa_tui.policy.shells.folders import ENTERING, Whereabouts
from agaa_tui.policy.shells.reading import Step
from agaa_tui.text import shorten

_METHOD = re.compile(r"""(?s)[$(@\['"].*(?<![/\\])(?:\.|::)\w+""")
# In older shells `.*` matches `..` too, and `host:file` or `Provider::path` is not a file here.
_MAY_LEAD_ELSEWHERE = re.compile(
    r"(?:^|/)\.(?:\*[^/]*/|\?(?!\?)|\[(?![!^]\.))|^[^/\\:]{2,}:(?!$)|::|\.\.[ .]+[/\\]"
)
# What lets a line go on after a failure: `a; b`, `a || b`, `a & b` or `! a && b`, but not `a && b 2>&1`.
_GOES_ON = re.compile(r"[;\n!]|\|\||(?<![&>])&(?![&>])")
_WHOLE_ENVIRONMENT = re.compile(r"(?i)\bStartInfo\b|\bEnvironmentVariables\b")
_LEFT_OUT = re.compile(r"(?i)(?:(?:-not|!) -i?(?:name|path)|-exclude|-notmatch|-notlike|-ne) \S+")
_UNKNOWN = Argument("its input", ())


class Proof:
    """The checks for one line. Each raises NotSafe.

    With `anywhere`, reads may leave the workspace. `may_change` says where files may change.
    """

    def __init__(self, line: Line, *, anywhere: bool, may_change: Callable[[Place], bool]) -> None:
        self._line, self._anywhere, self._may_change = line, anywhere, may_change
        self._steps = {id(step.part): step for step in line.every_step}
        self._expander = Expander((*line.bindings, *_read_variables(line.steps)), self._output_of)
        self._outputs: dict[tuple[int, ...], Argument] = {}

    def check_syntax(self) -> None:
        """What the line does outside its commands."""
        line = self._line
        if line.syntax:
            raise NotSafe(line.syntax[0])
        own = {binding.name.lower() for binding in line.bindings}
        secrets = (name for name in VARIABLE.findall(line.text) if may_be_secret_variable(name))
        for name in (*secrets, *_WHOLE_ENVIRONMENT.findall(line.text)):
            if name.lower() not in own or f"env:{name.lower()}" in line.text.lower():
                raise NotSafe(f"it uses {name}, which may be a key or password")
        for loop in (binding for binding in line.bindings if binding.loop):
            check_loop_variable(loop.name, in_bash=any(step.part.shell == "bash" for step in line.steps))
            self._check_paths((word.text for word in loop.values if word.wildcard), line.folder)

    def check_step(self, step: Step) -> None:
        part = step.part
        if part.elsewhere:
            raise NotSafe("it runs on another machine or in a container")
        for target in part.writes:
            if not is_nowhere(target, part.shell):
                written = self._expander.argument(target, step)
                paths = () if written.several else written.texts
                if not (paths and all(self._allows(path, part, part.folder) for path in paths)):
                    raise NotSafe(f"it writes to {shorten(target.text, 60)}")
        for name, value in part.assignments:
            if not (name == "IFS" and invocation_of(part).row.operands == "variable*"):
                check_assignment(part, name, value)
        effects = self._effects(step) if part.program else []
        if part.words and part.words[0].text and not part.program:
            raise NotSafe(f"{shorten(part.words[0].text, 40)} is not known to only read")
        for source in part.reads:
            texts = self._known(part, self._expander.argument(source, step))
            effects += ((Effect("reads", Word(text)), invocation_of(part)) for text in texts)
        if not self._anywhere and not _is_inside(self._line.places.locate(".", part.folder)):
            raise NotSafe("it runs in a folder that is not known to be in the workspace")
        for effect, call in effects:
            self._check_effect(effect, call)

    def _check_effect(self, effect: Effect, call: Invocation) -> None:
        path = effect.target.text
        if effect.verb == "prints":
            # A word that is filled in was weighed with the line's other variables.
            if call.role("prose") or is_plain_key(path):
                return
            raise NotSafe(f"it prints {shorten(path, 40)}, which may be a key or password")
        if effect.target is UNKNOWN_FILES:
            raise only_known_later(call.program, _UNKNOWN)
        if effect.verb in CHANGES and not effect.check and self._allows(path, call.part, call.folder):
            return
        if effect.verb not in LOOKS or effect.check:
            flags = (flag for value in call.given if value.word is effect.target for flag in value.flag)
            raise not_known(call, next(flags, ""))
        for folder in {call.folder, call.part.folder}:
            self._check_paths([path], folder)
        if not self._anywhere and effect.verb != "names" and may_be_secret(path):
            raise NotSafe(f"it reads {shorten(path, 60)}, which may hold keys or passwords")

    def _allows(self, path: str, part: Part, folder: str | None) -> bool:
        """Whether the path may change, also if a `cd` fails and the line goes on where it began."""
        line = self._line
        folders = {folder, line.folder} if _GOES_ON.search(line.text, 0, part.span[1]) else {folder}
        places = (line.places.locate(path, each, expands=False) for each in folders)
        return not _MAY_LEAD_ELSEWHERE.search(path) and all(map(self._may_change, places))

    def _effects(self, step: Step) -> list[tuple[Effect, Invocation]]:
        """All that the command does. What a wrapper runs is a step of its own."""
        part, call = step.part, invocation_of(step.part)
        written, arguments = part.words[0].text, self._expander.arguments(step)
        if part.shell == "powershell" and _METHOD.fullmatch(written) and part.program.startswith((".", "[")):
            return [] if self._replaces_text(step) else list(proven_effects(part, arguments))
        if not is_installed(call, self._line.places):
            raise NotSafe(f"{shorten(written, 60)} is a script or program that is not known to only read")
        if call.is_wrapper and call.row.complete and not call.is_inquiry:
            if any(inner.script is not None for inner in call.inners()):
                check_second_shell(
                    part, in_block="{" in self._line.text[: part.span[0]] or bool(step.wrapper)
                )
            if (obstacle := call.incomplete_by()) is not None or part.more_arguments:
                raise not_known(call, obstacle or "")
            return []
        if call.row.style == "cmdlet":
            return [*proven_effects(part, arguments), *self._piped_in(call)]
        if part.shell != "bash":
            check_windows_quoting(part, arguments)
        elif call.role("tested"):
            check_test(self._line.text[slice(*part.span)], arguments)
        if part.program in ENTERING:
            if len(arguments) == 1 and part.words[1].computed and arguments[0].texts:
                return [(Effect("names", Word(text)), call) for text in arguments[0].texts]
            self._check_paths(["."], Whereabouts(part.folder).after(part).folder)
            return []
        return list(proven_effects(part, arguments))

    def _piped_in(self, call: Invocation) -> list[tuple[Effect, Invocation]]:
        """A cmdlet may take its files from the pipe."""
        part = call.part
        if call.row.piped and part.fed_by and not (call.role("path") or call.role("source")):
            verb: Verb = "reads" if any(effect.verb == "reads" for effect in call.effects) else "names"
            texts = self._known(part, self._output_of(part.fed_by))
            return [(Effect(verb, Word(text)), call) for text in texts]
        searches_files = call.row.operands.startswith("-Pattern") and part.fed_by and not self._anywhere
        if (
            searches_files
            and invocation_of(part.fed_by[0]).row.only_names
            and any(map(_picks_secrets, part.fed_by))
        ):
            raise NotSafe("it searches files that may hold keys or passwords")
        return []

    def _replaces_text(self, step: Step) -> bool:
        sources = None
        if variable := re.fullmatch(r"(?i)\$(\w+)\.\w+", step.part.words[0].text):
            bindings = self._expander.bindings_of(variable[1], step)
            sources = [step.items] if variable[1] == "_" else [binding.sources for binding in bindings]
        return replaces_text(step.part, sources, step.items, self._line.text)

    def _known(self, part: Part, argument: Argument) -> tuple[str, ...]:
        if not argument.texts:
            raise only_known_later(part.program or "the shell", argument)
        return argument.texts

    def _check_paths(self, paths: Iterable[str], folder: str | None) -> None:
        for path in () if self._anywhere else paths:
            place = self._line.places.locate(path, folder, expands=False)
            if _MAY_LEAD_ELSEWHERE.search(path) or not (_is_inside(place) or place.zone == "null"):
                shown = shorten(folder or "a folder" if path == "." else path, 60)
                raise NotSafe(f"it reads {shown}, which is not known to be in the workspace")

    def _output_of(self, parts: Sequence[Part]) -> Argument:
        """What a pipe prints, if that is only names of files in the workspace or words written out."""
        key = tuple(map(id, parts))
        if key not in self._outputs:
            self._outputs[key] = _UNKNOWN
            if (
                (pipe := stages(parts))
                and all(map(_only_selects, pipe[1:]))
                and not any(map(_picks_secrets, pipe))
            ):
                self._outputs[key] = self._names_from(self._steps[id(pipe[0])])
        return self._outputs[key]

    def _names_from(self, step: Step) -> Argument:
        part = step.part
        if part.shell == "powershell" and not part.program:
            values = self._expander.arguments(step)
            texts = tuple(text for value in values for text in value.texts)
            return Argument("its input", texts, several=True) if all(v.texts for v in values) else _UNKNOWN
        arguments, shape = invocation_of(part).row.only_names or ("(?!)", "")
        if not re.fullmatch(arguments, spelled_arguments(part)):
            return _UNKNOWN
        try:
            self.check_step(step)
        except NotSafe:
            return _UNKNOWN
        return Argument("its input", (shape,), several="*" in shape)


def _is_inside(place: Place) -> bool:
    return not place.vague and (place.zone == "workspace" or place.agents)


def _only_selects(part: Part) -> bool:
    """Whether it passes on some of the names that it gets, unchanged."""
    arguments = invocation_of(part).row.selects
    return (
        bool(part.fed_by) and arguments is not None and bool(re.fullmatch(arguments, spelled_arguments(part)))
    )


def _picks_secrets(part: Part) -> bool:
    """Whether a listing or a filter names a secret file, as `-name '*.pem'` does."""
    spelled = _LEFT_OUT.sub("", " ".join(word.text for word in part.words[1:]))
    return any(map(may_be_secret, re.findall(r"(?:\.\w|[\w*])[\w.*?\[\]/-]*", spelled)))


def _read_variables(steps: Iterable[Step]) -> list[Binding]:
    """`read name` takes its value from the pipe."""
    return [
        Binding(word.text, (Word("$(input)", computed=True),), sources, (), step.position, scope=step.scope)
        for step in steps
        if invocation_of(step.part).row.operands == "variable*"
        for sources in [() if step.part.reads or step.part.stdin is not None else step.part.fed_by]
        for word in (*step.part.words[1:], Word("REPLY"))
    ]
