"""Proves, step by step, that a command line only reads."""

import re
from collections.abc import Iterable, Sequence

from agaa_tui.policy.line_check import Line
from agaa_tui.policy.parts import Binding, Part, Word, is_nowhere, stages
from agaa_tui.policy.safe.arguments import Argument, Expander, NotSafe
from agaa_tui.policy.safe.builtins import is_idle_builtin, is_plain_wrapper
from agaa_tui.policy.safe.cmdlets import (
    CMDLETS,
    TAKE_PIPED_PATHS,
    paths_given_to_cmdlet,
    paths_read_by_method,
)
from agaa_tui.policy.safe.forms import only_known_later
from agaa_tui.policy.safe.listings import only_selects, shape_of_names
from agaa_tui.policy.safe.programs import paths_read_by
from agaa_tui.policy.safe.quoting import check_test, check_windows_quoting
from agaa_tui.policy.safe.secrets import (
    SECRET_USE,
    is_given_secrets,
    may_be_secret,
    picks_secrets,
    shows_contents,
)
from agaa_tui.policy.safe.settings import check_assignment, check_loop_variable
from agaa_tui.policy.shells.folders import ENTERING, Whereabouts
from agaa_tui.policy.shells.reading import Step
from agaa_tui.text import shorten

_INSTALLED = {
    "bash": re.compile(r"(?:(?:/usr)?/bin/)?[a-z\d_+:\[-]+(?:\.\d+|\.exe)?"),
    "powershell": re.compile(
        r"(?i)[\w+%?-]+(?:\.\d+|\.exe)?|(?:more|tree|chcp)\.com|(?:npm|npx|pnpm|yarn)\.cmd"
    ),
}
_INSTALLED["cmd"] = _INSTALLED["powershell"]
_TEXT_RECEIVER = re.compile(
    r"""(?is)(?:.*\.(?:(?:full|base|directory|file)?name|line|path|value|(?:trim|tostring|replace)\([^()]*\))
      | '[^']*' | "[^"]*" | \((?:get-content|gc|cat)\ [^|;()]*\) )\.replace""",
    re.VERBOSE,
)
_METHOD = re.compile(r"""(?s)[$(@\['"].*(?<![/\\])(?:\.|::)\w+""")
# In older shells `.*` matches `..` too, and `host:file` or `Provider::path` is not a file here.
_MAY_LEAD_ELSEWHERE = re.compile(
    r"(?:^|/)\.(?:\*[^/]*/|\?(?!\?)|\[(?![!^]\.))|^[^/\\:]{2,}:(?!$)|::|\.\.[ .]+[/\\]"
)
_GIVE_FILES_OR_LINES = {"get-childitem", "get-content", "select-string", "where-object", "sort-object"}
_UNKNOWN = Argument("its input", ())


