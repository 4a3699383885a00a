"""The demo's one line of guidance. It speaks of the request that has waited longest."""

from agaa_tui.api import Pending, Snapshot

NEXT_STEP = """\
That was a demo. For the real thing,
quit Antigravity and then run:

  agaa-tui hook install
  agaa-tui launch
  agaa-tui --auto"""

_BY_KIND = {
    "question": "The agent has a question. Press a to answer it.",
    "plan": "Here is the agent's plan. Press a to let it proceed.",
    "retry": "An error. Press t, and agaa-tui retries for you.",
    "quota": "agaa-tui never presses a button that can spend money.",
    "edit": "An edit. Press a to accept it, or r to reject it.",
}


def guide(snapshot: Snapshot) -> str:
    waiting = [each for each in snapshot.pending if each.verdict.action in ("ask", "hold")]
    if waiting:
        return _about(waiting[0], snapshot)
    if snapshot.mode.hits or any(each.hits for each in snapshot.rules):
        return "Press s to see what ran by itself, or q to quit."
    return "Three agents are at work. Their requests will queue here."


def _about(pending: Pending, snapshot: Snapshot) -> str:
    request = pending.request
    if pending.verdict.action == "hold":
        return "This looks dangerous, so it is held. Press r to reject it."
    if pending.place == "background":
        how = "a to open and answer it" if request.choices else "enter to open it"
        return f"Another conversation waits. Press {how}."
    if "tidy.sh" in request.subject:
        return "This script will delete too much. Press a, and then undo it."
    if request.diff:
        return "An edit, with its diff. Press a to accept it."
    if request.kind in _BY_KIND:
        return _BY_KIND[request.kind]
    if pending.verdict.is_safe:
        return "An agent wants to run a command. Press a to approve it once."
    if not snapshot.rules:
        return "Press A, then enter, to always approve requests like this."
    return "Press a to approve, A to make a rule, or ? for every key."
