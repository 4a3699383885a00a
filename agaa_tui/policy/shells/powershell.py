"""Reads PowerShell: statements, pipelines, expressions and commands."""

import re
from contextlib import nullcontext

from msgspec.structs import replace

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.shells.inner import ForeignSyntax, Unreadable
from agaa_tui.policy.shells.powershell_aliases import command_name
from agaa_tui.policy.shells.powershell_arguments import ArgumentReader
from agaa_tui.policy.shells.powershell_values import BLANK_LINES, BLANKS, TYPE
from agaa_tui.policy.shells.reading import Reading

_KEYWORD = re.compile(
    r"(?i)(if|elseif|else|foreach|for|while|do|until|switch|try|catch|finally|trap|function|filter|param"
    r"|begin|process|end|return|throw|exit|break|continue|class|enum|using|data|workflow)(?![^\s({;})])"
)
_LOOP_VARIABLE = re.compile(r"(?i)\(\s*\$(\w+)\s+in\b")
_LOOPS = ("foreach", "for", "while", "do")
_ONE_COMMAND = re.compile(r"\([A-Za-z][^;\n]*\)")
_NAME = re.compile(r"[\w:.-]+")
_CHAIN = re.compile(r"&&|\|\|")
_PIPE = re.compile(r"\s*\|(?!\|)")
_END = re.compile(r"[;\n|&)}]|$")
_CALL = re.compile(r"&(?!&)|\.(?=[\s'\"$({])")
_NUMBER = re.compile(r"(?i)(?:0x[\da-f]+|\d+(?:\.\d+)?|\.\d+)(?:[kmgt]b)?(?![\w\\]|\.[a-z])")
_EXPRESSION = re.compile(r"[$(@\['\"{!,+-]")
_ASSIGN = re.compile(r"(?:[-+*/%]|\?\?)?=")
_OPERATOR = re.compile(r"(\+\+|--)|-[A-Za-z]+|\.\.|\?\??|[-+*/%!:]")
_QUOTED_PROGRAM = re.compile(r'(?i)"[^"$`\n]*\.(?:exe|bat|cmd)" +(?:[a-z.]|--[a-z]|-[a-eg-z]\b|-version)')
_COUNTER = re.compile(r"\$\w+(?![\w.\[:])")
_ENDS_IN_COUNTER = re.compile(r"(?:^|[\s,])\$\w+(?:\[[^\[\]]*\])?$")
_FROM_FILE = re.compile(r"(?i)(?:-\w+\s+)*-f")
_REMOTE = re.compile(r"(?i)\s-(?:computername|cn|session|hostname|vmname)\b")


def read_powershell(text: str, reading: Reading) -> None:
    reader, before = _Reader(text, reading), reading.where
    try:
        reader.statements("")
    except Unreadable:
        if not reader.misquote:
            raise
    if reader.misquote:  # What the agent meant is judged too, and covers any text that was not reached.
        reading.note_misquote(reader.misquote)
        reading.where = before
        _Reader(text.replace('\\"', '`"'), reading).statements("")


def _grouped(code: str) -> Word:
    return Word(f"({code.strip()})", computed=True, expression=True)