class Proof:
    """The checks for one line. Each raises NotSafe. With `anywhere`, reads may leave the workspace."""

    def __init__(self, line: Line, *, anywhere: bool = False) -> None:
        self._line, self._anywhere = line, anywhere
        self._steps = {id(step.part): step for step in line.every_step}
        self._expander = Expander((*line.bindings, *_read_variables(line.steps)), self._output_of)
        self._outputs: dict[tuple[int, ...], Argument] = {}

    def check_syntax(self) -> None:
        """What the line does outside its commands."""
        line = self._line
        if line.effects:
            raise NotSafe(line.effects[0])
        for secret in SECRET_USE.finditer(line.text):
            if not any(binding.name.lower() == secret[0].lower().lstrip("${") for binding in line.bindings):
                raise NotSafe(f"it uses {secret[0].strip('${%')}, which may be a key or password")
        for loop in (binding for binding in line.bindings if binding.loop):
            check_loop_variable(loop.name, in_bash=any(step.part.shell == "bash" for step in line.steps))
            self._check_paths((word.text for word in loop.values if word.wildcard), line.folder)

    def check_step(self, step: Step) -> None:
        part = step.part
        if part.elsewhere:
            raise NotSafe("it runs on another machine or in a container")
        for target in part.writes:
            if not is_nowhere(target, part.shell):
                raise NotSafe(f"it writes to {shorten(target.text, 60)}")
        for name, value in part.assignments:
            if not (part.program == "read" and name == "IFS"):
                check_assignment(part, name, value)
        paths = self._paths_read(step) if part.program else []
        if part.words and part.words[0].text and not part.program:
            raise NotSafe(f"{shorten(part.words[0].text, 40)} is not known to only read")
        for source in part.reads:
            paths += self._known(part, self._expander.argument(source, step))
        if not self._anywhere and not self._line.places.inside(".", part.folder):
            raise NotSafe("it runs in a folder that is not known to be in the workspace")
        self._check_paths(paths, part.folder)
        if not self._anywhere and (part.reads or shows_contents(part)):
            for path in filter(may_be_secret, paths):
                raise NotSafe(f"it reads {shorten(path, 60)}, which may hold keys or passwords")

    def _paths_read(self, step: Step) -> list[str]:
        part = step.part
        program, written, arguments = part.program, part.words[0].text, self._expander.arguments(step)
        if part.shell == "powershell" and _METHOD.fullmatch(written):
            return [] if self._replaces_text(step) else list(paths_read_by_method(program, arguments))
        if not _INSTALLED[part.shell].fullmatch(written):
            raise NotSafe(f"{shorten(written, 60)} is a script or program that is not known to only read")
        if is_plain_wrapper(part, in_block="{" in self._line.text[: part.span[0]] or bool(step.wrapper)):
            return []
        if part.shell == "powershell" and program in CMDLETS and "." not in written:
            return self._paths_of_cmdlet(step, arguments)
        if part.shell != "bash":
            check_windows_quoting(part, arguments)
        elif program in ("test", "["):
            check_test(self._line.text[slice(*part.span)], arguments)
        if program in ENTERING and len(arguments) == 1 and part.words[1].computed and arguments[0].texts:
            return list(arguments[0].texts)
        if program in ENTERING:
            folder = Whereabouts(part.folder).after(part).folder
            self._check_paths(["."], folder)
            return []
        if is_idle_builtin(part):
            return [word.text for word in part.words if word.wildcard and part.shell == "bash"]
        return paths_read_by(program, part.shell, arguments)

    def _paths_of_cmdlet(self, step: Step, arguments: list[Argument]) -> list[str]:
        part = step.part
        if part.program == "select-string" and not self._anywhere and is_given_secrets(part):
            raise NotSafe("it searches files that may hold keys or passwords")
        if part.words[0].text.lower() == "dir":  # Meant for cmd. To PowerShell, `/b` is a folder to list.
            arguments = [
                each for each in arguments if not re.fullmatch(r"/[a-zA-Z](?::?-?\w)?", each.written)
            ]
        given = list(paths_given_to_cmdlet(part.program, arguments))
        paths = [path for _, path in given]
        if part.program in TAKE_PIPED_PATHS and all(name in ("filter", "include") for name, _ in given):
            if part.program in ENTERING:
                raise NotSafe("it moves to a folder that is not known to be in the workspace")
            if part.fed_by:
                paths += self._known(part, self._output_of(part.fed_by))
        return paths

    def _replaces_text(self, step: Step) -> bool:
        """A file has a Replace method too, which overwrites another file."""
        written = step.part.words[0].text
        if step.part.program != ".replace":
            return False
        if variable := re.fullmatch(r"(?i)\$(\w+)\.replace", written):
            bindings = self._expander.bindings_of(variable[1], step)
            sources = [step.items] if variable[1] == "_" else [binding.sources for binding in bindings]
            return {tuple(part.program for part in stages(each)) for each in sources} == {("get-content",)}
        if "@{" in self._line.text:  # A table's `Name` can be anything.
            sources_of_item = {part.program for part in stages(step.items)}
            if not (written.startswith("$_.") and sources_of_item <= _GIVE_FILES_OR_LINES):
                return False
        return _TEXT_RECEIVER.fullmatch(written) is not None

    def _known(self, part: Part, argument: Argument) -> tuple[str, ...]:
        if not argument.texts:
            raise only_known_later(part.program or "the shell", argument)
        return argument.texts

    def _check_paths(self, paths: Iterable[str], folder: str | None) -> None:
        for path in () if self._anywhere else paths:
            place = self._line.places.locate(path, folder, expands=False)
            if _MAY_LEAD_ELSEWHERE.search(path) or place.vague or place.zone not in ("workspace", "null"):
                shown = shorten(folder or "a folder" if path == "." else path, 60)
                raise NotSafe(f"it reads {shown}, which is not known to be in the workspace")

    def _output_of(self, parts: Sequence[Part]) -> Argument:
        """What a pipe prints, if that is only names of files in the workspace or words written out."""
        key = tuple(map(id, parts))
        if key not in self._outputs:
            self._outputs[key] = _UNKNOWN
            if (
                (pipe := stages(parts))
                and all(map(only_selects, pipe[1:]))
                and not any(map(picks_secrets, pipe))
            ):
                self._outputs[key] = self._names_from(self._steps[id(pipe[0])])
        return self._outputs[key]

    def _names_from(self, step: Step) -> Argument:
        part = step.part
        if part.shell == "powershell" and not part.program:
            values = self._expander.arguments(step)
            texts = tuple(text for value in values for text in value.texts)
            return Argument("its input", texts, several=True) if all(v.texts for v in values) else _UNKNOWN
        if not (shape := shape_of_names(part)):
            return _UNKNOWN
        try:
            self.check_step(step)
        except NotSafe:
            return _UNKNOWN
        return Argument("its input", (shape,), several="*" in shape)


def _read_variables(steps: Iterable[Step]) -> list[Binding]:
    """`read name` takes its value from the pipe."""
    return [
        Binding(word.text, (Word("$(input)", computed=True),), sources, (), step.position, scope=step.scope)
        for step in steps
        if step.part.program == "read"
        for sources in [() if step.part.reads or step.part.stdin is not None else step.part.fed_by]
        for word in (*step.part.words[1:], Word("REPLY"))
    ]
