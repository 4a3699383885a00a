"""The paths in a tool call, which may be those of another system."""

import ntpath
import os
import posixpath
import re
from pathlib import Path
from urllib.parse import unquote

from agaa_tui.workspace.restore.survey import why_no_project

LONGEST_PATH = 4096  # Following the links of a longer one would take long, and find no file.
_WINDOWS_PATH = re.compile(r"[A-Za-z]:|\\\\")  # C:\shop or \\server\shop
_FILE_URL = re.compile(r"file://(?:localhost)?(?:/(?=[a-z](?::|%3a)))?", re.I)  # file:///c%3A/shop
_HOME_OR_ABOVE = re.compile(r"(?:[a-z]:)?(?:/root|/(?:home|users)(?:/[^/]+)?)?/*|~/*", re.I)  # C:/Users/dev


def full_path(path: str, folder: str = "") -> str:
    """A path or a file URL as a path, starting from `folder` if it is relative."""
    if url := _FILE_URL.match(path):
        return unquote(path[url.end() :])
    if not path or not folder or path.startswith(("/", "\\", "~")) or _WINDOWS_PATH.match(path):
        return path
    system = ntpath if _WINDOWS_PATH.match(folder) else posixpath
    return str(system.normpath(system.join(folder, path)))


def is_inside(path: str, folder: str) -> bool:
    """From the text alone. Windows paths match with either slash and in any case."""
    system = ntpath if _WINDOWS_PATH.match(folder) else posixpath
    inner, outer = (system.normcase(system.normpath(each)).rstrip(system.sep) for each in (path, folder))
    return bool(path and folder) and (inner + system.sep).startswith(outer + system.sep)


def is_really_inside(path: str, folder: str) -> bool:
    """Also after following links, where the folder is on this machine."""
    if not is_inside(path, folder) or "\0" in path + folder or len(path) > LONGEST_PATH:
        return False
    return not os.path.isabs(folder) or is_inside(os.path.realpath(path), os.path.realpath(folder))


def can_be_a_project(folder: str) -> bool:
    """Not a home, a folder that holds one, one of the system's, or a path that depends on where we are."""
    folder = os.path.expanduser(folder)
    if os.path.isabs(folder) and (
        "\0" in folder or why_no_project(os.path.realpath(folder), str(Path.home()))
    ):
        return False
    is_whole = folder.startswith(("/", "~")) or _WINDOWS_PATH.match(folder)
    is_home = _HOME_OR_ABOVE.fullmatch(posixpath.normpath(folder.replace("\\", "/")))
    return bool(is_whole) and not is_home
