"""Programs that fetch from the network or send to it. rows.py explains the notation."""

import re
from urllib.parse import urlsplit

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.effects import NOTHING, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Program, Row, when
from agaa_tui.policy.secrets import METADATA_HOSTS

# What stands before the file in `--data=@f`, `name=@f;type=x` and `-d@f`.
_BEFORE_FILE = re.compile(r"(?:^[\w.-]+=|^-\w(?=@)|^)[@<]?(?:file://)?")
_NOT_SENT = "-o|--output=writes -i|--cacert|--cert|--key|-E=private"


def _may_send(call: Invocation) -> Effects:
    """Any word may name a file to upload."""
    kept = {id(value.written or value.word) for value in call.given if value.role in ("writes", "private")}
    for word in call.words:
        path = _BEFORE_FILE.sub("", word.text, count=1).partition(";")[0]
        if id(word) not in kept and "://" not in word.text and not path.startswith("-"):
            yield Effect("reads", with_text(word, path), says="uploads")
    if any(host in text for text in call.texts for host in METADATA_HOSTS):
        yield held("secrets", "asks the service that hands out a cloud machine's credentials")


def _fetches(call: Invocation) -> Effects:
    urls = [word for word in call.words if re.match(r"https?://[^\[\]]+$", word.text)]
    keeps_name = call.program == "wget" or call.has("-O --remote-name")
    for url in urls or [NOTHING]:
        name = urlsplit(url.text.encode("ascii", "replace").decode()).path.rpartition("/")[2]
        yield Effect("fetches", url, to=Word(name) if keeps_name and name else None)


def _transfers(call: Invocation) -> Effects:
    yield from _fetches(call)
    yield from _may_send(call)


def _connects(call: Invocation) -> Effects:
    runs = any(text.lower().startswith(("exec:", "system:")) for text in call.texts)
    if runs or call.has("-e -c --exec --sh-exec"):
        yield held("download-and-run", "lets another machine run commands here")
    yield from _transfers(call)


ROWS: list[Row] = [
    Program(
        "curl",
        "-o|--output|--output-dir|-D|--dump-header|-c|--cookie-jar=writes --cacert|--cert|--key|-E=private",
        does=_transfers,
    ),
    Program(
        "wget",
        "-O|--output-document|-P|--directory-prefix|-o|--output-file=writes -i=private",
        does=_transfers,
    ),
    Program("http|https|xh", _NOT_SENT, does=_transfers),
    Program("aria2c", "-d|--dir|-o|--out=writes", does=_fetches),
    Program("wget2|fetch|lwp-request", "-o|-O|--output|--output-document=writes", does=_fetches),
    Program("nc|ncat|netcat|socat", does=_connects),
    Program("invoke-webrequest", "-OutFile=writes", style="cmdlet", aliases="iwr", does=_transfers),
    Program("invoke-restmethod", "-OutFile=writes", style="cmdlet", aliases="irm", does=_transfers),
    Program(
        "start-bitstransfer", "-Source= -Destination=writes", "-Source -Destination", "cmdlet", does=_fetches
    ),
    Program(".downloadstring|.downloaddata|.getstringasync", style="plain", does=_fetches),
    Program(".downloadfile", "", "text writes", "plain", does=_fetches),
    Program(
        "telnet|ftp|mail|mailx|sendmail|mutt|croc|wormhole|send-mailmessage", does=_may_send, remote=True
    ),
    Program("sftp", "-i=private", "private*", does=_may_send, remote=True),
    Program(".uploadfile|.uploadstring", style="plain", does=_may_send, remote=True),
    *when(
        held("download-and-run", "fetches a program from the network to run it"),
        {
            "mshta": "",
            "rundll32": "... javascript:*|*http*",
            "certutil": "-urlcache",
            "bitsadmin": "/transfer",
            "uv": "run http*://*",
        },
    ),
]
