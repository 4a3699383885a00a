"""What a verdict needs to know besides the request and the rules."""

import sys

from msgspec import Struct

from agaa_tui.model import Mode, Shell


class Context(Struct, frozen=True):
    shell: Shell | None = None  # None leaves it to the system and the workspace.
    platform: str = sys.platform
    home: str = ""
    own_folders: tuple[str, ...] = ()  # Our config and state, which an agent must not change.
    disabled: frozenset[str] = frozenset()  # Names of guard checks that are switched off.
    largest_restorable: int = 0  # Bytes of the largest file that a restore point holds, or 0 for no limit.
    mode: Mode = "manual"
    mode_retries: bool = True  # Whether auto mode covers Retry and Continue. A key switches this.
    outside_sandbox: bool = False  # The mode and the rules may answer commands that leave the sandbox.
    reads_outside_sandbox: bool = False  # Safe and auto mode may answer those of them that only read.
