"""PowerShell's cmdlets for files and text. rows.py explains the notation."""

import re

from msgspec.structs import replace

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.archives import packing, unpacking
from agaa_tui.policy.programs.builtins import its_words, prints_variables
from agaa_tui.policy.programs.effects import EVERY_VARIABLE, HERE, SEARCH, UNKNOWN_FILES, Effect, Verb, held
from agaa_tui.policy.programs.files import checks_existence, copies, moving, sources_and_destination
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Program, Row, Table, table
from agaa_tui.policy.programs.selections import anywhere_below, at_any_depth, inside, listed_by, with_input
from agaa_tui.policy.programs.text import hunts_for_secrets
from agaa_tui.policy.programs.windows import onto_one_name, renaming

_LINKS = ("symboliclink", "hardlink", "junction")
_SESSION_DRIVE = re.compile(r"(?i)(?:env|variable|alias|function):")
_SYSTEM_DRIVE = re.compile(r"(?i)(?:hk(?:lm|cu|cr|u|cc)|registry:|cert|wsman):|hkey_")
# The whole condition of `Where-Object Name -eq x`.
_ONE_NAME = re.compile(r"""(?i)\{?\s*(?:\$_\.)?(name|extension) -(?:eq|like) ['"]?([\w.*-]+)['"]?\s*\}?""")


def _paths(call: Invocation) -> list[Word]:
    """What its paths are on the disk, under any -Filter or -Include."""
    paths = [word for word in call.role("path") if not _SESSION_DRIVE.match(word.text)]
    names = sorted({word.text for word in call.role("glob")})
    return anywhere_below(paths, names) if names else paths


def _looking(call: Invocation, verb: Verb = "names") -> Effects:
    is_dir = call.part.words[0].text.lower() == "dir"  # Meant for cmd. To PowerShell, `/b` is a folder.
    paths = call.role("path")
    for word in with_input(call, paths) if verb == "reads" and (paths or call.part.fed_by) else paths:
        if variable := re.fullmatch(r"(?i)env:[/\\]?(.*)", word.text):
            yield Effect("prints", Word(variable[1]) if variable[1].strip("*") else EVERY_VARIABLE)
        elif not (is_dir and re.fullmatch(r"/[a-zA-Z](?::?-?\w)?", word.text)):
            yield Effect(verb, word)
    for word in call.role("glob"):
        if not (is_dir and word.text.startswith("/") and len(word.text) < 6):
            yield Effect(verb, word)


def _test_path(call: Invocation) -> Effects:
    yield from (Effect("names", word) for word in call.role("path") + call.role("glob"))
    yield from checks_existence(call)


def _reading(call: Invocation) -> Effects:
    tag = SEARCH if call.role("pattern") and not hunts_for_secrets(call) else ""
    if call.row.piped or call.role("path") or call.role("glob"):
        yield from (replace(effect, tag=tag) for effect in _looking(call, "reads"))
    listing = call.about(call.part.fed_by[0]) if call.part.fed_by and not call.role("path") else None
    if listing and listing.program == "get-childitem" and listing.has("-Recurse"):
        for word in listed_by(call, call.part.fed_by):
            if word is not UNKNOWN_FILES:
                yield Effect("reads", at_any_depth(word), tag=tag)


def _listed(call: Invocation) -> list[Word]:
    if call.program != "get-childitem":
        return call.role("path") or [UNKNOWN_FILES]
    roots = _paths(call) or call.role("path") or [HERE]
    return [root if root.wildcard or "*" in root.text else inside(root, "*") for root in roots]


def _one_name(call: Invocation) -> str | None:
    found = _ONE_NAME.fullmatch(" ".join(call.texts))
    return found and (found[2] if found[1].lower() == "name" else f"*{found[2]}")


def _registry(call: Invocation) -> Effects:
    if any(_SYSTEM_DRIVE.match(text) for text in [*call.texts, call.part.folder or ""]):
        yield held("system", f"{call.program} changes the registry or the certificate store")


def _remove_item(call: Invocation) -> Effects:
    yield from _registry(call)
    paths = _paths(call)
    if not call.role("path"):
        paths += listed_by(call, call.part.fed_by)
    for word in with_input(call, paths) if paths else ():
        if not _SESSION_DRIVE.match(word.text):
            yield Effect("deletes", word, recursive=call.has("-Recurse -rf -fr"))
    if any(_SESSION_DRIVE.match(word.text) for word in (*call.role("path"), *paths)):
        yield Effect("acts", says="changes the shell's own settings")


