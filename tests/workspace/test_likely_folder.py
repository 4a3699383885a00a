"""A card shows only the last name of its folder, and the desktop app only the name of its project."""

import pytest

from agaa_tui.model import Rule
from agaa_tui.policy import judge
from tests.workspace.repositories import needs_git, new_repository

FORCE = "git push --force\n"


@pytest.fixture(params=["IDE", "app"])
def where(request, project):
    return {} if request.param == "IDE" else {"workspace": "", "project_folder": str(project.folder)}


def is_unseen(verdict):
    return ["could not look" in each for each in verdict.effects] == [True]


@pytest.mark.parametrize("shown", ["…/web", "~/…/web", "…\\web", "web"])
def test_the_script_of_the_folder_on_the_card_is_read(project, where, shown):
    project.write("a.sh", "ls\n")
    project.write("apps/web/a.sh", FORCE)
    project.write("node_modules/web/a.sh", "ls\n")
    verdict = project.verdict("bash a.sh", folder=shown, **where)
    assert verdict.reason.startswith("apps/web/a.sh line 1: ")
    assert "looked in apps/web" in verdict.effects[-1]
    assert project.verdict("bash a.sh", folder="…/my shop", **where).action == "auto"


@pytest.mark.parametrize("folders", [(), ("web", "old/web")])
def test_unless_one_folder_fits_none_is_looked_at(project, where, folders):
    for folder in (".", *folders):
        project.write(f"{folder}/notes", "mine\n")
    verdict = project.verdict("rm -rf notes", folder="…/web", **where)
    assert (verdict.action, is_unseen(verdict)) == ("hold", True)


def test_a_likely_folder_loosens_nothing_and_narrows_no_restore_point(project, where):
    project.write("web/notes", "mine\n")
    assert project.verdict("rm -rf notes", folder="…/web", **where).action == "hold"
    verdict = project.verdict("echo a > new.md", folder="…/web", **where)
    assert (verdict.may_change_files, verdict.changes_only) == (True, ())


def test_a_request_that_names_no_file_still_needs_no_facts(project, where):
    assert not judge(
        project.request("git status", folder="…/web", **where), (), project.context()
    ).needs_facts


def test_a_rule_for_a_folder_does_not_answer_a_project_that_is_known_by_its_name(project):
    rule = Rule("allow", command="bash a.sh", workspace=str(project.folder))
    app = {"workspace": "", "project_folder": str(project.folder)}
    actions = [project.verdict("bash a.sh", "manual", rules=[rule], **each).action for each in ({}, app)]
    assert actions == ["auto", "ask"]


@needs_git
def test_in_the_app_a_project_with_worktrees_is_looked_at_only_if_the_card_shows_its_folder(project):
    app = {"workspace": "", "project_folder": str(project.folder)}
    new_repository(project.folder, {"a.sh": FORCE})
    assert project.verdict("bash a.sh", **app).action == "hold"
    project.git("worktree", "add", "../cart")
    assert is_unseen(project.verdict("bash a.sh", **app))
    assert is_unseen(project.verdict("bash a.sh", folder=str(project.home / "cart"), **app))
    assert project.verdict("bash a.sh", folder=str(project.folder), **app).action == "hold"
