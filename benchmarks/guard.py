"""The time of one verdict, over the sample commands: python -m benchmarks.guard"""

import json
import statistics
import time
from pathlib import Path

from agaa_tui.model import Choice, Request, Rule, Shell
from agaa_tui.policy.context import Context
from agaa_tui.policy.judge import judge, warm_up

SAMPLES = Path(__file__).parent.parent / "tests" / "policy" / "samples" / "guard.jsonl"
TARGET_MS = 0.5
ROUNDS = 20
RULES = (Rule("hold", command="git push"), Rule("allow", command="npm test"), Rule("allow", kind="command"))


def milliseconds(command: str, shell: Shell | None) -> float:
    workspace = "/home/dev/project" if shell == "bash" else r"C:\Users\dev\project"
    choices = (Choice("Run", "once"),)
    request = Request(kind="command", label="Run", subject=command, workspace=workspace, choices=choices)
    context = Context(shell=shell)
    start = time.perf_counter()
    judge(request, RULES, context)
    return (time.perf_counter() - start) * 1000


def report(name: str, cases: list[tuple[str, Shell | None]]) -> float:
    times = [milliseconds(*case) for _ in range(ROUNDS) for case in cases]
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"{name:<22} {len(cases):>4} commands   median {median:.3f} ms   p95 {slow:.3f} ms")
    return median


def main() -> int:
    warm_up()
    samples = [json.loads(line) for line in SAMPLES.read_text("utf-8").splitlines()]
    cases = [(sample["command"], sample["shell"]) for sample in samples]
    for shell in ("bash", "powershell", "cmd"):
        report(shell, [case for case in cases if case[1] == shell])
    report("unknown Windows shell", [(command, None) for command, shell in cases if shell != "bash"])
    report("past a limit", [("a" * 1_000_000, "bash"), ("echo $(" * 1200 + "a" + ")" * 1200, "bash")])
    median = report("all samples", cases)
    print(f"target: a median under {TARGET_MS} ms")
    return 0 if median < TARGET_MS else 1


if __name__ == "__main__":
    raise SystemExit(main())
