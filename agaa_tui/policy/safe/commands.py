"""Proves that one command does nothing but its effects, whatever its words turn out to be."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.programs import invocation_of
from agaa_tui.policy.programs.effects import CHANGES, CHECKED, Effect
from agaa_tui.policy.programs.invocation import Invocation, Value
from agaa_tui.policy.safe.arguments import Argument, NotSafe, only_known_later
from agaa_tui.policy.safe.settings import is_scratch_in_bash
from agaa_tui.text import shorten

_ANY_TEXT = ("prose", "tested")  # Roles for which it does not matter what a word turns out to be.
_ANY_OBJECT = (*_ANY_TEXT, "text", "pattern")  # The same for a cmdlet or method, which gets it as one value.
_FILE_NAME_GLOB = re.compile(r"[\w*.]*\.[\w*]+")  # As in an unquoted `-name *.py`.


def not_known(call: Invocation, argument: str = "") -> NotSafe:
    name = " ".join(call.name)
    if re.match(r"\.\w|\[.+\]::", name):
        return NotSafe(f"the method {shorten(name.removeprefix('.'), 60)} is not known to only read")
    if argument and not argument.startswith(("-", "/")) and argument not in call.texts[: call.named + 1]:
        name += " with"
    elif not argument and call.row.complete and not any(each.verb in CHANGES for each in call.effects):
        name = f"this form of {name}"
    return NotSafe(f"{shorten(name, 40)} {shorten(argument, 40)}".strip() + " is not known to only read")


def proven_effects(part: Part, arguments: Sequence[Argument]) -> Iterator[tuple[Effect, Invocation]]:
    """Reads the command once for each text that a word can have. Raises NotSafe if it may do more."""
    written = invocation_of(part)
    for choice in range(max([1, *(len(argument.texts) for argument in arguments)])):
        words = tuple(_as_word(argument, choice) for argument in arguments)
        call = written
        if words != written.words or part.fed_by or part.substituted:
            filled = (*part.words[:1], *words)
            call = invocation_of(replace(part, words=filled, fed_by=(), substituted=(), more_arguments=False))
        by_word = {id(word): argument for word, argument in zip(call.words, arguments, strict=True)}
        _check_words(call, arguments)
        if (obstacle := call.incomplete_by()) is not None:
            unknown = next((each for each in arguments if each.written == obstacle and not each.texts), None)
            raise only_known_later(call.program, unknown) if unknown else not_known(call, obstacle)
        for value in call.given:
            if (argument := by_word.get(id(value.word))) and not argument.fixed:
                yield from ((effect, call) for effect in _check_value(call, value, argument))
        yield from ((effect, call) for effect in call.effects if effect.tag != CHECKED)
        for word in call.role("variable"):
            if word.computed or not is_scratch_in_bash(word.text):
                raise not_known(call, word.text)


def _as_word(argument: Argument, choice: int) -> Word:
    text = argument.texts[choice % len(argument.texts)] if argument.texts else argument.written
    return Word(text, not argument.fixed, argument.several, continues_list=argument.continues_list)


def _check_words(call: Invocation, arguments: Sequence[Argument]) -> None:
    """No word that is filled in may become a flag, nor a whole table of a cmdlet's parameters."""
    style = call.row.style
    for argument in () if style == "plain" else arguments:
        if argument.fixed:
            continue
        if style == "cmdlet":
            may_be_flags = re.match(r"@\w", argument.written) is not None
        else:
            starts = ("-", "/") if style == "slash" else ("-",)
            may_be_flags = not argument.texts or any(text.startswith(starts) for text in argument.texts)
        if may_be_flags and call.row.complete:
            raise only_known_later(call.program, argument)


def _check_value(call: Invocation, value: Value, argument: Argument) -> Iterator[Effect]:
    """For a value that the shell fills in. If it can be several words, any of them may be read as a file."""
    role, word, row = value.role, value.word, call.row
    takes_objects = call.part.shell == "powershell" and row.style in ("cmdlet", "plain")
    if role in (_ANY_OBJECT if takes_objects else _ANY_TEXT):
        if argument.several and argument.texts == (argument.written,):
            yield Effect("names", word)
        return
    is_block = role in ("block", "member") and re.fullmatch(r"(?s)@?\{.*\}", argument.written)
    if role == "command" or not (argument.texts or is_block):
        raise only_known_later(call.program, argument)
    if takes_objects or not argument.several:
        return
    if value.flag and not (row.style == "word" and _FILE_NAME_GLOB.fullmatch(argument.written)):
        raise only_known_later(call.program, argument)
    if value.flag:
        return
    if call.shape_of(role) or not row.operands.endswith(("*", "+")):
        raise not_known(call, argument.written)
    at = next(at for at, operand in enumerate(call.operands) if operand is word)
    follows_dashes = call.before_dashes is not None and at >= call.before_dashes
    if argument.may_be_flag and not (row.gentle or follows_dashes or row.style == "plain"):
        raise NotSafe(f"{call.program} could take a name from {shorten(argument.written, 40)} for a flag")
    if role in ("pattern", "text"):
        yield Effect("reads", word)
