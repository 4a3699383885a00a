"""Compares two texts line by line, in time that grows with their length and not with its square."""

import bisect
import difflib
from collections import Counter
from collections.abc import Iterator, Sequence

CONTEXT = 3  # Unchanged lines around a change.


def lines_of(text: str) -> list[str]:
    # Not `splitlines`, which would hide a form feed or a lone carriage return.
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []


def hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff, without the two that name the file."""
    for group in _Matcher(old, new).get_grouped_opcodes(CONTEXT):
        yield f"@@ -{_range(group[0][1], group[-1][2])} +{_range(group[0][3], group[-1][4])} @@"
        for tag, old_start, old_end, new_start, new_end in group:
            yield from ((" " if tag == "equal" else "-") + line for line in old[old_start:old_end])
            if tag != "equal":
                yield from ("+" + line for line in new[new_start:new_end])


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


class _Matcher(difflib.SequenceMatcher[str]):
    """Pairs the lines that each text has only once, and then the equal lines between those pairs."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        old, new = self._old, self._new
        blocks: list[difflib.Match] = []
        for at_old, at_new in _equal_lines(old, new):
            last = blocks[-1] if blocks else None
            if last and (last.a + last.size, last.b + last.size) == (at_old, at_new):
                blocks[-1] = difflib.Match(last.a, last.b, last.size + 1)
            else:
                blocks.append(difflib.Match(at_old, at_new, 1))
        return [*blocks, difflib.Match(len(old), len(new), 0)]


def _equal_lines(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    start_old = start_new = 0
    for end_old, end_new in [*_anchors(old, new), (len(old), len(new))]:
        shorter, head = min(end_old - start_old, end_new - start_new), 0
        while head < shorter and old[start_old + head] == new[start_new + head]:
            yield start_old + head, start_new + head
            head += 1
        for back in range(shorter - head, 0, -1):
            if old[end_old - back] == new[end_new - back]:
                yield end_old - back, end_new - back
        if end_old < len(old):
            yield end_old, end_new
        start_old, start_new = end_old + 1, end_new + 1


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The longest run of lines that both texts have once, and in the same order."""
    in_old, in_new = Counter(old), Counter(new)
    old_place = {line: at for at, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    ends: list[tuple[int, int]] = []  # For each length, the run's last pair.
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in ((old_place[line], at) for at, line in enumerate(new) if line in old_place):
        length = bisect.bisect(ends, pair)
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and (earlier := before[run[-1]]):
        run.append(earlier)
    return run[::-1]
