"""Reads bash and zsh."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING

from msgspec.structs import replace

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.shells.arithmetic import EVALUATES
from agaa_tui.policy.shells.bash_tree import REDIRECTS, Link, Tree, links_of
from agaa_tui.policy.shells.bash_values import WordReader
from agaa_tui.policy.shells.bash_words import substitutions_in
from agaa_tui.policy.shells.folders import Whereabouts
from agaa_tui.policy.shells.inner import Unreadable
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import Reading

if TYPE_CHECKING:
    from tree_sitter import Node

_SIMPLE = frozenset({"command", "declaration_command", "unset_command", "variable_assignments"})
_BRANCHES = frozenset({"elif_clause", "else_clause", "case_item", "do_group"})
_BLOCKS = frozenset(
    {"subshell", "compound_statement", "function_definition", "if_statement", "case_statement"}
    | {"for_statement", "c_style_for_statement", "while_statement"}
)
_STATEMENTS = _SIMPLE | _BLOCKS | {"list", "pipeline", "negated_command", "redirected_statement"}
_STATEMENTS |= {"variable_assignment", "test_command"}
_RESERVED = frozenset({"{", "}", "if", "then", "else", "elif", "fi", "do", "done", "esac", "for", "while"})
_NAME = re.compile(r"[A-Za-z_]\w*(?:\[|$)")
_BEFORE_COMMENT = re.compile(rb"(?:^|(?<!\S\\)\n|(?<!\\)[ \t;&|(])\Z")
_GOES_ON = re.compile(rb"(?:\\\n)+\S|\\[ \t]")


def read_bash(text: str, reading: Reading) -> None:
    tree = Tree(text)
    _Walker(tree, reading).statements(tree.root)


class _Command:
    """A simple command while its nodes are collected."""

    def __init__(self) -> None:
        self.words: list[Node] = []
        self.assignments: list[tuple[str, Word]] = []
        self.writes: list[Word] = []
        self.reads: list[Word] = []
        self.stdin: str | None = None


class _Walker(WordReader):
    def statements(self, parent: "Node") -> None:
        children = parent.children
        for index, node in enumerate(children):
            kind = node.type
            if kind in _STATEMENTS or kind in REDIRECTS:
                in_background = index + 1 < len(children) and children[index + 1].type == "&"
                with self.reading.subshell() if in_background else nullcontext():
                    self._chain(links_of(node))
            elif kind in _BRANCHES:
                with self.reading.branch(repeats=kind == "do_group"):
                    self.statements(node)
            elif kind == "comment":
                if not _BEFORE_COMMENT.search(self.tree.source, max(0, node.start_byte - 1), node.start_byte):
                    raise Unreadable("it is not clear whether a # starts a comment", self._span(node))
            elif kind == "variable_name" and parent.type == "for_statement":
                self._loop_variable(node, parent.children_by_field_name("value"))
            elif node.is_named and parent.type != "for_statement":
                self._substitutions(node)

    def _loop_variable(self, variable: "Node", values: Sequence["Node"]) -> None:
        reading, name = self.reading, self.tree.text(variable)
        first = len(reading.steps)
        reading.bind(name, self._words(values) or [Word("$@", computed=True)], first, loop=True)
        if name.isupper():  # As in `for PATH in …`.
            setting = ((name, Word(f"${name}", computed=True)),)
            span = self._span(variable)
            reading.add(Part(shell="bash", program="", words=(), span=span, assignments=setting))

    def _chain(self, links: list[Link]) -> None:
        starts = [index for index, link in enumerate(links) if not index or link.operator not in ("|", "|&")]
        with self.reading.chain() as link_follows:
            for start, end in zip(starts, [*starts[1:], len(links)], strict=True):
                with link_follows(links[start].operator if start else ""):
                    self._pipeline(links[start:end])

    def _pipeline(self, stages: list[Link]) -> None:
        reading = self.reading
        first, inherited = len(reading.steps), reading.around.fed_by
        if len(stages) == 1:
            self._stage(stages[0])
            return
        for stage in stages:
            fed_by = reading.parts_since(first)
            piped = reading.inside(fed_by=inherited + fed_by, stdin=None) if fed_by else nullcontext()
            # zsh runs the last stage in the shell itself.
            with piped, reading.branch() if stage is stages[-1] else reading.subshell():
                self._stage(stage)

    def _stage(self, link: Link) -> None:
        node, reading = link.node, self.reading
        first, command = len(reading.steps), _Command()
        is_block = node is not None and node.type in _BLOCKS
        if node is None or is_block:
            pass
        elif node.type == "variable_assignment":
            self._collect(node, command)
        elif node.type in _SIMPLE:
            for child in node.children:
                self._collect(child, command)
        elif node.children[0].type == "[":
            raise Unreadable("it is not clear where a [ test ends", self._span(node))
        else:
            self._substitutions(node)
        for redirect in link.redirects:
            self._redirect(redirect, command)
        words = self._words(command.words)
        if node is not None and node.type == "test_command":
            words = [Word("test"), *words]
        nodes = [node, *link.redirects] if node else link.redirects
        span = self.tree.span(nodes[0].start_byte, max(each.end_byte for each in nodes))
        if words and (is_block or words[0].text in _RESERVED):
            raise Unreadable("it is not valid bash, or uses syntax that cannot be read", span)
        substituted = reading.parts_since(first)
        if not is_block or link.redirects:
            reading.add(
                Part(
                    shell="bash",
                    program=program_name(words[0].text.removeprefix("=")) if words else "",
                    words=tuple(words),
                    span=span,
                    assignments=tuple(command.assignments),
                    writes=tuple(command.writes),
                    reads=tuple(command.reads),
                    stdin=command.stdin,
                    substituted=substituted,
                )
            )
        if node is not None and is_block:
            stdin = reading.around.stdin if command.stdin is None else command.stdin
            with reading.inside(fed_by=reading.around.fed_by + substituted, stdin=stdin):
                self._block(node)

    def _block(self, node: "Node") -> None:
        reading, kind = self.reading, node.type
        if kind == "c_style_for_statement":
            reading.effects.append(EVALUATES)
        if kind == "function_definition":
            reading.effects.append("it defines a function")
            self._function(node)
        elif node.children[0].type == "((":
            self._substitutions(node)
        else:
            with reading.deeper(), self._context_of(kind):
                self.statements(node)

    def _context_of(self, block: str) -> AbstractContextManager[None]:
        if block in ("if_statement", "while_statement"):
            return self.reading.branch(repeats=block == "while_statement")
        return self.reading.subshell() if block == "subshell" else nullcontext()

    def _function(self, node: "Node") -> None:
        reading, first = self.reading, len(self.reading.steps)
        with reading.branch():
            before = reading.where
            if re.search(rb"\b(?:cd|pushd)\b", self.tree.source[node.end_byte :]):
                reading.where = Whereabouts(None)  # It may be called from anywhere.
            entered = reading.where
            self.statements(node)
            if reading.where == entered:
                reading.where = before
        reading.later += reading.steps[first:]
        name = self.tree.text(node.named_children[0])
        if any(part.words and part.words[0].text == name for part in reading.parts_since(first)):
            reading.doubt("it defines a function that calls itself, and may never end", self._span(node))

    def _collect(self, node: "Node", command: _Command) -> None:
        kind = node.type
        if (kind in REDIRECTS or kind == "variable_assignment") and _GOES_ON.match(
            self.tree.source, node.end_byte
        ):
            raise Unreadable("it is not clear where one of its words ends", self._span(node))
        if kind in REDIRECTS:
            self._redirect(node, command)
        elif kind == "variable_assignment":
            name, sign, *value = node.children
            first = len(self.reading.steps)
            self._substitutions(name)
            if len(self._groups([sign, *value])) > 1 or not _NAME.match(self.tree.text(name)):
                raise Unreadable("it is not clear where an assignment ends", self._span(node))
            words = self._words(value) or [Word("")]
            command.assignments.append((self.tree.text(name), words[0]))
            values = words if sign.type == "=" else [Word("$?", computed=True)]
            self.reading.bind(self.tree.text(name), values, first)
        elif kind == "subshell":
            self._block(node)
        elif kind != "comment":
            command.words.append(node)

    def _redirect(self, node: "Node", command: _Command) -> None:
        if node.type == "heredoc_redirect":
            raise Unreadable("a heredoc is never closed, or it is not clear where", self._span(node))
        sign = next(child for child in node.children if not child.is_named)
        operator = sign.type
        operands = [child for child in node.named_children if child.type != "file_descriptor"]
        if operator.endswith("-"):
            command.words += operands
            return
        # The grammar takes every later word for a target too, as in `git push 2>/dev/null --force`.
        target, *arguments = self._groups(operands) or [[]]
        command.words += (node for group in arguments for node in group)
        words = self._words(target)
        if heredoc := self.tree.heredocs.get(sign.start_byte):
            command.stdin = heredoc.body
            if heredoc.expands:
                self._arithmetic(heredoc.body)
            for script in substitutions_in(heredoc.body, processes=False) if heredoc.expands else ():
                with self.reading.subshell():
                    self.reading.reread(script, "bash", self.tree.span(heredoc.start, heredoc.end))
        elif operator == "<<<":
            command.stdin = " ".join(word.text for word in words)
        elif not (operator.endswith("&") and all(word.text.rstrip("-").isdigit() for word in words)):
            words = [replace(word, appended=operator.endswith(">>")) for word in words]
            (command.reads if operator.startswith("<") else command.writes).extend(words)
