"""Bash's words: quotes, expansions, and the commands that are substituted in them."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from agaa_tui.policy.parts import Word
from agaa_tui.policy.shells.arithmetic import EVALUATES, evaluates_values, names_in_arithmetic
from agaa_tui.policy.shells.bash_tree import Tree
from agaa_tui.policy.shells.bash_words import WordBuilder, substitutions_in
from agaa_tui.policy.shells.inner import Unreadable
from agaa_tui.policy.shells.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPANSIONS = frozenset({"simple_expansion", "expansion", "arithmetic_expansion", "array", "subscript"})
_LITERAL_HEREDOC = re.compile(r"\$\(\s*cat <<(['\"])(\w+)\1\n((?:(?!\2\n).*\n)*)\2\n\s*\)")


def _pieces(nodes: Sequence["Node"]) -> Iterator["Node"]:
    """The grammar can join words across a space, as after `[`, so its joins are not taken on trust."""
    for node in nodes:
        if node.type in ("command_name", "concatenation", "translated_string"):
            yield from _pieces(node.children)
        else:
            yield node


class WordReader(ABC):
    """Turns nodes into words, and hands the statements in a substitution to its subclass."""

    def __init__(self, tree: Tree, reading: Reading) -> None:
        self.tree, self.reading = tree, reading

    @abstractmethod
    def statements(self, parent: "Node") -> None: ...

    def _span(self, node: "Node") -> tuple[int, int]:
        return self.tree.span(node.start_byte, node.end_byte)

    def _groups(self, nodes: Sequence["Node"]) -> list[list["Node"]]:
        """Nodes with nothing between them but a line continuation are one word."""
        groups: list[list[Node]] = []
        for node in _pieces(nodes):
            gap = self.tree.source[groups[-1][-1].end_byte : node.start_byte] if groups else b" "
            gap = gap.replace(b"\\\n", b"")
            if not gap:
                groups[-1].append(node)
            elif b"\n" in gap and not gap.strip():
                raise Unreadable("it is not clear where one of its commands ends", self._span(node))
            else:
                groups.append([node])
        return groups

    def _words(self, nodes: Sequence["Node"]) -> list[Word]:
        words = []
        for group in self._groups(nodes):
            builder = WordBuilder()
            for node in group:
                self._piece(node, builder)
            words += builder.words()
        return words

    def _piece(self, node: "Node", word: WordBuilder) -> None:
        kind, text = node.type, self.tree.text(node)
        if kind == "raw_string":
            word.quoted(text[1:-1])
        elif kind == "ansi_c_string":
            word.ansi_quoted(text[2:-1])
        elif kind == "string":
            self._string(node, word)
        elif kind == "$" and self.tree.source[node.end_byte : node.end_byte + 1] == b'"':
            pass
        elif literal := kind == "command_substitution" and _LITERAL_HEREDOC.fullmatch(text.strip()):
            word.quoted(literal[3].rstrip("\n"))  # How agents write a commit message.
        elif kind in _EXPANSIONS or kind.endswith("_substitution"):
            self._substitutions(node)
            word.expansion(text)
        else:
            word.computed |= kind == "$"
            word.bare(text)

    def _string(self, node: "Node", word: WordBuilder) -> None:
        at = node.start_byte + self.tree.source[node.start_byte :].index(b'"') + 1
        for child in node.named_children:
            if child.type != "string_content":
                self._string_content(at, child.start_byte, word)
                self._piece(child, word)
                at = child.end_byte
        self._string_content(at, node.end_byte - 1, word)

    def _string_content(self, start: int, end: int, word: WordBuilder) -> None:
        text = self.tree.between(start, end)
        if any(substitutions_in(text, processes=False)):
            raise Unreadable("it is not clear what a string holds", self.tree.span(start, end))
        word.double_quoted(text)

    def _arithmetic(self, text: str) -> None:
        if evaluates_values(text):
            self.reading.effects.append(EVALUATES)
        for name in names_in_arithmetic(text):
            self.reading.note_arithmetic(name)

    def _substitutions(self, node: "Node") -> None:
        reading, text = self.reading, self.tree.text(node)
        if node.type.endswith("_substitution") and node.children[0].type in ("$(", "<(", ">("):
            with reading.deeper(), reading.subshell(), reading.inside(fed_by=(), stdin=None):
                self.statements(node)
        elif node.type != "raw_string":
            self._arithmetic(text)
            for script in substitutions_in(text):
                with reading.subshell():
                    reading.reread(script, "bash", self._span(node))
