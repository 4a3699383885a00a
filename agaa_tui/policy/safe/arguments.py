"""What a word can turn into once its variables, globs and substitutions are filled in."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple

from agaa_tui.policy.parts import Binding, Part, Word
from agaa_tui.policy.shells.arithmetic import ARITHMETIC, is_number
from agaa_tui.policy.shells.folders import TOP_FOLDER
from agaa_tui.policy.shells.reading import Step
from agaa_tui.text import shorten

MAX_TEXTS = 100
MAX_INDIRECTIONS = 6

CMD_VARIABLE = re.compile(r"%\w[^%\s]*%|!\w+!")

_MEMBER = r"(?:\.(?:fullname|name|path|pspath))?"
_ITEM = re.compile(rf"(?i)\$\w+{_MEMBER}")
_EXPANSION = {
    "bash": re.compile(r"\$(\w+)|\$\{(\w+)\}"),
    "powershell": re.compile(
        rf"(?i)^\$(\w+){_MEMBER}$|\$\(\$(\w+){_MEMBER}\)|\$\{{(\w+)\}}|\$(\w+)(?![\w:])"
    ),
    "cmd": re.compile(r"%(\w+)%|%%?(?:~[fnx]+)?([A-Za-z])(?![A-Za-z\d])"),
}
_LEFT_OVER = {
    "bash": re.compile(r"[$`]"),
    "powershell": re.compile(r"\$|^[(@{\[]"),
    "cmd": re.compile("[%!]"),
}
_HERE = re.compile(rf"(?i)^(?:\$?\((?:get-location|pwd)\)(?:\.path)?|{TOP_FOLDER})(?=$|[/\\])")
_HOME = {
    "bash": re.compile(r"^\$(?:HOME|\{HOME\})(?=/)"),
    "powershell": re.compile(r"(?i)^\$(?:home|env:userprofile)(?=[/\\])"),
    "cmd": re.compile(r"(?i)^%userprofile%(?=[/\\])"),
}
_SET_BY_POWERSHELL = ("args", "input", "error", "matches", "this", "foreach", "switch")
_SUBSTITUTION = re.compile(r"(?is)[$@]?\(.*\)(?:\.fullname)?|`[^`]*`")
_JOIN_PATH = re.compile(
    r"""(?i)\(+join-path (\$[\w.]+|[\w.][\w.\\/]*|'[^'$]*'|"[^"]*") ([\w.$\\/]+|'[^'$]*'|"[^"]*")\)+"""
)


class NotSafe(Exception):
    """Its text is the reason, for the user."""


class Argument(NamedTuple):
    written: str
    texts: tuple[str, ...]  # All that it can be; none if that is only known when it runs.
    fixed: bool = False  # It is as written, so it may be read as a flag or a subcommand.
    several: bool = False  # It can be any number of words. A `*` in its texts stands for any file's name.
    continues_list: bool = False

    @property
    def may_be_flag(self) -> bool:
        starts = ("-", "*", "?", "[") if self.several else ("-",)
        return not self.texts or any(text.startswith(starts) for text in self.texts)


def only_known_later(program: str, argument: Argument) -> NotSafe:
    return NotSafe(f"{program} is given {shorten(argument.written, 40)}, which is only known when it runs")