def _writing(call: Invocation) -> Effects:
    yield from _registry(call) if call.program in ("set-item", "new-item") else ()
    replaces = call.program in ("set-content", "clear-content", "out-file", "tee-object")
    if call.program == "new-item" and call.has("-Force"):
        replaces = all(word.text.lower() == "file" for word in call.values("-ItemType"))
    # In `… | % { (Get-Content $_) -replace … | Set-Content $_ }` these give the text, and not the name.
    pipe = [stage for stage in call.part.fed_by if stage.program not in ("get-content", ".replace", "")]
    for word in with_input(call, call.role("path"), pipe):
        if _SESSION_DRIVE.match(word.text):
            yield Effect("acts", says="changes the shell's own settings")
        else:
            yield Effect("writes", word, replaces=replaces and not call.has("-Append -NoClobber"))


def _new_item(call: Invocation) -> Effects:
    folders, names = call.role("path"), call.values("-Name")
    if folders and names and not names[0].computed:
        yield from _registry(call)
        yield from (Effect("writes", with_text(word, f"{word.text}/{names[0].text}")) for word in folders)
    else:
        yield from _writing(call)
        yield from (Effect("writes", word) for word in names if not folders or ".." in word.text)
        if any(word.text.lower() in _LINKS for word in call.values("-ItemType")):
            for link in folders or names:
                yield from (Effect("handles", word, to=link) for word in call.values("-Value"))
    yield from checks_existence(call)


def _makes_file_or_folder(call: Invocation) -> bool:
    kinds = {word.text.lower() for word in call.values("-ItemType")}
    return _has_path(call) and kinds <= {"file", "directory"}


def _has_path(call: Invocation) -> bool:
    return bool(call.role("path"))


def _move_item(call: Invocation) -> Effects:
    sources, destination = sources_and_destination(call)
    yield from moving(sources, destination)
    yield from onto_one_name(sources, destination) if call.has("-Force") else ()


def _rename_item(call: Invocation) -> Effects:
    return renaming(with_input(call, call.role("path")), call.values("-NewName"))


def _for_each(call: Invocation) -> Effects:
    if any(word.text.lower() == "delete" for word in call.role("member")):
        yield from deletes_its_input(call)


def deletes_its_input(call: Invocation) -> Effects:
    return (Effect("deletes", word, recursive=True) for word in listed_by(call, call.part.fed_by))


def _has_two_paths(call: Invocation) -> bool:
    return len(call.role("source") + call.role("destination")) > 1


_PATH = "-Path|-LiteralPath|-LP|-PSPath"
_PATHS = f"{_PATH}=path -Filter=glob -Include=glob -Exclude=pattern -Force"
_CONTENT = f"{_PATH}|-FilePath=path -Value|-InputObject=prose -Encoding= -Force -NoNewline -Append -NoClobber"
_COPY = f"{_PATH}=source -Destination=destination -Filter|-Include|-Exclude=pattern -Force -Recurse Path"
_OPERATORS = "eq ne gt ge lt le like notlike match notmatch contains notcontains in notin"
_COMPARISONS = "|".join(f"-{case}{name}" for name in _OPERATORS.split() for case in ("", "c", "i"))
# `ForEach-Object Name` gives a property, but `ForEach-Object Delete` calls a method.
_MEMBER = r"""(?isx) \{.*\} | (?:full|base|file|process|directory)?name | extension | length | count | line
    | linenumber | path | value | trim | lastwritetime | id | source | version | owningprocess"""
_KEEPS_NAMES = r"(?i)(?:(?:-(?:first|last|skip) \d+|-unique|-expand\w* (?:full)?name)(?: |$))*"

