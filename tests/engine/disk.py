"""Stands in for the disk, so that a test decides what each look at a script finds."""

from msgspec.structs import replace

from agaa_tui.model import Excerpt, Finding
from agaa_tui.policy import judge

SCRIPT = "build-it"
DANGER = Finding("git-push", "build.sh, line 2: it overwrites commits")


class Disk:
    def __init__(self, monkeypatch):
        self.script = "harmless"
        self.after_looking = lambda: None
        monkeypatch.setattr("agaa_tui.engine.judging.judge", self._judge)
        monkeypatch.setattr("agaa_tui.engine.judging.examine", self._examine)

    def _judge(self, request, *rest):
        return replace(judge(request, *rest), needs_facts=request.subject == SCRIPT)

    def _examine(self, request, *rest):
        self.after_looking()
        verdict = replace(
            judge(request, *rest),
            needs_facts=False,
            scripts_read=self.script,
            effects=("It runs build.sh.",),
            excerpts=(Excerpt("build.sh", ("first line", self.script), (1,), numbered=True),),
        )
        if not self.script.startswith("dangerous"):
            return verdict
        rules = verdict.rules if verdict.action == "hold" else ()
        held = {"action": "hold", "reason": DANGER.reason, "findings": (DANGER,)}
        return replace(verdict, **held, rules=rules, choice=None, mode=None)
