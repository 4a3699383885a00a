"""Words after a prefix that make a command do something else than the prefix says."""

import re

from agaa_tui.policy.parts import Part, Word
from agaa_tui.policy.paths import Places
from agaa_tui.policy.programs import CATALOGUE, invocation_of
from agaa_tui.policy.rules.naming import habit
from agaa_tui.policy.rules.words import TAKES_PROSE, programs_named, texts_of

_DESTRUCTIVE = re.compile(
    r"(?i)-*(?:force|reset|delete|drop|purge|wipe|destroy|remove|prune|truncate|overwrite|prod(?:uction)?"
    r"|deploy|publish|apply)(?:[-_=:].*)?"
)
# `https://h/a`, `a@git+ssh://h/a`, `git@h:a`, `github:a/b`
_ADDRESS = re.compile(
    r"\S*://\S*|[\w.-]+@[\w.-]+:\S*|(?:\S+@)?(?:github|gitlab|bitbucket|gist|file|link):\S+"
)
_REPOSITORY = re.compile(r"[\w-]+/[\w-]+(?:#.*)?")  # To a package manager, `a/b` may be on GitHub.
_OTHER_DRIVE = re.compile(r"^[A-Za-z]:(?![/\\])|\+(?:[A-Za-z]:|[/\\%]|\.\.)")  # `D:a`, or `a+C:\b` for copy
_FLAG_NAME = re.compile(r"--?[\w-]+[=:]|-[A-Za-z](?=[/~.])|\w+=")  # Of `--out=/a`, `-o/a` and `DEST=/a`.
_STARTS_A_PATH = re.compile(r"[\w.~$%{}:-]*[/\\]")  # `~/a` or `C:\a`, and not the JSON that is sent.
_ACTION = re.compile(r":?[A-Za-z][\w:-]*|[A-Za-z][\w.-]*[=<>~]=.*|\S*(?:://|\w@)\S*")


def diverting_word(part: Part, named: int) -> str:
    """A word that no prefix covers unless it is among the `named` first words, as `-exec` for `go test`."""
    texts = texts_of(part)
    patterns = (habit("diverts", part.program, *more) for more in ((), *zip(texts[1:named])))
    diverts = "|".join(f"(?:{pattern})" for pattern in patterns if pattern)
    return next((text for text in texts[named:] if re.fullmatch(diverts, text, re.S)), "") if diverts else ""


def takes_host(prefix: str) -> bool:
    """Whether a rule for this prefix can name the sites that it fetches from."""
    rows = (CATALOGUE.row([program]) for program in programs_named(prefix.split()[0]))
    return any(row and "address" in row.shapes for row in rows)


def fetched_urls(part: Part) -> list[str]:
    """Nothing if the command may do more than fetch, such as send data or save a file."""
    call = invocation_of(part)
    if part.more_arguments or any(word.computed for word in part.words) or call.incomplete_by() is not None:
        return []
    return [word.text for word in call.role("address")]


def urls_sent_to(part: Part, places: Places) -> list[str]:
    """Nothing unless each address is spelled out, and all that it sends or saves lies in the workspace."""
    call = invocation_of(part)
    addresses = call.role("address")
    if part.more_arguments or call.unexplained or not any(each.verb == "sends" for each in call.effects):
        return []
    if any(word.computed for word in addresses) or (call.row.style == "dash" and call.has("-x")):  # A proxy.
        return []
    files = (each.target for each in call.effects if each.verb in ("reads", "writes"))
    paths = (word for word in files if _STARTS_A_PATH.match(word.text))
    zones = {places.locate(word.text, part.folder, expands=word.computed).zone for word in paths}
    return [] if zones & {"outside", "unknown"} else [word.text for word in addresses]


def words_outside(part: Part, named: int, places: Places) -> list[int]:
    """Where a URL stands, or a path that is neither in the workspace nor temporary."""

    installs = any(effect.tag == "install" for effect in invocation_of(part).effects)

    def is_outside(word: Word) -> bool:
        text = word.text[flag.end() :] if (flag := _FLAG_NAME.match(word.text)) else word.text
        if _ADDRESS.fullmatch(text) or (installs and (_REPOSITORY.fullmatch(text) or "://" in text)):
            return True
        if part.shell != "bash" and _OTHER_DRIVE.search(text):
            return True
        is_switch = part.shell != "bash" and re.fullmatch(r"/[\w?-]+(?::.*)?", text)  # `/p:A=1`
        is_path = not is_switch and re.search(r"[/\\]|^(?:~|\.\.$)", text)
        zone = places.locate(text, part.folder, expands=word.computed).zone if is_path else ""
        return zone in ("outside", "unknown")

    return [
        at
        for at in range(max(named, 1), len(part.words))
        if not TAKES_PROSE.fullmatch(part.words[at - 1].text) and is_outside(part.words[at])
    ]


def further_actions(part: Part, named: int) -> list[int]:
    """Where a further subcommand, target or package stands, or a flag such as `--reset`.

    File names, numbers and the values of flags are none: `make test clean` has one, `tool.py a.csv` has not.
    """
    texts = texts_of(part)
    takes_packages = habit("needs operand", part.program, *texts[1:named])  # As after a bare `pip install`.
    return [
        at
        for at in range(max(named, 1), len(texts))
        if _DESTRUCTIVE.fullmatch(texts[at])
        or (takes_packages and not texts[at].startswith("-"))
        or (_ACTION.fullmatch(texts[at]) and not re.fullmatch(r"-[^=:]+", texts[at - 1]))
    ]
