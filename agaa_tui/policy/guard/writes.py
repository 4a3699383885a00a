"""Programs that write, move or re-own files, and where each takes its targets from."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, Inspector, for_programs, shorten, with_text
from agaa_tui.policy.guard.files import deleting, moving_away, replacing, writing
from agaa_tui.policy.guard.names import is_in_git_folder
from agaa_tui.policy.guard.patterns import hold
from agaa_tui.policy.guard.selections import HERE, cmdlet_paths, with_input
from agaa_tui.policy.parts import Word
from agaa_tui.policy.shells.scripts import sed_only_prints

# Programs that write to every operand, with their flags that take a value.
_WRITES_OPERANDS = {
    "tee sponge dos2unix unix2dos mkfifo mknod": "",
    "touch": "-d -t -r --date --reference",
    "mkdir": "-m --mode",
    "truncate": "-s --size -r --reference",
    "fallocate": "-l --length -o --offset",
    "black isort rustfmt": "--config -l --line-length",
    "vi vim nvim nano ed ex": "-c",
}
# Programs that write to the value of a flag.
_OUTPUT_FLAGS = {
    "curl": "-o --output --output-dir -D --dump-header -c --cookie-jar",
    "wget": "-O --output-document -P --directory-prefix -o --output-file",
    "aria2c": "-d --dir -o --out",
    "unzip": "-d",
    "7z 7za sort shuf iconv pandoc base64 gpg gcc g++ cc c++ clang clang++ rustc go dotnet": "-o --output",
    "openssl": "-out -keyout",
    "ssh-keygen pg_dump": "-f --file",
    "patch": "-o --output -d --directory",
    "find": "-fprint -fprint0 -fprintf -fls",
    "git": "--output --output-directory",
    "pip": "--target --prefix --root",
    "tsc": "--outDir --outFile",
}
# Cmdlets: the parameters that name what is written, and its position if it is not named.
_CMDLET_TARGETS = {
    "set-content add-content clear-content out-file tee-object new-item export-csv export-clixml set-item "
    "clear-item set-acl start-transcript rename-item": ("path literalpath filepath", slice(1)),
    "expand-archive compress-archive start-bitstransfer": ("destinationpath", slice(1, 2)),
    "invoke-webrequest invoke-restmethod": ("outfile", None),
}
_DOTNET_WRITES = """writealltext writealllines writeallbytes appendalltext appendalllines create createtext
    openwrite setattributes"""
# The commands `w FILE` and `e COMMAND`, and the flags of `s` that do the same.
SED_REACHES_OUT = re.compile(
    r"(?:^|[;{])\s*+(?:[\d$,]*|/[^/\n]*/|s(?:/(?:\\.|[^/\\\n])*){2}/[gpi\d]*)\s*+([wWe])(?: +|$)(.*)", re.M
)
_REPLACES = ("set-content", "clear-content", "out-file", "tee-object")
_REMOTE = re.compile(r"[^/\\]{2,}:")


def _operands(valued: str) -> Inspector:
    def inspect(call: Call) -> Findings:
        cmd = call.part.shell == "cmd"
        targets = with_input(call, call.windows_operands() if cmd else call.operands(valued))
        yield from writing(call, targets)
        if call.program in ("tee", "sponge", "truncate") and not call.has("-a --append"):
            yield from replacing(call, targets)

    return inspect


def _flag_values(flags: str) -> Inspector:
    return lambda call: writing(call, call.values(flags))


def _cmdlet(names: str, positions: slice | None) -> Inspector:
    def inspect(call: Call) -> Findings:
        paths = call.parameter(names, positions)
        targets = [word for word in paths if not re.match("(?:env|variable):", word.text, re.I)]
        piped = not paths and call.program in ("clear-content", "rename-item", "set-acl")
        if piped:
            targets = with_input(call, [], piped=True)
        if not call.only_pretends():
            yield from writing(call, with_input(call, targets))
            if call.program in _REPLACES and not call.has("-Append -NoClobber"):
                yield from replacing(call, targets)

    return inspect


def sources_and_destination(call: Call) -> tuple[list[Word], list[Word]]:
    if call.program.endswith("-item"):
        paths, destination = cmdlet_paths(call), call.parameter("destination")
        if not destination and (len(paths) > 1 or call.part.fed_by):
            named = call.parameter("path literalpath")
            paths, destination = (paths[:-1], paths[-1:]) if paths != named else (paths, [])
        return with_input(call, paths, piped=not paths), destination
    if call.program in ("copy", "move", "xcopy", "robocopy") or call.program.startswith("["):
        paths = call.windows_operands()
        return paths[:1], paths[1:2] or [HERE]
    if call.program in ("rsync", "scp"):
        paths = call.operands("-e --rsh --exclude --include --filter --exclude-from -i -o -P -F -J")
    else:
        paths = call.operands("-t --target-directory -S --suffix -m --mode -o --owner -g --group")
        if folder := call.values("-t --target-directory"):
            return with_input(call, paths), folder
    if len(paths) < 2 and not call.part.more_arguments:
        return paths, []
    return with_input(call, paths[:-1]), paths[-1:]


def _into(sources: list[Word], folders: list[Word]) -> list[Word]:
    """The destination, and the `.git` or `hooks.json` that a source of that name would replace in it."""
    brought = [re.search(r"(?:^|[/\\])((?<=.)\.git|hooks\.json)[/\\]*$", word.text) for word in sources]
    return folders + [
        with_text(word, f"{word.text}/{name[1]}") for word in folders for name in brought if name
    ]


def _copy(call: Call) -> Findings:
    sources, destination = sources_and_destination(call)
    if call.program == "rsync" and call.has("-n --dry-run"):
        return
    if call.program in ("scp", "rsync") and destination and _REMOTE.match(destination[0].text):
        yield Finding("write-outside", f"{call.program} writes files on another machine")
    elif not call.only_pretends():
        yield from writing(
            call, _into(sources, destination or (sources if call.program == "install" else []))
        )
        if not call.has("-n --no-clobber"):
            yield from replacing(call, destination)


def _move(call: Call) -> Findings:
    if call.only_pretends():
        return
    sources, destination = sources_and_destination(call)
    yield from moving_away(call, sources)
    yield from writing(call, _into(sources, destination))
    yield from replacing(call, destination)
    yield from _onto_one_name(call, sources, destination)
    zones = {call.locate(word).zone for word in destination}
    if "null" in zones:
        yield from deleting(call, sources, recursive=True)
    elif "temp" in zones:
        everything = [word for word in sources if call.locate(word).below in ("", "*")]
        yield from deleting(call, everything, recursive=True)


def _onto_one_name(call: Call, sources: list[Word], destination: list[Word]) -> Findings:
    """If the folder is missing, Windows renames each file to that name in turn, and only the last is left."""
    overwrites = call.program == "move" or (call.program == "move-item" and call.has("-Force"))
    if overwrites and any(word.wildcard for word in sources):
        for word in destination:
            is_folder = (
                word.text.endswith(("/", "\\", ".")) or call.locate(word).path in call.places.looked_for
            )
            if not is_folder:
                reason = (
                    f"moves many files to {shorten(word.text)}; if that is no folder, all but one are lost"
                )
                yield Finding("delete-tree", reason)


def _sed_script(call: Call) -> Findings:
    for script in call.values("-e --expression") or call.operands()[:1]:
        if not sed_only_prints(script.text):
            for found in SED_REACHES_OUT.finditer(script.text):
                if found[1] != "e":
                    yield from writing(call, [with_text(script, found[2])])
                elif found[2]:
                    yield from call.nested(found[2], "bash")
                else:
                    yield Finding("unreadable", "sed runs the lines that it reads as commands")


def _link(call: Call) -> Findings:
    paths = call.windows_operands()[:1] if call.program == "mklink" else call.operands()[1:][-1:] or [HERE]
    return writing(call, call.values("-t --target-directory") or paths)


def _in_place(call: Call) -> Findings:
    if any(re.match(r"-[a-zE0-9]{0,4}i|--in-?place", flag) for flag in call.flags) or "inplace" in call.texts:
        scripts = call.values("-e -f --expression --file")
        paths = [word for word in call.operands() if word.text not in ("", "inplace") and word not in scripts]
        yield from writing(call, with_input(call, paths if scripts else paths[1:]), "edits")


def _formatter(call: Call) -> Findings:
    if call.has("-w -i --write --fix") or call.texts[:1] == ["format"]:
        yield from writing(call, with_input(call, call.operands("-c --config --ignore-path")), "edits")


def _key_pair(call: Call) -> Findings:
    if not call.values("-f") and not call.has("-l -F -y"):
        yield from writing(call, [Word("~/.ssh")])


def _dd(call: Call) -> Findings:
    return writing(
        call, [with_text(word, word.text[3:]) for word in call.words if word.text.startswith("of=")]
    )


def _tar(call: Call) -> Findings:
    old_style = call.texts[0] if call.texts and call.texts[0].isalpha() else ""
    if "x" in old_style or call.has("-x --extract"):
        yield from writing(call, call.values("-C --directory") or [HERE], "unpacks into")
    elif "c" in old_style or call.has("-c -r -u --create"):
        yield from writing(call, call.words[1:2] if "f" in old_style else call.values("-f --file"))


def _zip(call: Call) -> Findings:
    return writing(call, call.operands()[:1])


def _compress(call: Call) -> Findings:
    if not call.has("-c -l -t --stdout --list --test"):
        yield from writing(call, with_input(call, call.operands()), "replaces")


def _permissions(call: Call) -> Findings:
    paths = call.operands()
    mode_is_flag = any(re.fullmatch(r"-[rwxia]+", flag) for flag in call.flags) and call.program in (
        "chmod",
        "chattr",
    )
    targets = with_input(call, paths if mode_is_flag or call.values("--reference") else paths[1:])
    yield from writing(call, targets, "changes the permissions of")


def _windows_permissions(call: Call) -> Findings:
    changes = call.has("/grant /deny /remove /reset /setowner /inheritance /g /p /e /f") or any(
        re.fullmatch(r"[+-][a-z]", text, re.I) for text in call.texts
    )
    if changes:
        paths = [word for word in call.windows_operands() if not word.text.startswith(("+", "-"))]
        yield from writing(call, paths[:1], "changes the permissions of")


def _rename(call: Call) -> Findings:
    return moving_away(call, call.windows_operands()[:1] if call.part.shell == "cmd" else call.operands()[1:])


def _argument(index: int) -> Inspector:
    return lambda call: writing(call, call.words[index : index + 1])


def _new_item_name(call: Call) -> Findings:
    names = [word for word in call.parameter("name") if ".." in word.text or is_in_git_folder(word.text)]
    return writing(call, names if call.parameter("path", slice(1)) else call.parameter("name"))


INSPECTORS = [
    *(
        entry
        for names, valued in _WRITES_OPERANDS.items()
        for entry in for_programs(names, _operands(valued))
    ),
    *(entry for names, flags in _OUTPUT_FLAGS.items() for entry in for_programs(names, _flag_values(flags))),
    *(entry for names, where in _CMDLET_TARGETS.items() for entry in for_programs(names, _cmdlet(*where))),
    *for_programs("cp install rsync scp ditto copy xcopy robocopy copy-item [io.file]::copy", _copy),
    *for_programs("mv move move-item [io.file]::move [io.directory]::move", _move),
    *for_programs("ln mklink", _link),
    *for_programs("sed gsed perl ruby yq awk gawk", _in_place),
    *for_programs("sed gsed", _sed_script),
    *for_programs("gzip gunzip bzip2 bunzip2 xz unxz", _compress),
    *for_programs("chmod chown chgrp chattr chflags setfacl", _permissions),
    *for_programs("icacls cacls takeown attrib", _windows_permissions),
    *for_programs("ren rename", _rename),
    *for_programs("dd dcfldd", _dd),
    *((f"[io.file]::{method}", _argument(0)) for method in _DOTNET_WRITES.split()),
    ("[io.directory]::createdirectory", _argument(0)),
    (".downloadfile", _argument(1)),
    ("md", _operands("")),
    ("new-item", _new_item_name),
    *for_programs("prettier eslint biome ruff gofmt clang-format", _formatter),
    *hold(
        "write-outside",
        "changes settings or files that all your projects share",
        {
            "npm pnpm yarn pip": "config set|delete|unset",
            "conda mamba": "env remove, remove --all",
            "gh": "auth logout",
        },
    ),
    ("ssh-keygen", _key_pair),
    ("tar", _tar),
    ("zip", _zip),
]
