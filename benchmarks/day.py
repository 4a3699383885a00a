"""How often a working day stops the user, and how many keys it takes: python -m benchmarks.day

The user approves with `a` (and `y` if the prompt is held) and rejects with `r`. Where `A` is in use, they
press `A` and Enter on each prompt that they would be glad never to see again, and take whatever it offers
first. They do not know what comes later in the day. Switching to a mode costs one key.
No disk is there to look at, so every push without a named branch counts as one to the default branch.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from agaa_tui.model import Choice, Request
from agaa_tui.policy import Context, judge, offers

DAYS = Path(__file__).parent / "days"
# Of the keys that approving by hand takes. The aim is not reached, so only the limit fails a run.
AIM, LIMIT = 0.5, 2 / 3
# In auto mode, per 100 prompts, beyond those that the user rejects.
MAX_NEEDLESS_STOPS = 6
WAYS = {
    "by hand": ("manual", False),
    **{f"{mode} with A": (mode, True) for mode in ("manual", "safe", "auto")},
}
LABELS = {"command": "Run", "edit": "Accept"}


@dataclass
class Tally:
    prompts: int = 0
    stops: int = 0
    rejected: int = 0
    keys: int = 0
    rules: int = 0
    unasked: int = 0  # Ran by themselves, though the user would have approved them only once.
    unwanted: int = 0  # Ran by themselves, though the user would have rejected them.


def read_day(shell):
    return [json.loads(line) for line in (DAYS / f"{shell}.jsonl").read_text("utf-8").splitlines()]


def context_for(shell, mode):
    """Only cmd is set in the config. The other two are what agaa-tui assumes on their systems."""
    if shell == "bash":
        return Context(platform="linux", home="/home/dev", mode=mode)
    return Context(shell="cmd" if shell == "cmd" else None, platform="win32", home=r"C:\Users\dev", mode=mode)


def request_for(prompt, shell):
    label = LABELS.get(prompt["kind"], "Allow")
    return Request(
        kind=prompt["kind"],
        label=label,
        subject=prompt["subject"],
        access=prompt.get("access"),
        workspace="/home/dev/project" if shell == "bash" else r"C:\Users\dev\project",
        choices=(Choice(label, "once"), Choice("Reject", "reject")),
    )


def replay(prompts, shell, mode, makes_rules):
    context, rules = context_for(shell, mode), []
    tally = Tally(prompts=len(prompts), keys=int(mode != "manual"))
    for prompt in prompts:
        request, trust = request_for(prompt, shell), prompt["trust"]
        verdict = judge(request, rules, context)
        if verdict.action == "auto":
            tally.unasked += trust == "once"
            tally.unwanted += trust == "reject"
            continue
        tally.stops += 1
        if trust == "reject":
            tally.rejected += 1
            tally.keys += 1
        elif verdict.action == "hold":
            tally.keys += 2
        elif makes_rules and trust == "always":
            ladder = offers("allow", request, rules, context, verdict)
            rules += ladder.offers[ladder.default].rules
            tally.keys += 2
        else:
            tally.keys += 1
    tally.rules = len(rules)
    return tally


def measure():
    print(f"{'per 100 prompts':<28}{'stops':>6}{'keys':>6}   rules   ran unasked: one-offs, unwanted")
    met = True
    for shell in ("bash", "powershell", "cmd"):
        prompts = read_day(shell)
        tallies = {name: replay(prompts, shell, *way) for name, way in WAYS.items()}
        for name, tally in tallies.items():
            stops, keys = (100 * count / tally.prompts for count in (tally.stops, tally.keys))
            counts = f"{tally.rules:>8}{tally.unasked:>24}{tally.unwanted:>10}"
            print(f"{shell:<12}{name:<16}{stops:>6.0f}{keys:>6.0f}{counts}")
        share = tallies["safe with A"].keys / tallies["by hand"].keys
        print(f"{shell:<12}safe with A: {share:.0%} of the keys by hand (aim: {AIM:.0%}, limit: {LIMIT:.0%})")
        auto = tallies["auto with A"]
        needless = 100 * (auto.stops - auto.rejected) / auto.prompts
        print(f"{shell:<12}auto with A: {needless:.1f} stops beyond rejections (limit: {MAX_NEEDLESS_STOPS})")
        met &= needless <= MAX_NEEDLESS_STOPS
        met &= share <= LIMIT and not any(tally.unwanted for tally in tallies.values())
    return met


if __name__ == "__main__":
    raise SystemExit(0 if measure() else 1)
