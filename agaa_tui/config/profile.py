"""The [profile] section of config.toml, which extends what is known about Antigravity's markup."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct, field, structs

from agaa_tui.model import Access

Texts = tuple[str, ...]
CardKind = Literal["command", "edit", "path", "url", "mcp", "retry", "continue", "plan", "permission"]

SUBJECT, ANYTHING = "{subject}", "{any}"
# Python accepts these, but patterns run in the page, where they fail or mean something else.
_PYTHON_ONLY = re.compile(r"\(\?(?:P|#|>|\(|[aiLmsux-]+[:)])|\\[AZ]|[*+?}]\+")


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Labels(Section, frozen=True):
    """Button and option texts, added to the built-in profile's."""

    run: Texts = ()
    accept: Texts = ()
    allow: Texts = ()
    wider: Texts = ()
    confirm: Texts = ()
    reject: Texts = ()
    retry: Texts = ()
    resume: Texts = field(default=(), name="continue")
    expand: Texts = ()
    proceed: Texts = ()
    quota: Texts = ()
    dismiss: Texts = ()
    cancel: Texts = ()
    menu: Texts = ()
    yes: Texts = ()
    no: Texts = ()
    idle: Texts = ()
    once: Texts = ()
    submit: Texts = ()
    skip: Texts = ()
    waiting: Texts = ()
    attention: Texts = ()
    programs: Texts = ()


class Patterns(Section, frozen=True):
    """Regular expressions, each tried beside the built-in one of the same name."""

    shortcut: Texts = ()
    wider: Texts = ()
    refusal: Texts = ()
    idle: Texts = ()
    collapsed: Texts = ()
    finished: Texts = ()
    carried_out: Texts = ()
    asks_to_run: Texts = ()
    sandbox: Texts = ()
    warning: Texts = ()
    fold: Texts = ()
    language: Texts = ()
    needs_answer: Texts = ()
    quiet: Texts = ()
    running: Texts = ()
    tool: Texts = ()
    edit: Texts = ()
    typed: Texts = ()
    file_count: Texts = ()


class Selectors(Section, frozen=True):
    """CSS selectors, added to the built-in profile's."""

    root: Texts = ()
    transcript: Texts = ()
    step: Texts = ()
    conversation: Texts = ()
    button: Texts = ()
    clickable: Texts = ()
    toggle: Texts = ()
    icon: Texts = ()
    ignore: Texts = ()
    hidden: Texts = ()
    prose: Texts = ()
    thought: Texts = ()
    user_message: Texts = ()
    composer: Texts = ()
    composer_frame: Texts = ()
    working: Texts = ()
    done: Texts = ()
    loading: Texts = ()
    command: Texts = ()
    folder: Texts = ()
    command_line: Texts = ()
    command_step: Texts = ()
    retry: Texts = ()
    proceed: Texts = ()
    always: Texts = ()
    plan: Texts = ()
    menu_item: Texts = ()
    card: Texts = ()
    card_part: Texts = ()
    closed_card: Texts = ()
    title: Texts = ()
    heading: Texts = ()
    subject: Texts = ()
    option: Texts = ()
    option_text: Texts = ()
    option_badge: Texts = ()
    write_in: Texts = ()
    note: Texts = ()
    progress: Texts = ()
    submit: Texts = ()
    skip: Texts = ()
    deny: Texts = ()
    inline_allow: Texts = ()
    subagent: Texts = ()
    trigger: Texts = ()
    sandbox_warning: Texts = ()
    special_grant: Texts = ()
    person_only: Texts = ()
    conversation_row: Texts = ()
    conversation_title: Texts = ()
    conversation_link: Texts = ()
    attention: Texts = ()
    unread: Texts = ()
    spinner: Texts = ()


class Heading(Section, frozen=True):
    """A heading that gives a card its kind. The pattern's first group, if it has one, is the subject."""

    pattern: str
    kind: Literal[CardKind, "expand", "quota"]
    access: Access | None = None


class Card(Section, frozen=True):
    """A card that the user has taught, known by all of its texts and by its choices.

    In each text, `{subject}` stands for the subject and `{any}` for a part that may differ.
    """

    kind: CardKind
    texts: Texts
    once: str
    reject: str = ""
    access: Access | None = None


class Profile(Section, frozen=True):
    labels: Labels = Labels()
    selectors: Selectors = Selectors()
    patterns: Patterns = Patterns()
    headings: tuple[Heading, ...] = ()
    cards: tuple[Card, ...] = ()


def check_profile(profile: Profile) -> tuple[str, str] | None:
    """The first key that cannot work, such as `profile.headings[1].pattern`, and what is wrong with it."""
    return next(((key, problem) for key, problem in _problems(profile) if problem), None)


def _problems(profile: Profile) -> Iterator[tuple[str, str]]:
    for name, patterns in structs.asdict(profile.patterns).items():
        for number, pattern in enumerate(patterns, 1):
            yield f"profile.patterns.{name}[{number}]", _pattern_problem(pattern)
    for number, heading in enumerate(profile.headings, 1):
        yield f"profile.headings[{number}].pattern", _pattern_problem(heading.pattern)
    for number, card in enumerate(profile.cards, 1):
        key = f"profile.cards[{number}]"
        if not any(SUBJECT in text for text in card.texts) and card.kind in (
            "command",
            "edit",
            "path",
            "url",
            "mcp",
        ):
            yield f"{key}.texts", f"one of the texts must contain {SUBJECT}, to show where the subject is"
        if not card.texts:
            yield f"{key}.texts", "list the texts that the card shows"
        if card.once.replace(ANYTHING, "").strip() in ("", card.reject.strip()):
            yield (
                f"{key}.once",
                "give the text of the choice that approves once, which must differ from `reject`",
            )


def _pattern_problem(pattern: str) -> str:
    try:
        compiled = re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", pattern))
    except (re.error, OverflowError, RecursionError) as error:
        return f"this is not a valid regular expression: {error}"
    if found := _PYTHON_ONLY.search(re.sub(r"\\[^AZ]|\[(?:\\.|[^\]])+\]", "_", pattern)):
        return f"patterns are JavaScript regular expressions that ignore case, and cannot use {found[0]}"
    return "this pattern also matches an empty text, so it is too wide" if compiled.search("") else ""
