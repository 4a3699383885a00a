"""Hides the secrets in a command before it is stored, logged or sent.

Three finders each give the spans that they take for secrets: values with a telling name, the password
arguments of known programs, and text of a known shape. Each runs in linear time, since masking precedes
every click. Variables and further commands always stay in sight.
"""

from agaa_tui.masking import arguments, named, shapes

MASK = "***"


def mask_secrets(text: str) -> str:
    spans = sorted([*named.secrets_in(text), *arguments.secrets_in(text), *shapes.secrets_in(text)])
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        if start > done or not pieces:
            pieces += (text[done:start], MASK)
        done = max(done, end)
    return "".join(pieces) + text[done:]
