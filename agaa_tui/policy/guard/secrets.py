"""Reading, printing and uploading keys, tokens and credential stores."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard import names
from agaa_tui.policy.guard.call import Call, Findings, for_programs, shorten, with_text
from agaa_tui.policy.guard.files import reading
from agaa_tui.policy.guard.patterns import hold
from agaa_tui.policy.guard.selections import with_input
from agaa_tui.policy.guard.writes import sources_and_destination
from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.secrets import is_credential_store

_SHOWS_FILES = """
    cat tac nl head tail less more most bat batcat view strings xxd od hexdump base64 base32 cut sort uniq
    rev paste fold column diff comm type get-content format-hex import-csv import-clixml certutil dd
    [io.file]::readalltext [io.file]::readalllines [io.file]::readallbytes
"""
_SEARCHES = "grep egrep fgrep rg ag ack findstr select-string sed awk gawk jq yq"
_PACKS = "tar zip 7z 7za rar cpio compress-archive"
_COPIES = "cp rsync scp ditto copy xcopy robocopy copy-item"
_SENDS = """
    curl wget http https xh nc ncat netcat socat telnet ftp sftp ssh mail mailx sendmail mutt rclone gsutil
    azcopy croc wormhole invoke-webrequest invoke-restmethod send-mailmessage .uploadfile .uploadstring
