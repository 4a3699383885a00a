"""The methods of .NET that PowerShell calls. rows.py explains the notation."""

import re
from collections.abc import Sequence

from agaa_tui.policy.parts import Part, stages
from agaa_tui.policy.programs.effects import EVERY_VARIABLE, HERE, UNKNOWN_FILES, Effect
from agaa_tui.policy.programs.files import copying, moving
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.powershell import deletes_its_input
from agaa_tui.policy.programs.rows import Effects, Program, Row, table

_TEXT_RECEIVER = re.compile(
    r"""(?is)(?:.*\.(?:(?:full|base|directory|file)?name|line|path|value|(?:trim|tostring|replace)\([^()]*\))
      | '[^']*' | "[^"]*" | \((?:get-content|gc|cat)\ [^|;()]*\) )\.replace""",
    re.VERBOSE,
)
_GIVE_FILES_OR_LINES = {"get-childitem", "get-content", "select-string", "where-object", "sort-object"}


def _copies_or_moves(call: Invocation) -> Effects:
    sources, destination = call.words[:1], (*call.words, HERE, HERE)[1]
    return copying(call, sources, destination) if "copy" in call.program else moving(sources, destination)


def _deletes_first(call: Invocation) -> Effects:
    yield Effect("deletes", (*call.words, UNKNOWN_FILES)[0], recursive="directory" in call.program)


def _prints_every_variable(_: Invocation) -> Effects:
    yield Effect("prints", EVERY_VARIABLE)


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


ROWS: list[Row] = [
    *table("""
        .trim|.trimstart|.trimend|.split|.substring|.tostring|.tolower|.toupper|.tolowerinvariant|.padleft|
        .padright|.toupperinvariant|.contains|.containskey|.startswith|.endswith|.indexof|.lastindexof|
        .equals|.compareto|.gettype|.tochararray|.getenumerator|.adddays|.addhours|.addminutes|.toshortdatestring|
        .getstring|.getbytes|.where|.match|.matches|.ismatch: text*
        [math]::*|[string]::*|[datetime]::*|[timespan]::*|[char]::*|[int]::*|[bitconverter]::*: text*
        [convert]::tostring|[convert]::toint*|[guid]::newguid|[environment]::getfolderpath: text*
        [regex]::match|[regex]::matches|[regex]::ismatch|[regex]::escape|[regex]::split|
        [regex]::replace: text*
        [io.path]::combine|[io.path]::getfilename*|[io.path]::getdirectoryname|[io.path]::getextension|
        [io.path]::getfullpath|[io.path]::getrelativepath|[io.path]::gettemppath: text*
        [text.encoding]::new|[text.encoding]::getencoding|[text.utf8encoding]::new: text*
        [environment]::getenvironmentvariable: prints! text
        [io.file]::exists|[io.directory]::exists|[io.directory]::getfiles|
        [io.directory]::getdirectories: names+
        [io.file]::readall*|[io.file]::readlines: reads! text*
        [io.file]::writeall*: replaces! prose*
        [io.file]::appendall*: writes! prose*
    """).where(style="plain", complete=True),
    *table("""
        [io.file]::create*|[io.file]::openwrite|[io.file]::setattributes: writes
        [io.directory]::createdirectory: writes
    """).where(style="plain"),
    Program("[environment]::getenvironmentvariables", style="plain", does=_prints_every_variable),
    Program("[io.file]::copy|[io.file]::move|[io.directory]::move", style="plain", does=_copies_or_moves),
    *table("""
        [io.file]::delete|[io.directory]::delete|[microsoft.visualbasic.fileio.filesystem]::delete*:
    """).where(style="plain", does=_deletes_first),
    Program(".delete|.deletefolder|.deletefile", style="plain", does=deletes_its_input),
]
