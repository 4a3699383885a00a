"""Rules in words, and the ones that `--auto` stands for."""

from agaa_tui.model import ROUTINE_KINDS, Rule

AUTO_RULES = tuple(Rule("allow", kind=kind) for kind in ROUTINE_KINDS)


def describe(rule: Rule) -> str:
    """For instance `allow command "npm test"`, `hold every edit` or `allow every "Run" (command)`."""
    subjects = {"command": rule.command, "path": rule.path, "host": rule.host, "tool": rule.tool}
    named = [f'{name} "{value}"' for name, value in subjects.items() if value is not None]
    if named:
        what = " and ".join(named) + (f' on "{rule.label}"' if rule.label else "")
    elif rule.label:
        what = f'every "{rule.label}"' + (f" ({rule.kind})" if rule.kind else "")
    else:
        what = f"every {rule.kind}" if rule.kind else "everything"
    return f"{rule.action} {what}" + (f" in {rule.workspace}" if rule.workspace else "")
