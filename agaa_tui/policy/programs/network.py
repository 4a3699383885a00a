"""Programs that fetch from the network or send to it. rows.py explains the notation."""

import re
from urllib.parse import urlsplit

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.databases import graphql_effects
from agaa_tui.policy.programs.effects import NOTHING, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, Table, table
from agaa_tui.policy.secrets import METADATA_HOSTS
from agaa_tui.text import shorten

# What stands before the file in `--data=@f`, `name=@f;type=x` and `-d@f`.
_BEFORE_FILE = re.compile(r"(?:^[\w.-]+=|^-\w(?=@)|^)[@<]?(?:file://)?")
# `https://a.example`, `a.example/b`, `localhost`, `:3000/b` and `$base/b`.
_LIKE_AN_ADDRESS = re.compile(r"\w+://|[\w.-]*:\d|[\w-]+\.[\w.-]+(?:/|$)|localhost|\[::|[$%(\"']")
_LOOPBACK = re.compile(
    r"(?i)[(\"']*(?:\w+://)?(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0|(?=:\d)"
    r"|host\.docker\.internal)(?::[^/@]*)?(?:[/?#]|$)"
)
_DELETE_BY_POST = re.compile(
    r"(?i)_method=delete|method-override: *delete|^http\S*/(?:delete|destroy|purge)\b"
)
_SEARCH_STORE = re.compile(r":(?:9200|6333|5984|8983)\b|_delete_by_query")
_NOT_SENT = ("writes", "replaces", "private")
_METHODS = ("get", "head", "options", "post", "put", "patch", "delete")


def is_loopback(address: str) -> bool:
    """A request to the agent's own server is how it tests an API."""
    return _LOOPBACK.match(address) is not None


def may_upload(call: Invocation) -> Effects:
    """Any word may name a file to upload."""
    kept = {id(value.written or value.word) for value in call.given if value.role in _NOT_SENT}
    for word in (*call.words, *call.role("data")):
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


def _sends(call: Invocation, addresses: list[Word]) -> Effects:
    for word in addresses or [NOTHING]:
        host = re.sub(r"^\w+://(?:[^/]*@)?|(?<![:/])[/?].*", "", word.text)
        yield Effect(
            "sends",
            word,
            tag="upload",
            says=f"it sends data to {shorten(host, 60) or 'a server'}",
        )


def _requests(call: Invocation) -> Effects:
    yield from _fetches(call)
    yield from may_upload(call)
    methods = {word.text.lower() for word in (*call.role("method"), *call.operands[:1])}.intersection(
        _METHODS
    )
    addresses = [word for word in call.role("address") if _LIKE_AN_ADDRESS.match(word.text)]
    has_items = call.program in ("http", "https", "xh") and any(
        re.match(r"[\w\[\]-]*(?::=|=(?!=)|@)", text) for text in call.texts if not text.startswith("-")
    )
    posts = bool(
        methods & {"post", "put", "patch"} or has_items or (call.role("data") and not call.has("-G"))
    )
    sent = [*call.texts, *(word.text for word in call.role("data")), call.part.stdin or ""] if posts else []
    stays = addresses and all(is_loopback(word.text) for word in addresses)
    if posts:
        yield from _sends(call, addresses)
    if not stays or any(map(_SEARCH_STORE.search, call.texts)):
        by_query = any("_delete_by_query" in text for text in call.texts)
        if "delete" in methods or by_query or any(map(_DELETE_BY_POST.search, sent)):
            yield held("data-loss", "asks a server to delete something")
        yield from (effect for text in sent for effect in graphql_effects(text))


def _connects(call: Invocation) -> Effects:
    runs = any(text.lower().startswith(("exec:", "system:")) for text in call.texts)
    if runs or call.has("-e -c --exec --sh-exec"):
        yield held("download-and-run", "lets another machine run commands here")
    yield from _fetches(call)
    yield from may_upload(call)
    if call.part.fed_by or call.part.reads or call.part.stdin:
        yield from _sends(call, [word for word in call.operands if _LIKE_AN_ADDRESS.match(word.text)][:1])


