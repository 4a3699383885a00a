import os
from pathlib import Path

import pytest

from agaa_tui.demo.stage import has_display, staged
from agaa_tui.demo.story import load_story


def test_the_home_is_the_demos_own_and_goes_with_it(scratch_home):
    with staged(load_story(), window=False, browser=False) as stage:
        home = Path.home()
        assert not home.is_relative_to(scratch_home)
        assert all(folder.is_relative_to(home) for folder in stage.paths.own_folders)
    assert (Path.home(), home.exists()) == (scratch_home, False)


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a shell script")
def test_a_browser_that_does_not_start_is_named_and_the_story_plays_without(monkeypatch, tmp_path):
    broken = tmp_path / "chrome"
    broken.write_text("#!/bin/sh\necho libnss3 is missing\nexit 1\n")
    broken.chmod(0o700)
    monkeypatch.setenv("AGAA_BROWSER", str(broken))
    with staged(load_story(), window=True) as stage:
        assert "libnss3 is missing" in stage.note
        assert stage.sources[0].name == "demo"


@pytest.mark.skipif("sys.platform != 'linux'")
def test_a_display_out_of_reach_gives_a_headless_browser(monkeypatch, tmp_path):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    assert not has_display()
    monkeypatch.setenv("WAYLAND_DISPLAY", str(tmp_path / "nowhere"))
    with staged(load_story(), window=has_display()) as stage:
        assert "headless" in stage.note
        assert stage.sources[0].name == "pages"
