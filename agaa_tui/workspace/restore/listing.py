"""Lists one folder with the marks of its files, as fast as the system can. A point spends its time here."""

import os
import stat
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from agaa_tui.workspace.restore.entries import LEADS_ELSEWHERE, marks_of

Marks = tuple[int, ...]
_FOLDER = stat.S_IFDIR >> 12


def read_folder(folder: str, most: int) -> tuple[list[bytes], list[Marks], list[int]]:
    """The names but `.git`, their marks, and where among them the folders are. Raises OSError."""
    if sys.platform == "win32":
        found = list(islice(_entries_on_windows(folder), most + 1))
        _check_count(len(found), most)
        folders = [at for at, (_, _, is_folder) in enumerate(found) if is_folder]
        return [os.fsencode(name) for name, _, _ in found], [marks for _, marks, _ in found], folders
    else:  # noqa: RET505
        names = os.listdir(os.fsencode(folder))
        _check_count(len(names), most)
        if b".git" in names:
            names.remove(b".git")
        lstat, handle, marks = os.lstat, os.open(folder, os.O_RDONLY | os.O_DIRECTORY), []
        try:
            for name in names.copy():
                try:
                    marks.append(marks_of(lstat(name, dir_fd=handle)))
                except FileNotFoundError:
                    del names[len(marks)]
        finally:
            os.close(handle)
        return names, marks, [at for at, mark in enumerate(marks) if mark[3] >> 12 == _FOLDER]


def _check_count(count: int, most: int) -> None:
    if count > most:
        raise OSError(0, f"it has more than {most:,} files")


if sys.platform == "win32":
    import ctypes
    from ctypes import wintypes

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateFileW.restype = wintypes.HANDLE
    _LIST, _SHARE_ALL, _EXISTING, _OF_A_FOLDER, _FULL_INFO = 1, 7, 3, 0x02000000, 14
    _NO_MORE_FILES = (18, 2)
    _RECORD = struct.Struct("<I20xqqq8xIII")  # FILE_FULL_DIR_INFO, up to the name.
    # A listing shows a file as it was when it was last closed, and to ask each file is slow.
    _OFTEN_KEPT_OPEN = ("db", ".sqlite", ".sqlite3", "wal", "journal", ".log", ".jsonl", ".csv", ".dat")

    def _entries_on_windows(folder: str) -> Iterator[tuple[str, Marks, bool]]:
        """`os.scandir` lacks the time of change, which alone shows a write that keeps size and date."""
        opened = _kernel.CreateFileW(folder, _LIST, _SHARE_ALL, None, _EXISTING, _OF_A_FOLDER, None)
        handle, buffer = wintypes.HANDLE(opened), ctypes.create_string_buffer(65_536)
        if opened == wintypes.HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            if not os.path.isdir(folder):
                raise NotADirectoryError(folder)
            while _kernel.GetFileInformationByHandleEx(handle, _FULL_INFO, buffer, len(buffer)):
                records, at, step = buffer.raw, 0, 1
                while step:
                    step, written, changed, size, attributes, length, tag = _RECORD.unpack_from(records, at)
                    name = records[at + _RECORD.size : at + _RECORD.size + length].decode(
                        "utf-16-le", "surrogatepass"
                    )
                    at += step
                    marks: Marks = (size, written, changed, attributes)
                    if name.lower().endswith(_OFTEN_KEPT_OPEN):
                        with suppress(OSError):
                            marks += marks_of(os.lstat(os.path.join(folder, name)))
                    is_link = attributes & stat.FILE_ATTRIBUTE_REPARSE_POINT and tag & LEADS_ELSEWHERE
                    if name not in (".", "..", ".git"):
                        yield name, marks, bool(attributes & stat.FILE_ATTRIBUTE_DIRECTORY and not is_link)
            if ctypes.get_last_error() not in _NO_MORE_FILES:
                raise ctypes.WinError(ctypes.get_last_error())
        finally:
            _kernel.CloseHandle(handle)
