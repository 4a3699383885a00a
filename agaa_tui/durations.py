"""Reads a length of time, or a moment in the past, as a user types it. Both raise ValueError with advice."""

import re
import time
from datetime import date, datetime, timedelta

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
# 90m, 1.5 h, 2 hours
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) *(s|m|h|d|w|secs?|mins?|hrs?|seconds?|minutes?|hours?|days?|weeks?) *"


def seconds_in(text: str) -> float:
    """For example 90s, 2h, 1h30m or 3 days."""
    words = text.strip().lower()
    if len(words) > 50 or not re.fullmatch(f"(?:{_AMOUNT})+", words):
        raise ValueError("write a number and its unit, such as 90s, 60m, 2h or 1h30m")
    return sum(float(count) * _SECONDS[unit[0]] for count, unit in re.findall(_AMOUNT, words))


def moment_in(text: str) -> float:
    """Seconds since the epoch, for an age such as 2h, or for today, yesterday, 13:30 or a date."""
    words = text.strip().lower().removesuffix(" ago")
    if words in ("today", "yesterday"):
        words = str(date.today() - timedelta(days=words == "yesterday"))
    elif re.fullmatch(r"\d\d?:\d\d", words):
        words = f"{date.today()} {words:0>5}"
    try:
        if re.match(_AMOUNT, words):
            return time.time() - seconds_in(words)
        return datetime.fromisoformat(words.upper()).timestamp()
    except (ValueError, OverflowError, OSError):
        advice = "Try 90m, 2h, 3d, today, 13:30 or a date like 2026-01-31."
        raise ValueError(f'"{text}" is not a time. {advice}') from None
