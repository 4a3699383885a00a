import pytest

from agaa_tui.policy.line_check import check_line
from agaa_tui.policy.shells.line import read
from tests.policy.cases import POSIX, WINDOWS, context, prefixes, request, verdict


def parts(text, shell="bash"):
    reading = read(text, shell)
    assert reading.doubts == []
    return [step.part for step in reading.steps]


def texts(words):
    return [word.text for word in words]


@pytest.mark.parametrize(
    ("shell", "text", "expected"),
    [
        ("bash", "git push 2>/dev/null --force", [["git", "push", "--force"]]),
        ("bash", "ls\n\\rm a", [["ls"], ["rm", "a"]]),
        ("bash", "cat <<E\n `a`\n  $(b c)\nE", [["a"], ["b", "c"], ["cat"]]),
        ("bash", "cat <<'E'\n$(a)\nEx\nE\nb", [["cat"], ["b"]]),
        ("bash", "r\\\nm a'b c'\"d\" x/{y,z} '{p,q}'", [["rm", "ab cd", "x/y", "x/z", "{p,q}"]]),
        ("powershell", "r`m -Path:a, 'it''s' \"b`\"\"", [["rm", "-Path", "a", "it's", 'b"']]),
        ("powershell", "mvn -Da=b,c <# d #> e # f", [["mvn", "-Da=b,c", "e"]]),
        ("powershell", 'echo "x$(a b)"', [["a", "b"], ["echo", "x$(a b)"]]),
        ("cmd", 'rd/s/q "a b",c', [["rd", "/s", "/q", "a b", "c"]]),
        ("cmd", 'node -e "f(\\"a\\")" ^& b', [["node", "-e", 'f("a")', "&", "b"]]),
    ],
)
def test_words(shell, text, expected):
    assert [texts(part.words) for part in parts(text, shell)] == expected


@pytest.mark.parametrize(
    ("shell", "text", "folder"),
    [
        ("bash", "cd a && cd ../b; x", "b"),
        ("bash", "(cd a); x", "."),
        ("bash", "cd a & x", "."),
        ("bash", "cd; x", "~"),
        ("bash", 'cd "$HOME/a"; x', "~/a"),
        ("bash", "cd $a; x", None),
        ("bash", "cd /etc; cd -; x", "."),
        ("bash", "pushd /etc; popd; x", "."),
        ("bash", "if a; then cd /etc; fi; x", None),
        ("bash", "eval 'cd /etc'; x", "/etc"),
        ("bash", "sh -c 'cd /etc'; x", "."),
        ("bash", "env -C a x", "a"),
        ("powershell", "Set-Location -Path ..\\a; x", "../a"),
        ("cmd", "cd /d D:\\My Work & x", "D:/My Work"),
        ("cmd", "cd & x", "."),
    ],
)
def test_cd_is_followed(shell, text, folder):
    assert parts(text, shell)[-1].folder == folder


def test_a_last_redirect_belongs_to_the_last_command():
    first, last = parts("a && b > out 2>&1 < in")
    assert (first.writes, texts(last.writes), texts(last.reads)) == ((), ["out"], ["in"])


def test_a_wrapped_command_knows_its_surroundings():
    *_, inner = parts("echo a | ssh host 'xargs rm'")
    assert (inner.program, inner.elsewhere, inner.more_arguments) == ("rm", True, True)
    assert (inner.span, inner.stdin, [part.program for part in inner.fed_by]) == ((9, 28), "a", ["echo"])


@pytest.mark.parametrize("shell", ["bash", "powershell", "cmd", None])
@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (" \n", "no command"),
        ("echo " + "a" * 10_000, "10,000 characters"),
        ("npm te\u200bst", "U+200B"),
        ("echo a\rrm b", "U+000D"),
        ("echo \u202eabc", "U+202E"),
        ("echo \ud800", "U+D800"),
        ("npm run bui…", "cut short"),
        ("nohup " * 9 + "ls", "8 levels"),
        ("pwsh -enc bABzAA==", "encoded"),
        ("ls\n" * 1001, "1,000 commands"),
        ("ls | " * 100 + "ls", "100 commands"),
        ('echo "a', ""),
        ('echo "' + '\\"' * 20_000, ""),
        ("a" * 200_001, "200,000 characters"),
        ("ls &&", ""),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_what_cannot_be_read_is_held(text, reason, shell):
    result = verdict(text, shell)
    assert (result.action, result.finding.check) == ("hold", "unreadable")
    assert reason in result.reason


@pytest.mark.parametrize(("shell", "opener"), [("bash", "echo $("), ("powershell", "echo ("), ("cmd", "(")])
def test_eight_levels_are_read_and_more_are_not(shell, opener):
    actions = [verdict(opener * depth + "ls" + ")" * depth, shell).action for depth in (8, 9, 1200)]
    assert actions == ["auto", "hold", "hold"]


@pytest.mark.parametrize("shell", ["bash", "powershell", "cmd"])
@pytest.mark.parametrize("before", ["", "echo é日本 && ", "ls\r\nls\r\n"])
def test_the_offending_part_is_marked(before, shell):
    text = f"{before}git reset --hard && ls"
    assert text[slice(*verdict(text, shell).finding.span)] == "git reset --hard"


PROSE = "Some ordinary text, with > and | in it.\n" * 2000


@pytest.mark.parametrize(
    ("shell", "template", "action"),
    [
        ("bash", "cat > a.md <<'E'\n…E\nwc -l a.md", "auto"),
        ("bash", "cat <<E | tee a.md\n…E", "auto"),
        ("bash", "echo '…' > a.md", "auto"),
        (None, "Set-Content a.md -Value @'\n…'@", "auto"),
        (None, '@"\n…"@ | Out-File a.md', "auto"),
        (None, "$text = @'\n…'@\n[IO.File]::WriteAllText('a.md', $text)", "auto"),
        ("bash", "cat > ~/a.md <<'E'\n…E", "hold"),
        ("bash", "cat > a.md <<'E'\n…E\ngit reset --hard", "hold"),
        ("bash", "cat > a.md <<E\n…$(git reset --hard)\nE", "hold"),
        ("bash", "cat > a.md <<'E'\n………E", "hold"),
        ("bash", "python - <<'E'\n…E", "hold"),
        ("bash", "tee a.py <<'E' | python\n…E", "hold"),
        (None, "$text = @'\n…'@\nSet-Content a.py $text; python -c $text", "hold"),
    ],
)
def test_text_that_is_only_written_to_a_file_has_a_limit_of_its_own(shell, template, action):
    assert verdict(template.replace("…", PROSE), shell).action == action


@pytest.mark.parametrize("shell", ["bash", None])
def test_every_finding_is_marked_once(shell):
    text = "git reset --hard && ls && git push -f"
    asked = request(text, workspace=POSIX if shell else WINDOWS)
    marked = [text[slice(*each.span)] for each in check_line(asked, context(shell)).findings]
    assert marked == ["git reset --hard", "git push -f"]


def test_what_an_unknown_program_may_run_is_seen_by_hold_rules_and_not_by_allow_rules():
    assert verdict("rtk make deploy", rules=prefixes("make deploy", action="hold")).action == "hold"
    assert verdict("rtk acme ship", rules=prefixes("acme ship", action="hold")).action == "hold"
    assert verdict("echo make deploy", rules=prefixes("make deploy", action="hold")).action == "ask"
    assert verdict("rtk git status", rules=prefixes("git status")).action == "ask"
