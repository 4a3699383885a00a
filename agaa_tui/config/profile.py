"""The [profile] section of config.toml, which extends what is known about Antigravity's markup."""

from msgspec import Struct, field

Texts = tuple[str, ...]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Labels(Section, frozen=True):
    """Button and option texts, added to the built-in profile's."""

    run: Texts = ()
    accept: Texts = ()
    allow: Texts = ()
    wider: Texts = ()
    reject: Texts = ()
    retry: Texts = ()
    resume: Texts = field(default=(), name="continue")
    expand: Texts = ()
    proceed: Texts = ()
    once: Texts = ()
    submit: Texts = ()
    skip: Texts = ()
    waiting: Texts = ()


class Selectors(Section, frozen=True):
    """CSS selectors, added to the built-in profile's."""

    root: Texts = ()
    button: Texts = ()
    ignore: Texts = ()
    command: Texts = ()
    card: Texts = ()
    heading: Texts = ()
    subject: Texts = ()
    option: Texts = ()
    submit: Texts = ()
    skip: Texts = ()
    person_only: Texts = ()
    conversation_row: Texts = ()
    attention: Texts = ()


class Profile(Section, frozen=True):
    labels: Labels = Labels()
    selectors: Selectors = Selectors()
