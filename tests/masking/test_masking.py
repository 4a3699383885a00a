import json
from pathlib import Path

import pytest

from agaa_tui.text import mask_secrets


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
        "export KEY=@@",
        "DB_PASSWORD_PROD=@@ SECRET_KEY_BASE=@@ GH_PAT=@@ API_TOKEN2=@@ make",
        'app --db "Server=db;Uid=me;Pwd=@@;Encrypt=true"',
        'curl -H "X-Api-Key:@@" -H PRIVATE-TOKEN:@@ localhost',
        "curl -H 'Accept: a; b' \\\n  -u a:@@ localhost",
        'curl.exe `\r\n  -sSu "a:@@" localhost',
        "curl ^\n --user a:@@ localhost",
        "sqlcmd -S db -U sa -P @@ -Q 'select 1'",
        'ssh box "mysqldump -uroot -p@@ shop"',
        "docker exec db mongosh -u me -p @@",
        "sqlplus me/@@@db",
        "sshpass -p @@ ssh -p 22 host",
        "echo @@ | docker login -u me --password-stdin",
        "gh auth login --with-token <<< @@",
        "gh secret set DEPLOY --body @@",
        "git config --global github.token @@",
        "keytool -storepass @@ -keypass @@",
        "java -Dspring.datasource.password=@@ -jar a.jar",
        "kubectl create secret generic a --from-literal=password=@@",
        "htpasswd -bc users me @@",
        'set "DB_PASS=@@"',
        "Set-Item Env:API_KEY @@; $password = ConvertTo-SecureString @@ -AsPlainText",
        "store put --name DB_PASSWORD --value @@",
        "net user me @@ /add",
        "net use Z: \\\\box\\share @@ /user:me",
        "cmdkey /add:box /user:me /pass:@@",
        "msbuild /p:Password=@@",
        "$headers = @{ Authorization = 'Bearer @@' }",
        "cat > a.yml <<EOF\npassword: @@\nuser: me\nEOF",
        "<password>@@</password>",
        "git clone https://me@example.com:@@@example.com/a.git",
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
        ('set "DB_PASS=a b&c" && run', 'set "DB_PASS=***" && run'),
        ('app "Pwd=a(b)|c;Uid=me"', 'app "Pwd=***;Uid=me"'),
        ("export KEY=hunter; PASSWORD='$ecret!'", "export KEY=***; PASSWORD=***"),
        ("psql -c \"ALTER USER me PASSWORD 'a b'\"", 'psql -c "ALTER USER me PASSWORD ***"'),
        ("CREATE USER me IDENTIFIED BY 'abc';", "CREATE USER me IDENTIFIED BY ***;"),
        (
            "[Environment]::SetEnvironmentVariable('API_KEY', 'abc')",
            "[Environment]::SetEnvironmentVariable('API_KEY', ***)",
        ),
        ("os.environ['API_KEY'] = 'abc'", "os.environ['API_KEY'] = ***"),
        ("x=$(deploy --token abcdef --auth me:abc)", "x=$(deploy --token *** --auth ***)"),
        ("x=$(deploy --token abcdef)", "x=$(deploy --token ***)"),
        ("curl 'localhost/?auth=abc&signature=abc'", "curl 'localhost/?auth=***&signature=***'"),
        ('$env:DB_PASSWORD="a`$b"; run', "$env:DB_PASSWORD=***; run"),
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
        "git commit -m 'auth: fix token: expire it sooner'",
        "TOKEN_FILE=token.txt SORT_KEY=name AUTH_ENABLED=true PATH=/usr/bin KEY=./a.pem run",
        "docker run --name mongo -p 27017:27017 -v $PWD:/app auth:latest",
        "aws s3api get-object --bucket a --key reports/2024/q1.csv",
        "set TOKEN=%OTHER% && curl -u me:%TOKEN% localhost",
        "const token = await read(); const a = { apiKey: process.env.KEY, password: string }",
        "python -c 'print(sorted(a, key=len), login(password=password))'",
        "npm run test:auth -- --passWithNoTests src && echo $npm_config_registry_address",
        "git checkout sk-learn-tutorial-part-2",
        "curl -u me http://localhost:3000/a?to=me@example.com",
        "kubectl get secret shop -o yaml",
        'git add token src && git commit -m "Add password reset" -m "Set token expiry"',
        "llm --max-tokens=100 --bypass=yes",
    ],
)
def test_ordinary_commands_are_untouched(command):
    assert mask_secrets(command) == command


def samples(name):
    """Model-written and model-labelled. Each secret is made up, and stored in pieces."""
    return map(json.loads, Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines())


def test_no_secret_of_the_samples_survives():
    forms = [(each["text"], "".join(each["secret"])) for each in samples("forms.jsonl")]
    assert len(forms) == 100
    assert [
        text for text, secret in forms if secret[-6:] in mask_secrets(text.replace("{secret}", secret))
    ] == []


def test_the_plain_samples_are_untouched():
    texts = [each["text"] for each in samples("plain.jsonl")]
    assert [mask_secrets(text) for text in texts] == texts


def test_masking_hides_no_second_command():
    assert mask_secrets("TOKEN=abc;rm -rf build") == "TOKEN=***;rm -rf build"
    assert mask_secrets('sh -c "TOKEN=abc rm -rf a"') == 'sh -c "TOKEN=*** rm -rf a"'
    assert mask_secrets('TOKEN="a$(rm -rf build)"') == 'TOKEN="a$(rm -rf build)"'


@pytest.mark.parametrize(
    "piece",
    [
        "a",
        "://a:",
        "token",
        "-",
        "curl ",
        "eyJ",
        "set key",
        "PRIVATE KEY-----",
        "key=",
        "key='",
        "mysql -p ",
        "<<a ",
        "<<a\n",
        "echo a>.env ",
    ],
)
def test_repetitive_text_does_not_hang(piece):
    text = "token curl " + piece * (60_000 // len(piece))
    assert mask_secrets(text + "\nTOKEN=abc").endswith("\nTOKEN=***")
