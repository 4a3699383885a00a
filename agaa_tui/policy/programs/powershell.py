"""PowerShell's cmdlets and .NET's methods for files and text. rows.py explains the notation."""

import re
from collections.abc import Sequence

from agaa_tui.policy.parts import Part, Word, stages, with_text
from agaa_tui.policy.programs.archives import packing, unpacking
from agaa_tui.policy.programs.builtins import its_words, prints_variables
from agaa_tui.policy.programs.effects import EVERY_VARIABLE, HERE, UNKNOWN_FILES, Effect, Verb, held
from agaa_tui.policy.programs.files import checks_existence, copies, copying, moving, sources_and_destination
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Program, Row
from agaa_tui.policy.programs.selections import anywhere_below, inside, listed_by, with_input
from agaa_tui.policy.programs.windows import onto_one_name, renaming

_SESSION_DRIVE = re.compile(r"(?i)(?:env|variable|alias|function):")
_SYSTEM_DRIVE = re.compile(r"(?i)(?:hk(?:lm|cu|cr|u|cc)|registry:|cert|wsman):|hkey_")
# The whole condition of `Where-Object Name -eq x`.
_ONE_NAME = re.compile(r"""(?i)\{?\s*(?:\$_\.)?(name|extension) -(?:eq|like) ['"]?([\w.*-]+)['"]?\s*\}?""")
_TEXT_RECEIVER = re.compile(
    r"""(?is)(?:.*\.(?:(?:full|base|directory|file)?name|line|path|value|(?:trim|tostring|replace)\([^()]*\))
      | '[^']*' | "[^"]*" | \((?:get-content|gc|cat)\ [^|;()]*\) )\.replace""",
    re.VERBOSE,
)
_GIVE_FILES_OR_LINES = {"get-childitem", "get-content", "select-string", "where-object", "sort-object"}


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


def _select_string(call: Invocation) -> Effects:
    return _looking(call, "reads") if call.role("path") or call.role("glob") else iter(())


def _children(call: Invocation) -> list[Word]:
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
        yield Effect("deletes", word, recursive=call.has("-Recurse -rf -fr"))
    if any(_SESSION_DRIVE.match(word.text) for word in call.role("path")):
        yield Effect("acts", says="changes the shell's own settings")


def _writing(call: Invocation) -> Effects:
    replaces = call.program in ("set-content", "clear-content", "out-file", "tee-object")
    # In `… | % { (Get-Content $_) -replace … | Set-Content $_ }` these give the text, and not the name.
    pipe = [stage for stage in call.part.fed_by if stage.program not in ("get-content", ".replace", "")]
    for word in with_input(call, call.role("path"), pipe):
        if _SESSION_DRIVE.match(word.text):
            yield Effect("acts", says="changes the shell's own settings")
        else:
            yield Effect("writes", word, replaces=replaces and not call.has("-Append -NoClobber"))


def _new_item(call: Invocation) -> Effects:
    yield from _registry(call)
    folders, names = call.role("path"), call.values("-Name")
    if folders and names and not names[0].computed:
        yield from (Effect("writes", with_text(word, f"{word.text}/{names[0].text}")) for word in folders)
    else:
        yield from _writing(call)
        yield from (Effect("writes", word) for word in names if not folders or ".." in word.text)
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


def _compress(call: Invocation) -> Effects:
    yield from packing(call, call.role("path"))


def _for_each(call: Invocation) -> Effects:
    if any(word.text.lower() == "delete" for word in call.role("member")):
        yield from _deletes_its_input(call)


def _deletes_its_input(call: Invocation) -> Effects:
    return (Effect("deletes", word, recursive=True) for word in listed_by(call, call.part.fed_by))


def _deletes_first(call: Invocation) -> Effects:
    yield Effect(
        "deletes", call.words[0] if call.words else UNKNOWN_FILES, recursive="directory" in call.program
    )