class Expander:
    """Fills in words. `output_of` gives what a pipeline prints, if that is names in the workspace."""

    def __init__(self, bindings: Sequence[Binding], output_of: Callable[[Sequence[Part]], Argument]) -> None:
        self._bindings, self._output_of = bindings, output_of
        self._variables: dict[tuple[str, int], Argument] = {}
        self._depth = 0

    def arguments(self, step: Step) -> list[Argument]:
        part = step.part
        found = [self.argument(word, step) for word in part.words[1:]]
        if not part.more_arguments:
            return found
        from_wrapper = step.wrapper is not None and any(each is step.wrapper.part for each in part.fed_by)
        listed = Argument("{}", ("./*",)) if from_wrapper else self._output_of(part.fed_by)
        for index, argument in enumerate(found):
            if "{}" in argument.written:
                texts = tuple(text.replace("{}", name) for text in argument.texts for name in listed.texts)
                found[index] = Argument(argument.written, texts, several=True)
        return [*found, listed._replace(written="its input", several=True)]

    def argument(self, word: Word, step: Step) -> Argument:
        part = step.part
        if not word.computed or (part.shell == "cmd" and not self._has_cmd_variable(word, step)):
            several = word.wildcard and part.shell == "bash" and not re.match(r"--[\w-]+=", word.text)
            return Argument(word.text, (word.text,), not several, several, word.continues_list)
        # The commands of all its substitutions come as one list, so they tell nothing of one among several.
        alone = sum(each.computed and re.search("[(`]", each.text) is not None for each in part.words) == 1
        filled = self._filled(word, step, part.substituted if alone else ())
        return filled._replace(written=word.text, continues_list=word.continues_list)

    def _has_cmd_variable(self, word: Word, step: Step) -> bool:
        """Outside a loop that sets it, the `%h` of `git log --format=%h` is only text."""
        names = re.findall(r"%~?[a-z]*?([A-Za-z])\b", word.text)
        return bool(CMD_VARIABLE.search(word.text)) or any(self.bindings_of(name, step) for name in names)

    def bindings_of(self, name: str, step: Step) -> list[Binding]:
        """Any of them may be the one in force. If none is sure to come first, the value is the terminal's."""
        name = name.lower() if step.part.shell == "powershell" else name
        found = [binding for binding in self._bindings if binding.name == name]
        is_set = any(each.position <= step.position and each.is_sure_in(step.scope) for each in found)
        return (
            found if is_set and not (step.part.shell == "powershell" and name in _SET_BY_POWERSHELL) else []
        )

    def _filled(self, word: Word, step: Step, sources: Sequence[Part]) -> Argument:
        shell, text = step.part.shell, word.text
        if not word.computed:
            return Argument(text, (text,), several=shell == "bash" and re.search(r"[*?\[]", text) is not None)
        if shell == "bash":
            text = "1" if is_number(word, sources) else ARITHMETIC.sub("1", text)
        if shell == "bash" and re.fullmatch(r"<\([^()]*\)", text):
            return Argument(text, ("/dev/stdin",))
        if shell == "powershell" and (joined := _JOIN_PATH.fullmatch(text)):
            text = "/".join(re.sub(r"^\$[\w.]+$", r"$(\g<0>)", each).strip("'\"") for each in joined.groups())
        elif word.expression and not any(each.fullmatch(text) for each in (_HERE, _SUBSTITUTION, _ITEM)):
            return Argument(text, ())
        text = _HOME[shell].sub("~", _HERE.sub(".", text))
        if _SUBSTITUTION.fullmatch(text) and not _EXPANSION[shell].fullmatch(text):
            return self._output_of(sources) if _is_one_pipeline(text) else Argument(text, ())
        pieces: list[tuple[str, ...]] = []
        several, at, count = word.wildcard and shell == "bash", 0, 1
        for use in _EXPANSION[shell].finditer(text):
            value = self._variable(use[use.lastindex or 0], step)
            if self._may_name_another_place(use, value, step):
                return Argument(text, ())
            whole_path = use[0].lower().rstrip(")").endswith(".fullname") and value.several
            pieces += [(text[at : use.start()],), ("./*",) if whole_path and value.texts else value.texts]
            several, at, count = several or value.several, use.end(), count * len(value.texts)
        pieces.append((text[at:],))
        if count > MAX_TEXTS or any(_LEFT_OVER[shell].search(literal) for (literal,) in pieces[::2]):
            return Argument(text, ())
        texts = tuple(map("".join, product(*pieces)))
        if shell == "bash" and any(each.split() != [each] for each in texts):  # It may not be in quotes.
            return Argument(text, texts + tuple(" ".join(texts).split()) if all(texts) else (), several=True)
        return Argument(text, texts, several=several or (shell == "powershell" and len(texts) > 1))

    def _may_name_another_place(self, use: re.Match[str], value: Argument, step: Step) -> bool:
        """`$PWD-old` is beside the workspace, and `$found/etc` is `/etc` if nothing was found."""
        following = use.string[use.end() : use.end() + 1]
        if following not in ("/", "\\"):
            return bool(following) and "." in value.texts
        bindings = self.bindings_of(use[use.lastindex or 0], step)
        return value.several and any(each.sources and not each.loop for each in bindings)

    def _variable(self, name: str, step: Step) -> Argument:
        shell = step.part.shell
        if shell == "powershell" and name.lower() in ("_", "psitem"):
            return self._output_of(step.items)
        if (name if shell == "bash" else name.upper()) == ("CD" if shell == "cmd" else "PWD"):
            return Argument(name, (".",))
        key = (name, step.position)
        if key not in self._variables and self._depth < MAX_INDIRECTIONS:
            self._variables[key] = Argument(name, ())  # What a variable that is defined by itself gets.
            self._depth += 1
            values = [
                self._filled(
                    value, Step(step.part, None, 0, each.items, each.position, each.scope), each.sources
                )
                for each in self.bindings_of(name, step)
                for value in each.values
            ]
            self._depth -= 1
            if all(value.texts for value in values):
                texts = tuple(text for value in values for text in value.texts)
                self._variables[key] = Argument(name, texts, several=any(value.several for value in values))
        return self._variables.get(key, Argument(name, ()))


def _is_one_pipeline(text: str) -> bool:
    """Not `$(a)/../$(b)`, nor `((Get-Item .).Parent)` or `(ls; 'x')`, which give more than was listed."""
    inner = re.sub(r"(?is)^[$@]?\(|\)(?:\.fullname)?$", "", text)
    inner = re.sub(r"""'[^']*'|"[^"$]*"|\{[^{}]*\}|\\[()]""", "", inner)
    return re.match(r"`?\s*[A-Za-z]", inner) is not None and not re.search(r"[();\n&]|\|\|", inner)
