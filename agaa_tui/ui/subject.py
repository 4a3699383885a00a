"""Draws what a request is about: a command in colour, with the part that the guard objects to marked."""

import re
from collections.abc import Iterable

from textual.content import Content, Span

from agaa_tui.api import Pending
from agaa_tui.model import Finding, Kind, Request
from agaa_tui.text import visible
from agaa_tui.ui.drawing import BAD, MUTED, WARN, badge, block, cut_note, lines, one_line, plain, start_of

OFFENDING = "bold underline $background on $error"
_MAX_COLOURED = 4000  # Characters. The rest is shown all the same.
_MAX_EXCERPT = 100
_END = 1000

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


def subject_line(kind: Kind, subject: str, workspace: str) -> Content:
    """For a row. An edit's files are named from the workspace, since the end of a path tells most."""
    if kind == "edit":
        inside = (f"{workspace}/", f"{workspace}\\") if workspace else ()
        subject = ", ".join(
            file[len(workspace) + 1 :] if file.startswith(inside) else file for file in subject.splitlines()
        )
    text = one_line(subject)
    return _coloured(text) if kind == "command" else text


def subject_block(kind: Kind, subject: str, spans: Iterable[tuple[int, int]] = ()) -> Content:
    """Of one that is too long to lay out, the end is shown too, since a command can follow a long text."""
    shown = start_of(subject)
    rest, text = subject[len(shown) :], block(shown)
    text = _coloured(text) if kind == "command" else text
    for span in spans:
        # Spelling out hidden characters moves what follows them.
        start, end = (len(visible(shown[:offset], keep_newlines=True)) for offset in span)
        text = text.stylize(OFFENDING, start, end)
    return lines(text, cut_note(len(rest) - _END), block(rest[-_END:])) if rest else text


def shown_kind(request: Request) -> Kind:
    """To the user, a command that leaves the sandbox is a command."""
    return "command" if request.outside_sandbox else request.kind


def sandbox_mark(request: Request) -> Content | None:
    return badge("OUTSIDE THE SANDBOX", WARN) if request.outside_sandbox else None


def request_subject(pending: Pending) -> Content:
    """The whole subject, with every part marked that the guard objects to."""
    request, kind = pending.request, shown_kind(pending.request)
    subject = subject_block(
        kind, request.subject, (each.span for each in pending.verdict.findings if each.span)
    )
    if kind == "command":
        return plain("$ ", MUTED) + (subject or plain("(no text could be read)", MUTED))
    return subject


def objections(pending: Pending) -> Content | None:
    """Why it is held, with a line for each finding."""
    verdict, held = pending.verdict, plain("Held: ", f"bold {BAD}")
    if verdict.action != "hold":
        return None
    distinct = list({each.reason: each for each in reversed(verdict.findings)}.values())[::-1]
    if len(distinct) < 2:
        quoted = _excerpt(pending.request.subject, verdict.finding) if verdict.finding else None
        return lines(held + plain(verdict.reason, BAD), quoted)
    named = (
        lines(plain(f"▲ {each.reason}", BAD), _excerpt(pending.request.subject, each)) for each in distinct
    )
    return lines(plain(f"Held for {len(distinct)} reasons:", f"bold {BAD}"), *named)


def _excerpt(subject: str, finding: Finding) -> Content | None:
    """In a long subject the mark may be out of sight, so the part is quoted."""
    if not (span := finding.span) or (span[0] <= _MAX_EXCERPT and subject.count("\n", 0, span[0]) <= 2):
        return None
    return one_line(subject[span[0] : span[1]], OFFENDING).truncate(_MAX_EXCERPT, ellipsis=True)


def judged_subject(pending: Pending) -> Content:
    """For a dialog: the subject, under all that speaks against it."""
    return lines(sandbox_mark(pending.request), objections(pending), request_subject(pending))
