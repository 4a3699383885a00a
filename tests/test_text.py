import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agaa_tui.text import duration, shorten, visible

ANY_TEXT = st.text(st.characters(exclude_categories=()))


@pytest.mark.parametrize(
    ("raw", "shown"),
    [
        ("ls [/tmp] café 设计 🙂 C:\\new", "ls [/tmp] café 设计 🙂 C:\\new"),
        ("\x1b]0;title\x07", "\\x1b]0;title\\x07"),
        ("a\r\n\tb", "a\\r\\n\\tb"),
        ("\x9b31m\x7f", "\\x9b31m\\x7f"),
        ("gnp.\u202eexe", "gnp.\\u202eexe"),
        ("r\u200bm\u00a0x\u2028", "r\\u200bm\\xa0x\\u2028"),
        ("\u3164\ufe0f\U000e0041", "\\u3164\\ufe0f\\U000e0041"),
        ("\ud83d", "\\ud83d"),
    ],
)
def test_hidden_characters_are_spelled_out(raw, shown):
    assert visible(raw) == shown


def test_only_line_feeds_can_be_kept():
    assert visible("a\r\nb\x0b", keep_newlines=True) == "a\\r\nb\\x0b"


@settings(derandomize=True, database=None, deadline=None)
@given(ANY_TEXT, ANY_TEXT)
def test_slices_escape_alike_and_all_is_printable(left, right):
    shown = visible(left + right)
    assert shown == visible(left) + visible(right)
    assert shown.isprintable()
    assert visible(shown) == shown


def test_shorten_marks_the_cut():
    assert [shorten("abcd", limit) for limit in (5, 4, 3, 1, 0)] == ["abcd", "abcd", "ab…", "…", ""]


def test_duration():
    seconds = (-3, 4.9, 60, 3599, 3900, 200_000)
    assert [duration(each) for each in seconds] == ["0s", "4s", "1m", "59m", "1h 05m", "2d 07h"]
