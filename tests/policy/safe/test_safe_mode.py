"""Safe mode's proof, apart from the guard. The commands are text, and are never run."""

import random

import pytest

from agaa_tui.policy import judge
from agaa_tui.policy.line_check import check_line
from agaa_tui.policy.safe import only_reads, why_not_safe, why_step_not_safe
from tests.policy.cases import POSIX, WINDOWS, context, request, samples
from tests.policy.programs.listed import CASES

READS = [(case.shell, case.command) for case in CASES if case.outcome == "safe"]


def read(command, shell="bash", **fields):
    asked = request(command, workspace=POSIX if shell == "bash" else WINDOWS, **fields)
    return asked, check_line(asked, context(shell))


def reason(command, shell="bash", **fields):
    return why_not_safe(*read(command, shell, **fields), context(shell))


def shells(shell):
    """PowerShell is also what runs where no shell is set on Windows."""
    return (shell, None) if shell == "powershell" else (shell,)


def test_everything_else_asks_even_without_the_guard():
    # Only the guard tells the agent's scratch files from a whole project or conversation among them.
    others = [case for case in CASES if case.outcome != "safe" and "rm -rf ~/.gemini/" not in case.command]
    asks = [(each, case.command) for case in others for each in shells(case.shell)]
    assert [(shell, command) for shell, command in asks if not reason(command, shell)] == []


def test_nothing_that_the_guard_holds_as_a_change_is_safe():
    for sample in samples("guard") + samples("fresh") + samples("syntax"):
        checks = {finding.check for finding in read(sample["command"], sample["shell"])[1].findings}
        if checks - {"secrets"}:
            assert reason(sample["command"], sample["shell"]), sample["command"]


WRITING_ENDINGS = {
    "bash": (" > out", " >> out", " 2>out", " | tee out", "; touch a", " && mkdir a", "\nnpm i", " | sh"),
    "powershell": (" > out", " *>> out", " | Out-File out", "; ni a", " | % { $_.Delete() }", "\nnpm i"),
    "cmd": (" > out", " 2>>out", " & mkdir a", " && copy a b", " | a.bat"),
}
WRITING_FLAGS = {
    "sed": ("-i", "-i.bak", "--in-place", "--in", "-ni", "-e 'w out'"),
    "sort": ("-o out", "-oout", "-ro out", "--output=out", "--o out", "--compress-program=x"),
    "find": ("-delete", "-fprint out", "-fls out", "-exec touch {} +", "-ok touch {} ';'"),
    "rg": ("--pre x", "--pre=x", "--hostname-bin x"),
    "git": ("--output=out", "--output out", "--ext-diff", "-Ovim", "--edit", "--unset", "--delete"),
    "tree": ("-o out", "-ao out"),
    "awk": ("-i inplace", "-f a.awk", "-o"),
    "get-childitem": ("-OutVariable x", "-ov x", "-OutV:x"),
    "get-content": ("-OutVariable x", "-ErrorVariable x"),
}


def test_adding_a_writing_flag_redirect_or_part_never_leaves_a_command_safe():
    rng, flags_tried = random.Random(12), 0
    for shell, command in READS:
        other = rng.choice([text for each, text in READS if each == shell])
        ending = rng.choice(WRITING_ENDINGS[shell])
        changed = [command + each for each in WRITING_ENDINGS[shell]]
        changed += [f"{command}{ending}\n{other}", f"{other}\n{command}{ending}"]
        for step in read(command, shell)[1].steps:
            part = step.part
            written = [word.text for word in part.words]
            if step.wrapper or "--" in written or "-exec" in written:
                continue
            for flag in WRITING_FLAGS.get(part.program, ()):
                at = rng.choice((part.span[0] + len(written[0]), part.span[1]))
                changed.append(f"{command[:at]} {flag}{command[at:]}")
                flags_tried += 1
        assert [text for text in changed if not reason(text, shell)] == []
    assert flags_tried > 300


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sed -i s/a/b/ a", "sed -i is not known to only read"),
        ("git commit -m a", "git commit is not known to only read"),
        ("npm run build", "npm run build is not known to only read"),
        ("ls > a.txt", "it writes to a.txt"),
        ("cat /etc/hosts", "it reads /etc/hosts, which is not known to be in the workspace"),
        ("cat $f", "cat is given $f, which is only known when it runs"),
        ("echo 'a", "some of the command cannot be read"),
    ],
)
def test_the_reason_names_what_is_in_the_way(command, expected):
    assert reason(command) == expected


def test_a_read_asks_when_it_runs_outside_the_workspace():
    assert not reason("ls", folder=POSIX + "/src")
    for folder in ("/home/dev/other", "/home/dev/other/.git", "src/../../other", "$HOME", "…/a/../.."):
        assert reason("ls", folder=folder), folder
    assert reason("ls", folder="/home/dev/more...", source="hook")


def test_a_path_is_safe_only_if_the_command_that_waits_for_it_is():
    def action(cause):
        asked = request(POSIX + "/a.txt", "path", access="read", causes=(cause,))
        return judge(asked, (), context(mode="safe")).action

    assert (action("cat a.txt"), action("sed -i d a.txt")) == ("auto", "ask")


def test_each_step_is_judged_alone():
    _, line = read("git status && npm test && cat /etc/hosts")
    assert [not why_step_not_safe(step, line) for step in line.steps] == [True, False, False]
    assert [only_reads(step, line) for step in line.steps] == [True, False, True]


@pytest.mark.parametrize(
    ("kind", "subject", "access", "safe"),
    [
        ("path", POSIX + "/src/a.py", "read", True),
        ("path", "file://" + POSIX + "/a%20b.py", "read", True),
        ("path", POSIX + "/src/a.py", "write", False),
        ("path", POSIX + "/src/a.py", None, False),
        ("path", POSIX + "/../other/a.py", "read", False),
        ("path", POSIX + "-old/a.py", "read", False),
        ("path", "…/src/a.py", "read", False),
        ("path", "", "read", False),
        ("expand", "", None, True),
        ("url", "example.com", "read", False),
        ("mcp", "github/list_issues", None, False),
        ("edit", "a.py", None, False),
        ("retry", "", None, False),
    ],
)
def test_requests_that_are_not_commands(kind, subject, access, safe):
    assert (why_not_safe(request(subject, kind, access=access), None, context()) == "") == safe
