"""PowerShell's values: strings, variables, groups, and the members and methods that follow them."""

import re
from abc import ABC, abstractmethod

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.shells.inner import Unreadable
from agaa_tui.policy.shells.reading import Reading, Span

BLANKS = re.compile(r"(?:[ \t]|`\s|<#.*?#>|#[^\n]*)*", re.DOTALL)
BLANK_LINES = re.compile(r"(?:\s|`\s|<#.*?#>|#[^\n]*)*", re.DOTALL)
TYPE = re.compile(r"\[[A-Za-z][\w.+` ]*(?:\[[\w.,\[\] ]*\])?\]")

# PowerShell takes typographic quotes and dashes for the plain ones.
_PLAIN = str.maketrans("‘’‚‛“”„–—―", "''''\"\"\"---")
_VARIABLE = re.compile(r"\$(?:\{[^}]*\}|\w+(?::\w+)?|[$?^])")
_PLAIN_TYPE = re.compile(
    r"(?i)\[(?:system\.)?(?:u?int\d*|long|double|float|decimal|byte|char|bool|string|array|object|hashtable"
    r"|ordered|ps(?:custom)?object|datetime|timespan|version|regex|xml|void)"
    r"(?:\[\])?\]"
)
_CONSTANTS = ("$true", "$false", "$null")
_SINGLE_QUOTED = re.compile(r"'((?>(?:[^']|'')*))'")
_HERE_STRING = re.compile(r"@(['\"])[ \t]*\n(?:(.*?)\n)??\1@", re.DOTALL)
_STRING_TEXT = re.compile(r'[^"`$]+')
_MEMBER = re.compile(r"(\??\.|::)([A-Za-z_]\w*|(?=['\"$(]))")
_KEY = re.compile(r"[\w.-]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0"}


def literal(text: str) -> Word:
    """Cmdlets expand wildcards themselves, so quotes do not stop them."""
    return Word(text, wildcard="*" in text or "?" in text)