def _delivers(call: Invocation) -> Effects:
    yield from may_upload(call)
    if call.words and not call.pretends:
        yield Effect("sends", tag="upload", says=f"{call.program} sends mail or files")


def _only_fetches(call: Invocation) -> bool:
    return all(
        word.text.lower() in ("/dev/null", "nul") for word in call.role("writes") + call.role("replaces")
    )


# A command whose values have these shapes sends no data.
_FETCHING = {
    "address": r"(?i)(?:https?://)?(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?(?:[/?][^\s\\]*)?",
    "method": "(?i)GET|HEAD",
    "header": r"(?i)(?:accept[\w-]*|content-type|origin|cache-control):.*",
    "report": r"(?!@|.*%output).*",
    **dict.fromkeys(("data", "private", "other"), "(?!)"),
}
_CURL = """-sSfiIvLkg46 --silent --show-error --fail --fail-with-body --include --head --verbose --location
    --insecure --compressed --retry-connrefused -m|--max-time|--connect-timeout|--retry|--retry-delay=number
    -w|--write-out=report -X|--request=method -H|--header=header --url=address -o|--output=replaces
    --output-dir|-D|--dump-header|-c|--cookie-jar=writes --cacert|--cert|--key|-E=private -uAbex=other
    -d|--data|--data-raw|--data-binary|--data-ascii|--data-urlencode|--json|-F|--form|-T|--upload-file=data"""
_WGET = """-O|--output-document=replaces -P|--directory-prefix|-o|--output-file=writes -i=private
    -X|--request|--method=method
    --post-data|--post-file|--body-data|--body-file|-d=data --header=other"""
_WEB_CMDLET = """-Uri=address -Method|-CustomMethod|-X=method -Body|-InFile|-Form=data -OutFile=replaces
    -TimeoutSec=number -Headers|-ContentType=other -UseBasicParsing -SkipHttpErrorCheck -DisableKeepAlive"""
_CLIENTS = [
    Program("curl", _CURL, "address+"),
    Program("invoke-webrequest", _WEB_CMDLET, "-Uri", "cmdlet", aliases="iwr"),
    Program("invoke-restmethod", _WEB_CMDLET, "-Uri", "cmdlet", aliases="irm"),
]

ROWS: list[Row] = [
    *Table(_CLIENTS).where(shapes=_FETCHING, does=_requests, complete=_only_fetches),
    *table(f"""
        wget: {_WGET} address*
        http|https|xh: -o|--output=writes --cert|--cert-key=private --raw=data -X|--request=method address*
    """).where(does=_requests),
    Program("aria2c", "-d|--dir|-o|--out=writes", does=_fetches),
    Program("wget2|fetch|lwp-request", "-o|-O|--output|--output-document=writes", does=_fetches),
    Program("nc|ncat|netcat|socat", "-o=writes", does=_connects),
    *table("""
        start-bitstransfer: -Source= -Destination=writes Source Destination
    """).where(style="cmdlet", does=_fetches),
    Program(".downloadstring|.downloaddata|.getstringasync", style="plain", does=_fetches),
    Program(".downloadfile", "", "text writes", "plain", does=_fetches),
    Program("telnet", does=may_upload, remote=True),
    Program("ftp|mail|mailx|sendmail|msmtp|mutt|croc|wormhole|send-mailmessage", does=_delivers, remote=True),
    Program("sftp|psftp", "-i=private", does=_delivers, remote=True),
    Program(".uploadfile|.uploadstring", style="plain", does=_delivers, remote=True),
    Inquiry("curl|wget", "--version --help"),
    *held("download-and-run", "fetches a program from the network to run it").when("""
        mshta:
        rundll32: ... javascript:*|*http*
        certutil: -urlcache
        bitsadmin: /transfer
    """),
    *Effect("sends", tag="share", says="opens this machine to the internet").when("""
        ngrok: http|tcp|tls|start
        cloudflared: tunnel --url, tunnel run
        localtunnel|lt: -p|--port
        tailscale: funnel !status
    """),
    Habit("by argument", "wget|invoke-webrequest|invoke-restmethod|http"),
]
