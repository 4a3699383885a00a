import difflib
import random

import pytest

from agaa_tui.diffs import hunks


def patched(old, diff):
    """Applies a unified diff, and checks each line that it says the old text has."""
    new, at = [], 0
    for line in diff:
        if line.startswith("@@"):
            start, _, length = line.split()[1][1:].partition(",")
            until = int(start) - (length != "0")
            new, at = new + old[at:until], until
            continue
        if line[0] != "+":
            assert old[at] == line[1:]
            at += 1
        if line[0] != "-":
            new.append(line[1:])
    return new + old[at:]


@pytest.mark.parametrize("kinds_of_line", [2, 10, 200])
def test_a_diff_turns_the_old_text_into_the_new(kinds_of_line):
    chance = random.Random(kinds_of_line)
    for _ in range(200):
        old = [str(chance.randrange(kinds_of_line)) for _ in range(chance.randrange(40))]
        new = old[:]
        for _ in range(chance.randrange(5)):
            at = chance.randrange(len(new) + 1)
            new[at : at + chance.randrange(4)] = chance.sample(range(kinds_of_line), chance.randrange(3))
        new = list(map(str, new))
        assert patched(old, hunks(old, new)) == new


def test_a_few_changes_in_a_long_file_read_as_in_any_other_tool():
    old = [line for number in range(3000) for line in (f"def f{number}():", "    pass", "")]
    new = [*old[:30], "# new", *old[30:4000], "    return 1", *old[4001:8001], *old[8004:]]
    changed = [line for line in hunks(old, new) if line[0] in "+-"]
    assert changed == ["+# new", "-    pass", "+    return 1", "-def f2667():", "-    pass", "-"]
    assert list(hunks(old[:60], new[:61])) == list(difflib.unified_diff(old[:60], new[:61], lineterm=""))[2:]
