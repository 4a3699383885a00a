"""Reads cmd.exe's command lines."""

import re
from contextlib import nullcontext

from msgspec.structs import replace

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.shells.inner import Unreadable
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import Reading

_FILE_BUILTINS = "del|erase|rd|rmdir|md|mkdir|copy|move|ren|rename|dir|type|cd|chdir|pushd"
_DELETERS = ("del", "erase", "rd", "rmdir")
# A built-in needs no space before its first argument: `rd/s/q`, `cd..`, `echo.`
_GLUED = re.compile(rf"(?i)(?:{_FILE_BUILTINS}|cmd)(?=[/,;=])|cd(?=\.\.|\\)|echo(?=[.:(])")
_BLANKS = re.compile(r"(?:[ \t]|\^\n)*")
_LEADING = re.compile(r"(?:[ \t@,;=]|\^\n)*")
_OPERATOR = re.compile(r"&&|\|\||[&|\n]")
_REDIRECT = re.compile(r"\d?(?:[<>]&\d|(>>?|<))")
_TOKEN = re.compile(r'(?:"[^"\n]*"?|\^[\s\S]?|[^\s"^&|<>])+')
_TOKEN_IN_BLOCK = re.compile(r'(?:"[^"\n]*"?|\^[\s\S]?|[^\s"^&|<>)])+')
_VARIABLE = re.compile(r"%[^%\s]+%|![A-Za-z_][^!\s]*!|%%?~[a-z]*\w|%%?[A-Za-z](?![A-Za-z\d])|%[\d*](?!\w)")
_COMMENT = re.compile(r"(?i)(?:rem(?=\s|$)|::)[^\n]*")
_OPERAND = r'(?:"[^"\n]*"|[^\s"&|<>=()])+'
_CONDITION = re.compile(
    rf"(?i)if\s+(?:/i\s+)?(?:not\s+)?(?:(?:exist|defined|errorlevel)\s+{_OPERAND}"
    rf"|{_OPERAND}(?:\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+){_OPERAND})\s*"
)
_ELSE = re.compile(r"(?i)[ \t]*else\b")
_LOOP = re.compile(r'(?is)for\s+((?:(?:"[^"]*"|[^\s"%&|]+)\s+){0,4})%%?(\w)\s+in\s*\((.*?)\)\s*do\b')
_KEYWORD = re.compile(r"(?i)(?:if|for)\s")
_CMDLET = re.compile(r"[a-z]+-[a-z]+")
_NATIVE_WITH_DASH = re.compile(r"\w+-(?:compose|cli|bde)|ssh-\w+")  # `redis-cli`, `ssh-add`


def read_cmd(text: str, reading: Reading, *, maybe_powershell: bool = False) -> None:
    _Reader(text, reading, maybe_powershell).commands()


