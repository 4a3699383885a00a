import asyncio
import csv
import errno
import io
import json
import time
import unicodedata
from contextlib import closing

import pytest
from click.testing import CliRunner

from agaa_tui.cli.main import cli
from agaa_tui.store.history import History
from agaa_tui.store.paths import Paths
from tests.engine.scene import playing
from tests.store.decisions import decision


@pytest.fixture(autouse=True)
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("AGAA_HOME", str(tmp_path / "ours"))
    monkeypatch.delenv("COLUMNS", raising=False)
    return Paths.for_user().history


def store(*decisions):
    with closing(History(Paths.for_user().history)) as history:
        for each in decisions:
            history.record(each)


def run(*arguments, code=0):
    result = CliRunner().invoke(cli, ["history", *arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def exported(*arguments):
    return [json.loads(line) for line in run("--json", *arguments).stdout.splitlines()]


def test_without_a_history_nothing_is_created(path):
    assert "No decisions yet" in run().stderr
    assert exported() == []
    assert not path.parent.exists()


@pytest.mark.parametrize(
    ("arguments", "ids"),
    [
        ([], [1, 2, 3]),
        (["-n", "2"], [2, 3]),
        (["NPM", "test"], [1]),
        (["--kind", "Edit"], [2]),
        (["--by", "rule"], [3]),
        (["--outcome", "stale"], [3]),
        (["--window", "blog"], [2]),
        (["--project", "Blog"], [2]),
        (["--project", "blo"], []),
        (["--held"], [1]),
        (["--rejected"], [2]),
        (["--since", "90m"], [3]),
        (["--since", "2h 30m"], [2, 3]),
        (["--since", "3 Days ago"], [2, 3]),
        (["--since", "yesterday"], [2, 3]),
        (["--since", "2001-01-01"], [2, 3]),
        (["--since", "1970-01-02T00:00Z"], [1, 2, 3]),
    ],
)
def test_filters(arguments, ids):
    store(
        decision(time=900_000_000, verdict="hold"),
        decision("a.py", time=time.time() - 7200, kind="edit", window="blog", role="reject"),
        decision("ls", time=time.time(), by="rule", outcome="stale"),
    )
    assert [row["id"] for row in exported(*arguments)] == ids


def test_the_list_says_when_it_leaves_rows_out_and_an_export_has_all():
    store(*(decision(f"echo {number}") for number in range(60)))
    listed = run()
    assert len(listed.stdout.splitlines()) == 51
    assert listed.stdout.endswith("echo 59\n")
    assert "--limit 0" in listed.stderr
    assert len(exported()) == len(run("--limit", "0").stdout.splitlines()) - 1 == 60
    assert "No decision matches" in run("zebra").stderr


@pytest.mark.parametrize("form", [[], ["--json"], ["--csv"]])
def test_page_text_never_reaches_the_terminal_raw(form):
    raw = "\x1b[2J\x9b\u202e\r"
    store(decision(raw, window=raw, choice=raw, rule=raw))
    assert run(*form).stdout.removeprefix("\ufeff").replace("\n", "").isprintable()
    assert exported()[0]["subject"] == raw


def test_the_list_marks_where_a_line_of_the_subject_ends():
    store(decision("src\\new.py\nREADME.md", kind="edit"))
    assert run().stdout.endswith("src\\new.py ↵ README.md\n")


def test_the_current_folder_names_a_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store(decision(workspace=str(tmp_path)), decision(workspace=str(tmp_path / "other" / tmp_path.name)))
    assert [row["id"] for row in exported("--project", ".")] == [1]


def test_csv_cells_stay_text_whatever_the_separator():
    subjects = ["=1+1", " @SUM(A1)", "-rf", "+x", 'say "设", b;=1\n=2;" +3', "\t=1", "a; b"]
    store(*map(decision, subjects), decision(source="hook", via="key"))
    output = run("--csv").stdout_bytes
    assert output.startswith(b"\xef\xbb\xbfid,")
    text = output.decode("utf-8-sig").replace("\r\n", "\n")
    *rows, last = csv.DictReader(io.StringIO(text))
    assert [row["subject"] for row in rows] == [
        *(f"'{subject}" for subject in subjects[:4]),
        "say \"设\", b;'=1\n'=2;'\" +3",
        "\\t=1",
        "a; b",
    ]
    assert list(last) == list(exported()[0])
    assert list(last.items())[-3:] == [("waited", "0.0"), ("source", "hook"), ("via", "key")]
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=";") for cell in row]
    assert [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))] == []


@pytest.mark.parametrize("width", [40, 60, 80, 160])
def test_the_list_and_the_summary_fit_and_the_subject_gets_the_room(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    held = {"verdict": "hold", "reason": "it rewrites history " * 9, "role": "reject"}
    store(
        decision("git push --force origin " + "x" * 300, **held), decision("git push " + "设" * 99, by="rule")
    )
    for output in (run().stdout, run("--summary").stdout):
        for line in output.splitlines():
            assert sum(1 + (unicodedata.east_asian_width(char) == "W") for char in line) <= width
        assert "git push --force" in output
    assert ("OUTCOME" if width == 160 else "rejected") in run().stdout


@pytest.mark.parametrize(("number", "said"), [(errno.EINVAL, ""), (errno.ENOSPC, "cannot print the history")])
def test_output_that_cannot_be_written_is_no_traceback(monkeypatch, number, said):
    def refuse(*text):
        raise OSError(number, "refused")

    store(decision())
    monkeypatch.setattr("agaa_tui.cli.history.print", refuse, raising=False)
    assert run(code=1).stderr.removeprefix("Error: ").removesuffix(": refused\n") == said


def test_summary_follows_the_filters_and_the_saved_rules():
    store(*[decision(waited=30)] * 3, decision("ls", by="rule", window="blog"))
    assert "3 times  allow npm test" in run("--summary").stdout
    (summary,) = exported("--summary", "--window", "shop")
    assert (summary["approved_by_hand"], summary["approved_by_rule"], summary["total_wait"]) == (3, 0, 90)
    Paths.for_user().config.write_text('rules = [{ action = "allow", command = "npm test" }]')
    assert "npm test" not in run("--summary").stdout


async def test_the_summary_asks_the_running_instance_what_still_waits():
    async with playing(mode="auto") as scene:
        await scene.show("git push origin feature")
        await scene.show("git push --force")
        (summary,) = await asyncio.to_thread(exported, "--summary")
        (project,) = summary["projects"]
        assert (summary["held"], summary["waiting"], summary["approved_by_rule"]) == (1, 1, 1)
        assert [each["id"] for each in project["waiting"]] == [scene.listed("git push --force").id]
        assert [each["subject"] for each in project["worth_a_look"]] == ["git push origin feature"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["--since", "01/02/2026"], "not a time"),
        (["--since", "3 months"], "not a time"),
        (["--csv", "--json"], "cannot be combined"),
        (["--summary", "-n", "3"], "--since"),
    ],
)
def test_wrong_usage(arguments, said):
    assert said in run(*arguments, code=2).stderr


def test_a_damaged_file_is_explained(path):
    path.parent.mkdir()
    path.write_text("not a database" * 99)
    assert f"{path} is damaged" in run(code=2).stderr
