import contextlib
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest

NOBODY = 65534


@pytest.fixture
def ordinary_folder():
    """A folder in which file modes count. Root ignores them, so the test then runs as somebody else."""
    if sys.platform == "win32":
        pytest.skip("Windows has no POSIX file modes")
    is_root = os.geteuid() == 0
    folder = Path(tempfile.mkdtemp(dir="/tmp" if is_root else None))
    if is_root:
        os.chown(folder, NOBODY, -1)
        os.seteuid(NOBODY)
    yield folder
    if is_root:
        os.seteuid(0)
    folder.chmod(0o700)
    shutil.rmtree(folder)


@pytest.fixture
def full_disk():
    """A context in which the system refuses to let any file pass `size` bytes."""
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of a process's files")

    @contextlib.contextmanager
    def full(size=0):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return full
