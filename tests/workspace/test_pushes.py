"""Where a push would go. Each expectation is also put to git itself, with `--dry-run`."""

import time

import pytest

from agaa_tui.model.facts import Push
from agaa_tui.workspace.pushes import pushed
from tests.workspace.repositories import needs_git, new_repository, with_remote

pytestmark = needs_git


@pytest.fixture
def shop(tmp_path):
    shop = new_repository(tmp_path / "shop", {"a.txt": "a\n"})
    shop.other = with_remote(shop)
    return shop


def look(shop, *arguments, **fields):
    return pushed(
        Push(str(shop.folder), *arguments[:1], refspecs=arguments[1:], **fields), time.monotonic() + 60
    )


def commit(repository, message):
    repository.git("commit", "--allow-empty", "-m", message)


def subjects(commits):
    return [commit.partition(" ")[2] for commit in commits]


@pytest.mark.parametrize(
    ("setting", "arguments", "branches"),
    [
        ("push.default current", "", "cart"),
        ("push.default upstream", "", "main"),
        ("push.default upstream", "origin cart", "main"),
        ("push.default matching", "origin cart", "cart"),
        ("push.default simple", "origin HEAD", "cart"),
        ("push.default simple", "origin HEAD:main", "main"),
        ("push.default simple", "origin +cart:refs/heads/main cart:next", "main next"),
        ("push.default simple", "origin v1", "refs/tags/v1"),
    ],
)
def test_the_branches_are_those_that_git_would_write(shop, setting, arguments, branches):
    shop.git("checkout", "-b", "cart", "--track", "origin/main")
    commit(shop, "Add a cart")
    shop.git("tag", "v1")
    shop.git("config", *setting.split())
    rows = shop.git("push", "--dry-run", "--porcelain", *arguments.split()).decode().splitlines()
    by_git = [row.split("\t")[1].partition(":")[2].removeprefix("refs/heads/") for row in rows if "\t" in row]
    found = look(shop, *arguments.split())
    assert [update.name for update in found.updates] == branches.split() == by_git
    assert (found.remote, found.current, found.default) == ("origin", "cart", "main")
    assert [subjects(update.commits) for update in found.updates] == [["Add a cart"]] * len(by_git)


def test_the_commits_that_only_the_remote_has_are_those_of_the_last_fetch(shop):
    commit(shop, "Mine")
    commit(shop.other, "Fetched")
    shop.other.git("push")
    shop.git("fetch")
    commit(shop.other, "Not fetched")
    shop.other.git("push")
    [update] = look(shop).updates
    assert (subjects(update.commits), subjects(update.dropped), update.is_new) == (
        ["Mine"],
        ["Fetched"],
        False,
    )


def test_deleting_a_branch_drops_the_commits_that_no_other_has(shop):
    commit(shop, "Half done")
    shop.git("push", "origin", "HEAD:draft")
    [update] = look(shop, "origin", ":draft").updates
    assert (update.name, update.is_deleted, subjects(update.dropped)) == ("draft", True, ["Half done"])


def test_the_default_branch_is_the_one_that_the_remote_named(shop):
    shop.git("push", "origin", "HEAD:develop")
    shop.git("remote", "set-head", "origin", "develop")
    assert look(shop).default == "develop"
    assert look(shop, "elsewhere").default == ""


def test_no_branch_is_named_where_it_cannot_be_told(shop):
    assert look(shop, "origin", "refs/heads/*:refs/heads/*").updates == ()
    shop.git("checkout", "--detach")
    assert look(shop).updates == ()
    shop.git("checkout", "main")
    shop.git("config", "remote.origin.push", "HEAD:refs/heads/live")
    assert look(shop).updates == ()


def test_a_refspec_never_becomes_an_option_of_ours(shop, tmp_path):
    [update] = look(shop, "origin", "--output=../written:main").updates
    assert (update.name, update.commits, (tmp_path / "written").exists()) == ("main", None, False)
