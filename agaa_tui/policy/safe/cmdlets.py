"""PowerShell's reading cmdlets and methods.

A parameter is written `recurse` (a switch), `filter=` (takes any value) or `path=path`. Positions are the
parameters that unnamed arguments fill, in order. PowerShell accepts any unambiguous start of a name.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from agaa_tui.policy.guard.names import words
from agaa_tui.policy.safe.arguments import Argument, NotSafe
from agaa_tui.policy.safe.forms import only_known_later, unknown_flag
from agaa_tui.policy.safe.secrets import is_plain_key
from agaa_tui.text import shorten

_COMMON = "erroraction= ea= warningaction= verbose"
_PATHS = "path=path literalpath=path filter=path include=path exclude= force"
_COMPARISONS = " ".join(
    f"{case}{name}="
    for name in words("eq ne gt ge lt le like notlike match notmatch contains notcontains in notin")
    for case in ("", "c", "i")
)
_FORMATS = ("property=block groupby=block autosize wrap hidetableheaders force column=", "property")

# Each cmdlet's parameters, and its positions.
_CMDLETS = {
    "get-childitem": (
        f"{_PATHS} recurse depth= name file directory hidden readonly attributes= ad af la al s",
        "path filter",
    ),
    "get-content": (
        f"{_PATHS} raw totalcount= head= first= tail= last= encoding= readcount= wait asbytestream",
        "path",
    ),
    "get-item get-itemproperty get-acl": (f"{_PATHS} name=", "path"),
    "test-path": (f"{_PATHS} pathtype= isvalid", "path"),
    "resolve-path convert-path": (f"{_PATHS} relative", "path"),
    "get-filehash format-hex": (f"{_PATHS} algorithm= count=", "path"),
    "import-csv": (f"{_PATHS} delimiter= header= encoding=", "path"),
    "select-string": (
        f"""{_PATHS} pattern= inputobject= simplematch casesensitive quiet list notmatch allmatches context=
        encoding= raw noemphasis""",
        "pattern path",
    ),
    "set-location push-location": ("path=path literalpath=path", "path"),
    "get-location pop-location get-host clear-host out-null get-psdrive get-executionpolicy get-unique": (
        "",
        "",
    ),
    "split-path": ("path= parent leaf leafbase extension", "path"),
    "join-path": ("path= childpath=", "path childpath"),
    "where-object": (f"filterscript=block property=block value= not {_COMPARISONS}", "property"),
    "foreach-object": ("process=member begin=member end=member", "process"),
    "select-object": (
        "property=block expandproperty= excludeproperty= first= last= skip= skiplast= index= unique",
        "property",
    ),
    "sort-object": ("property=block descending unique casesensitive top=", "property"),
    "group-object": ("property=block noelement ashashtable asstring", "property"),
    "measure-object": ("property=block line word character sum average maximum minimum", "property"),
    "compare-object": (
        "referenceobject= differenceobject= property=block includeequal excludedifferent",
        "referenceobject differenceobject",
    ),
    "format-table format-list format-wide": _FORMATS,
    "out-string out-host": ("width= stream", ""),
    "convertto-json convertfrom-json convertto-csv convertfrom-csv": (
        "inputobject= depth= compress ashashtable notypeinformation delimiter=",
        "inputobject",
    ),
    "get-member": ("name= membertype= static", "name"),
    "write-output write-host write-warning write-error": (
        "object= inputobject= message= foregroundcolor= backgroundcolor= nonewline separator=",
        "object",
    ),
    "get-date": ("date= format= uformat=", "date"),
    "start-sleep": ("seconds= milliseconds= s= m=", "seconds"),
    "get-command": ("name=path commandtype= all", "name"),
    "get-module": ("name=path listavailable", "name"),
    "get-process get-service": ("name= id=", "name"),
    "get-ciminstance": ("classname=class filter= property=", "classname"),
    "get-nettcpconnection": ("localport= remoteport= localaddress= state= owningprocess=", ""),
}
CMDLETS = {name: row for names, row in _CMDLETS.items() for name in names.split()}
# These take their paths from the pipe when they are given none.
TAKE_PIPED_PATHS = frozenset(name for name, row in CMDLETS.items() if row[1].startswith("path")) - {
    "split-path",
    "join-path",
}

# `ForEach-Object Name` gives a property, but `ForEach-Object Delete` calls a method.
_PROPERTIES = words("name fullname basename extension length count line linenumber path filename value trim")
# Not every class only reads: listing Win32_Product repairs the installed programs.
_MACHINE_FACTS = re.compile(
    r"(?i)win32_(?:process|processor|operatingsystem|computersystem|logicaldisk|videocontroller|service)"
)
_METHODS = words("""
    trim trimstart trimend split substring tostring tolower toupper tolowerinvariant toupperinvariant contains
    containskey startswith endswith indexof lastindexof padleft padright equals compareto gettype tochararray
    getenumerator adddays addhours addminutes toshortdatestring getstring getbytes where match matches ismatch
