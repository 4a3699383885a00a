"""The shape of config.toml. Every key is public; docs/configuration.md describes them."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from agaa_tui.model import Rule, Shell

Port = Annotated[int, Meta(ge=1, le=65535)]
Count = Annotated[int, Meta(ge=1, le=1_000_000_000)]
Seconds = Annotated[float, Meta(ge=0, le=86_400)]
Interval = Annotated[float, Meta(ge=0.05, le=60)]
Texts = tuple[str, ...]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Guard(Section, frozen=True):
    disable: Texts = ()


class Timings(Section, frozen=True):
    poll: Interval = 2.0
    click_deadline: Interval = 1.5
    confirm: Interval = 3.0
    retry_delay: Seconds = 2.0
    retry_reset: Seconds = 300.0
    expand_interval: Seconds = 8.0
    background_idle: Seconds = 10.0
    alert_burst: Seconds = 10.0


class Limits(Section, frozen=True):
    retries: Count = 5
    continues_per_hour: Count = 20
    history_rows: Count = 100_000


class Notify(Section, frozen=True):
    bell: bool = True
    desktop: bool = True
    command: Texts = ()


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


class Config(Section, frozen=True):
    format: Literal[1] = 1
    ports: tuple[Port, ...] = (9333, 9222, 9000)
    discover: bool = True
    auto: bool = False
    shell: Shell | None = None
    theme: str = "dark"
    rules: tuple[Rule, ...] = ()
    keys: dict[str, str] = {}
    guard: Guard = Guard()
    timings: Timings = Timings()
    limits: Limits = Limits()
    notify: Notify = Notify()
    profile: Profile = Profile()
