"""What a request would lose, as the user reads it, and the limits of looking."""

import json
import os
import sys
import threading

import pytest
from click.testing import CliRunner

from agaa_tui.cli.check import check
from agaa_tui.policy.looking.inquiry import MAX_QUESTIONS
from agaa_tui.ui.effects import effects
from agaa_tui.workspace import disk, facts
from tests.workspace.repositories import needs_git, new_repository, with_remote


@pytest.fixture
def shop(project):
    new_repository(project.folder, {"src/a.py": "a\n", "src/b.py": "b\n", ".gitignore": "*.db\n"})
    project.write("src/b.py", "new\nnewer\n")
    project.write("src/notes.md", "mine\n")
    project.write("local.db", "rows\n")
    return project


def commit(repository, message):
    repository.git("commit", "--allow-empty", "-m", message)
    return f"{repository.git('rev-parse', '--short', 'HEAD').decode().strip()} {message}"


@needs_git
@pytest.mark.parametrize(
    ("command", "sentence"),
    [
        ("rm -rf src", "Deletes 3 files, 2 of which git could not bring back: src/b.py, src/notes.md."),
        ("cd src && rm a.p?", "Deletes 1 file, which git could bring back: src/a.py."),
        ("find . -name '*.md' -delete", "May delete 1 file, which git could not bring back: src/notes.md."),
        ("rm -rf dist", "Deletes dist, which can be made again."),
        ("echo x > src/b.py", "Replaces src/b.py, which holds 10 bytes."),
        ("git clean -fd", "Deletes 1 untracked file, which git could not bring back: src/notes.md."),
        ("git clean -fX", "Deletes 1 ignored file, which git could not bring back: local.db."),
        ("git reset --hard", "Discards uncommitted changes in 1 file (2 lines added, 1 removed): src/b.py."),
        (
            "git -C src checkout -- b.py",
            "Discards uncommitted changes in 1 file (2 lines added, 1 removed): src/b.py.",
        ),
        ("git restore src/a.py", "It finds nothing to discard, as things are now."),
    ],
)
def test_a_delete_or_discard_says_what_it_takes(shop, command, sentence):
    assert shop.verdict(command).effects == (sentence,)


@needs_git
def test_the_list_of_files_starts_with_those_that_git_lacks(shop):
    [excerpt] = shop.verdict("rm -r src").excerpts
    assert excerpt.lines == (
        "src/b.py  (has changes that git lacks)",
        "src/notes.md  (not in git)",
        "src/a.py  (git has it)",
    )
    assert excerpt.marked == (0, 1)


@needs_git
def test_a_forced_push_first_says_what_it_drops(shop):
    other = with_remote(shop)
    theirs, mine = commit(other, "Fix the cart"), commit(shop, "Add prices")
    other.git("push")
    shop.git("fetch")
    assert shop.verdict("git push -f").effects == (
        f"Drops 1 commit from origin/main, as of the last fetch: {theirs}.",
        f"Pushes 1 commit to origin/main, the default branch: {mine}.",
    )
    assert shop.verdict("git push").effects == (
        f"Pushes 1 commit to origin/main, the default branch: {mine}.",
    )


@needs_git
def test_a_push_is_judged_by_the_branch_that_is_checked_out_by_then(shop):
    with_remote(shop)
    assert shop.verdict("git push").stopped_by == "no undo"
    assert shop.verdict("git checkout -b cart && git push -u origin HEAD").action == "auto"
    shop.git("checkout", "-b", "cart")
    assert shop.verdict("git push -u origin HEAD").action == "auto"
    for first in ("git checkout main", "git checkout -", "git branch -M main"):
        assert shop.verdict(f"{first} && git push origin HEAD").stopped_by == "no undo"


@needs_git
def test_no_secret_gets_into_the_effects(shop):
    token = "ghp_" + "a1B2" * 9
    commit(shop, f"Use {token}")
    verdict = shop.verdict(f"git push https://ann:{token}@example.com/shop.git main")
    assert verdict.effects
    assert token not in str((verdict.effects, verdict.excerpts))


