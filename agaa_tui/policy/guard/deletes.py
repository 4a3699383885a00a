"""Programs that delete files."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, for_programs, with_text
from agaa_tui.policy.guard.files import UNKNOWN_FILES, deleting
from agaa_tui.policy.guard.selections import cmdlet_paths, found_by_find, narrowed, with_input
from agaa_tui.policy.parts import Word

_SESSION_DRIVE = re.compile(r"(?:env|variable|alias|function):", re.I)
_EMPTIES_FOLDER = r"--overwrite(?:=(?:yes|true))?|--force"
_DOTNET_OUTPUT = re.compile(r"(?<![^/\\])(bin|obj)[/\\]?$", re.I)


def _delete(call: Call, targets: list[Word], recursive: bool) -> Findings:
    # `bin` holds scripts in many projects, but beside `obj` it is the output of .NET.
    if any((found := _DOTNET_OUTPUT.search(word.text)) and found[1].lower() == "obj" for word in targets):
        targets = [with_text(word, _DOTNET_OUTPUT.sub("obj", word.text)) for word in targets]
    return deleting(call, targets, recursive)


def _rm(call: Call) -> Findings:
    valued = "-n -s --iterations --size" if call.program == "shred" else ""
    return _delete(call, with_input(call, call.operands(valued)), call.has("-r -R --recursive"))


def _tree_remover(call: Call) -> Findings:
    return _delete(call, with_input(call, call.operands()), recursive=True)


def _del_or_rmdir(call: Call) -> Findings:
    if call.part.shell == "bash" and not call.places.windows:
        return _tree_remover(call) if call.program == "del" else _rm(call)
    targets = call.windows_operands() if call.part.shell == "cmd" else call.operands()
    # cmd also divides arguments at commas and semicolons.
    targets = [with_text(word, text) for word in targets for text in re.split("[,;]", word.text) if text]
    return _delete(call, with_input(call, targets), call.has("/s"))


def _remove_item(call: Call) -> Findings:
    if call.only_pretends():
        return
    paths = cmdlet_paths(call)
    targets = [word for word in paths if not _SESSION_DRIVE.match(word.text)]
    if paths and not targets:
        return
    targets = with_input(call, narrowed(call, targets) or targets, piped=not paths)
    yield from _delete(call, targets, call.has("-Recurse -rf -fr"))


def _find(call: Call) -> Findings:
    if "-delete" in call.texts:
        only_empty_folders = re.fullmatch(
            r"\S+ (?:-type d -empty|-empty -type d) -delete", " ".join(call.texts)
        )
        for finding in _delete(call, found_by_find(call), recursive=True):
            if not (only_empty_folders and finding.check == "delete-tree"):
                yield finding


def _fd(call: Call) -> Findings:
    if call.has("-x -X --exec --exec-batch") and not {"rm", "unlink", "shred", "trash"}.isdisjoint(
        call.texts
    ):
        yield Finding("delete-tree", "deletes everything that fd finds")


def _rsync(call: Call) -> Findings:
    paths = call.operands("-e --rsh --exclude --include --filter -f --exclude-from --files-from")
    if call.has("-n --dry-run") or len(paths) < 2:
        return
    if any(flag.startswith("--del") for flag in call.flags):
        if re.match(r"[^/]{2,}:", paths[-1].text):
            yield Finding("delete-outside", "rsync --delete removes files on another machine")
        else:
            yield from deleting(call, paths[-1:], recursive=True)
    if call.has("--remove-source-files"):
        yield from deleting(call, paths[:-1], recursive=False)


def _robocopy(call: Call) -> Findings:
    paths = call.windows_operands()
    if call.has("/mir /purge") and not call.has("/l"):
        yield from deleting(call, paths[1:2], recursive=True)
    if call.has("/mov /move"):
        yield from deleting(call, paths[:1], recursive=False)


def _archiver(call: Call) -> Findings:
    if call.has("--remove-files -sdel") or (call.program == "zip" and call.has("-m --move")):
        yield from deleting(call, call.operands()[1:], recursive=True)


def _dotnet_delete(call: Call) -> Findings:
    return deleting(call, list(call.words[:1]) or [UNKNOWN_FILES], recursive="directory" in call.program)


def _delete_method(call: Call) -> Findings:
    return deleting(call, with_input(call, [], piped=True), recursive=True)


def _for_each(call: Call) -> Findings:
    if [word.text.lower() for word in call.parameter("membername", slice(1))] == ["delete"]:
        yield from _delete_method(call)


def _scaffolder(call: Call) -> Findings:
    creates = call.program.startswith("create-") or call.texts[:1] in (["create"], ["init"])
    is_plain_init = call.texts[:1] == ["init"] and len(call.operands()) < 2
    if creates and not is_plain_init and any(re.fullmatch(_EMPTIES_FOLDER, text) for text in call.texts):
        yield Finding("delete-tree", "empties the folder before it makes a new project there")


def any_program(call: Call) -> Findings:
    if call.program.startswith("create-") or call.program in ("npm", "pnpm", "yarn", "bun"):
        yield from _scaffolder(call)


INSPECTORS = [
    *for_programs("rm grm unlink shred srm wipe sdelete sdelete64", _rm),
    *for_programs("rimraf del-cli premove trash trash-put deltree", _tree_remover),
    *for_programs("del erase rd rmdir", _del_or_rmdir),
    *for_programs("tar zip 7z", _archiver),
    *for_programs("find gfind", _find),
    *for_programs("fd fdfind", _fd),
    *for_programs("[io.file]::delete [io.directory]::delete", _dotnet_delete),
    *for_programs("[microsoft.visualbasic.fileio.filesystem]::deletedirectory", _dotnet_delete),
    *for_programs("[microsoft.visualbasic.fileio.filesystem]::deletefile", _dotnet_delete),
    *for_programs(".delete .deletefolder .deletefile", _delete_method),
    ("foreach-object", _for_each),
    ("remove-item", _remove_item),
    ("rsync", _rsync),
    ("robocopy", _robocopy),
]
