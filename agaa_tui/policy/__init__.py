"""The verdict on a request, and the rules to offer for it, as pure functions.

This is the only way in from other packages. A name is loaded when it is first used, so that start-up
and the first paint do not wait for the shell readers.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agaa_tui.policy.checks import CHECKS as CHECKS
    from agaa_tui.policy.context import Context as Context
    from agaa_tui.policy.guard.names import holds_all_settings as holds_all_settings
    from agaa_tui.policy.guard.names import is_rebuildable as is_rebuildable
    from agaa_tui.policy.guard.names import is_system as is_system
    from agaa_tui.policy.guard.names import is_whole_home_or_drive as is_whole_home_or_drive
    from agaa_tui.policy.rules.further_words import takes_host as takes_host
    from agaa_tui.policy.rules.offers import Ladder as Ladder
    from agaa_tui.policy.rules.offers import Offer as Offer
    from agaa_tui.policy.rules.offers import offers as offers
    from agaa_tui.policy.rules.offers import request_of as request_of
    from agaa_tui.policy.rules.offers import typed_rules as typed_rules
    from agaa_tui.policy.rules.warnings import rule_warnings as rule_warnings
    from agaa_tui.policy.rules.wording import KEEPS_NO_SECRET as KEEPS_NO_SECRET
    from agaa_tui.policy.rules.wording import describe as describe
    from agaa_tui.policy.rules.wording import has_secret as has_secret
    from agaa_tui.policy.rules.wording import is_among as is_among
    from agaa_tui.policy.rules.wording import is_general as is_general
    from agaa_tui.policy.rules.wording import merge as merge
    from agaa_tui.policy.rules.wording import merged as merged
    from agaa_tui.policy.rules.wording import without as without
    from agaa_tui.policy.shells.folders import is_rooted as is_rooted
    from agaa_tui.policy.tags import tags_of as tags_of
    from agaa_tui.policy.verdicts import inquire as inquire
    from agaa_tui.policy.verdicts import judge as judge
    from agaa_tui.policy.verdicts import warm_up as warm_up
else:
    # The same names by their modules. A name must differ from every module of this package.
    _NAMES = {
        "checks": "CHECKS",
        "context": "Context",
        "guard.names": "holds_all_settings is_rebuildable is_system is_whole_home_or_drive",
        "rules.further_words": "takes_host",
        "rules.offers": "Ladder Offer offers request_of typed_rules",
        "rules.warnings": "rule_warnings",
        "rules.wording": "KEEPS_NO_SECRET describe has_secret is_among is_general merge merged without",
        "shells.folders": "is_rooted",
        "tags": "tags_of",
        "verdicts": "inquire judge warm_up",
    }

    def __getattr__(name: str) -> object:
        for module, names in _NAMES.items():
            if name in names.split():
                globals()[name] = getattr(import_module(f"{__name__}.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
