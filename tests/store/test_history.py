import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from agaa_tui.store.history import MAX_TEXT, Filter, History, HistoryError, decision_json
from tests.store.decisions import decision, stored_subjects


@pytest.fixture
def history(tmp_path):
    opened = History(tmp_path / ("state #1 100%" + "?" * (sys.platform != "win32")) / "history.db")
    yield opened
    opened.close()


def test_a_row_is_committed_on_return_and_completed_later(history):
    row = history.record(decision(outcome="unconfirmed", reason="a rule allows it"))
    reader = History.read_only(history.path)
    assert reader.page(Filter()) == [row]
    history.complete(row.id, "confirmed")
    assert [(each.outcome, each.reason) for each in reader.page(Filter())] == [("confirmed", row.reason)]
    history.complete(row.id, "stale", "it changed")
    assert [(each.outcome, each.reason) for each in reader.page(Filter())] == [("stale", "it changed")]
    reader.close()


def test_a_confirmed_row_can_become_unconfirmed_again(history):
    row = history.record(decision(source="hook", via="command"))
    history.complete(row.id, "unconfirmed", "the card came back")
    (stored,) = history.page(Filter())
    assert (stored.outcome, stored.source, stored.via) == ("unconfirmed", "hook", "command")


def test_other_threads_read_while_rows_are_written(history):
    reader = History.read_only(history.path)
    with ThreadPoolExecutor(3) as threads:
        pages = [(history.record(decision()).id, threads.submit(reader.page, Filter())) for _ in range(30)]
        assert all(page.result()[0].id >= written for written, page in pages)


def test_files_hold_no_secret(history):
    secret = "TOKEN=hunter2 deploy"
    row = history.record(decision(secret, rule=secret, choice=secret, reason=secret, label=secret))
    history.complete(row.id, "stale", secret)
    assert row.subject == "TOKEN=*** deploy"
    assert b"hunter2" not in history.path.read_bytes() + history.path.with_name("history.db-wal").read_bytes()


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_files_are_private(history):
    history.record(decision())
    for file in (history.path.parent, *history.path.parent.iterdir()):
        assert file.stat().st_mode & 0o077 == 0


def test_any_page_text_can_be_stored(history):
    history.record(decision("a\ud83d\0b\x1b\n'; DROP TABLE decisions; --"))
    history.record(decision("x" * 1_000_000))
    assert stored_subjects(history.path) == [
        "a\\ud83d\\x00b\x1b\n'; DROP TABLE decisions; --",
        "x" * (MAX_TEXT - 1) + "…",
    ]


@pytest.mark.parametrize(
    ("wanted", "ids"),
    [
        (Filter(), [3, 2, 1]),
        (Filter(text="TEST npm"), [1]),
        (Filter(text="ÜBER"), [2]),
        (Filter(text="%"), [3]),
        (Filter(text="_"), []),
        (Filter(text="' OR 1=1 --\ud83d"), []),
        (Filter(kind="edit"), [2]),
        (Filter(by="rule"), [3]),
        (Filter(outcome="external"), [2]),
        (Filter(window="CAFÉ"), [2]),
        (Filter(since=20), [3, 2]),
        (Filter(since=20, kind="command"), [3]),
        (Filter(project="CAFÉ"), [2]),
        (Filter(project="caf"), []),
        (Filter(project="api"), [3]),
        (Filter(project="c:/code/api/"), [3]),
        (Filter(project="/elsewhere/api"), []),
        (Filter(held=True), [1]),
        (Filter(rejected=True), [3]),
    ],
)
def test_filters(history, wanted, ids):
    history.record(decision("npm test", time=10, verdict="hold", role="reject", outcome="stale"))
    history.record(decision("über.md", time=20, kind="edit", by="ide", outcome="external", window="Café"))
    history.record(decision("echo 100%", time=30, by="rule", role="reject", workspace="C:\\code\\api"))
    assert [row.id for row in history.page(wanted)] == ids
    assert [row.id for row in history.in_order(wanted)] == ids[::-1]


def test_pages_do_not_shift_when_rows_arrive(history):
    for number in range(5):
        history.record(decision(str(number)))
    first = history.page(Filter(), limit=2)
    history.record(decision("new"))
    second = history.page(Filter(), before=first[-1].id, limit=2)
    assert [row.subject for row in first + second] == ["4", "3", "2", "1"]


def test_only_the_newest_rows_are_kept(history):
    for number in range(1010):
        history.record(decision(str(number)))
    assert stored_subjects(history.path) == [str(number) for number in range(1010)]
    history.max_rows = 3
    for subject in "abcd":
        history.complete(history.record(decision(subject, outcome="unconfirmed")).id, "confirmed")
    assert stored_subjects(history.path) == ["b", "c", "d"]


def test_a_reader_creates_nothing_and_sees_a_file_that_comes_later(tmp_path):
    path = tmp_path / "later" / "history.db"
    reader = History.read_only(path)
    assert reader.page(Filter()) == []
    with pytest.raises(HistoryError, match="reading only"):
        reader.record(decision())
    assert not path.parent.exists()
    writer = History(path)
    row = writer.record(decision())
    assert reader.page(Filter()) == [row]
    writer.close()
    reader.close()


def test_json_has_the_public_fields():
    fields = decision_json(decision(time=1_800_000_000.25))
    assert {"time", "window", "kind", "label", "subject", "by", "rule", "choice", "outcome"} <= set(fields)
    moment = datetime.fromisoformat(fields["time"])
    assert moment.tzinfo is not None
    assert moment.timestamp() == 1_800_000_000.25
