"""Programs that pack, compress and encrypt files. rows.py explains the notation."""

from msgspec.structs import replace

from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.effects import HERE, Effect
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Inquiry, Program, Row, spelled, table
from agaa_tui.policy.programs.selections import with_input

_TAR_VALUED = "fCTXIbFgHKLNV"


def packing(call: Invocation, members: list[Word], *, removes: bool = False) -> Effects:
    for word in members:
        yield Effect("reads", word, recursive=True, says="packs")
        if removes:
            yield Effect("deletes", word, recursive=True)


def unpacking(folders: list[Word]) -> Effects:
    return (Effect("writes", word, recursive=True, says="unpacks into") for word in folders or [HERE])


def _tar(call: Invocation) -> Effects:
    if (
        call.texts and call.texts[0].isalpha()
    ):  # In `tar czf a.tgz src`, the letters take their values in turn.
        values, words = iter(call.words[1:]), []
        for letter in call.texts[0]:
            words += [Word(f"-{letter}"), *([next(values, Word(""))] if letter in _TAR_VALUED else [])]
        yield from call.about(replace(call.part, words=(call.part.words[0], *words, *values))).effects
        return
    creates = call.has("-c -r -u --create")
    replaces = call.has("-c --create")
    yield from (
        Effect("writes" if creates else "uses", word, replaces=replaces) for word in call.values("-f")
    )
    yield from packing(call, call.operands, removes=call.has("--remove-files"))
    if call.has("-x --extract --get"):
        yield from unpacking(call.values("-C"))
        yield from (Effect("handles", word) for word in call.operands)


def _zip(call: Invocation) -> Effects:
    tests = (word for flag, word in zip(call.texts, call.words[1:], strict=False) if flag == "-TT")
    yield from (Effect("evaluates", word, language="bash") for word in tests)
    left_out = call.words[call.texts.index("-x") :] if "-x" in call.texts else ()
    paths = [word for word in call.operands if not any(word is each for each in left_out)]
    yield from (Effect("writes", word, replaces=True) for word in paths[:1])
    yield from packing(call, paths[1:], removes=call.has("-m --move"))


def _unzip(call: Invocation) -> Effects:
    if call.has("-p -c"):
        yield from (Effect("reads", word) for word in call.operands)
    elif call.has("-d") or not call.has("-l -t -v -Z"):
        yield from unpacking(call.values("-d"))


def _seven_zip(call: Invocation) -> Effects:
    action, archive = (word.text for word in [*call.operands, HERE, HERE][:2])
    if action in ("x", "e") or call.values("-o"):
        yield from unpacking(call.values("-o"))
    elif action in ("a", "u", "d"):
        yield Effect("writes", call.operands[1] if archive != "." else HERE)
    yield from packing(call, call.operands[:2])
    yield from packing(call, call.operands[2:], removes=call.has("-sdel"))


def _compress(call: Invocation) -> Effects:
    for word in with_input(call, call.operands) if not call.has("-l -t --list --test") else ():
        yield Effect("reads", word, says="packs")
        if not call.has("-c --stdout -o"):
            yield Effect("writes", word, says="replaces")


def _openssl(call: Invocation) -> Effects:
    shows = call.fits("rsa|ec|pkey|enc|base64|pkcs8|pkcs12|aes*") and not call.has("-pubout -check")
    return (Effect("reads" if shows else "handles", word) for word in call.values("-in"))


ROWS: list[Row] = [
    *table("""
        tar: -tvzjJ --list -f|--file=archive -C|--directory=into --exclude=pattern -T|--files-from=private
            -I|--use-compress-program|--to-command|-F|--info-script=bash member*
    """).where(
        aliases="gtar, bsdtar",
        does=_tar,
        complete=lambda call: call.fits("-t|--list !-C|--exclude") and call.texts[0].startswith("-"),
    ),
    Program("zip", does=_zip),
    Program("unzip", "-l -d=into", "uses", does=_unzip, complete=spelled(r"-l(?: [^-\s]\S*)?")),
    Program("7z|7za|7zz|rar", "-o|--output=into", style="word", does=_seven_zip),
    Program("cpio", does=lambda call: packing(call, call.operands)),
    Program("gzip|gunzip|pigz|bzip2|bunzip2|xz|unxz|lzma|compress", does=_compress),
    Program("zstd|lz4|brotli", "-o=writes", does=_compress),
    Program("gpg|gpg2|age", "-o|--output=writes"),
    Program("openssl", "-out|-keyout=writes -in=input", style="word", does=_openssl),
    Inquiry("tar|zip|gzip|gpg", "--version"),
    Inquiry("openssl", "version"),
]
