"""The files in released_0_1/ are as 04a704a wrote them. Never regenerate them.

The hook that it installed is kept with the hook's tests.
"""

import json
import shutil
from contextlib import closing
from pathlib import Path

from agaa_tui.config.edit import save_rules
from agaa_tui.config.load import load_config
from agaa_tui.ide.launch.products import IDE
from agaa_tui.ide.setup.argv_json import argv_file
from agaa_tui.model import Rule
from agaa_tui.store.history import Filter, History
from agaa_tui.store.kept_rules import read_kept_rules
from tests.store.decisions import decision, stored_subjects

STORED = Path(__file__).with_name("released_0_1")
SAVED_RULES = (
    Rule("allow", command=("npm test", "make")),
    Rule("allow", command="git commit", unless=("--amend", "--no-verify"), workspace="/srv/shop"),
    Rule("allow", exact="./sync.sh 'a b'", outside_sandbox=True),
    Rule("allow", host="docs.example.com", access="read"),
    Rule("hold", path="migrations/**"),
)


def test_the_config_means_the_same_and_takes_another_rule(tmp_path):
    path = Path(shutil.copy(STORED / "config.toml", tmp_path))
    config = load_config(path)
    assert config.rules == SAVED_RULES
    assert (config.safe, config.theme, config.guard.disable) == (True, "light", ("deploy",))
    assert (config.limits.reject_held_after_minutes, config.hook.auto_approve) == (30, False)
    save_rules(path, [Rule("mute", kind="plan")])
    assert load_config(path).rules == (*SAVED_RULES, Rule("mute", kind="plan"))
    assert path.read_bytes().startswith((STORED / "config.toml").read_bytes())


def test_the_history_is_read_and_continued(tmp_path):
    path = Path(shutil.copy(STORED / "history.db", tmp_path))
    with closing(History(path)) as history:
        [row] = history.page(Filter(held=True))
        history.record(decision("ls"))
    assert (row.id, row.time, row.workspace, row.waited) == (1, 1798000000.5, "/srv/shop", 4.5)
    assert (row.role, row.reason, row.source, row.via) == ("reject", "a force push", "hook", "command")
    assert stored_subjects(path) == ["git push --force", "设计.md", "ls"]


def test_the_kept_rules_are_read(paths):
    shutil.copy(STORED / "session-rules.json", paths.state)
    assert read_kept_rules(paths) == (
        Rule("allow", command=("pytest", "ruff check"), workspace=r"C:\work\shop"),
        Rule("hold", command="git push"),
        Rule("mute", kind="plan"),
    )


def test_the_record_of_setup_still_takes_its_change_back(machine, paths):
    [change] = json.loads((STORED / "setup.json").read_text("utf-8"))
    file = argv_file(IDE)
    file.parent.mkdir()
    file.write_bytes(change["after"].encode())
    (paths.state / "setup.json").write_text(json.dumps([change | {"path": str(file)}]), "utf-8")
    machine.run("setup", "--undo", "--yes")
    assert file.read_bytes() == b'// Flags for every start.\n{\n\t"enable-crash-reporter": true\n}\n'
