"""Parses bash with tree-sitter, and puts right what the grammar gets wrong."""

import re
from typing import TYPE_CHECKING

from agaa_tui.policy.shells.heredocs import Heredoc, find_heredocs, without_heredocs
from agaa_tui.policy.shells.inner import Unreadable

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

MAX_FALSE_HEREDOCS = 10

# Characters that the grammar trips over and that are ordinary to bash. The parser sees `_` in their place,
# and words are taken from the real text: the backslash of `\rm` or `\ `, the `[` of a test, a `$` that
# expands nothing, and `==` or `=~` outside `[[`.
_TRIPS = re.compile(
    rb"(?<=\n)\\(?=\w)|(?<![^\s;&|(<>])\\[ \t]|(?<![^\s;&|(])\[(?= )|\$(?=[\s;|&/.,:%\\]|$)(?<!\$\$)(?<!\{\$)"
)
_COMPARISON = re.compile(rb"(?<= )=(?=[=~])")
_CHAINS = frozenset({"list", "pipeline", "negated_command", "redirected_statement"})
REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_OPERATORS = frozenset({"&&", "||", "|", "|&"})


def parser() -> "Parser":
    """A new one each time, since requests are judged in several threads and a parser serves only one."""
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language()))


class Link:
    """A command in a chain, with the operator before it and the redirects after it."""

    def __init__(self, operator: str, node: "Node | None") -> None:
        self.operator, self.node = operator, node
        self.redirects: list[Node] = []


class Tree:
    def __init__(self, text: str) -> None:
        self._ascii = text.isascii()
        self.source = text.encode(errors="replace")
        if b"$\\\n" in self.source:
            raise Unreadable("a line breaks after a $, which hides what it expands")
        masked = _TRIPS.sub(lambda match: b"_" * len(match[0]), self.source)
        if b"[[" not in masked and b"((" not in masked:
            masked = _COMPARISON.sub(b"_", masked)
        self._parse(masked + b"\n")
        if self.root.has_error:
            raise Unreadable("it is not valid bash, or uses syntax that cannot be read", self._error_span())

    def _parse(self, masked: bytes) -> None:
        ruled_out: set[int] = set()
        while len(ruled_out) <= MAX_FALSE_HEREDOCS:
            heredocs = find_heredocs(self.source, ruled_out)
            self.root = parser().parse(without_heredocs(masked, heredocs)).root_node
            false = next((heredoc for heredoc in heredocs if not self._is_real(heredoc)), None)
            if false is None:
                self.heredocs = {heredoc.operator: heredoc for heredoc in heredocs}
                return
            ruled_out.add(false.operator)
        raise Unreadable("it is not clear which << start a heredoc")

    def _is_real(self, heredoc: Heredoc) -> bool:
        """Its `<<` is a redirect, and its line does not end within a later string or substitution."""
        operator = self.root.descendant_for_byte_range(heredoc.operator, heredoc.operator + 1)
        if not (operator and operator.type == "<" and operator.parent and operator.parent.type in REDIRECTS):
            return False
        node = self.root.descendant_for_byte_range(heredoc.line_end, heredoc.line_end + 1)
        while node and node.start_byte > heredoc.operator:
            if node.type.endswith(("string", "substitution", "expansion")):
                return False
            node = node.parent
        return True

    def _error_span(self) -> tuple[int, int]:
        node = self.root
        while not node.is_error and (faulty := next((c for c in node.children if c.has_error), None)):
            if faulty.is_missing:
                break
            node = faulty
        return self.span(node.start_byte, node.end_byte)

    def text(self, node: "Node") -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self.source[start:end].decode(errors="replace")

    def span(self, start: int, end: int) -> tuple[int, int]:
        if self._ascii:
            return min(start, len(self.source)), min(end, len(self.source))
        return len(self.between(0, start)), len(self.between(0, end))


def links_of(statement: "Node") -> list[Link]:
    """A chain in the order it was written. The grammar hangs a last redirect on the whole chain."""
    links: list[Link] = []
    operator = ""
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        kind = node.type
        if kind in _CHAINS:
            if kind == "redirected_statement" and node.children[0].type in REDIRECTS:
                links.append(Link(operator, None))
            waiting += reversed(node.children)
        elif kind in _OPERATORS:
            operator = kind
        elif kind in REDIRECTS:
            if not links:
                links.append(Link(operator, None))
            links[-1].redirects.append(node)
        elif kind not in ("!", "comment"):
            links.append(Link(operator, node))
    return links
