"""Tells a value that may be a secret from one that only stands for it."""

import re

Span = tuple[int, int]

_STAND_IN = (
    r"(?i:true|false|yes|no|on|off|none|null|nil|undefined|str|string|required|optional|bearer|basic)|\d?"
    r"|%\w+%|![A-Za-z_]+!|<[\w -]+>|\$?\{\{.*|\{\w*\}|%s|\$\w+|\$env:\w+|\$[({].*|(?:env|file|op):.*"
    r"|@?(?:~|\.\.?|[A-Za-z]:)[/\\].*|@?/[a-z.][a-z_.-]*/[\w./-]*"
    r"|@?[\w./\\-]+\.(?:pem|key|json|txt|p12|pfx|crt|ya?ml)"
)


def is_literal(value: str) -> bool:
    """False for a variable, a substitution, a placeholder, a file's name or a switch such as `true`."""
    quote = value[:1] if value[:1] in ("'", '"') else ""
    text = value.strip(quote)
    if quote != "'" and (text.startswith(("$", "`", "(")) or "$(" in text):
        return False
    return not re.fullmatch(_STAND_IN, text[:300], re.DOTALL)


def looks_random(value: str) -> bool:
    """For a value whose name alone does not prove it a secret."""
    text = value.strip("\\\"'")
    if (
        len(text) < 8
        or " " in text
        or (re.fullmatch(r"[a-z\d]{1,12}(?:[/_.:-][a-z\d]{1,12})+", text[:200]) and len(text) != 36)
    ):
        return False
    changes = len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]|[A-Z]{2}[a-z]|[!#@*^+]", text))
    return changes >= 1 and not (text.isalpha() and len(text) < 16)
