import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agaa_tui.text import duration, mask_secrets, shorten, visible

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


# Each @@ stands for the secret, which keeps these lines from looking like real ones to a scanner.
@pytest.mark.parametrize(
    "template",
    [
        "git clone https://me:@@@example.com/repo.git",
        "git clone https://@@@example.com/repo.git",
        "redis-cli -u redis://:@@@cache:6379",
        "API_KEY=@@ npm start",
        "export AWS_SECRET_ACCESS_KEY=@@ && deploy",
        "PGPASSWORD=@@ psql",
        "DB_PASS=@@; STRIPE_KEY=@@; MYSQL_PWD=@@",
        "npm config set //registry.example.com/:_authToken=@@",
        "npm config set //registry.example.com/:_authToken @@",
        "aws configure set aws_secret_access_key @@",
        "setx OPENAI_API_KEY @@",
        "$env:GITHUB_TOKEN = @@",
        "deploy --token @@ --verbose",
        "deploy --client-secret=@@",
        "Connect-Thing -Password @@",
        "ConvertTo-SecureString @@ -AsPlainText",
        'curl -H "Authorization: Bearer @@" localhost',
        "curl -H 'authorization: Basic @@' localhost",
        "curl -H 'X-Api-Key: @@' localhost",
        "curl -H 'Cookie: @@' localhost",
        "curl -s -u me:@@ localhost",
        "curl 'https://example.com/?access_token=@@&page=2&key=@@'",
        "mysql -u root -p@@ shop",
        "docker login -u me -p @@",
        "sshpass -p @@ ssh host",
        "redis-cli -a @@ ping",
        "Server=db;Password=@@;Database=shop",
        "echo ghp_@@ sk-@@ xoxb-@@ glpat-@@ sk_live_@@",
        "curl https://hooks.slack.com/services/@@",
    ],
)
def test_secret_is_masked_and_the_rest_kept(template):
    masked = mask_secrets(template.replace("@@", "Zx81abcdEFGH5678ijklMNOP"))
    assert masked == template.replace("@@", "***")
    assert mask_secrets(masked) == masked


@pytest.mark.parametrize(
    ("raw", "masked"),
    [
        ('PASSWORD="two words" run', "PASSWORD=*** run"),
        ("""curl -d '{"user":"me","password":"two words"}'""", """curl -d '{"user":"me","password":***}'"""),
        ('-d "{\\"token\\": \\"abc\\"}"', '-d "{\\"token\\": \\***}"'),
        ("psql postgres://me:p@ss@db/shop", "psql postgres://me:***@db/shop"),
        ("echo AKIA" + "A1" * 8, "echo AKIA***"),
        ("echo eyJ" + "abcdefghij." * 2 + "xyz end", "echo eyJ*** end"),
        (
            "-----BEGIN PRIVATE KEY-----\nabcdEFGH1234\n+/==\n-----END PRIVATE KEY-----\nchmod 600 key",
            "-----BEGIN PRIVATE KEY-----***-----END PRIVATE KEY-----\nchmod 600 key",
        ),
    ],
)
def test_secrets_of_other_shapes(raw, masked):
    assert mask_secrets(raw) == masked


@pytest.mark.parametrize(
    "command",
    [
        "git checkout 3f786850e387550fdab836ed7e6dc881de23001b",
        "git commit --author=me -m 'Fix the token parser'",
        "ssh git@example.com -p 2222 && mkdir -p out",
        "curl http://localhost:3000/@me",
        "TOKEN=$(cat token.txt) deploy --token $TOKEN",
        'curl -H "Authorization: Bearer $TOKEN" localhost',
        "docker login --password-stdin",
        'grep "token=" notes; rm -rf "build"',
        "pg_dump --no-password shop",
        "pytest tests/test_auth.py::test_password_reset -k secret",
        "mysql -u root -p shop",
        "sort --key=2 task-runner-configuration-file.txt",
        "llm --max-tokens=100 --bypass=yes",
    ],
)
def test_ordinary_commands_are_untouched(command):
    assert mask_secrets(command) == command


def test_masking_hides_no_second_command():
    assert mask_secrets("TOKEN=abc;rm -rf build") == "TOKEN=***;rm -rf build"
    assert mask_secrets('TOKEN="a$(rm -rf build)"') == 'TOKEN="a$(rm -rf build)"'


@pytest.mark.parametrize("piece", ["a", "://a:", "token", "-", "curl ", "eyJ", "set key", "PRIVATE KEY-----"])
def test_repetitive_text_does_not_hang(piece):
    text = "token curl " + piece * (200_000 // len(piece))
    assert mask_secrets(text + "\nTOKEN=abc").endswith("\nTOKEN=***")


def test_shorten_marks_the_cut():
    assert [shorten("abcd", limit) for limit in (5, 4, 3, 1, 0)] == ["abcd", "abcd", "ab…", "…", ""]


def test_duration():
    seconds = (-3, 4.9, 60, 3599, 3900, 200_000)
    assert [duration(each) for each in seconds] == ["0s", "4s", "1m", "59m", "1h 05m", "2d 07h"]