@needs_git
def test_looking_runs_nothing_and_changes_nothing(shop, tmp_path):
    def everything():
        return {
            path: (path.stat().st_mtime_ns, path.read_bytes())
            for path in shop.folder.rglob("*")
            if path.is_file()
        }

    with_remote(shop)
    shop.git("stash", "store", shop.git("stash", "create").decode().strip())
    mark = tmp_path / "ran"
    leave_mark = f"touch '{mark.as_posix()}'; false"
    shop.write(".gitattributes", "* filter=f diff=d\n")
    for key in (
        "core.fsmonitor",
        "core.pager",
        "diff.external",
        "diff.d.textconv",
        "filter.f.clean",
        "remote.origin.receivepack",
    ):
        shop.git("config", key, leave_mark)
    shop.write(".git/index.lock", "")
    os.utime(shop.folder / "src/a.py", (1, 1))
    before = everything()
    for command in ("rm -r src", "git clean -fd", "git reset --hard HEAD", "git stash drop", "git push -f"):
        assert shop.verdict(command).effects[0].startswith(("Deletes", "Discards", "Drops")), command
    assert (mark.exists(), everything() == before) == (False, True)
    shop.git("status")
    assert mark.exists()


def test_without_git_nothing_could_be_brought_back(project):
    project.write("data/a.csv", "1\n")
    assert project.verdict("rm -r data").effects == (
        "Deletes 1 file, which git could not bring back: data/a.csv.",
    )


def test_counting_stops_at_its_limit_and_says_so(project, monkeypatch):
    monkeypatch.setattr(disk, "MAX_FILES", 3)
    for number in range(5):
        project.write(f"data/{number}.csv", "1\n")
    first, second = project.verdict("rm -r data").effects
    assert (first.startswith("Deletes at least 3 files"), "stopped at its limit" in second) == (True, True)
    assert project.verdict("grep -r a data", "safe").action == "ask"


def test_a_file_too_large_for_a_restore_point_is_asked_about(project):
    project.write("video.mp4", "x" * 101)
    project.write("a.md", "x" * 100)
    context = project.context(largest_restorable=100)
    requests = [
        project.request(each)
        for each in ("rm video.mp4", "cp a.md video.mp4", "rm a.md", "echo >> video.mp4")
    ]
    requests.append(project.request(project.folder / "video.mp4", "edit", overwrites=True))
    stops = [facts.examine(request, (), context).stopped_by for request in requests]
    assert stops == ["no undo", "no undo", None, None, "no undo"]


@pytest.mark.parametrize(
    "where", [{"remote": "ssh-remote"}, {"workspace": ""}, {"workspace": "/absent/shop"}]
)
def test_where_there_is_no_disk_the_text_is_judged_and_the_details_say_so(project, where):
    project.write("a.sh", "git push --force\n")
    project.write("notes.md", "mine\n")
    for command, action in (("bash a.sh", "auto"), ("rm -rf notes.md", "hold"), ("git clean -fd", "hold")):
        verdict = project.verdict(command, **where)
        assert (verdict.action, ["could not look" in each for each in verdict.effects]) == (action, [True])


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pipes among its files")
def test_a_pipe_is_never_opened(project):
    os.mkfifo(project.folder / "a.sh")
    verdict = project.verdict("bash a.sh")
    assert (verdict.action, verdict.reason) == ("ask", "a.sh could not be read: it is not a plain file")


def test_a_script_that_is_too_long_asks_and_a_compiled_program_does_not(project):
    project.write("a.js", "a = 1\n" * disk.MAX_SCRIPT_BYTES)
    (project.folder / "tool").write_bytes(b"\x7fELF" + bytes(disk.MAX_SCRIPT_BYTES))
    assert (project.verdict("node a.js").action, project.verdict("./tool").action) == ("ask", "auto")


def test_a_script_on_a_drive_that_does_not_answer_asks(project, monkeypatch):
    may_answer = threading.Event()
    project.write("a.sh", "ls\n")
    monkeypatch.setattr(facts, "TIME_LIMIT", 0)
    monkeypatch.setattr(disk, "read_bytes", lambda *_: may_answer.wait() and b"ls\n")
    verdict = project.verdict("bash a.sh")
    may_answer.set()
    assert (verdict.action, verdict.reason) == (
        "ask",
        "a.sh could not be read: the disk did not answer in time",
    )


def test_check_looks_at_a_workspace_that_exists(project):
    project.write("a.sh", "ls\ngit reset --hard\n")
    arguments = ["bash a.sh", "--auto", "--shell", "bash", "--workspace", str(project.folder)]
    assert "    2: git reset --hard" in CliRunner().invoke(check, arguments).output.splitlines()
    answer = json.loads(CliRunner().invoke(check, [*arguments, "--json"]).output)
    assert (answer["check"], answer["effects"][-1]) == ("git-work", "Runs a.sh, which has 2 lines.")