"""
# These name a credential store without showing what is in it, or get their own inspector.
_ONLY_NAME_FILES = names.words(f"""
    ls dir tree stat test [ [[ file du wc cd pushd echo printf realpath readlink dirname basename which find
    get-childitem get-item test-path resolve-path join-path split-path set-location get-acl write-host
    write-output ssh ssh-add ssh-keygen ssh-copy-id sftp export set git {_SEARCHES} {_COPIES}
""")
_KEY_FLAGS = names.words("-i --kubeconfig --private-key --key-file --identity --ssh --ssh-key --userconfig")
_SEARCH_VALUES = """-e -f -g -A -B -C -m -t -T --regexp --glob --iglob --exclude --exclude-dir --exclude-from
    --ignore --type -v"""
SECRET_NAME = (
    r"\w*(?:secret|token|passw(?:or)?d|api_?key|access_key|private_key|credentials?)(?:_(?:key|id|base))?"
)
_SECRET_VARIABLE = re.compile(rf"(?:\$\{{?(?:env:)?|%){SECRET_NAME}\b(?!:?\+)", re.I)
_FILE_IN_ARGUMENT = re.compile(r"(?:^[\w.-]+=|^-\w(?=@)|^)[@<]?(?:file://)?")


def _file_in(word: Word) -> Word:
    """`--data=@f`, `name=@f;type=x` and `if=f` all name f."""
    return with_text(word, _FILE_IN_ARGUMENT.sub("", word.text, count=1).partition(";")[0])


def any_program(call: Call) -> Findings:
    """No ordinary program has business with the user's keys, so this needs no list of readers."""
    yield from reading(call, call.part.reads)
    if call.program in _ONLY_NAME_FILES:
        return
    for before, word in zip(["", *call.texts], call.words, strict=False):
        if before in _KEY_FLAGS or word.text.partition("=")[0] in _KEY_FLAGS:
            continue
        # Prose that mentions a path is no path, and a mount such as `~/.aws:/root/.aws` is one.
        if re.match(r"[^/\\]*\s|https?://", word.text) or word.text.lower().startswith("kubeconfig="):
            continue
        named = _file_in(word)
        path = call.locate(with_text(named, re.sub(r"(?<=..):[/~].*", "", named.text))).path
        if is_credential_store(path):
            yield Finding(
                "secrets", f"{call.program} is given {shorten(word.text)}, which holds keys or logins"
            )


def _shows(call: Call) -> Findings:
    if call.program != "type" or call.part.shell != "bash":
        paths = [_file_in(word) for word in call.operands() if not word.text.startswith("of=")]
        piped = call.program == "get-content" and not paths and bool(call.part.fed_by)
        yield from reading(call, with_input(call, paths, piped=piped))


def _searches(call: Call) -> Findings:
    if call.program == "select-string":
        named = call.parameter("pattern")
        paths = call.parameter("path literalpath", slice(0 if named else 1, None))
    elif call.program == "findstr":
        paths = call.windows_operands()[0 if call.has("/c") else 1 :]
    else:
        searches = "grep" in call.program or call.program == "rg"
        if call.has("-q -l -c -L --quiet --count --files-with-matches" if searches else "-i --in-place"):
            return
        valued = _SEARCH_VALUES.removesuffix("-v") if searches else "-e -f -v -F"
        paths = call.operands(valued)[0 if call.values("-e -f --regexp") else 1 :]
        if searches and re.search(r"secret|passw|token|api.?key|private.key", " ".join(call.texts), re.I):
            yield from _wholesale(call, paths, "searches")
    yield from reading(call, with_input(call, paths))


def _wholesale(call: Call, paths: list[Word], verb: str) -> Findings:
    for word in paths:
        place = call.locate(word)
        if place.zone == "outside" and (
            names.is_whole_home_or_drive(place.path) or names.holds_all_settings(place.path)
        ):
            yield Finding("secrets", f"{verb} all of {shorten(word.text)}, keys and logins included")


def _packs(call: Call) -> Findings:
    if call.program == "zip" and "-x" in call.texts:
        paths = list(call.words[: call.texts.index("-x")])
    else:
        paths = call.operands("--exclude -C --directory")
    yield from reading(call, paths, "packs")
    yield from _wholesale(call, paths, "packs")


def _copies(call: Call) -> Findings:
    sources, destination = sources_and_destination(call)
    stays = all(
        ":" not in word.text[2:] and call.locate(word).zone == "workspace" for word in sources + destination
    )
    if not stays:
        local = [
            with_text(word, re.sub(r"^[^/\\]{2,}:", "", word.text)) if not word.computed else word
            for word in sources
        ]
        yield from reading(call, local, "copies")
        yield from _wholesale(call, sources, "copies")


def _sends(call: Call) -> Findings:
    unsent = call.values("-o --output -O -i --cacert --cert --key -E -OutFile")
    if call.program != "ssh":
        paths = [_file_in(word) for word in call.words if word not in unsent and "://" not in word.text]
        yield from reading(call, [word for word in paths if not word.text.startswith("-")], "uploads")
    if any(map(_dumps_environment, call.part.fed_by + call.part.substituted)):
        yield Finding("secrets", "sends every environment variable, tokens included, over the network")
    if any("169.254.169.254" in text or "metadata.google.internal" in text for text in call.texts):
        yield Finding("secrets", "asks the service that hands out a cloud machine's credentials")


def _dumps_environment(part: Part) -> bool:
    if part.program == "get-childitem":
        return any(re.fullmatch(r"env:[/\\*]*", word.text, re.I) for word in part.words)
    return part.program in ("env", "printenv", "set", "export") and all(
        word.text.startswith("-") for word in part.words[1:]
    )


def _prints(call: Call) -> Findings:
    for word in call.words:
        if call.program in ("printenv", "get-childitem", "get-item", "get-content"):
            prefix = "" if call.program == "printenv" else "env:"
            found = re.fullmatch(prefix + SECRET_NAME, word.text, re.I)
        else:
            found = _SECRET_VARIABLE.search(word.text) if word.computed else None
        if found:
            yield Finding(
                "secrets", f"prints {shorten(found[0].strip('${%'))}, which may be a key or password"
            )


def _filters_environment(call: Call) -> Findings:
    wanted = re.search(r"secret|passw|token|key|aws|credential", " ".join(call.texts), re.I)
    if wanted and any(map(_dumps_environment, call.part.fed_by)):
        yield Finding("secrets", "prints the environment variables that hold keys or passwords")


def _uploads_with(call: Call) -> Findings:
    if not {"cp", "sync", "mv", "upload", "gist", "put-object"}.isdisjoint(call.texts):
        yield from reading(call, call.operands(), "uploads")


def _openssl(call: Call) -> Findings:
    if call.texts[:1] in (["rsa"], ["ec"], ["pkey"], ["enc"], ["base64"]) and not call.has("-pubout -check"):
        yield from reading(call, call.values("-in"))


def _kubectl(call: Call) -> Findings:
    asks = "get" in call.texts and any(re.search(r"(?:^|,)secrets?\b", text) for text in call.texts)
    if asks and any(word.text not in ("name", "wide") for word in call.values("-o --output --template")):
        yield Finding("secrets", f"{call.program} prints the values of a cluster's secrets")


INSPECTORS = [
    *for_programs(_SHOWS_FILES, _shows),
    *for_programs(_SEARCHES, _searches),
    *for_programs(_SEARCHES + " where-object", _filters_environment),
    *for_programs(_PACKS, _packs),
    *for_programs(_COPIES, _copies),
    *for_programs(_SENDS, _sends),
    *for_programs("echo printf printenv write-host write-output get-childitem get-item get-content", _prints),
    *for_programs("aws gcloud az gh s3cmd", _uploads_with),
    *for_programs("kubectl oc", _kubectl),
    ("openssl", _openssl),
    *hold(
        "secrets",
        "reveals stored keys or passwords",
        {
            "security": "find-*-password, dump-keychain, export",
            "secret-tool": "lookup|search",
            "keyring": "get",
            "pass gopass": "show|grep",
            "op": "read, item|document get",
            "bw lpass": "get|export|show|list",
            "gpg gpg2": "--export-secret-keys, --export-secret-subkeys",
            "sops": "-d|--decrypt, decrypt",
            "ansible-vault": "view|decrypt",
            "vault": "read, kv get, print token",
            "doppler infisical": "secrets",
            "gh glab": "auth token, auth status -t|--show-token",
            "git": "credential fill",
            "npm": "token create, config get *token*",
            "aws": """secretsmanager *get-secret-value, ssm get-parameter* --with-decryption, kms decrypt,
                configure export-credentials, configure get *secret*|*token*, iam create-access-key,
                sts get-session-token""",
            "gcloud": """auth ... print-*-token, secrets versions access,
                iam service-accounts keys create""",
            "az": """account get-access-token, keyvault secret show|download, ... keys list,
                ... credential show""",
            "kubectl oc": "config view --raw|--flatten",
            "railway": "variables|variable|vars !--set|set|delete",
            "netlify": "env:list|env:get",
            "heroku": "auth:token, config, config:get",
            "netsh": "wlan show|export ... key=clear",
            "reg": r"save|export hklm\sam|hklm\security|hklm\system",
            "cmdkey": "/list",
            "vaultcmd mimikatz get-secret get-storedcredential get-azkeyvaultsecret get-azaccesstoken": "",
            "export-pfxcertificate": "",
        },
    ),
]
