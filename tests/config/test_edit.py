import os
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agaa_tui.config.edit import append_table, delete_rule, replace_rule, save_rules, save_setting
from agaa_tui.config.load import ConfigError, load_config
from agaa_tui.config.profile import Card
from agaa_tui.model import Rule

EDITS = Rule("allow", kind="edit")
PUSHES = Rule("hold", command="git push")
NEW = Rule("allow", command="npm test", workspace=r"C:\temp\new")
TABLES = """\
# Mine
theme = "dark" # for the evening

# Edits are fine
[[rules]]
action = "Allow"
kind = "edit"

# Quiet, please
[notify]
bell = false

# But not this
[[rules]]
action = "hold"
command = "git push" # ever
"""
INLINE = """\
# Mine
theme = "dark" # for the evening
rules = [
  # Edits are fine
  { action = "Allow", kind = "edit" },
  # But not this
  { action = "hold", command = "git push" }, # ever
]

# Quiet, please
[notify]
bell = false
"""


@pytest.fixture
def path(tmp_path):
    folder = tmp_path / "settings"
    folder.mkdir()
    return folder / "config.toml"


def save_rule(path, rule):
    save_rules(path, [rule])


def comments(text):
    return [line[line.index("#") :] for line in text.splitlines() if "#" in line]


def test_the_first_save_creates_a_private_file(tmp_path):
    path = tmp_path / "new" / "config.toml"
    save_rule(path, NEW)
    save_rule(path, NEW)
    assert (
        path.read_text()
        == '[[rules]]\naction = "allow"\ncommand = "npm test"\nworkspace = \'C:\\temp\\new\'\n'
    )
    assert sys.platform == "win32" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("layout", [TABLES, INLINE, TABLES.replace("rules", "Rules").rstrip()])
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_edits_keep_comments_order_and_line_ends(path, layout, start, line_end):
    path.write_bytes((start + layout.replace("\n", line_end)).encode())
    save_rule(path, NEW)
    assert load_config(path).rules == (EDITS, PUSHES, NEW)
    save_setting(path, "theme", "light")
    save_setting(path, "auto", True)
    delete_rule(path, EDITS)

    config = load_config(path)
    assert (config.rules, config.theme, config.auto, config.notify.bell) == (
        (PUSHES, NEW),
        "light",
        True,
        False,
    )
    text = path.read_bytes().decode()
    assert comments(text) == comments(layout)
    assert f"# Quiet, please{line_end}[notify]" in text
    assert text.count("\n") == text.count(line_end)
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("layout", [TABLES, INLINE])
def test_rules_can_be_saved_after_the_last_was_deleted(path, layout):
    path.write_text(layout)
    for rule in (PUSHES, EDITS, NEW):
        delete_rule(path, rule)
    assert load_config(path).rules == ()
    save_rule(path, NEW)
    assert load_config(path).rules == (NEW,)


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(text=st.text("ab \"'\\#[]{},=é\x1b", min_size=1).map(str.strip).filter(bool))
def test_page_text_stays_one_value(tmp_path_factory, text):
    path = tmp_path_factory.mktemp("config") / "config.toml"
    for layout in (TABLES, INLINE):
        path.write_text(layout)
        save_rule(path, Rule("mute", label=text))
        assert load_config(path).rules == (EDITS, PUSHES, Rule("mute", label=text))


@pytest.mark.parametrize("broken", ["auto = True\n", "prots = []\n"])
def test_a_file_with_a_mistake_is_never_overwritten(path, broken):
    path.write_text(broken + TABLES)
    for edit in (save_rule, delete_rule):
        with pytest.raises(ConfigError):
            edit(path, EDITS)
    with pytest.raises(ConfigError):
        save_setting(path, "auto", True)
    assert path.read_text() == broken + TABLES


def test_a_mistake_is_never_saved(path):
    with pytest.raises(ConfigError, match="no rule can allow"):
        save_rule(path, Rule("allow", kind="quota"))
    with pytest.raises(ConfigError, match="unknown key"):
        save_setting(path, "colour", "red")
    assert not path.exists()


@pytest.mark.skipif(sys.platform == "win32", reason="Links and modes are those of POSIX.")
def test_a_link_stays_a_link_and_the_mode_is_kept(path, tmp_path):
    dotfile = tmp_path / "dotfile.toml"
    dotfile.write_text(TABLES)
    dotfile.chmod(0o644)
    path.symlink_to(dotfile)
    save_rule(path, NEW)
    assert path.is_symlink()
    assert NEW in load_config(dotfile).rules
    assert dotfile.stat().st_mode & 0o777 == 0o644


def test_a_full_disk_leaves_the_file_whole(path, full_disk):
    path.write_text(TABLES)
    with full_disk(20), pytest.raises(ConfigError, match="cannot be saved"):
        save_rule(path, NEW)
    assert path.read_text() == TABLES
    assert list(path.parent.iterdir()) == [path]


