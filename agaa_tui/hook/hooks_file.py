"""Reads Antigravity's hooks.json."""

import json
from pathlib import Path
from typing import Any

from agaa_tui.model import Refused

ENTRY = "agaa-tui"
_SPACE = " \t\r\n\ufeff"


def hooks_path() -> Path:
    return Path.home() / ".gemini" / "config" / "hooks.json"


def read_hooks() -> str | None:
    """The file's text, or None if there is none. Raises Refused unless it is empty or a JSON object."""
    path = hooks_path()
    try:
        text = path.read_bytes().decode()
        if not isinstance(entries(text), dict):
            raise Refused(f"{path} does not hold a JSON object. Correct it or move it away.")
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Refused(f"{path} is not saved as UTF-8. Save it as UTF-8 or move it away.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is not valid JSON ({error}). Correct it or move it away.") from None
    return text


def entries(text: str | None) -> Any:
    return json.loads((text or "").strip(_SPACE) or "{}")
