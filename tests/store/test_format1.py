"""The files in format1/ are as the first release wrote them. Never regenerate them."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from agaa_tui.config.load import load_config
from agaa_tui.model import Rule
from agaa_tui.store.history import Filter, History
from tests.store.decisions import decision, stored_subjects

STORED = Path(__file__).with_name("format1")


def test_the_config_still_means_the_same():
    config = load_config(STORED / "config.toml")
    assert (config.ports, config.discover, config.auto) == ((9444, 9555), False, True)
    assert config.rules == (
        Rule("allow", command="npm test", workspace=r"C:\work\shop"),
        Rule("hold", kind="edit", path="migrations/**"),
        Rule("allow", host="docs.example.com"),
        Rule("allow", tool="search"),
        Rule("mute", label="Proceed"),
    )
    assert (config.timings.retry_delay, config.limits.history_rows) == (3, 5000)
    assert config.notify.command == ("notify-me", "--quiet")
    assert (config.profile.labels.resume, config.profile.selectors.root) == (("Weiter",), (".panel",))


def test_the_history_is_read_and_continued(tmp_path):
    path = Path(shutil.copy(STORED / "history.db", tmp_path))
    with closing(History(path)) as history:
        assert history.page(Filter(by="rule")) == [
            decision(
                id=1,
                time=1790000000.5,
                workspace="/srv/shop",
                by="rule",
                rule="allow command npm test",
                verdict="auto",
                reason="a rule allows it",
                waited=0.25,
            )
        ]
        history.record(decision("ls"))
    assert stored_subjects(path) == ["npm test", "git push --force", "a.py\n设计.md", "ls"]


def test_a_reader_changes_nothing_and_follows_the_migration(tmp_path):
    path = Path(shutil.copy(STORED / "history.db", tmp_path))
    reader = History.read_only(path)
    assert [(row.source, row.via) for row in reader.page(Filter())] == [("page", "")] * 3
    assert path.read_bytes() == (STORED / "history.db").read_bytes()
    with closing(History(path)) as history:
        row = history.record(decision(source="hook", via="key"))
    assert reader.page(Filter(), limit=1) == [row]


def test_the_first_release_goes_on_writing_to_a_migrated_file(tmp_path):
    path = Path(shutil.copy(STORED / "history.db", tmp_path))
    with closing(sqlite3.connect(path, isolation_level=None)) as released:
        columns = ", ".join(
            f'"{row[1]}"' for row in released.execute("PRAGMA table_info(decisions)").fetchall()[1:]
        )
        History(path).close()
        released.execute(f"INSERT INTO decisions ({columns}) SELECT {columns} FROM decisions WHERE id = 1")
        assert released.execute("PRAGMA user_version").fetchone() == (1,)
    assert stored_subjects(path)[3:] == ["npm test"]