def test_a_read_only_file_is_respected(path):
    path.write_text(TABLES)
    path.chmod(0o444)
    with pytest.raises(ConfigError, match="read-only"):
        save_rule(path, NEW)
    assert path.read_text() == TABLES


def allow(command):
    return Rule("allow", command=command)


def test_rules_that_differ_in_one_key_are_saved_as_a_list(path):
    save_rules(path, [allow("ls"), allow("cat"), NEW, Rule("hold", command="cat"), allow("ls")])
    save_rule(path, allow("git status"))
    assert path.read_text().startswith(
        '[[rules]]\naction = "allow"\ncommand = ["ls", "cat", "git status"]\n\n'
    )
    assert load_config(path).rules[1:] == (NEW, Rule("hold", command="cat"))


def test_rules_that_differ_in_two_keys_stay_apart(path):
    rules = (
        Rule("allow", command="ls", workspace="shop"),
        Rule("allow", command="make", workspace="api"),
        Rule("allow", command="sed", workspace="api", access="read"),
        Rule("allow", command="ls", workspace="api", outside_sandbox=True),
        Rule("allow", kind="edit", label="Accept"),
        Rule("allow", kind="url", label="Allow"),
    )
    save_rules(path, rules)
    assert load_config(path).rules == rules


def test_a_long_list_is_wrapped_and_can_lose_an_item(path):
    names = [f"npm run task-{number}" for number in range(30)]
    save_rules(path, map(allow, names))
    delete_rule(path, allow(names.pop(3)))
    assert load_config(path).rules == (allow(tuple(names)),)
    lines = path.read_text().splitlines()
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("layout", [TABLES, INLINE])
def test_merging_and_replacing_keep_the_comments_and_the_place(path, layout):
    path.write_text(layout)
    save_rule(path, Rule("hold", command="make deploy"))
    replace_rule(path, EDITS, NEW)
    assert load_config(path).rules == (NEW, Rule("hold", command=("git push", "make deploy")))
    assert comments(path.read_text()) == comments(layout)
    assert "# Quiet, please\n[notify]" in path.read_text()
    with pytest.raises(ConfigError, match="no longer in the file"):
        replace_rule(path, EDITS, NEW)


def test_comments_inside_a_list_are_kept(path):
    layout = '[[rules]]\naction = "allow"\ncommand = [\n  "ls", # to look\n  # to test\n  "make test",\n]\n'
    path.write_text(layout)
    save_rule(path, allow("cat"))
    assert load_config(path).rules == (allow(("ls", "make test", "cat")),)
    assert comments(path.read_text()) == comments(layout)


@pytest.mark.parametrize("layout", [TABLES, INLINE])
def test_a_whole_command_is_saved_as_it_is(path, layout):
    rule = Rule("allow", exact="cat > a.toml <<'E'\n[[rules]]\n\tname = \"C:\\new\"\nE")
    path.write_text(layout)
    save_rule(path, rule)
    delete_rule(path, PUSHES)
    assert load_config(path).rules == (EDITS, rule)


@pytest.mark.parametrize(
    "layout",
    ["", TABLES, '[profile.labels]\nrun = ["Go"]\n', "[profile]\ncards = []\n", "profile.cards = []\n"],
)
def test_taught_cards_are_appended_once(path, layout):
    path.write_text(layout)
    cards = (
        Card("command", ("Run this?\nReally?", "{subject}"), "Yes"),
        Card("retry", ("Oops",), "Again", "No"),
    )
    for card in (*cards, cards[0]):
        append_table(path, "profile.cards", card)
    assert load_config(path).profile.cards == cards
    with pytest.raises(ConfigError, match="must contain"):
        append_table(path, "profile.cards", {"kind": "command", "texts": ["Run?"], "once": "Yes"})


def test_a_file_that_cannot_be_replaced_is_written_in_place(path, monkeypatch):
    def as_on_windows(draft, target):
        raise PermissionError(13, "Access is denied")

    if sys.platform != "win32":
        monkeypatch.setattr(os, "replace", as_on_windows)
    monkeypatch.setattr("agaa_tui.files.REPLACE_PAUSES", (0,))
    path.write_text(TABLES)
    with path.open("rb"):
        delete_rule(path, EDITS)
    assert load_config(path).rules == (PUSHES,)
    assert list(path.parent.iterdir()) == [path]


def test_the_file_is_never_saved_past_its_limit(path):
    path.write_text(TABLES)
    with pytest.raises(ConfigError, match="limit of 1 MB"):
        save_rule(path, Rule("allow", exact="a" * 1_000_000))
    assert path.read_text() == TABLES
