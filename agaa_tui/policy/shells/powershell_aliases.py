"""PowerShell's built-in aliases."""

from collections.abc import Sequence

from agaa_tui.policy.parts import Word
from agaa_tui.policy.shells.programs import program_name

_NAMES = {
    "add-content": "ac",
    "clear-content": "clc",
    "clear-host": "cls clear",
    "clear-item": "cli",
    "clear-itemproperty": "clp",
    "compare-object": "compare diff",
    "copy-item": "copy cp cpi",
    "export-csv": "epcsv",
    "foreach-object": "% foreach",
    "format-list": "fl",
    "format-table": "ft",
    "format-wide": "fw",
    "get-childitem": "dir gci ls",
    "get-ciminstance": "gcim",
    "get-command": "gcm",
    "get-content": "cat gc type",
    "get-item": "gi",
    "get-itemproperty": "gp",
    "get-location": "gl pwd",
    "get-member": "gm",
    "get-process": "gps ps",
    "get-service": "gsv",
    "get-wmiobject": "gwmi",
    "group-object": "group",
    "import-module": "ipmo",
    "invoke-command": "icm",
    "invoke-expression": "iex",
    "invoke-item": "ii",
    "invoke-restmethod": "irm",
    "invoke-webrequest": "iwr",
    "measure-object": "measure",
    "move-item": "mi move mv",
    "new-alias": "nal",
    "new-item": "ni",
    "out-host": "oh",
    "pop-location": "popd",
    "push-location": "pushd",
    "remove-item": "del erase rd ri rm rmdir",
    "remove-itemproperty": "rp",
    "remove-wmiobject": "rwmi",
    "rename-item": "ren rni",
    "resolve-path": "rvpa",
    "select-object": "select",
    "select-string": "sls",
    "set-alias": "sal",
    "set-content": "sc",
    "set-item": "si",
    "set-itemproperty": "sp",
    "set-location": "cd chdir sl",
    "set-variable": "set sv",
    "sort-object": "sort",
    "start-job": "sajb",
    "start-process": "saps start",
    "start-service": "sasv",
    "start-sleep": "sleep",
    "stop-process": "kill spps",
    "stop-service": "spsv",
    "tee-object": "tee",
    "where-object": "? where",
    "write-output": "echo write",
}
ALIASES = {alias: cmdlet for cmdlet, aliases in _NAMES.items() for alias in aliases.split()}
_SERVICE_VERBS = ("query", "queryex", "qc", "start", "stop", "create", "delete", "config", "failure")
_WEB_PARAMETERS = ("-uri", "-outfile", "-useb", "-method", "-infile", "-body", "-headers")


def command_name(written: str, arguments: Sequence[Word] = ()) -> str:
    """`sc`, `curl` and `wget` are aliases in Windows PowerShell and programs in 7: the arguments tell."""
    name = written.lower()
    if name == "sc" and arguments and arguments[0].text.lower() in _SERVICE_VERBS:
        return name
    if name in ("curl", "wget") and any(word.text.lower().startswith(_WEB_PARAMETERS) for word in arguments):
        return "invoke-webrequest"
    return ALIASES.get(name) or program_name(name)
