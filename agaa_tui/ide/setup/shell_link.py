"""Reads and writes a Windows shortcut through IShellLinkW, which takes any Unicode text."""

import contextlib
import ctypes
import sys
import uuid
from collections.abc import Iterator
from ctypes import byref, c_int, c_ulong, c_void_p

assert sys.platform == "win32"

_SHELL_LINK = uuid.UUID("00021401-0000-0000-c000-000000000046").bytes_le
_I_SHELL_LINK_W = uuid.UUID("000214f9-0000-0000-c000-000000000046").bytes_le
_I_PERSIST_FILE = uuid.UUID("0000010b-0000-0000-c000-000000000046").bytes_le
_IN_PROCESS = 1
_LONGEST_TEXT = 32_768

# The place of each method in the table of its interface.
_QUERY_INTERFACE, _RELEASE = 0, 2
_GET_PATH, _GET_ARGUMENTS, _SET_ARGUMENTS = 3, 10, 11
_LOAD, _SAVE = 5, 6


def _call(interface: c_void_p, method: int, *arguments: object) -> None:
    """Raises OSError if the method fails."""
    table = ctypes.cast(interface, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
    kinds = (type(each) if isinstance(each, c_int | c_ulong) else c_void_p for each in arguments)
    ctypes.WINFUNCTYPE(ctypes.HRESULT, c_void_p, *kinds)(table[method])(interface, *arguments)


@contextlib.contextmanager
def _loaded(path: str) -> Iterator[tuple[c_void_p, c_void_p]]:
    """The shortcut's IShellLinkW and IPersistFile."""
    link, file = c_void_p(), c_void_p()
    with contextlib.ExitStack() as stack:
        ctypes.oledll.ole32.CoInitialize(None)
        stack.callback(ctypes.windll.ole32.CoUninitialize)
        ctypes.oledll.ole32.CoCreateInstance(_SHELL_LINK, None, _IN_PROCESS, _I_SHELL_LINK_W, byref(link))
        stack.callback(_call, link, _RELEASE)
        _call(link, _QUERY_INTERFACE, _I_PERSIST_FILE, byref(file))
        stack.callback(_call, file, _RELEASE)
        _call(file, _LOAD, path, c_ulong(0))
        yield link, file


def read_shortcut(path: str) -> tuple[str, str]:
    """Its target and its arguments. Raises OSError."""
    target, arguments = (ctypes.create_unicode_buffer(_LONGEST_TEXT) for _ in range(2))
    with _loaded(path) as (link, _):
        _call(link, _GET_PATH, target, c_int(_LONGEST_TEXT), None, c_ulong(0))
        _call(link, _GET_ARGUMENTS, arguments, c_int(_LONGEST_TEXT))
    return target.value, arguments.value


def write_arguments(path: str, arguments: str) -> None:
    """Raises OSError."""
    with _loaded(path) as (link, file):
        _call(link, _SET_ARGUMENTS, arguments)
        _call(file, _SAVE, path, c_int(True))


def known_folder(csidl: int) -> str:
    """Where Windows keeps that folder, also when OneDrive has moved it. Empty if there is none."""
    folder = ctypes.create_unicode_buffer(_LONGEST_TEXT)
    ctypes.windll.shell32.SHGetFolderPathW(None, csidl, None, 0, folder)
    return folder.value
