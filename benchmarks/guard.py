"""The CPU time of one verdict, in safe mode with 100 rules: python -m benchmarks.guard"""

import json
import statistics
import time
from pathlib import Path

from agaa_tui.model import Choice, Request, Rule, Shell
from agaa_tui.policy import Context, judge, warm_up

ROOT = Path(__file__).parent.parent
TARGET_MS = 1.0
ROUNDS = 10
PROGRAMS = ("git", "npm", "docker", "cargo", "make", "kubectl", "gh", "pip", "go", "dotnet")
RULES = tuple(
    Rule("hold" if number < 2 else "allow", command=f"{program} task{number}")
    for program in PROGRAMS
    for number in range(10)
)

Case = tuple[str, Shell | None]


def milliseconds(command: str, shell: Shell | None) -> float:
    workspace = "/home/dev/project" if shell == "bash" else r"C:\Users\dev\project"
    choices = (Choice("Run", "once"),)
    request = Request(kind="command", label="Run", subject=command, workspace=workspace, choices=choices)
    context = Context(shell=shell, mode="safe")
    start = time.process_time()
    for _ in range(ROUNDS):
        judge(request, RULES, context)
    return (time.process_time() - start) * 1000 / ROUNDS


def report(name: str, cases: list[Case]) -> float:
    times = sorted(milliseconds(*case) for case in cases)
    median, slow = statistics.median(times), times[len(times) * 95 // 100]
    print(f"{name:<22} {len(cases):>4} commands   median {median:.3f} ms   p95 {slow:.3f} ms")
    return median


def samples() -> list[Case]:
    """The guard's samples, of which half are held, and the commands of the three ordinary days."""
    guard = (ROOT / "tests" / "policy" / "samples" / "guard.jsonl").read_text("utf-8").splitlines()
    cases = [(sample["command"], sample["shell"]) for sample in map(json.loads, guard)]
    for day in sorted((ROOT / "benchmarks" / "days").glob("*.jsonl")):
        prompts = map(json.loads, day.read_text("utf-8").splitlines())
        cases += [(each["subject"], day.stem) for each in prompts if each.get("kind", "command") == "command"]
    return cases


def main() -> int:
    warm_up()
    cases = samples()
    medians = [
        report(shell, [case for case in cases if case[1] == shell]) for shell in ("bash", "powershell", "cmd")
    ]
    medians.append(
        report("unknown Windows shell", [(text, None) for text, shell in cases if shell != "bash"])
    )
    report("past a limit", [("a" * 1_000_000, "bash"), ("echo $(" * 1200 + "a" + ")" * 1200, "bash")])
    report("a file of 100 kB", [("cat > a.md <<'E'\n" + "Some text.\n" * 9000 + "E", "bash")])
    print(f"target: each shell's median under {TARGET_MS} ms")
    return 0 if max(medians) < TARGET_MS else 1


if __name__ == "__main__":
    raise SystemExit(main())