class ValueReader(ABC):
    def __init__(self, text: str, reading: Reading) -> None:
        self.text = text if text.isascii() else text.translate(_PLAIN)
        self.reading, self.at = reading, 0
        self.misquote: Span | None = None  # Where `\"` ends a string that was meant to go on.

    @abstractmethod
    def statements(self, closer: str) -> list[Word] | None:
        """Reads up to and including `closer`. Gives the values, if nothing but plain values stood there."""

    @abstractmethod
    def statement(self) -> list[Word] | None: ...

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def skip(self, text: str) -> bool:
        if found := self.text.startswith(text, self.at):
            self.at += len(text)
        return found

    def peek(self) -> str:
        return self.text[self.at : self.at + 1]

    def unexpected(self) -> Unreadable:
        if self.at >= len(self.text):
            return Unreadable("the text ends before a quote or bracket is closed")
        reason = "it is not valid PowerShell, or uses syntax that cannot be read"
        return Unreadable(reason, (self.at, len(self.text)))

    def computed_since(self, start: int) -> Word:
        return Word(self.text[start : self.at], computed=True, expression=True)

    def value(self, *, in_expression: bool) -> list[Word] | None:
        """A value with its members, if one starts here. A list of plain values gives several words."""
        start, first = self.at, len(self.reading.steps)
        words = self._primary(in_expression)
        while words is not None:
            if member := self.take(_MEMBER):
                self._member(member, words, start, first)
            elif self.peek() == "[" and not TYPE.fullmatch(self.text, start, self.at) and self.skip("["):
                self.group("]")
            else:
                break
            words = [self.computed_since(start)]
        return words

    def group(self, closer: str) -> list[Word] | None:
        with self.reading.deeper():
            return self.statements(closer)

    def _primary(self, in_expression: bool) -> list[Word] | None:
        start = self.at
        if string := self.string():
            return [string]
        if self.skip("(") or self.skip("@(") or self.skip("$("):
            with self.reading.inside(fed_by=(), stdin=None):
                return self.group(")") or [self.computed_since(start)]
        if self.skip("@{"):
            with self.reading.deeper():
                self._table()
        elif self.skip("{"):
            with self.reading.branch(repeats=True):
                self.group("}")
        elif variable := self._variable():
            return [Word(variable[0], variable[0].lower() not in _CONSTANTS)]
        elif not (in_expression and (name := self.take(TYPE))):
            return None
        elif not (self._only_names_type(start) or _PLAIN_TYPE.fullmatch(name[0])):
            # `[IO.StreamWriter]"a.txt"` empties a.txt.
            self.reading.effects.append(f"it converts a value to {name[0]}, which may open a file")
        return [self.computed_since(start)]

    def _only_names_type(self, start: int) -> bool:
        before = self.text[max(0, start - 8) : start].lower()
        return self.text.startswith("::", self.at) or before.endswith((" -is ", " -isnot "))

    def _variable(self) -> re.Match[str] | None:
        variable = self.take(_VARIABLE)
        if variable and ":" in variable[0] and not re.match(r"(?i)\$\{?env:", variable[0]):
            self.reading.effects.append(f"{variable[0]} may stand for a file or a setting")
        return variable

    def _table(self) -> None:
        while self.take(BLANK_LINES) and not self.skip("}"):
            if self.skip(";"):
                continue
            if not (self.take(_KEY) or self.value(in_expression=True)):
                raise self.unexpected()
            if not (self.take(BLANKS) and self.skip("=") and self.take(BLANK_LINES)):
                raise self.unexpected()
            self.statement()

    def _member(self, member: re.Match[str], owner: list[Word], start: int, first: int) -> None:
        name = member[2]
        if not name:
            self._primary(in_expression=False)
        if self.peek() not in ("(", "{"):
            return
        written, opened = self.text[start : self.at], self.at
        # In the block of `.Where({ … })`, `$_` no longer comes from the pipe.
        rebinds = name.lower() in ("where", "foreach")
        with self.reading.inside(items=() if rebinds else self.reading.around.items):
            if self.skip("("):
                arguments = self.group(")")
                inside = self.text[opened + 1 : self.at - 1].strip()
                arguments = arguments or ([Word(inside, computed=True, expression=True)] if inside else [])
            else:
                arguments = self._primary(in_expression=False) or []
        program = f".{name}".lower()
        if member[1] == "::":
            program = f"{owner[0].text}::{name}".lower().replace(" ", "")
        unknown = not name or (member[1] == "::" and not TYPE.fullmatch(owner[0].text))
        self.reading.add(
            Part(
                shell="powershell",
                program=program,
                words=(Word(written, computed=unknown), *arguments),
                span=(start, self.at),
                substituted=self.reading.parts_since(first),
            )
        )
        if program.endswith(("scriptblock]::create", ".invokescript", ".addscript", ".newscriptblock")):
            self.reading.doubt("it turns text into code, which cannot be read here", (start, self.at))

    def string(self) -> Word | None:
        start = self.at
        if here := self.take(_HERE_STRING):
            if here[1] == "'" or not here[2]:
                return Word(here[2] or "")
            self.at = here.start(2)
            word = self._expanding(here.end(2))
            if self.at != here.end(2):
                raise self.unexpected()
            self.at = here.end()
            return word
        if self.peek() == "'":
            if not (quoted := self.take(_SINGLE_QUOTED)):
                raise Unreadable("a quote is never closed", (start, len(self.text)))
            return literal(quoted[1].replace("''", "'"))
        if not self.skip('"'):
            return None
        word = self._expanding(None)
        ends_early = re.match(r"[^\s;,|)}\]]", self.peek()) or word.text.endswith(" \\")
        if word.text.endswith("\\") and ends_early and self.peek() not in ("+", "."):
            self.misquote = self.misquote or (self.at - 2, self.at)
        return word

    def _expanding(self, end: int | None) -> Word:
        """The inside of a string, up to `end` or else its closing quote."""
        start, text, computed = self.at, "", False
        while end is None or self.at < end:
            at = self.at
            if at >= len(self.text):
                raise Unreadable("a quote is never closed", (start - 1, len(self.text)))
            if plain := _STRING_TEXT.match(self.text, at, len(self.text) if end is None else end):
                text, self.at = text + plain[0], plain.end()
            elif self.skip("`"):
                text += _ESCAPES.get(self.peek(), self.peek())
                self.at += 1
            elif self.expansion():
                text, computed = text + self.text[at : self.at], True
            elif end is None and self.skip('""'):
                text += '"'
            elif end is None and self.skip('"'):
                break
            else:
                text += self.peek()
                self.at += 1
        return Word(text, computed, literal(text).wildcard)

    def expansion(self) -> bool:
        if not self.skip("$("):
            return self._variable() is not None
        with self.reading.inside(fed_by=(), stdin=None):
            self.group(")")
        return True
