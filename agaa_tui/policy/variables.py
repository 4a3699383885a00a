"""What a line has assigned to its variables so far. Any of a name's values may be the one in force."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.programs import invocation_of

_USE = re.compile(r"\$\{(?:env:)?(\w+)(?:%%?\.[\w*]+)?\}|\$(?:env:)?(\w+)|%(\w+)%", re.I)
_COMMAND_AND_ARGUMENTS = re.compile(r"(?s)^((?:\$?\()?[A-Za-z][\w-]*).*")
# `Join-Path $a b`, or `[IO.Path]::GetTempFileName()`
_GIVES_A_PATH = re.compile(
    r"(?i)(?:join|resolve)-path |get-location$|new-temporaryfile$|\[(?:system\.)?io\.path\]::gettemp\w+\(\)$"
)
_DECLARES = ("export", "local", "declare", "readonly", "set")
# PowerShell refuses to set $home and goes on with the line. In bash, `pwd=x` leaves $PWD alone.
_MAY_STAY_AS_IT_WAS = ("home", "pshome", "pwd")
_UNKNOWN = Word("$(unknown)", computed=True)
_MOST_VALUES = 32
_LONGEST_VALUE = 500


def _fetches(part: Part) -> bool:
    return any(effect.verb == "fetches" for effect in invocation_of(part).effects)


class Variables:
    def __init__(self) -> None:
        self._values: dict[str, list[Word]] = {}

    def note(self, part: Part) -> None:
        # `A=1 command` sets A for that command alone, and not for its own arguments.
        assigned = list(part.assignments) if not part.words or part.program in _DECLARES else []
        for word in part.words[1:]:
            if part.program in _DECLARES and "=" in word.text:
                name, _, text = word.text.partition("=")
                assigned.append((name, Word(text, word.computed)))
            elif part.program in ("read", "unset"):
                assigned.append((word.text, _UNKNOWN))
        for name, value in assigned:
            if part.substituted and _GIVES_A_PATH.match(value.text):
                value = Word(f"({value.text})", computed=True)
            elif any(map(_fetches, part.substituted)):  # It holds a server's answer, and not the token sent.
                value = replace(value, text=_COMMAND_AND_ARGUMENTS.sub(r"\1…", value.text))
            self._assign(name, value)

    def note_loop(self, name: str, values: Iterable[Word]) -> None:
        for value in values:
            self._assign(name, value)

    def _assign(self, name: str, value: Word) -> None:
        values = self._values.setdefault(name.lstrip("$").lower(), [])
        values += self.meanings(value)
        if len(values) > _MOST_VALUES or any(len(word.text) > _LONGEST_VALUE for word in values):
            values[:] = [_UNKNOWN]

    def variants(self, part: Part) -> Iterator[Part]:
        """The part as written, then with its variables filled in, as `F=--force; git push $F` needs."""
        yield part
        meanings = [self.meanings(word) for word in part.words] if self._values else []
        for choice in range(max(map(len, meanings), default=0)):
            filled: list[Word] = []
            for word, values in zip(part.words, meanings, strict=True):
                value = values[choice % len(values)]
                is_flags = value.text.startswith("-") and value is not word
                filled += map(Word, value.text.split()) if is_flags else [value]
            if tuple(filled) != part.words:
                yield replace(part, words=tuple(filled))

    def meanings(self, word: Word) -> list[Word]:
        """The word with each value of the first assigned variable in it; else the word itself."""
        for use in _USE.finditer(word.text) if word.computed and self._values else ():
            if values := self._values.get(name := use[use.lastindex or 0].lower()):
                before, after = word.text[: use.start()], word.text[use.end() :]
                after = re.sub(r"(?i)^\.(?:fullname|path)$", "", after) if word.expression else after
                more = re.search(r"[$%`]", before + after) is not None
                is_code = word.expression and bool(before + after)
                return [word] * (name in _MAY_STAY_AS_IT_WAS) + [
                    Word(
                        before + value.text + after,
                        computed=more or is_code or value.computed,
                        wildcard=word.wildcard or value.wildcard,
                        expression=is_code or value.expression,
                        continues_list=word.continues_list,
                    )
                    for value in values
                ]
        return [word]
