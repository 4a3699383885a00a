"""What the page script reports for each step of the story, for a machine without a browser."""

from msgspec.structs import replace

from agaa_tui.demo.story import Step
from agaa_tui.model import Choice, Kind, Request

CHAT = ("say", "user")
_CARD_KINDS: dict[str, Kind] = {"Allow using this MCP tool?": "mcp", "Allow reading this URL?": "url"}
_GRANTS = (
    Choice("Yes, allow this time", "once"),
    Choice("Yes, allow for this task", "wider"),
    Choice("Yes, always allow in this project", "wider"),
)
_DENY = Choice("Deny", "reject")
_REFUSAL = Choice("No (tell the agent what to do instead)", "reject", takes_note=True)


def request_for(step: Step) -> Request:
    subject = step.subject
    match step.shape:
        case "radio":
            return _card(step, _REFUSAL, Choice("Skip", "other"))
        case "inline":
            return _card(step, _DENY)
        case "question":
            return _question(step)
        case "run":
            run = _buttons("command", "Run command?", subject, "Run", Choice("Reject", "reject"))
            return replace(run, folder=step.folder)
        case "edit":
            heading = f"{len(step.files)} File{'s' * (len(step.files) != 1)} With Changes"
            return _buttons(
                "edit", heading, "\n".join(step.files), "Accept all", Choice("Reject all", "reject")
            )
        case "path":
            wider = Choice("Allow This Conversation", "wider")
            return _buttons(
                "path", f"Allow directory access to {subject}?", subject, "Allow Once", _DENY, wider
            )
        case "site":
            heading, wider = f"Agent needs permission to act on {subject}", Choice("Always Allow", "wider")
            return _buttons("url", heading, subject, "Allow Once", _DENY, wider)
        case "error":
            return _notice("retry", "Agent terminated due to error", "Retry", Choice("Dismiss", "reject"))
        case "continue":
            return _notice("continue", "The agent reached its limit of steps for one turn.", "Continue")
        case "collapsed":
            return _notice("expand", "1 Step Requires Input", "Expand")
        case "plan":
            return _notice("plan", "Implementation Plan", "Proceed")
        case "quota":
            heading = "Model quota reached"
            return Request(kind="quota", label="", heading=heading, subject=f"{heading}\n{step.detail}")
    raise ValueError(f"the demo cannot play a {step.shape!r} step without a browser")


def _buttons(kind: Kind, heading: str, subject: str, label: str, *others: Choice) -> Request:
    choices = (Choice(label, "once"), *others)
    return Request(kind=kind, label=label, heading=heading, subject=subject, choices=choices)


def _notice(kind: Kind, text: str, label: str, *others: Choice) -> Request:
    return _buttons(kind, text, text, label, *others)


def _card(step: Step, *refusals: Choice) -> Request:
    kind = _CARD_KINDS.get(step.heading, "command")
    return Request(
        kind=kind,
        label="Run" if kind == "command" else "Allow",
        heading=step.heading or "Allow running this command?",
        subject=step.subject,
        choices=(*_GRANTS, *refusals),
    )


def _question(step: Step) -> Request:
    options = (Choice(text, "option") for text in step.options)
    return Request(
        kind="question",
        label="Submit",
        heading=step.subject,
        subject=step.subject,
        multi_select=step.multi,
        choices=(*options, Choice("Other", "write_in", takes_note=True), Choice("Skip", "reject")),
    )