def replaces_text(
    part: Part, sources: Sequence[Sequence[Part]] | None, items: Sequence[Part], line: str
) -> bool:
    """Whether this `.Replace()` is that of a string. A file has one too, which overwrites another file.

    `sources` are the commands that gave its values to the variable that it is called on, if it is on one.
    """
    written = part.words[0].text
    if part.program != ".replace":
        return False
    if sources is not None:
        return {tuple(source.program for source in stages(each)) for each in sources} == {("get-content",)}
    is_of_listing = (
        written.startswith("$_.") and {each.program for each in stages(items)} <= _GIVE_FILES_OR_LINES
    )
    # A table's `Name` can be anything.
    return (is_of_listing or "@{" not in line) and _TEXT_RECEIVER.fullmatch(written) is not None


def _cmdlet(
    names: str, flags: str = "", operands: str = "", complete: object = True, **more: object
) -> Program:
    return Program(names, flags, operands, "cmdlet", complete=complete, **more)  # type: ignore[arg-type]


def _method(names: str, operands: str = "text*", complete: bool = True, **more: object) -> Program:
    return Program(names, "", operands, "plain", complete=complete, **more)  # type: ignore[arg-type]


_PATH = "-Path|-LiteralPath|-LP|-PSPath"
_PATHS = f"{_PATH}=path -Filter=glob -Include=glob -Exclude=pattern -Force"
_CONTENT = f"{_PATH}|-FilePath=path -Value|-InputObject=prose -Encoding= -Force -NoNewline -Append -NoClobber"
_COPY = f"{_PATH}=source -Destination=destination -Filter|-Include|-Exclude=pattern -Force -Recurse"
_COMPARISONS = "|".join(
    f"-{case}{name}"
    for name in (
        "eq",
        "ne",
        "gt",
        "ge",
        "lt",
        "le",
        "like",
        "notlike",
        "match",
        "notmatch",
        "contains",
        "notcontains",
        "in",
        "notin",
    )
    for case in ("", "c", "i")
)
# `ForEach-Object Name` gives a property, but `ForEach-Object Delete` calls a method.
_MEMBER = (
    r"(?is)\{.*\}|name|fullname|basename|extension|length|count|line|linenumber|path|filename|value|trim"
)
# Not every class only reads: listing Win32_Product repairs the installed programs.
_CLASS = r"(?i)win32_(?:process|processor|operatingsystem|computersystem|logicaldisk|videocontroller|service)"