class _Reader(ArgumentReader):
    def statements(self, closer: str) -> list[Word] | None:
        results = []
        while self.take(BLANK_LINES) and not (self.skip(closer) if closer else self.at >= len(self.text)):
            start = self.at
            if not self.skip(";"):
                results.append(self.statement())
            if self.at == start:
                raise self.unexpected()
        return results[0] if len(results) == 1 else None

    def statement(self) -> list[Word] | None:
        if keyword := self.take(_KEYWORD):
            self._keyword(keyword[1].lower())
            return None
        values = self._pipeline()
        with self.reading.chain() as link_follows:
            while chain := self.take(_CHAIN):
                self.take(BLANK_LINES)
                with link_follows(chain[0]):
                    values = self._pipeline() and None
        self.skip("&")
        return values

    def _keyword(self, keyword: str) -> None:
        if keyword in ("return", "throw", "exit", "break", "continue"):
            if self.take(BLANKS) and not _END.match(self.text, self.at):
                self._pipeline()
            return
        if keyword in ("class", "enum", "using", "data", "workflow"):
            raise self.unexpected()
        first = len(self.reading.steps)
        self.take(BLANK_LINES)
        if keyword in ("function", "filter", "param", "trap"):
            self.reading.effects.append("it defines a function")
        elif keyword == "switch" and _FROM_FILE.match(self.text, self.at):
            self.reading.effects.append("its switch statement reads a file")
        while keyword in ("function", "filter", "switch", "catch", "trap") and (
            self.take(_NAME) or self.take(TYPE) or self.skip(",")
        ):
            self.take(BLANK_LINES)
        listing: tuple[Part, ...] = ()
        if loop := self.take(_LOOP_VARIABLE):
            values = self.group(")") or [_grouped(self.text[loop.end() : self.at - 1])]
            if len(values) == 1 and (earlier := self.reading.sole_binding(values[0])):
                listing = earlier.sources if _ONE_COMMAND.fullmatch(earlier.values[0].text) else ()
            self.reading.bind(loop[1].lower(), values, first, loop=True)
            self.take(BLANK_LINES)
        elif self.skip("("):
            self.group(")")
            self.take(BLANK_LINES)
        elif keyword in ("if", "for") and self.peek().isascii() and self.peek() not in ("", "{"):
            raise ForeignSyntax(f"in PowerShell, {keyword} needs parentheses", (self.at, len(self.text)))
        if keyword == "switch" and self.skip("{"):
            with self.reading.inside(items=()):
                self._cases()
        elif self.skip("{"):
            fed_by = self.reading.parts_since(first) if keyword == "foreach" else self.reading.around.fed_by
            with (
                self.reading.branch(repeats=keyword in _LOOPS),
                self.reading.inside(fed_by=listing or fed_by),
            ):
                self.group("}")
        elif keyword not in ("while", "until", "param"):
            raise self.unexpected()

    def _cases(self) -> None:
        while self.take(BLANK_LINES) and not self.skip("}"):
            if not (self.skip(";") or self.take(_NAME) or self.value(in_expression=True)):
                raise self.unexpected()

    def _pipeline(self) -> list[Word] | None:
        reading = self.reading
        first, start = len(reading.steps), self.at
        values = None
        if _QUOTED_PROGRAM.match(self.text, start):
            raise ForeignSyntax(
                "in PowerShell, a program in quotes needs & before it", (start, len(self.text))
            )
        if _EXPRESSION.match(self.text, start) or _NUMBER.match(self.text, start):
            values = self._expression()
        else:
            self._command()
        while self.take(_PIPE):
            values = None
            self.take(BLANK_LINES)
            around, earlier = reading.around, reading.parts_since(first)
            with reading.inside(fed_by=around.fed_by + earlier, stdin=None, items=around.items + earlier):
                self._command()
        return values

    def _expression(self) -> list[Word] | None:
        """Gives its values, if it is no more than a list of them."""
        start, first = self.at, len(self.reading.steps)
        words: list[Word] = []
        writes: list[Word] = []
        plain, wants_value = True, True
        while self.take(BLANK_LINES if wants_value else BLANKS) and not _END.match(self.text, self.at):
            if self.peek() == "]":
                break
            if self._redirect(writes):
                wants_value = False
            elif words and (sign := self.take(_ASSIGN)):
                if any(not TYPE.fullmatch(word.text) for word in words[:-1]):
                    self.reading.effects.append("it assigns to several things at once")
                self._assignment(words[-1].text, start, replaces=sign[0] == "=")
                return None
            elif self.skip(","):
                wants_value = True
            elif number := self.take(_NUMBER):
                words.append(Word(number[0]))
                wants_value = False
            elif operator := self.take(_OPERATOR):
                plain, wants_value = False, not operator[1]
                if operator[1] and not self._counts(operator, start):
                    self.reading.effects.append(f"its {operator[1]} may change a property of a file")
                elif operator[0].lower() == "-as" and not self.text[self.at :].lstrip().startswith("["):
                    self.reading.effects.append("it converts a value to a type that may open a file")
            elif value := self.value(in_expression=True):
                words += value
                wants_value = False
            else:
                raise self.unexpected()
        if wants_value:
            raise self.unexpected()
        if not plain:
            words = [self.computed_since(start)]
        substituted = self.reading.parts_since(first)
        if writes or _PIPE.match(self.text, self.at):
            self._add([Word(""), *words], start, writes=tuple(writes), substituted=substituted)
        return words

    def _counts(self, operator: re.Match[str], start: int) -> bool:
        """Whether a `++` or `--` belongs to a plain variable."""
        before = self.text[start : operator.start()]
        if not before or before.endswith((" ", ",")):
            return _COUNTER.match(self.text, self.at) is not None
        return _ENDS_IN_COUNTER.search(before) is not None

    def _assignment(self, target: str, start: int, *, replaces: bool) -> None:
        self.take(BLANK_LINES)
        value_start, first = self.at, len(self.reading.steps)
        with self.reading.deeper():
            values = self.statement()
        value = self.computed_since(value_start)
        computed = _grouped(value.text) if replaces else self.computed_since(start)
        self.reading.bind(target.lower().removeprefix("$"), (replaces and values) or [computed], first)
        name = re.sub(r"(?i)^\$env:", "", target)
        assignments = tuple((name, each) for each in values or [value])
        self._add([], start, assignments=assignments, substituted=self.reading.parts_since(first))

    def _command(self) -> None:
        reading = self.reading
        start, first = self.at, len(reading.steps)
        if self.take(_CALL) and self.take(BLANKS) and self.skip("{"):
            self.group("}")
            words = [Word("")]
        elif (name := self._word(splits=True)) and name[0].text:
            words = [name[0] if name[0].text != "?" else Word("?"), *name[1:]]
        else:
            raise self.unexpected()
        if glued := re.fullmatch(r"(?i)(cd)(\.\.|\\)", words[0].text):
            words = [Word(glued[1]), Word(glued[2])]
        cmdlet = command_name(words[0].text)
        splits = re.fullmatch(r"[a-z]+-[a-z]+|mkdir|md", cmdlet) is not None
        writes: list[Word] = []
        remote = cmdlet == "invoke-command" and _REMOTE.search(self.text, self.at)
        end = self.at
        with reading.inside(elsewhere=True) if remote else nullcontext():
            while self.take(BLANKS) and not _END.match(self.text, self.at):
                if not self._redirect(writes):
                    follows_comma = self.text[start:end].rstrip().endswith(",")
                    for index, word in enumerate(self._argument(splits)):
                        in_list = splits and (follows_comma or index > 0)
                        words.append(replace(word, continues_list=True) if in_list else word)
                end = self.at
        resume, self.at = self.at, end
        self._add(words, start, writes=tuple(writes), substituted=reading.parts_since(first))
        self.at = resume
        if cmdlet in ("set-alias", "new-alias"):
            reading.doubt("it gives a command another name, which hides what later words mean", (start, end))

    def _add(
        self,
        words: list[Word],
        start: int,
        *,
        assignments: tuple[tuple[str, Word], ...] = (),
        writes: tuple[Word, ...] = (),
        substituted: tuple[Part, ...],
    ) -> None:
        self.reading.add(
            Part(
                shell="powershell",
                program=command_name(words[0].text, words[1:]) if words else "",
                words=tuple(words),
                span=(start, self.at),
                assignments=assignments,
                writes=writes,
                substituted=substituted,
            )
        )
