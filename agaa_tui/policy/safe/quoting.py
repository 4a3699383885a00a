"""Arguments that a shell or Windows may split into more than they seem to be."""

import re
from collections.abc import Sequence
from itertools import pairwise

from agaa_tui.policy.parts import Part
from agaa_tui.policy.safe.arguments import CMD_VARIABLE, Argument, NotSafe, only_known_later
from agaa_tui.policy.shells.programs import is_batch_file
from agaa_tui.text import shorten

_WINDOWS_VARIABLE = re.compile(
    r"(?i)%(?:cd|path|errorlevel|date|time|os|user(?:name|profile)|computername|te?mp|\w*appdata|\w+_home)%"
)
_IN_QUOTES = re.compile(r'"(?:\$\([^()]*\)|[^"])*"')


def check_windows_quoting(part: Part, arguments: Sequence[Argument]) -> None:
    """Windows hands a program one string, so text can break out of its argument on the way."""
    for word, argument in zip(part.words[1:], arguments, strict=False):
        if part.shell == "cmd" and CMD_VARIABLE.search(_WINDOWS_VARIABLE.sub("", word.text)):
            raise only_known_later(part.program, argument)
        for text in argument.texts:
            splits = '"' in text and re.search(r'\s"*[-/]', text)
            if splits or (is_batch_file(part) and re.search(r"[&|<>%]", text)):
                raise NotSafe(f"Windows may split {shorten(text, 40)} into several arguments or commands")


def check_test(source: str, arguments: Sequence[Argument]) -> None:
    """In bash, `test -v 'a[$(cmd)]'` runs cmd, so no value may turn into those two words."""
    unquoted = _IN_QUOTES.sub("", source)
    for argument, following in pairwise([*arguments, Argument("", ("",))]):
        may_split = argument.written in unquoted and argument.written != "$?"
        if "-v" in argument.texts or (not argument.texts and (may_split or _may_be_code(following))):
            raise only_known_later("a test", argument)


def _may_be_code(argument: Argument) -> bool:
    return not argument.texts or any("[" in text for text in argument.texts)


def check_second_shell(part: Part, *, in_block: bool) -> None:
    """A shell that is handed a command line would run whatever the variables in it hold."""
    for word in part.words:
        if word.computed and not _is_left_to_inner_shell(word.text, part, in_block):
            raise NotSafe(
                f"its variables are filled in first, and {part.program} would run whatever they hold"
            )


def _is_left_to_inner_shell(text: str, part: Part, in_block: bool) -> bool:
    if part.shell == "cmd":
        return not re.search(r"%\w+[%:]|!\w+!", text)
    # Outside a block `$_` is empty, so the common slip `powershell -c "… { $_.Name }"` brings nothing in.
    is_empty = part.shell == "powershell" and not part.fed_by and not in_block
    return is_empty and not re.search(r"^[(@$]|\$(?!_\b(?![\w.]*[/\\]))", text)