ROWS: list[Row] = [
    # Reading files.
    _cmdlet(
        "get-childitem",
        f"{_PATHS} -Recurse|-s -Depth= -Name -File|-af -Directory|-ad -Hidden -ReadOnly -Attributes= -la|-al",
        "-Path -Filter",
        does=_looking,
        piped=True,
        lists=_children,
        only_names=(".*", "*"),
    ),
    _cmdlet(
        "get-item|resolve-path",
        f"{_PATHS} -Relative",
        "-Path",
        does=_looking,
        piped=True,
        lists=lambda call: call.role("path") or [UNKNOWN_FILES],
        only_names=(".*", "*"),
    ),
    _cmdlet(
        "get-itemproperty|get-acl|convert-path|get-filehash",
        f"{_PATHS} -Name= -Algorithm=",
        "-Path",
        does=_looking,
        piped=True,
    ),
    _cmdlet("test-path", f"{_PATHS} -PathType= -IsValid", "-Path", does=_test_path, piped=True),
    _cmdlet(
        "get-content|format-hex|import-csv",
        f"""{_PATHS} -Raw -TotalCount|-Head|-First= -Tail|-Last= -Encoding= -ReadCount= -Wait -AsByteStream
        -Count= -Delimiter= -Header=""",
        "-Path",
        does=lambda call: _looking(call, "reads"),
        piped=True,
    ),
    _cmdlet("import-clixml", f"{_PATH}=reads", "-Path", complete=False),
    _cmdlet(
        "select-string",
        f"""{_PATHS} -Pattern=pattern -InputObject= -SimpleMatch -CaseSensitive -Quiet -List -NotMatch
        -AllMatches -Context= -Encoding= -Raw -NoEmphasis""",
        "-Pattern -Path",
        does=_select_string,
    ),
    _cmdlet("set-location|push-location", f"{_PATH}=names", "-Path", lambda call: bool(call.role("names"))),
    _cmdlet("split-path", "-Path=prose -Parent -Leaf -LeafBase -Extension", "-Path"),
    _cmdlet("join-path", "-Path=prose -ChildPath=prose", "-Path -ChildPath"),
    # Working on what is piped in. The commands in a script block are steps of their own.
    _cmdlet(
        "where-object",
        f"-Property|-FilterScript=block -Value=pattern -Not {_COMPARISONS}=pattern",
        "-Property",
        selects=".*",
        narrows=_one_name,
    ),
    _cmdlet(
        "foreach-object",
        "-Process|-MemberName=member -Begin=member -End=member",
        "-Process",
        shapes={"member": _MEMBER},
        does=_for_each,
        selects="(?!)",
    ),
    _cmdlet(
        "select-object",
        "-Property=block -ExpandProperty= -ExcludeProperty= -First= -Last= -Skip= -SkipLast= -Index= -Unique",
        "-Property",
        selects=r"(?i)(?:(?:-(?:first|last|skip) \d+|-unique|-expand\w* (?:full)?name)(?: |$))*",
    ),
    _cmdlet(
        "sort-object", "-Property=block -Descending -Unique -CaseSensitive -Top=", "-Property", selects=".*"
    ),
    _cmdlet("group-object", "-Property=block -NoElement -AsHashTable -AsString", "-Property"),
    _cmdlet(
        "measure-object",
        "-Property=block -Line -Word -Character -Sum -Average -Maximum -Minimum",
        "-Property",
    ),
    _cmdlet(
        "compare-object",
        "-ReferenceObject= -DifferenceObject= -Property=block -IncludeEqual -ExcludeDifferent",
        "-ReferenceObject -DifferenceObject",
    ),
    _cmdlet(
        "format-table|format-list|format-wide",
        "-Property=block -GroupBy=block -AutoSize -Wrap -HideTableHeaders -Force -Column=",
        "-Property",
    ),
    _cmdlet("out-string|out-host", "-Width= -Stream"),
    _cmdlet(
        "convertto-json|convertfrom-json|convertto-csv|convertfrom-csv",
        "-InputObject= -Depth= -Compress -AsHashTable -NoTypeInformation -Delimiter=",
        "-InputObject",
    ),
    _cmdlet("get-member", "-Name= -MemberType= -Static", "-Name"),
    _cmdlet(
        "write-output|write-host|write-warning|write-error",
        "-Object|-InputObject|-Message=prose -ForegroundColor= -BackgroundColor= -NoNewline -Separator=",
        "-Object",
        does=prints_variables,
        lists=its_words,
    ),
    # The machine.
    _cmdlet(
        "get-location|pop-location|get-host|clear-host|out-null|get-psdrive|get-executionpolicy|get-unique"
    ),
    _cmdlet("get-date", "-Date= -Format= -UFormat=", "-Date"),
    _cmdlet("start-sleep", "-Seconds|-s= -Milliseconds|-m=", "-Seconds"),
    _cmdlet("get-command", "-Name=names -CommandType= -All", "-Name"),
    _cmdlet("get-module", "-Name=names -ListAvailable", "-Name"),
    _cmdlet("get-process|get-service", "-Name|-ProcessName= -Id=", "-Name"),
    _cmdlet(
        "get-ciminstance", "-ClassName=class -Filter= -Property=", "-ClassName", shapes={"class": _CLASS}
    ),
    _cmdlet("get-nettcpconnection", "-LocalPort= -RemotePort= -LocalAddress= -State= -OwningProcess="),
    # Changing files.
    _cmdlet("remove-item", f"{_PATHS} -Recurse", "-Path", _has_path, does=_remove_item),
    _cmdlet(
        "copy-item",
        _COPY,
        "-Path",
        lambda call: len(call.role("source") + call.role("destination")) > 1,
        does=copies,
        piped=True,
    ),
    _cmdlet("move-item", _COPY, "-Path", False, does=_move_item, piped=True),
    _cmdlet(
        "rename-item",
        f"{_PATH}=path -NewName= -Force",
        "-Path -NewName",
        False,
        does=lambda call: renaming(with_input(call, call.role("path")), call.values("-NewName")),
        piped=True,
    ),
    _cmdlet(
        "set-content|add-content|out-file|tee-object", _CONTENT, "-Path -Value", _has_path, does=_writing
    ),
    _cmdlet(
        "clear-content|set-acl",
        f"{_PATH}=path -AclObject=",
        "-Path -AclObject",
        False,
        does=_writing,
        piped=True,
    ),
    _cmdlet(
        "export-csv|export-clixml|clear-item|start-transcript",
        f"{_CONTENT} -NoTypeInformation",
        "-Path -Value",
        False,
        does=_writing,
    ),
    _cmdlet(
        "set-item", _CONTENT, "-Path -Value", False, does=lambda call: (*_registry(call), *_writing(call))
    ),
    _cmdlet(
        "new-item",
        f"{_PATH}=path -Name=name -ItemType|-Type= -Value|-Target= -Force",
        "-Path",
        _makes_file_or_folder,
        does=_new_item,
    ),
    _cmdlet(
        "set-itemproperty|new-itemproperty|remove-itemproperty|clear-itemproperty|rename-itemproperty",
        complete=False,
        does=_registry,
    ),
    _cmdlet(
        "compress-archive",
        f"{_PATH}=path -DestinationPath=replaces",
        "-Path -DestinationPath",
        False,
        does=_compress,
    ),
    _cmdlet(
        "expand-archive",
        f"{_PATH}=uses -DestinationPath=into",
        "-Path -DestinationPath",
        False,
        does=lambda call: unpacking(call.role("into")),
    ),
    # Methods.
    _method(
        """.trim|.trimstart|.trimend|.split|.substring|.tostring|.tolower|.toupper|.tolowerinvariant,
        .toupperinvariant|.contains|.containskey|.startswith|.endswith|.indexof|.lastindexof|.padleft|.padright,
        .equals|.compareto|.gettype|.tochararray|.getenumerator|.adddays|.addhours|.addminutes,
        .toshortdatestring|.getstring|.getbytes|.where|.match|.matches|.ismatch"""
    ),
    _method("[math]::*|[string]::*|[datetime]::*|[timespan]::*|[char]::*|[int]::*|[bitconverter]::*"),
    _method(
        "[regex]::match|[regex]::matches|[regex]::ismatch|[regex]::escape|[regex]::split|[regex]::replace"
    ),
    _method("[io.path]::combine|[io.path]::getfilename*|[io.path]::getdirectoryname|[io.path]::getextension"),
    _method("[io.path]::getfullpath|[io.path]::getrelativepath"),
    _method("[text.encoding]::new|[text.encoding]::getencoding|[text.utf8encoding]::new"),
    _method("[environment]::getenvironmentvariable", "prints! text"),
    _method(
        "[io.file]::exists|[io.directory]::exists|[io.directory]::getfiles|[io.directory]::getdirectories",
        "names+",
    ),
    _method(
        "[io.file]::readalltext|[io.file]::readalllines|[io.file]::readallbytes|[io.file]::readlines",
        "reads! text*",
    ),
    _method("[io.file]::writeall*|[io.file]::appendall*", "writes! prose*"),
    _method(
        "[io.file]::create*|[io.file]::openwrite|[io.file]::setattributes|[io.directory]::createdirectory",
        "writes",
        False,
    ),
    _method(
        "[io.file]::copy",
        "",
        False,
        does=lambda call: copying(call, call.words[:1], (*call.words, HERE, HERE)[1]),
    ),
    _method(
        "[io.file]::move|[io.directory]::move",
        "",
        False,
        does=lambda call: moving(call.words[:1], (*call.words, HERE, HERE)[1]),
    ),
    _method(
        "[io.file]::delete|[io.directory]::delete|[microsoft.visualbasic.fileio.filesystem]::delete*",
        "",
        False,
        does=_deletes_first,
    ),
    _method(".delete|.deletefolder|.deletefile", "", False, does=_deletes_its_input),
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