class _Reader:
    def __init__(self, text: str, reading: Reading, maybe_powershell: bool) -> None:
        self.text, self.reading, self.at = text, reading, 0
        self.lenient = maybe_powershell
        self.blocks = 0

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def at_end(self) -> bool:
        return self.at >= len(self.text) or (self.blocks > 0 and self.text[self.at] == ")")

    def commands(self) -> None:
        reading, operator = self.reading, ""
        first = len(reading.steps)
        while not self.at_end():
            if operator == "|":
                with reading.inside(fed_by=reading.parts_since(first), stdin=None), reading.subshell():
                    self.command()
            else:
                first = len(reading.steps)
                with reading.branch() if operator == "||" else nullcontext():
                    self.command()
            operator = match[0] if (match := self.take(_OPERATOR)) else ""
        if operator in ("|", "&&", "||"):
            raise Unreadable(f"the text seems to be cut short after {operator}", (self.at - 1, self.at))

    def command(self) -> None:
        self.take(_LEADING)
        start, reading = self.at, self.reading
        if self.lenient and self.text.startswith("::", start):
            self.simple()
        elif self.take(_COMMENT):
            pass
        elif self.text.startswith("(", start):
            self.block()
        elif self.take(_CONDITION):
            with reading.deeper(), reading.branch():
                self.command()
        elif loop := self.take(_LOOP):
            first = len(reading.steps)
            if quoted := re.fullmatch(r"(?s)\s*['`](.*)['`]\s*", loop[3]):
                with reading.subshell():
                    reading.reread(re.sub(r"\^(.)", r"\1", quoted[1]), "cmd", loop.span())
            if re.fullmatch(r"(?i)(?:/[dr]\s+)*", loop[1]):
                reading.bind(loop[2], _words(loop[3].replace(",", " "), builtin=True), first, loop=True)
            else:
                reading.effects.append("its for loop takes values that are only known when it runs")
            with reading.deeper(), reading.branch(), reading.inside(fed_by=reading.parts_since(first)):
                self.command()
        elif _KEYWORD.match(self.text, start) and not self.lenient:
            raise Unreadable("its if or for cannot be read", (start, len(self.text)))
        else:
            self.simple()

    def block(self) -> None:
        start = self.at
        self.at += 1
        self.blocks += 1
        with self.reading.deeper():
            self.commands()
        self.blocks -= 1
        if self.at >= len(self.text) and not self.lenient:
            raise Unreadable("a ( is never closed", (start, start + 1))
        self.at += 1
        if self.take(_ELSE):
            self.command()
        else:
            self.simple()

    def simple(self) -> None:
        self.take(_BLANKS)
        start = end = self.at
        tokens: list[str] = []
        targets: dict[str, list[Word]] = {">": [], "<": []}
        while self.take(_BLANKS) and not self.at_end():
            if redirect := self.take(_REDIRECT):
                if redirect[1] and self.take(_BLANKS) and (target := self.token()):
                    targets[redirect[1][0]] += (
                        replace(word, appended=redirect[1] == ">>") for word in _words(target, builtin=True)
                    )
            elif not tokens and (glued := self.take(_GLUED)):
                tokens.append(glued[0])
            elif token := self.token():
                tokens.append(token)
                if self.lenient and token.endswith(";") and tokens[0].lower() not in _DELETERS:
                    tokens[-1], end = token[:-1], self.at - 1
                    break
            elif _OPERATOR.match(self.text, self.at):
                break
            else:
                raise Unreadable("it holds a character that cmd cannot place", (self.at, self.at + 1))
            end = self.at
        if tokens or targets[">"] or targets["<"]:
            self.add(tokens, (start, end), targets[">"], targets["<"])

    def token(self) -> str:
        match = self.take(_TOKEN_IN_BLOCK if self.blocks else _TOKEN)
        if match and not self.lenient and (match[0].replace('^"', "").count('"') % 2 or match[0] == "^"):
            raise Unreadable("a quote is never closed, or the text is cut short", match.span())
        return match[0] if match else ""

    def add(self, tokens: list[str], span: tuple[int, int], writes: list[Word], reads: list[Word]) -> None:
        while tokens and tokens[0].lower() == "call":
            del tokens[0]
        name = _words(tokens[0], builtin=True)[0] if tokens else Word("")
        program = program_name(name.text)
        if self.lenient and _only_powershell(name.text, program):
            return
        line = " ".join(tokens[1:])
        builtin = re.fullmatch(_FILE_BUILTINS, program) is not None
        if (builtin or program == "cmd") and re.search(r'\\"[^\s"]|\s\\"', line):
            self.reading.note_misquote(span)
        assignments: tuple[tuple[str, Word], ...] = ()
        if program == "cmd" and (switch := re.search(r"(?is)/[ckr]\s*(.*)", line)):
            arguments = [Word("/c"), Word(_after_slash_c(switch[1]))]
        elif program == "set" and (setting := re.fullmatch(r'(?is)(?:/[ap] )?"?([^="]+)=(.*?)"?', line)):
            arguments, assignments = [], ((setting[1], _word(setting[2])),)
        elif builtin:
            pieces = (piece for token in tokens[1:] for piece in _builtin_pieces(token))
            arguments = [word for piece in pieces for word in _words(piece, builtin=True)]
        else:
            arguments = _words(line, builtin=program == "echo")
        self.reading.add(
            Part(
                shell="cmd",
                program=program,
                words=(name, *arguments) if tokens else (),
                span=span,
                assignments=assignments,
                writes=tuple(writes),
                reads=tuple(reads),
            )
        )


def _only_powershell(written: str, program: str) -> bool:
    """cmd would find no such program."""
    is_cmdlet = _CMDLET.fullmatch(written.lower()) and not _NATIVE_WITH_DASH.fullmatch(program)
    return bool(is_cmdlet) or written in ("?", "%") or "'" in written or written.startswith(tuple("$[{}#"))


def _after_slash_c(line: str) -> str:
    """cmd drops the first and last quote, unless they only enclose the path of a program."""
    line = _without_carets(line)
    if not line.startswith('"') or re.match(r'(?i)"[a-z]:\\[^"&|<>]*\.(?:exe|bat|cmd)"', line):
        return line
    before, quote, after = line[1:].rpartition('"')
    return before + after if quote else line


def _builtin_pieces(token: str) -> list[str]:
    """Built-ins also split at commas and semicolons, and between switches: `/s/q`."""
    if re.fullmatch(r"(?:/-?[A-Za-z](?::\S*)?)+", token):
        return re.findall(r"/[^/]+", token)
    return re.findall(r'(?:"[^"]*"?|[^",;])+', token)


def _without_carets(text: str) -> str:
    return re.sub(r'("[^"]*"?)|\^\n|\^(.?)', r"\1\2", text) if "^" in text else text


def _words(line: str, *, builtin: bool) -> list[Word]:
    """A program takes `\\"` for a quote in its argument. A built-in knows no such escape."""
    line = _without_carets(line)
    if builtin:
        texts = [text.replace('"', "") for text in re.findall(r'(?:"[^"]*"?|[^\s"])+', line)] or [""]
        return [_word(text) for text in texts] if line else [Word("")]
    pieces = re.findall(r'(?:"(?:\\\\|\\"|[^"])*"?|\\"|[^\s"])+', line)
    return [_word(re.sub(r'(\\*)"', _unquoted, piece)) for piece in pieces]


def _unquoted(match: re.Match[str]) -> str:
    pairs, odd = divmod(len(match[1]), 2)
    return "\\" * pairs + '"' * odd


def _word(text: str) -> Word:
    return Word(text, _VARIABLE.search(text) is not None, "*" in text or "?" in text)