""")
_STATIC_METHODS = re.compile(
    r"\[(?:math|string|datetime|timespan|char|int|bitconverter)\]::\w+"
    r"|\[(?:regex|text\.regularexpressions\.regex)\]::(?:match|matches|ismatch|escape|split|replace)"
    r"|\[io\.path\]::(?:combine|get(?:file|directory)name\w*|getextension|get(?:full|relative)path)"
    r"|\[text\.(?:utf8)?encoding\]::(?:new|getencoding)"
)
_READS_FILE = re.compile(r"\[io\.(?:file|directory)\]::(?:exists|read(?:all(?:text|lines|bytes)|lines))")
_LISTS_FOLDER = re.compile(r"\[io\.directory\]::get(?:files|directories)")


@cache
def _parameters(cmdlet: str) -> dict[str, str | None]:
    entries = (entry.partition("=") for entry in f"{CMDLETS[cmdlet][0]} {_COMMON}".split())
    return {name: (role or "text") if takes_value else None for name, takes_value, role in entries}


def _parameter(cmdlet: str, written: str) -> str:
    table, name = _parameters(cmdlet), written[1:].lower().partition(":")[0]
    fitting = [name] if name in table else [full for full in table if full.startswith(name)]
    if len({table[full] for full in fitting}) != 1:
        raise unknown_flag(cmdlet, written)
    return fitting[0]


def _bound(cmdlet: str, arguments: Sequence[Argument]) -> list[tuple[str, Argument]]:
    """Each value with the parameter that it is for."""
    table = _parameters(cmdlet)
    lists: list[tuple[str, list[Argument]]] = []
    waiting = ""
    for argument in arguments:
        if re.match(r"@\w", argument.written) and not argument.fixed:
            raise only_known_later(cmdlet, argument)
        is_parameter = argument.fixed and re.fullmatch(r"-[A-Za-z]+(?::\$\w+)?", argument.written)
        if argument.continues_list and lists:
            lists[-1][1].append(argument)
        elif is_parameter and not waiting:
            name = _parameter(cmdlet, argument.written)
            waiting = name if table[name] else ""
        else:
            lists.append((waiting, [argument]))
            waiting = ""
    named = {name for name, _ in lists}
    positions = CMDLETS[cmdlet][1].split()
    free = [name for name in positions if name not in named] or positions[-1:]
    bound = []
    for name, values in lists:
        if not name and not free:
            raise NotSafe(f"{cmdlet} with {shorten(values[0].written, 40)} is not known to only read")
        name = name or (free.pop(0) if len(free) > 1 else free[0])
        bound += [(name, value) for value in values]
    return bound


def paths_given_to_cmdlet(cmdlet: str, arguments: Sequence[Argument]) -> Iterator[tuple[str, str]]:
    """Each path with its parameter. The commands in a script block are steps of their own."""
    table = _parameters(cmdlet)
    for name, value in _bound(cmdlet, arguments):
        role = table[name]
        is_block = not value.fixed and re.fullmatch(r"(?s)@?\{.*\}", value.written)
        if role == "member" and not is_block and value.written.lower() not in _PROPERTIES:
            raise NotSafe(f"{cmdlet} {shorten(value.written, 40)} may call a method that changes something")
        if role == "class" and not (value.fixed and _MACHINE_FACTS.fullmatch(value.written)):
            raise unknown_flag(cmdlet, value.written)
        if role == "path" or (role == "block" and not is_block):
            if not value.texts:
                raise only_known_later(cmdlet, value)
            yield from ((name, text) for text in value.texts if role == "path")


def paths_read_by_method(method: str, arguments: Sequence[Argument]) -> tuple[str, ...]:
    method = method.replace("[system.", "[")
    if _READS_FILE.fullmatch(method) and arguments:
        if not arguments[0].texts:
            raise only_known_later(method, arguments[0])
        return arguments[0].texts
    if _LISTS_FOLDER.fullmatch(method) and arguments:
        for argument in arguments:
            if not argument.texts:
                raise only_known_later(method, argument)
        return tuple(text for argument in arguments for text in argument.texts)
    names_plain_key = arguments and arguments[0].fixed and is_plain_key(arguments[0].written)
    if method == "[environment]::getenvironmentvariable" and names_plain_key:
        return ()
    if method.removeprefix(".") not in _METHODS and not _STATIC_METHODS.fullmatch(method):
        raise NotSafe(f"the method {shorten(method.removeprefix('.'), 60)} is not known to only read")
    return ()
