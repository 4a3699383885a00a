"""Turns what the user says about an unrecognised card into a [[profile.cards]] entry of the config."""

import re
from typing import get_args

import msgspec
from msgspec.structs import replace

from agaa_tui.cdp.profile import merged_profile
from agaa_tui.config.profile import ANYTHING, SUBJECT, Card, CardKind, Profile
from agaa_tui.model import Access, Choice, Refused, Request

TEACHABLE_KINDS: tuple[CardKind, ...] = get_args(CardKind)
KINDS_WITH_A_SUBJECT = ("command", "edit", "path", "url", "mcp")

_QUOTED = re.compile(r"(?<!\w)[`\"'“«„]([^`\"“”«»„]+)[`\"'”»“](?!\w)")
_NAME = re.compile(r"[\w~.:@-]*(?:[/\\]|\w[._]\w)[^\s\"'`]*(?<![?？.,:])")
_FOLDER = re.compile(r"(?<!\S)(?:[~…]|/\w|[A-Za-z]:\\)\S*(?<![?？.,:])")
_NUMBER = re.compile(r"(?<![\w./:-])\d+(?![\w/-]|\.\w)")


def can_teach(request: Request) -> bool:
    return bool(request.texts and request.choices)


def possible_subjects(request: Request) -> tuple[str, ...]:
    """The texts of the card that could be its subject, the likeliest first."""
    blocks = [each.text for each in request.texts if each.is_block]
    lines = [each.text for each in request.texts if not each.is_block]
    parts = [part for each in request.texts for part in each.parts]
    names = [name for line in lines for pattern in (_QUOTED, _NAME) for name in pattern.findall(line)]
    return tuple(dict.fromkeys(text for text in [*blocks, *parts, *names, *lines] if text))


def teach(
    request: Request,
    kind: CardKind,
    subject: str,
    once: Choice,
    reject: Choice | None = None,
    access: Access | None = None,
) -> Card:
    """The entry for cards that differ from this one only in their subject. Raises Refused."""
    if not can_teach(request):
        raise Refused("This prompt cannot be taught, because it is not an unrecognised card with choices.")
    if once == reject:
        raise Refused("The choice that approves and the choice that rejects must be different.")
    if once.role == "reject":
        raise Refused(f'"{once.text}" refuses the request, so it cannot be the choice that approves.')
    if _grants_more(once.text):
        raise Refused(f'"{once.text}" approves more than this one request. Pick a choice that approves once.')

    def with_subject(text: str) -> str:
        return (
            re.sub(rf"(?<![A-Za-z0-9]){re.escape(subject)}(?![A-Za-z0-9])", SUBJECT, text)
            if subject
            else text
        )

    def template(text: str, is_block: bool) -> str:
        if text == subject or not is_block or kind != "mcp":
            return _loosened(with_subject(text), kind, subject)
        return ANYTHING  # A tool's arguments, which the guard reads for itself.

    texts = tuple(template(each.text, each.is_block) for each in request.texts)
    if kind in KINDS_WITH_A_SUBJECT and not any(SUBJECT in text for text in texts):
        raise Refused(
            "Pick one of the card's texts as its subject, so that your rules have something to judge."
        )
    refusal = with_subject(reject.text) if reject else ""
    return Card(kind, texts, with_subject(once.text), refusal, access if kind in ("path", "url") else None)


def _grants_more(label: str) -> bool:
    profile = merged_profile(Profile())
    is_listed = label.casefold() in map(str.casefold, profile["labels"]["wider"])
    return is_listed or re.search(profile["patterns"]["wider"], label, re.IGNORECASE) is not None


def _loosened(text: str, kind: CardKind, subject: str) -> str:
    """Frees only what cannot change the card's meaning: counts, a command's folder, a file's short name."""
    if kind == "command":
        text = _FOLDER.sub(ANYTHING, text)
    elif subject and subject.replace("\\", "/").endswith(f"/{text}"):
        return ANYTHING
    return _NUMBER.sub(ANYTHING, text)


def preview(request: Request, card: Card) -> Request:
    """The request as the page will report it once the entry is in the config. Raises Refused."""
    found = [
        _pattern(wanted).fullmatch(each.text) for wanted, each in zip(card.texts, request.texts, strict=False)
    ]
    subjects = {subject for match in found if match for subject in match.groups()}
    if len(card.texts) != len(request.texts) or not all(found) or len(subjects) > 1:
        raise Refused(
            "The subject cannot be told from the rest of this card. Pick another text as the subject."
        )
    subject = subjects.pop() if subjects else "\n".join(each.text for each in request.texts)
    roles = {card.reject.replace(SUBJECT, subject): "reject", card.once.replace(SUBJECT, subject): "once"}
    shown = [each for wanted, each in zip(card.texts, request.texts, strict=True) if SUBJECT in wanted]
    return replace(
        request,
        kind=card.kind,
        label=card.once.replace(SUBJECT, subject),
        subject=subject,
        access=card.access,
        doubt=next((each.doubt for each in shown if each.doubt), ""),
        choices=tuple(
            replace(choice, role=roles.get(choice.text, choice.role)) for choice in request.choices
        ),
        unrecognised="",
        texts=(),
    )


def _pattern(template: str) -> re.Pattern[str]:
    source = re.escape(template).replace(re.escape(SUBJECT), "(.+)").replace(re.escape(ANYTHING), r"\S+")
    return re.compile(".*" if template == ANYTHING else source, re.DOTALL)


def as_table(card: Card) -> dict[str, object]:
    """The entry as it is appended to `profile.cards` in config.toml."""
    return {key: value for key, value in msgspec.json.decode(msgspec.json.encode(card)).items() if value}
