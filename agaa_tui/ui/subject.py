"""Draws what a request is about: a command in colour, with the part that the guard objects to marked."""

import re

from textual.content import Content, Span

from agaa_tui.api import Pending
from agaa_tui.model import Kind
from agaa_tui.text import visible
from agaa_tui.ui.drawing import BAD, MUTED, block, lines, one_line, paragraphs, plain

OFFENDING = "bold underline $background on $error"
_MAX_COLOURED = 4000  # Characters. The rest is shown all the same.
_MAX_EXCERPT = 160

# For the eye only, and close enough for all three shells. The guard has its own readers.
_TOKEN = re.compile(
    r"""(?P<string>"[^"]*"|'[^']*')|(?P<variable>\$\{?[\w:]+\}?|%\w+%)|(?P<joint>\$\(|[|&;(\n]+)"""
    r"""|(?P<redirect>\d?[<>]+&?\d?|\))|(?P<word>[^\s"'|&;()<>$]+)"""
)
_STYLES = {"string": "$success", "variable": "$accent", "joint": "bold $warning", "redirect": "bold $warning"}


def _coloured(command: Content) -> Content:
    spans = []
    expects_program = True
    for token in _TOKEN.finditer(command.plain, 0, _MAX_COLOURED):
        group = token.lastgroup or ""
        style = _STYLES.get(group, "")
        if group == "word" and expects_program:
            if "=" in token[0]:
                continue
            style = "bold $primary"
        elif group == "word" and token[0].startswith("-"):
            style = "$accent"
        expects_program = group == "joint"
        if style:
            spans.append(Span(*token.span(), style))
    return command.add_spans(spans)


def subject_line(kind: Kind, subject: str) -> Content:
    text = one_line(subject.replace("\n", ", ") if kind == "edit" else subject)
    return _coloured(text) if kind == "command" else text


def subject_block(kind: Kind, subject: str, span: tuple[int, int] | None = None) -> Content:
    text = block(subject)
    text = _coloured(text) if kind == "command" else text
    if span:
        # Spelling out hidden characters moves what follows them.
        start, end = (len(visible(subject[:offset], keep_newlines=True)) for offset in span)
        text = text.stylize(OFFENDING, start, end)
    return text


def judged_subject(pending: Pending) -> Content:
    """The whole subject, under the reason if it is held."""
    request, verdict = pending.request, pending.verdict
    span = verdict.finding.span if verdict.finding else None
    subject = subject_block(request.kind, request.subject, span)
    if request.kind == "command":
        subject = plain("$ ", MUTED) + (subject or plain("(no text could be read)", MUTED))
    if verdict.action != "hold":
        return subject
    reason = plain("Held: ", f"bold {BAD}") + plain(verdict.reason, BAD)
    # In a long subject the mark may be out of sight, so the part is quoted first.
    if span and (span[0] > _MAX_EXCERPT or request.subject.count("\n", 0, span[0]) > 2):
        excerpt = one_line(request.subject[span[0] : span[1]], OFFENDING).truncate(
            _MAX_EXCERPT, ellipsis=True
        )
        return paragraphs(lines(reason, excerpt), subject)
    return lines(reason, subject)
