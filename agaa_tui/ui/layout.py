"""Shares the height of the column of lists between the panes."""

from collections.abc import Mapping

FRAME = 2  # Rows of border.
GLANCE = 3  # Rows that a pane keeps while another has the focus.
AT_EASE = 6  # Rows that the focused pane gets even if it has fewer, so that arrivals move nothing.


def share_rows(total: int, lengths: Mapping[str, int], focused: str) -> dict[str, int]:
    """Each pane's height with its frame. The focused pane gets the room, and the others what is left."""
    rows = dict.fromkeys(lengths, 1)
    spare = total - len(rows) * (FRAME + 1)

    def grow(wanted: Mapping[str, int]) -> None:
        nonlocal spare
        while spare > 0 and (short := [name for name, most in wanted.items() if rows[name] < most]):
            for name in short[:spare]:
                rows[name] += 1
                spare -= 1

    grow({focused: min(lengths[focused], AT_EASE)})
    grow({name: min(length, GLANCE) for name, length in lengths.items()})
    grow({focused: max(lengths[focused], AT_EASE)})
    grow(lengths)
    return {name: count + FRAME for name, count in rows.items()}
