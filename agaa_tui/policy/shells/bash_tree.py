"""Parses bash with tree-sitter, and puts right what the grammar gets wrong."""

import re
from functools import cache
from typing import TYPE_CHECKING

from agaa_tui.policy.shells.inner import Unreadable

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

# Characters that the grammar trips over and that are ordinary to bash. The parser sees `_` in their place,
# and words are taken from the real text: the backslash of `\rm` or `\ `, the `[` of a test, a `$` that
# expands nothing, and `==` or `=~` outside `[[`.
_TRIPS = re.compile(
    rb"(?<=\n)\\(?=\w)|(?<=\s)\\[ ]|(?<![^\s;&|(])\[(?= )|\$(?=[\s;|&/.,:%\\]|$)(?<!\$\$)(?<!\{\$)"
)
_COMPARISON = re.compile(rb"(?<= )=(?=[=~])")
_CHAINS = frozenset({"list", "pipeline", "negated_command", "redirected_statement"})
REDIRECTS = frozenset({"file_redirect", "heredoc_redirect", "herestring_redirect"})
_OPERATORS = frozenset({"&&", "||", "|", "|&"})


@cache
def parser() -> "Parser":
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
        masked = _TRIPS.sub(lambda match: b"_" * len(match[0]), self.source)
        if b"[[" not in masked and b"((" not in masked:
            masked = _COMPARISON.sub(b"_", masked)
        self.root = parser().parse(masked + b"\n").root_node
        if self.root.has_error:
            raise Unreadable("it is not valid bash, or uses syntax that cannot be read", self._error_span())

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

    def heredoc(self, redirect: "Node") -> tuple[str, bool]:
        """The body, and whether the shell expands it."""
        nodes = {child.type: child for child in redirect.children}
        if not {"heredoc_start", "heredoc_body", "heredoc_end"} <= nodes.keys():
            raise Unreadable("a heredoc is never closed")
        opening = self.text(nodes["heredoc_start"])
        delimiter = re.sub(r"""['"\\]""", "", opening)
        start = self.source.rfind(b"\n", 0, nodes["heredoc_body"].start_byte) + 1
        end = self.source.find(b"\n", nodes["heredoc_end"].end_byte)
        *lines, last = self.between(start, len(self.source) if end < 0 else end).split("\n")
        if "<<-" in nodes:
            lines, last = [line.lstrip("\t") for line in lines], last.lstrip("\t")
        if last.rstrip(')" ') != delimiter or delimiter in lines or re.search(r"[;&|<>()]", delimiter):
            raise Unreadable("it is not clear where a heredoc ends")
        return "\n".join(lines), opening == delimiter


def links_of(statement: "Node") -> list[Link]:
    """A chain in the order it was written. The grammar hangs a last redirect on the whole chain, and the
    rest of a line on its heredoc."""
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
            if kind == "heredoc_redirect":
                waiting += reversed(_rest_of_line(node))
        elif kind not in ("!", "comment"):
            links.append(Link(operator, node))
    return links


def _rest_of_line(heredoc: "Node") -> list["Node"]:
    return [
        child
        for index, child in enumerate(heredoc.children)
        if child.type == "pipeline"
        or heredoc.field_name_for_child(index) in ("redirect", "operator", "right")
    ]
