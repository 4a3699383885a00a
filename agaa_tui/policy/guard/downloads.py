"""Code that goes from the network to a shell or interpreter before anyone could read it."""

import re
from urllib.parse import urlsplit

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, for_programs, program_of, shorten
from agaa_tui.policy.guard.names import words
from agaa_tui.policy.guard.patterns import hold
from agaa_tui.policy.parts import Part, Word

_DOWNLOADERS = words("""
    curl wget wget2 fetch http https xh aria2c lwp-request nc ncat netcat socat invoke-webrequest
    invoke-restmethod start-bitstransfer .downloadstring .downloaddata .downloadfile .getstringasync
""")
_SHELLS = words("sh bash zsh dash ksh ash fish csh tcsh pwsh powershell cmd")
_EVALUATORS = words("eval source . invoke-expression invoke-command [scriptblock]::create")
_INTERPRETERS = words("python pypy node deno bun perl ruby php lua rscript osascript tsx ts-node")
_FETCHES_IN_TEXT = re.compile(
    r"\b(?:download(?:string|data)|iwr|irm|invoke-(?:webrequest|restmethod))\b", re.I
)
_RUNS_DOWNLOAD = Finding("download-and-run", "runs code straight from the network, unread")


def _downloads(parts: tuple[Part, ...]) -> bool:
    return any(program_of(part) in _DOWNLOADERS for part in parts)


def _code_of(call: Call) -> Word | None:
    """The script or inline code that it runs; None if that comes from the standard input."""
    if call.program in _SHELLS and call.has("-s"):
        return None
    operands = call.operands("-o -O -W -X -ExecutionPolicy -ep")
    if call.program in ("deno", "bun") and operands and operands[0].text == "run":
        operands = operands[1:]
    return None if not operands or operands[0].text in ("-", "/dev/stdin") else operands[0]


def _runner(call: Call) -> Findings:
    part, code = call.part, _code_of(call)
    if code is None or part.more_arguments or code.text.startswith(("$_", "$input")):
        if _downloads(part.fed_by) or (code is None and _downloads(part.substituted)):
            yield _RUNS_DOWNLOAD
        elif code is None and part.stdin is None and part.fed_by and _runs_input(call):
            yield Finding("unreadable", f"{call.program} runs whatever the command before it prints")
    for word in part.reads:
        yield from _downloaded_earlier(call, word)
    if code is None:
        return
    fetches = call.program in _EVALUATORS and _FETCHES_IN_TEXT.search(" ".join(call.texts))
    if re.match(r"https?://", code.text) or (code.computed and (fetches or _downloads(part.substituted))):
        yield _RUNS_DOWNLOAD
    yield from _downloaded_earlier(call, code)


def _runs_input(call: Call) -> bool:
    """The readers see to shells. A file piped to an interpreter is as much a script as one that is named."""
    from_file = program_of(call.part.fed_by[-1]) in ("cat", "get-content", "type")
    return call.program in _INTERPRETERS and not from_file and not call.has("--version -V -v")


def _remember(call: Call) -> Findings:
    saved = [*call.values("-o -O --output --output-document"), *call.parameter("outfile destination")]
    if call.program == ".downloadfile":
        saved += call.words[1:2]
    urls = [text for text in call.texts if re.match(r"https?://[^\[\]]+$", text)]
    if call.program == "wget" or call.has("-O --remote-name"):
        saved += [
            Word(urlsplit(url.encode("ascii", "replace").decode()).path.rpartition("/")[2]) for url in urls
        ]
    call.places.downloaded.update(call.locate(word).path for word in [*saved, *call.part.writes] if word.text)
    return iter(())


def _downloaded_earlier(call: Call, word: Word) -> Findings:
    if call.places.downloaded and call.locate(word).path in call.places.downloaded:
        yield Finding("download-and-run", f"runs {shorten(word.text)}, which it has just downloaded, unread")


def any_program(call: Call) -> Findings:
    if call.part.words:
        yield from _downloaded_earlier(call, call.part.words[0])


def _starts(call: Call) -> Findings:
    for word in call.words:
        yield from _downloaded_earlier(call, word)


def _remote_shell(call: Call) -> Findings:
    if call.has("-e -c --exec --sh-exec") or any(
        text.lower().startswith(("exec:", "system:")) for text in call.texts
    ):
        yield Finding("download-and-run", "lets another machine run commands here")


INSPECTORS = [
    *for_programs(" ".join(_SHELLS | _EVALUATORS | _INTERPRETERS), _runner),
    *for_programs(" ".join(_DOWNLOADERS), _remember),
    *for_programs("start-process start invoke-item call msiexec open installer", _starts),
    *for_programs("nc ncat netcat socat", _remote_shell),
    *hold(
        "download-and-run",
        "fetches a program from the network to run it",
        {
            "mshta": "",
            "rundll32": "... javascript:*|*http*",
            "certutil": "-urlcache",
            "bitsadmin": "/transfer",
            "uv": "run http*://*",
        },
    ),
]
