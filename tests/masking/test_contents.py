import json
import re
from pathlib import Path

import pytest

from agaa_tui.masking import mask_diff, mask_secrets
from agaa_tui.model import Request


@pytest.mark.parametrize(
    "command",
    [
        "fly secrets set STRIPE={} MAILER={} --app shop",
        "heroku config:set X={} -a shop",
        "npx supabase secrets set 'X={}'",
        "vault kv put kv/shop db={}",
        "netlify env:set MAILER {}",
        "az webapp config appsettings set -n shop --settings X={}",
        "kubectl create secret generic shop --from-literal=db={} --from-literal mail={}",
        "echo 'X={}' > .env",
        "echo X={}>>.env.local",
        'echo "{}" > certs/shop.key',
        "printf 'X={}' | tee -a api/.env",
        "Set-Content -Path .env -Value 'X={}' -Encoding utf8",
        "'X={}' | Out-File .\\.env",
        "cat > .env <<'EOF'\nX={}\nexport Y={}\nEOF\nnpm start",
        "@'\nX={}\n'@ | Set-Content .env",
    ],
)
def test_a_value_that_goes_to_a_store_of_secrets_is_masked_whatever_its_name(command):
    assert mask_secrets(command.replace("{}", "plumtree")) == command.replace("{}", "***")


@pytest.mark.parametrize(
    "command",
    [
        "echo .env >> .gitignore",
        "echo 'X=1234' > .env.example",
        "echo X=$OTHER > .env",
        "cat > notes.md <<EOF\nX=1234\nEOF\ncp .env .env.old",
        "cat .env.example | tee .env",
        "fly secrets list",
    ],
)
def test_other_writes_are_untouched(command):
    assert mask_secrets(command) == command


def test_a_password_with_brackets_is_masked():
    assert mask_secrets("Password=Hunter(22);Uid=me") == "Password=***;Uid=me"


def test_every_value_of_a_secret_file_is_masked():
    text = 'A=one\n# B=two\n\n[main]\n  "c": "three",\nEMPTY=\nZm91cg==\nhttps://five\n}'
    masked = 'A=***\n# B=***\n\n[main]\n  "c": ***\nEMPTY=\n***\n***\n}'

    def added(path, lines):
        return f"--- {path}\n+++ {path}\n@@ -0,0 +1,9 @@\n+" + lines.replace("\n", "\n+")

    assert mask_diff(added("C:\\shop\\.env", text)) == added("C:\\shop\\.env", masked)
    assert mask_diff(added("shop/settings.ini", text)) == added("shop/settings.ini", text)


def test_a_diff_is_masked_only_for_its_secret_files():
    diff = "--- {0}\n+++ {0}\n@@ -1,2 +1,2 @@\n MODE={1}\n-MAILER={1}\n+MAILER={1}\n"
    edit = Request(
        kind="edit", label="", subject="", diff=diff.format(".env", "oak") + diff.format("a.py", "oak")
    )
    assert edit.for_the_record().diff == diff.format(".env", "***") + diff.format("a.py", "oak")


def test_a_tool_that_writes_a_secret_file_keeps_only_its_path():
    arguments = json.dumps({"path": "/shop/.env", "content": 'A="one"\nB=two'})
    call = Request(kind="mcp", label="", subject="files/write", arguments=arguments)
    assert json.loads(call.for_the_record().arguments) == {"path": "/shop/.env", "content": "***"}


@pytest.mark.parametrize(
    ("typed", "kept"),
    [("plumtree\n", "***\n"), ("plum tree seven", "***"), ("y\n", "y\n"), ("rm -rf build", "rm -rf build")],
)
def test_input_for_a_command_is_masked_unless_it_is_a_short_answer_or_a_command(typed, kept):
    request = Request(kind="permission", label="", subject=typed, is_typed=True)
    assert request.for_the_record().subject == kept


def test_no_pattern_repeats_a_group_possessively():
    """Python 3.11.2 keeps what a failed last round of `(?:ab)*+` took. `(?>(?:ab)*)` means the same."""
    source = Path(__file__).parents[2] / "agaa_tui"
    possessive = re.compile(r"(?<!\\)(?:\\\\)*\)(?:[*+?]|\{+\d+,\d*\}+)\+")
    assert [file.name for file in source.rglob("*.py") if possessive.search(file.read_text("utf-8"))] == []
