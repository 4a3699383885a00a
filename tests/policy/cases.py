"""Requests and verdicts for the policy tests. Every command here is text, and is never run."""

import json
import re
from pathlib import Path

from agaa_tui.model import Choice, Request, Rule
from agaa_tui.policy import judge, offers
from agaa_tui.policy.context import Context

POSIX, WINDOWS = "/home/dev/project", r"C:\Users\dev\project"
EVERY_COMMAND = (Rule("allow", kind="command"),)


def samples(name):
    lines = (Path(__file__).parent / "samples" / f"{name}.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line) for line in lines]


def listed_cases(file):
    """The shell, label and text of each command in a file that has `[shell label]` headings."""
    cases = []
    for line in file.read_text(encoding="utf-8").splitlines():
        if heading := re.fullmatch(r"\[(bash|powershell|cmd) ([a-z-]+)\]", line):
            shell, label = heading.groups()
        elif line:
            cases.append((shell, label, line.replace("⏎", "\n")))
    return cases


def context(shell="bash", **fields):
    home = "/home/dev" if shell == "bash" else r"C:\Users\dev"
    return Context(**{"shell": shell, "platform": "linux", "home": home} | fields)


def request(subject, kind="command", **fields):
    label = fields.get("label", "Run" if kind == "command" else "Allow")
    usual = {"label": label, "workspace": POSIX, "choices": (Choice(label, "once"), Choice("Deny", "reject"))}
    return Request(kind=kind, subject=subject, **usual | fields)


def verdict(command, shell="bash", rules=EVERY_COMMAND, **fields):
    """A shell of None is the unknown one of a Windows workspace."""
    fields.setdefault("workspace", POSIX if shell == "bash" else WINDOWS)
    return judge(request(command, **fields), rules, context(shell))


def prefixes(*texts, action="allow"):
    return [Rule(action, command=text) for text in texts]


def suggest_rules(request, context, rules=()):
    """The offer that `A` starts on, then the wider ones."""
    ladder = offers("allow", request, rules, context)
    return [offer.rules for offer in ladder.offers[ladder.default :]]
