"""Turns the words of a bash syntax tree into text, and finds substitutions that the parser leaves alone."""

import re
from collections.abc import Iterator

from agaa_tui.policy.parts import Word
from agaa_tui.policy.shells.inner import Unreadable

MAX_BRACE_WORDS = 256

_QUOTED = "\0"
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_GLOB = re.compile(r"[*?]|\[.+\]")
_SEQUENCE = re.compile(r"\{\w+\.\.\w+(?:\.\.\d+)?\}")
_BARE = re.compile(r"\\\n|\\(.)|([^\\]+|\\)", re.DOTALL)
_NOT_IN_A_WORD = re.compile(r"[ \t\n;&|<>()`'\"]")
_ANSI_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|[0-7]{1,3}|.)", re.DOTALL)
_OPENING = re.compile(r"\\.|\$\(\(|[$<>]\(|`((?:[^`\\]|\\.)*)`|`", re.DOTALL)
_IN_PARENTHESES = re.compile(r"""\\.|'[^']*'|"(?:[^"\\]|\\.)*"|[()]""", re.DOTALL)


class WordBuilder:
    """Collects the pieces of one word. `shape` is its text with all that is quoted blanked out."""

    def __init__(self) -> None:
        self.text = self.shape = ""
        self.computed = False

    def quoted(self, text: str) -> None:
        self.text += text
        self.shape += _QUOTED * len(text)

    def expansion(self, text: str) -> None:
        self.quoted(text)
        self.computed = True

    def double_quoted(self, source: str) -> None:
        self.quoted(re.sub(r'\\(?:\n|([$`"\\]))', r"\1", source) if "\\" in source else source)

    def ansi_quoted(self, source: str) -> None:
        self.quoted(_ANSI_ESCAPE.sub(_unescaped, source))

    def bare(self, source: str) -> None:
        for match in _BARE.finditer(source):
            if match[1]:
                self.quoted(match[1])
            elif plain := match[2]:
                if _NOT_IN_A_WORD.search(plain):
                    raise Unreadable("it is not clear where one of its words ends")
                self.computed |= re.search(r"\$[\w{@*]", plain) is not None
                self.text += plain
                self.shape += plain

    def words(self) -> list[Word]:
        """More than one where braces list alternatives: `src/{a,b}`."""
        done: list[Word] = []
        waiting = [(self.text, self.shape)]
        while waiting:
            text, shape = waiting.pop()
            if not (braces := _BRACES.search(shape)):
                done.append(Word(text, self.computed, bool(_GLOB.search(shape) or _SEQUENCE.search(shape))))
                continue
            if len(done) + len(waiting) > MAX_BRACE_WORDS:
                raise Unreadable(f"its braces make more than {MAX_BRACE_WORDS} words")
            start, end = braces.span()
            stop = end - 1
            for option in reversed(braces[1].split(",")):
                chosen = text[stop - len(option) : stop]
                waiting.append((text[:start] + chosen + text[end:], shape[:start] + option + shape[end:]))
                stop -= len(option) + 1
        return done


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    if code[0] in "01234567":
        return chr(int(code, 8))
    if len(code) > 1:
        return chr(int(code[1:], 16))
    if code in "Uc":
        raise Unreadable("it spells characters by their codes")
    return {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b"}.get(code, code if code in "\\'\"" else match[0])


def substitutions_in(text: str, *, processes: bool = True) -> Iterator[str]:
    """The command lines in `$(…)` and backticks, in text where quotes protect nothing."""
    at = 0
    while match := _OPENING.search(text, at):
        at = match.end()
        if match[1] is not None:
            yield re.sub(r"\\([$`\\])", r"\1", match[1])
        elif match[0] == "`":
            raise Unreadable("a backtick is never closed")
        elif match[0] == "$((":
            end = _closing(text, at)
            if text[end : end + 2] != "))":  # Not arithmetic, but a subshell in a substitution.
                yield text[at - 1 : (at := _closing(text, at - 1))]
        elif match[0] == "$(" or (processes and match[0] in ("<(", ">(")):
            yield text[at : (at := _closing(text, at))]


def _closing(text: str, at: int) -> int:
    depth = 1
    for match in _IN_PARENTHESES.finditer(text, at):
        depth += {"(": 1, ")": -1}.get(match[0], 0)
        if not depth:
            if re.search(r"\bcase\s.*\sin\s|\s#", text[at : match.start()], re.DOTALL):
                break  # A pattern or a comment can hold a `)` that closes nothing.
            return match.start()
    raise Unreadable("it is not clear where a $( ends")
