"""From the installed hook to the commands, each in a process of its own."""

import pytest

from agaa_tui.hook.status import hook_status
from tests.hook.antigravity import HookRun, call, command, install
from tests.support.product import run, run_json
from tests.support.waiting import wait_until


@pytest.mark.slow
@pytest.mark.parametrize("has_instance", [True, False])
def test_a_script_and_an_overwrite_are_told_and_undone(project, paths, watch, has_instance):
    project.write("notes.md", "mine\n")
    project.write("app.py", "uncommitted\n")
    before, where = project.tree(), {"workspacePaths": [project.root], "cwd": project.root}
    install()
    if has_instance:
        watch("--auto")
        wait_until(lambda: hook_status(paths).instance_replies)
    answer = {"decision": "auto_approve" if has_instance else "allow"}
    assert HookRun(command("make clean", **where)).finish() == answer
    project.remove("notes.md")
    overwrite = {"TargetFile": str(project.folder / "app.py"), "CodeContent": "new\n", "Overwrite": True}
    assert HookRun(call("write_to_file", overwrite, **where)).finish() == answer
    project.write("app.py", "new\n")
    edit, script = run_json("changes", cwd=project.folder)
    assert (script["subject"], [file["path"] for file in script["files"]]) == ("make clean", ["notes.md"])
    assert edit["subject"].endswith("app.py")
    for step in (script, edit):
        run("undo", step["id"], "--yes", cwd=project.folder)
    assert project.tree() == before
