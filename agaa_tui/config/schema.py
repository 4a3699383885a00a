"""The shape of config.toml. Every key is public; docs/configuration.md describes them."""

from typing import Annotated, Literal

from msgspec import Meta, field

from agaa_tui.config.profile import Profile, Section, Texts
from agaa_tui.model import Rule, Shell

Port = Annotated[int, Meta(ge=1, le=65535)]
Count = Annotated[int, Meta(ge=1, le=1_000_000_000)]
Seconds = Annotated[float, Meta(ge=0, le=86_400)]
Interval = Annotated[float, Meta(ge=0.05, le=60)]
Amount = Annotated[float, Meta(gt=0, le=1_000_000_000)]
MEGABYTE = 2**20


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
    remind: Seconds = 300.0


class Limits(Section, frozen=True):
    retries: Count = 5
    continues_per_hour: Count = 20
    history_rows: Count = 100_000
    reject_held_after_minutes: Annotated[float, Meta(ge=0, le=10_080)] = 0.0  # 0 is never.


class Notify(Section, frozen=True):
    bell: bool = True
    desktop: bool = True
    command: Texts = ()
    ntfy: str | None = None


class Hook(Section, frozen=True):
    auto_approve: bool = True  # False for builds of Antigravity that lack this answer.


class Restore(Section, frozen=True):
    enabled: bool = True
    file_megabytes: Annotated[float, Meta(gt=0, le=500)] = 25.0
    workspace_files: Count = 100_000
    workspace_megabytes: Amount = 2048.0
    keep_days: Amount = 7.0
    keep_megabytes: Amount = 5120.0

    @property
    def largest_file(self) -> int:
        return int(self.file_megabytes * MEGABYTE)


class Config(Section, frozen=True):
    format: Literal[1] = 1
    ports: tuple[Port, ...] = (9333, 9222, 9000)
    discover: bool = True
    auto: bool = False
    safe: bool = False
    outside_sandbox: bool = False
    shell: Shell | None = None
    theme: str = "dark"
    rules: tuple[Rule, ...] = ()
    keys: dict[str, str] = field(default_factory=dict)
    guard: Guard = Guard()
    timings: Timings = Timings()
    limits: Limits = Limits()
    notify: Notify = Notify()
    hook: Hook = Hook()
    restore: Restore = Restore()
    profile: Profile = Profile()
