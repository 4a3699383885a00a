"""Finds the calls in Python, JavaScript and their like, and works out the text that an argument stands for.

This is no parser. It follows strings, lists, names, loops over lists and a function's parameters, which is
how scripts spell their commands and paths. All else is UNKNOWN.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from agaa_tui.cached import cached_property

UNKNOWN = "${value}"
Span = tuple[int, int]

_MAX_EXPRESSION = 20_000  # Characters.
_MAX_VALUES = 40  # For one argument.
_MAX_STEPS = 10_000  # For all the arguments in one piece of code.

_STRING = (
    r"""(?<!\\)(?:'''.*?'''|\"\"\".*?\"\"\"|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*"|`(?:\\.|[^`\\])*`)"""
)
_COMMENTS = {
    "python": r"#[^\n]*",
    # Also a regular expression, which may hold a quote: `s.split(/['"]/)`.
    "javascript": r"//[^\n]*|/\*.*?(?:\*/|\Z)|(?<=[(,=:] |.[(,=:!])/(?:\\.|[^/\\\n]){1,200}/",
    "": r"(?<!\S)(?:#|//) [^\n]*",
}
_IN_A_NAME = re.compile(r"[\w$]")
_MARK = re.compile(r"[()\[\]{},;+/\n]|\Z")
# `def run(cmd)`, `function run(cmd)`, `run = (cmd) =>`, `run = cmd =>`, `run = lambda cmd:`
_FUNCTION = re.compile(
    r"\b(?:def|function) +(\w+) *\("
    r"|\b(\w+) *= *(?:async +)?(?:function *\(|\((?=[^()\n]*\) *=>)|(?=\w+ *=>)|lambda )"
)
_GLUED = re.compile(r"(?:\s*[rfbu]{0,2}(?:'+ *'+|\"+ *\"+|` *`))+", re.I)
_JOINS = re.compile(
    r"(?:[\w.]*\b(?:join|resolve|Path|abspath|realpath|normpath|expanduser|split|(dirname))|str)\s*\("
)
_ENDING = re.compile(r"\.(?:(?:resolve|absolute|expanduser|split|strip|trim)\(\)|(parent)|parents\[(\d)\])$")
# `glob.glob("a/*")`, `os.listdir(a)` or `Path("a").rglob("*.csv")`
_LISTING = re.compile(r"(?:([\w.]*(?:\([^()\n]*\))?)\.)?(r?glob|iterdir|listdir|readdirSync)\(")
_KNOWN = {
    r"[\w.()'\"]*(?:Path\.home|homedir)\(\)|[\w.]*env\w*(?:\.get)?\W{1,2}(?:HOME|USERPROFILE)\W{0,2}": "~",
    r"os\.getcwd\(\)|(?:process|[\w.]*Path)\.cwd\(\)": ".",
    r"sys\.executable": "python",
    r"process\.execPath": "node",
}


class Value(NamedTuple):
    """A string is one word, and a list has a word for each item."""

    words: tuple[str, ...]
    is_list: bool = False
    at: int = 0  # Where the loop's item or the function's argument stands that it came from, if any.

    @property
    def text(self) -> str:
        return " ".join(self.words)


class _Function(NamedTuple):
    name: str
    parameters: list[str]
    start: int
    end: int


_NOT_KNOWN = [Value((UNKNOWN,))]


def literals(source: str) -> list[str]:
    return [_unquoted(text) for text in re.findall(_STRING, source, re.S)]


def _unquoted(string: str) -> str:
    return re.sub(r"\\([\\'\"])", r"\1", string[3:-3] if string[:3] in ("'''", '"""') else string[1:-1])


def _blank(token: str) -> str:
    return token[0] + " " * (len(token) - 2) + token[-1] if token[0] in "'\"`" else " " * len(token)


class Code:
    """With a `path` it is a script, whose names are followed as far as they go. Else only one step."""

    def __init__(self, text: str, language: str = "", path: str = "") -> None:
        self.text, self.language, self.path = text, language, path
        self._tokens = re.compile(f"{_STRING}|{_COMMENTS.get(language, _COMMENTS[''])}", re.S)
        self.plain = self._tokens.sub(lambda found: _blank(found[0]), text)  # So that a mention is no call.
        self._steps = 0.0

    @cached_property
    def with_templates(self) -> str:
        """Like `plain`, but keeps the strings from within which code could run: `f"{run()}"`."""
        return self._tokens.sub(lambda t: t[0] if "{" in t[0] and "(" in t[0] else _blank(t[0]), self.text)

    @property
    def is_exhausted(self) -> bool:
        return self._steps > _MAX_STEPS

    def source(self, span: Span) -> str:
        return self.text[slice(*span)].strip()

    def assigned(self, span: Span) -> str:
        """The source there, or for a name that is assigned just once, the source of its value."""
        name = self.source(span)
        uses = list(self._uses(r"\s*=(?!=)\s*", name)) if name.isidentifier() else []
        return self.source(self.arguments(uses[0].end(), between=",\n")[0]) if len(uses) == 1 else name

    def arguments(self, start: int, end: int | None = None, between: str = ",") -> list[Span]:
        """The pieces from `start` to the bracket that closes around them."""
        spans, depth = [], 0
        for mark in _MARK.finditer(self.plain, start, end or start + _MAX_EXPRESSION):
            if mark[0] in ("(", "[", "{") or (depth and mark[0] in (")", "]", "}")):
                depth += 1 if mark[0] in "([{" else -1
            elif not mark[0] or (not depth and mark[0] in f"{between})]}};"):
                spans.append((start, mark.start()))
                start = mark.end()
                if not mark[0] or mark[0] not in between:
                    break
        return spans

    @cached_property
    def _functions(self) -> list[_Function]:
        functions = []
        for found in islice(_FUNCTION.finditer(self.plain), _MAX_STEPS):
            head = re.split("=>|[)\n]" if found[2] else "[)]", self.plain[found.end() : found.end() + 500])[0]
            names = re.findall(r"(?:^|,)\s*(\*|\.\.\.)?(?!self\b)(\w+)", head)
            # It ends before the next line that is indented no further, but for its own closing bracket.
            line_start = self.plain.rfind("\n", max(0, found.start() - 200), found.start()) + 1
            indent = re.compile(r"[ \t]*").match(self.plain, line_start)
            outdent = re.compile(rf"\n[ \t]{{0,{len(indent[0]) if indent else 0}}}[^\s){{]|\Z")
            end = outdent.search(self.plain, found.end(), found.end() + _MAX_EXPRESSION)
            parameters = [f"*{name}" if star else name for star, name in names]
            functions.append(
                _Function(found[1] or found[2], parameters, found.start(), end.start() if end else 0)
            )
        return functions

    def _around(self, at: int) -> list[_Function]:
        first, last = (
            bisect(self._functions, each, key=lambda one: one.start) for each in (at - _MAX_EXPRESSION, at)
        )
        return [function for function in self._functions[first:last] if at < function.end]

    def _uses(self, pattern: str, name: str) -> Iterator[re.Match[str]]:
        """The matches of a pattern right after each use of a name."""
        self._steps += len(self.text) // 50_000
        following, at = re.compile(pattern), -1
        while not self.is_exhausted and (at := self.plain.find(name, at + 1)) >= 0:
            self._steps += 0.01
            if (use := following.match(self.plain, at + len(name))) and not _IN_A_NAME.match(
                self.plain[at - 1 : at]
            ):
                yield use

    def _before(self, use: re.Match[str], name: str) -> str:
        return self.plain[max(0, use.start() - len(name) - 40) : use.start() - len(name)]

    def may_run(self, at: int) -> bool:
        """False in a function that the script never mentions again, such as a web server's handler."""
        return all(
            any(not function.start <= use.start() < function.end for use in self._uses(r"\b", function.name))
            for function in self._around(at)
            if not function.name.startswith(("__", "test"))
            and not self.plain.endswith(("(", "(async "), 0, function.start)  # `(function main() {…})()`
        )

    def values(self, span: Span, depth: int = 0) -> list[Value]:
        """Each value that the expression may have."""
        self._steps += 1
        plain = self.plain[slice(*span)]
        lead = re.match(r"\s*(?:\w+\s*=(?![=>])\s*|\*|\.\.\.)?", plain)
        start, end = span[0] + (lead.end() if lead else 0), span[0] + len(plain.rstrip())
        if start >= end or depth > 12 or self.is_exhausted:
            return _NOT_KNOWN
        return list(islice(self._values(start, end, depth + 1), _MAX_VALUES)) or _NOT_KNOWN

    def _values(self, start: int, end: int, depth: int) -> Iterator[Value]:
        source, plain = self.text[start:end], self.plain[start:end]
        known = {
            r"__file__|__filename|import\.meta\.filename|fileURLToPath\(import\.meta\.url\)": self.path
            or UNKNOWN,
            r"__dirname|import\.meta\.dirname": f"{self.path or UNKNOWN}/..",
            **_KNOWN,
        }
        operator = next((each for each in "+/" if len(self.arguments(start, end, each)) > 1), "")
        call = _JOINS.match(plain)
        if meaning := next((text for pattern, text in known.items() if re.fullmatch(pattern, source)), ""):
            yield Value((meaning,))
        elif operator:
            yield from self._joined(self.arguments(start, end, operator), operator, depth)
        elif ending := _ENDING.search(plain):
            up = "/.." * (1 if ending[1] else int(ending[2] or -1) + 1)
            for value in self.values((start, start + ending.start()), depth):
                yield value._replace(words=(value.text + up,))
        elif strings := _GLUED.match(plain):
            yield from self._strings((start, start + strings.end()), strings.end() < len(plain), depth)
        elif plain[0] in "[(" and self.arguments(start + 1)[-1][1] == end - 1:
            items = self.arguments(start + 1)
            yield from self._joined(items, "," if plain[0] == "[" or len(items) > 1 else "+", depth)
        elif call and (items := self.arguments(start + call.end()))[-1][1] == end - 1:
            for value in self._joined(items, "/", depth):
                yield value._replace(words=(value.text + "/.." * bool(call[1]),))
        elif plain.isidentifier() and (self.path or depth == 1):
            yield from self._named(plain, start, depth)

    def _joined(self, spans: list[Span], operator: str, depth: int) -> Iterator[Value]:
        for pieces in product(
            *(self.values(span, depth) for span in spans if self.plain[slice(*span)].strip())
        ):
            words, at = (
                [word for piece in pieces for word in piece.words],
                max((p.at for p in pieces), default=0),
            )
            if operator == "," or (operator == "+" and any(piece.is_list for piece in pieces)):
                yield Value(tuple(words), True, at)
            elif words:
                yield Value((("/" if operator == "/" else "").join(words),), False, at)

    def _strings(self, span: Span, is_filled_in: bool, depth: int) -> Iterator[Value]:
        source = self.source(span)
        text = "".join(literals(source))
        if is_filled_in:  # By `%` or `format`, or changed in some other way.
            filled, places = re.subn(r"%\(?\w*\)?[sd]|\{\w*\}", UNKNOWN, text)
            yield Value((filled if places else text + UNKNOWN,))
            return
        is_template = re.match(r"(?i)r?f|`", source) or re.search(r"['\"]\s+f['\"]", source)
        pieces = re.split(r"\$?\{([^{}]*)\}", text) if is_template else [text]
        options = [[Value((piece,))] for piece in pieces]
        for index in range(1, len(pieces), 2):
            name = pieces[index]
            is_followed = self.path and name.isidentifier() and depth < 12
            options[index] = (is_followed and list(self._named(name, span[0], depth + 1))) or _NOT_KNOWN
        for chosen in product(*options):
            yield Value(("".join(each.text for each in chosen),), False, max(each.at for each in chosen))

    def _named(self, name: str, at: int, depth: int) -> Iterator[Value]:
        around = self._around(at) if self.path else []
        for function in reversed(around):
            if name in function.parameters or f"*{name}" in function.parameters:
                yield from self._passed(function, name, depth)
                return
        # `name = …`, `name: str = …`, `for name in …`, `for (const name of …)`
        uses = list(self._uses(r"(?:(?: *: *[\w\[\]]+)? *=(?![=>])| (in|of) )\s*", name))
        if not self.path:
            uses = uses if len(uses) == 1 and not uses[0][1] else []
        for use in uses[:_MAX_VALUES]:
            before = self._before(use, name).rstrip(" ")
            is_visible = not self.path or all(function in around for function in self._around(use.start()))
            if use[1] and before.endswith(("for", "const", "let", "var")) and is_visible:
                yield from self._items(use.end(), depth)
                yield from self._listed(use.end(), at, depth)
            elif not use[1] and not before.endswith((".", "(", ",")) and is_visible:
                yield from self.values(self.arguments(use.end(), between=",\n")[0], depth)

    def _items(self, start: int, depth: int) -> Iterator[Value]:
        """Of the list that stands there, or that the name there was given."""
        if name := re.compile(r"\w+(?=\s*[:)\]])").match(self.plain, start):
            start = next((use.end() for use in self._uses(r" *= *(?=[\[(])", name[0])), start)
        for span in self.arguments(start + 1) if self.plain.startswith(("[", "("), start) else ():
            first = span[1] - len(self.plain[slice(*span)].lstrip())
            if first < span[1]:
                yield from (value._replace(at=first) for value in self.values(span, depth))

    def _listed(self, start: int, used_at: int, depth: int) -> Iterator[Value]:
        """A glob for the files that a loop lists, unless its body first picks some of them."""
        body = re.sub(
            r"\bif [\w.]+is_?file\(\w*\):", "", self.plain[start : min(used_at, start + _MAX_EXPRESSION)]
        )
        listing = _LISTING.match(self.plain, start)
        if listing and start < used_at and not re.search(r"\b(?:if|filter)\b|\)\[", body):
            folder, how = listing.span(1), listing[2]
            given = self.values(self.arguments(listing.end())[0], depth)[0].text
            if how in ("listdir", "readdirSync"):
                yield Value(("*",))
            elif listing[1] in (None, "glob"):
                yield Value((given,))
            else:
                below = {"iterdir": "*", "rglob": f"**/{given}"}.get(how, given)
                yield from (Value((f"{each.text}/{below}",)) for each in self.values(folder, depth))

    def _passed(self, function: _Function, name: str, depth: int) -> Iterator[Value]:
        takes_all = name not in function.parameters
        index = function.parameters.index(f"*{name}" if takes_all else name)
        for use in self._uses(r"\(", function.name):
            before = self._before(use, function.name)
            is_another = before.endswith(".") and not before.endswith(("self.", "this."))
            if not (is_another or function.start <= use.start() < function.end):
                given = self.arguments(use.end())[index:]
                values = (
                    self._joined(given, ",", depth) if takes_all else self.values((*given, (0, 0))[0], depth)
                )
                yield from (value._replace(at=value.at or use.start()) for value in values)