@needs_git
@pytest.mark.parametrize("first", ["git commit --amend -m Again", "git reset HEAD~1", "bash squash.sh"])
def test_a_forced_push_after_a_rewrite_does_not_say_that_nothing_is_dropped(shop, first):
    commit(shop, "Add prices")
    with_remote(shop)
    shop.write("squash.sh", "git rebase -i HEAD~1\n")
    assert shop.verdict("git push -f").effects[0].startswith("Drops 0 commits")
    assert shop.verdict(f"{first} && git push -f").effects[:2] == (
        "It first rewrites commits, and origin/main loses those that it has of them.",
        "Pushes to origin/main, the default branch.",
    )


@needs_git
def test_what_git_cannot_tell_is_said_and_not_guessed(shop):
    assert shop.verdict("git push -f origin main").effects == (
        "It is not known what origin/main would lose, as of the last fetch.",
        "Pushes to origin/main.",
    )
    for command, verb in (("git push -f origin $B", "push"), ("git restore $FILE", "discard")):
        assert shop.verdict(command).effects == (f"agaa-tui cannot tell beforehand what it would {verb}.",)
    assert "cannot tell" not in str(shop.verdict("B=main; git push -f origin $B").effects)


@needs_git
def test_a_deleted_branch_says_which_commits_go_with_it(shop):
    shop.git("checkout", "-b", "cart")
    mine = commit(shop, "Add prices")
    shop.git("checkout", "main")
    says = "that no other branch or tag has"
    assert shop.verdict("git branch -D cart").effects == (f"Deletes 1 commit {says}: {mine}.",)
    shop.git("branch", "copy", "cart")
    assert shop.verdict("git branch -D cart").effects == (f"Deletes 0 commits {says}.",)
    assert shop.verdict("git branch -D cart copy").effects == (f"Deletes 1 commit {says}: {mine}.",)


@needs_git
def test_a_repository_that_goes_is_named_in_place_of_gits_own_files(shop):
    new_repository(shop.folder / "tool", {"a.py": "a\n"})
    says = "Deletes the git repository in tool, with all that was never pushed."
    assert shop.verdict("rm -rf tool").effects == (
        says,
        "Deletes 1 file, which git could not bring back: tool/a.py.",
    )
    assert shop.verdict("rm -rf tool/.git").effects == (says,)
    assert [says in shop.verdict(f"git clean {flags}").effects for flags in ("-ffd", "-fd")] == [True, False]


@needs_git
def test_a_reset_also_loses_what_is_only_staged(shop):
    shop.git("add", "src/b.py")
    shop.write("src/b.py", "b\n")
    assert shop.verdict("git reset --hard").effects[0].endswith(": src/b.py.")


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("powershell", r"Remove-Item data\* -Include *.csv -Recurse"),
        ("bash", "rm data/**/old/*.csv"),
        ("bash", "find data -iname '*.CSV' -delete"),
        ("bash", "find dat* -name '*.csv' -delete"),
        ("cmd", "del /s /q a.csv"),
    ],
)
def test_a_delete_that_searches_leaves_out_no_file_that_it_would_find(project, shell, command):
    project.write("data/2024/old/a.csv", "1\n")
    project.write("data/notes.md", "1\n")
    assert project.verdict(command, shell=shell).effects == (
        "May delete 1 file, which git could not bring back: data/2024/old/a.csv.",
    )


def test_what_lies_behind_a_link_is_not_called_build_output(project):
    project.write("../papers/thesis.md", "mine\n")
    project.link("dist", project.home / "papers")
    assert project.verdict("rm -rf dist/").effects == (
        "Deletes 1 file, which git could not bring back: ~/papers/thesis.md.",
    )


def test_the_limit_of_names_counts_each_file_once(project):
    project.write("a.sh", "cat notes.md\n" * 2 * MAX_QUESTIONS)
    assert project.verdict("bash a.sh").action == "auto"
    project.write("a.sh", "".join(f"cat {number}.md\n" for number in range(2 * MAX_QUESTIONS)))
    assert project.verdict("bash a.sh").reason.endswith(f"it names more than {MAX_QUESTIONS} files")


def test_the_details_start_with_the_first_lines_that_are_held_and_then_what_is_lost(project):
    project.write("data/a.csv", "1\n")
    project.write("package.json", '{"scripts": {\n"tidy": "rm -r data && sh a.sh"}}')
    project.write("a.sh", "ls\n" + "sudo reboot\n" * 5)
    assert effects(project.verdict("npm run tidy")).plain.splitlines()[:4] == [
        "package.json:2 tidy: rm -r data && sh a.sh",
        "a.sh:2 sudo reboot",
        "a.sh:3 sudo reboot",
        "Deletes 1 file, which git could not bring back: data/a.csv.",
    ]