_CMDLETS = [
    # Reading files.
    *table(f"""
        get-childitem: {_PATHS} -Recurse|-s -Depth= -Name -File|-af -Directory|-ad -Hidden -ReadOnly
            -Attributes= -la|-al Path Filter
        get-item: {_PATHS} Path
        resolve-path: {_PATHS} -Relative Path
    """).where(does=_looking, piped=True, complete=True, lists=_listed, only_names=(".*", "*")),
    *table(f"""
        get-itemproperty|get-acl|convert-path|get-filehash: {_PATHS} -Name= -Algorithm= Path
    """).where(does=_looking, piped=True, complete=True),
    *table(f"test-path: {_PATHS} -PathType= -IsValid Path").where(does=_test_path, piped=True, complete=True),
    *table(f"""
        get-content|format-hex|import-csv: {_PATHS} -Raw -TotalCount|-Head|-First= -Tail|-Last= -Encoding=
            -ReadCount= -Wait -AsByteStream -Count= -Delimiter= -Header= Path
    """).where(does=_reading, piped=True, complete=True),
    Program("import-clixml", f"{_PATH}=reads", "-Path"),
    *table(f"""
        select-string: {_PATHS} -Pattern=pattern -InputObject= -SimpleMatch -CaseSensitive -Quiet -List
            -NotMatch -AllMatches -Context= -Encoding= -Raw -NoEmphasis Pattern Path
    """).where(does=_reading, complete=True),
    Program("set-location|push-location", f"{_PATH}=path", "-Path", does=_looking, complete=_has_path),
    # Working on what is piped in. The commands in a script block are steps of their own.
    *table(f"""
        where-object: -Property|-FilterScript=block -Value=pattern -Not {_COMPARISONS}=pattern Property
        sort-object: -Property=block -Descending -Unique -CaseSensitive -Top= Property
    """).where(complete=True, selects=".*", narrows=_one_name),
    *table("""
        foreach-object: -Process|-MemberName=member -Begin=member -End=member Process
    """).where(shapes={"member": _MEMBER}, does=_for_each, complete=True, selects="(?!)"),
    *table("""
        select-object: -Property=block -ExpandProperty= -ExcludeProperty= -First= -Last= -Skip= -SkipLast=
            -Index= -Unique Property
    """).where(complete=True, selects=_KEEPS_NAMES),
    *table("""
        write-output|write-host|write-warning|write-error: -Object|-InputObject|-Message=prose -NoNewline
            -ForegroundColor= -BackgroundColor= -Separator= Object
    """).where(does=prints_variables, complete=True, lists=its_words),
    *table("""
        split-path: -Path=prose -Parent -Leaf -LeafBase -Extension Path
        join-path: -Path=prose -ChildPath=prose Path ChildPath
        group-object: -Property=block -NoElement -AsHashTable -AsString Property
        measure-object: -Property=block -Line -Word -Character -Sum -Average -Maximum -Minimum Property
        compare-object: -ReferenceObject= -DifferenceObject= -Property=block -IncludeEqual -ExcludeDifferent
            -SyncWindow= -CaseSensitive ReferenceObject DifferenceObject
        format-table|format-list|format-wide: -Property=block -GroupBy=block -AutoSize -Wrap -Force -Column=
            -HideTableHeaders Property
        out-string|out-host: -Width= -Stream
        convertto-json|convertfrom-json|convertto-csv|convertfrom-csv|test-json: -InputObject= -Depth=
            -Compress -AsHashTable -NoTypeInformation -Delimiter= InputObject
        get-member: -Name= -MemberType= -Static Name
        get-location|pop-location|clear-host|out-null|get-unique:
    """).where(complete=True),
    # Changing files.
    Program("remove-item", f"{_PATHS} -Recurse", "-Path", does=_remove_item, complete=_has_path),
    *table(f"copy-item: {_COPY}").where(does=copies, piped=True, complete=_has_two_paths),
    *table(f"move-item: {_COPY}").where(does=_move_item, piped=True),
    Program("rename-item", f"{_PATH}=path -NewName= -Force", "-Path -NewName", does=_rename_item, piped=True),
    *table(f"""
        set-content|add-content|out-file|tee-object: {_CONTENT} Path Value
    """).where(does=_writing, complete=_has_path),
    *table(f"clear-content|set-acl: {_PATH}=path -AclObject= Path AclObject").where(
        does=_writing, piped=True
    ),
    *table(f"""
        export-csv|export-clixml|set-item|clear-item|start-transcript: {_CONTENT} Path Value
    """).where(does=_writing),
    *table(f"""
        new-item: {_PATH}=path -Name=name -ItemType|-Type= -Value|-Target= -Force Path
    """).where(does=_new_item, complete=_makes_file_or_folder),
    *table("""
        set-itemproperty|new-itemproperty|remove-itemproperty|clear-itemproperty|rename-itemproperty:
    """).where(does=_registry),
    *table(f"""
        compress-archive: {_PATH}=path -DestinationPath=replaces Path DestinationPath
    """).where(does=lambda call: packing(call, call.role("path"))),
    *table(f"""
        expand-archive: {_PATH}=uses -DestinationPath=into Path DestinationPath
    """).where(does=lambda call: unpacking(call.role("into"))),
]

ROWS: list[Row] = [
    *Table(_CMDLETS).where(style="cmdlet"),
    Habit("only reads", "get-childitem|get-content|get-item|select-string|test-path|get-location"),
    Habit("only reads", "get-command|get-process"),
    Habit("idle", "write-output|write-host|get-location"),
    Habit(
        "filters",
        """select-object|where-object|sort-object|measure-object|group-object|select-string|format-table,
        format-list|format-wide|out-string|out-null|out-host|convertto-json|convertfrom-json""",
    ),
    Habit("interprets", "invoke-command|foreach-object"),
    Habit("one job", "start-sleep|new-item|copy-item|set-content|add-content|out-file"),
    Habit("by argument", "remove-item|move-item|foreach-object|invoke-command"),
    Habit("restrained", "new-item", "directory"),
    Habit("stronger", "new-item|copy-item|expand-archive", "-Force"),
]
