"""Names every file and folder of ours."""

import os
import stat
import sys
from pathlib import Path

from msgspec import Struct

APP = "agaa-tui"


class Paths(Struct, frozen=True):
    """Where one user's config, history, log and locks are."""

    config: Path
    state: Path
    log: Path
    runtime: Path  # Locks and the addresses of running instances.

    @classmethod
    def for_user(cls) -> "Paths":
        if home := os.environ.get("AGAA_HOME"):
            return cls.under(Path(home), runtime=_runtime_folder())
        import platformdirs

        folders = platformdirs.PlatformDirs(APP, appauthor=False)
        return cls(
            config=_as_editors_see_it(folders.user_config_path / "config.toml"),
            state=folders.user_state_path,
            log=_as_editors_see_it(folders.user_log_path / f"{APP}.log"),
            runtime=_runtime_folder(),
        )

    @classmethod
    def under(cls, folder: Path, runtime: Path | None = None) -> "Paths":
        folder = _absolute(folder)
        return cls(folder / "config.toml", folder, folder / f"{APP}.log", runtime or folder / "run")

    @property
    def themes(self) -> Path:
        return self.config.parent / "themes"

    @property
    def history(self) -> Path:
        return self.state / "history.db"

    @property
    def pause_marker(self) -> Path:
        return self.state / "paused"

    @property
    def own_folders(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys((self.config.parent, self.state, self.log.parent, self.runtime)))


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def _as_editors_see_it(file: Path) -> Path:
    """Python from the Microsoft Store keeps what it writes to AppData in a LocalCache folder of its own."""
    real = Path(os.path.realpath(file))
    return real if "LocalCache" in real.parts else file


def _runtime_folder() -> Path:
    """One folder for a user whatever the environment says, or two instances could both click."""
    if chosen := os.environ.get("AGAA_RUNTIME_DIR"):
        return _absolute(Path(chosen))
    if sys.platform == "win32":
        import platformdirs

        return platformdirs.user_data_path(APP, appauthor=False) / "run"
    return Path(f"/tmp/{APP}-{os.getuid()}")


def private_folder(path: Path) -> Path:
    """Creates the folder for its owner alone. Raises OSError if it is a link, or somebody else's."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    status = path.lstat()
    if stat.S_ISLNK(status.st_mode):
        raise PermissionError(f"{path} is a link, and must be a folder of your own")
    if sys.platform != "win32":
        if status.st_uid != os.geteuid():
            raise PermissionError(f"{path} belongs to another user")
        if status.st_mode & 0o077:
            path.chmod(stat.S_IMODE(status.st_mode) & 0o700)
    return path


def private_file(path: Path) -> Path:
    """Creates the file, empty and for its owner alone, unless it is there."""
    # Not opened if it exists: closing any handle of a file drops this process's SQLite locks on it.
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
    return path
