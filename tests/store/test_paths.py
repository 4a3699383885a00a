import os
import sys
from pathlib import Path

import pytest

from agaa_tui.store.paths import Paths, private_folder

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX modes or symbolic links")


def test_agaa_home_holds_every_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AGAA_HOME", "mine")
    paths = Paths.for_user()
    assert paths.config == tmp_path / "mine" / "config.toml"
    files = (paths.themes, paths.history, paths.log, paths.pause_marker)
    assert {file.parent for file in files} == {tmp_path / "mine"}
    assert not (tmp_path / "mine").exists()


def test_the_current_folder_is_never_the_default(tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(project)
    monkeypatch.setenv("AGAA_HOME", "")
    paths = Paths.for_user()
    assert all(folder.is_absolute() and not folder.is_relative_to(project) for folder in paths.own_folders)
    assert {paths.config.parent, paths.history.parent, paths.log.parent} <= set(paths.own_folders)


def test_the_config_is_named_where_store_python_really_keeps_it(tmp_path, monkeypatch):
    monkeypatch.delenv("AGAA_HOME")
    usual = Paths.for_user().config
    for folder, is_redirected in (("Packages/Python/LocalCache/Local", True), ("dotfiles", False)):
        real = tmp_path / folder / "config.toml"
        monkeypatch.setattr(os.path, "realpath", lambda file, real=real: str(real))
        assert Paths.for_user().config == (real if is_redirected else usual)


def test_only_its_own_variable_moves_the_runtime_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("AGAA_RUNTIME_DIR", raising=False)
    usual = Paths.for_user().runtime
    for name in ("AGAA_HOME", "HOME", "TMPDIR", "XDG_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "elsewhere"))
    assert Paths.for_user().runtime == usual
    monkeypatch.setenv("AGAA_RUNTIME_DIR", str(tmp_path))
    assert Paths.for_user().runtime == tmp_path


@posix_only
def test_a_private_folder_is_closed_to_others(tmp_path):
    assert private_folder(tmp_path / "a" / "b").stat().st_mode & 0o777 == 0o700
    (tmp_path / "a").chmod(0o777)
    assert private_folder(tmp_path / "a").stat().st_mode & 0o777 == 0o700


@posix_only
def test_a_link_is_refused(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path)
    with pytest.raises(OSError, match="is a link"):
        private_folder(tmp_path / "link")


def test_the_folder_of_another_user_is_refused(ordinary_folder):
    with pytest.raises(OSError, match="another user"):
        private_folder(Path("/usr"))
