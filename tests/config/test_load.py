import pytest

from agaa_tui.config.load import ConfigError, config_error, load_config
from agaa_tui.config.schema import Config
from agaa_tui.model import Rule

RULE = '[[rules]]\naction = "allow"\n'
CLEAN = (
    'ports = [9444]\nshell = "cmd"\n\n[[rules]]\naction = "allow"\nkind = "command"\nlabel = "Ausführen"\n'
)


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "config.toml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_config(path)

    return load


def test_no_file_and_an_empty_one_give_the_defaults(tmp_path, load):
    assert load_config(tmp_path / "missing" / "config.toml") == load("") == load("\ufeff") == Config()
    assert not (tmp_path / "missing").exists()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("allow", "Allow").replace("command", "COMMAND").replace("cmd", "Cmd"),
        CLEAN.replace("ports", "Ports").replace("rules", "Rules").replace("kind", "KIND"),
        CLEAN.replace('"Ausführen"', '" Ausführen "').rstrip(),
        'ports = [9444]\nshell = "cmd"\nrules = [{action = "allow", kind = "command", label = "Ausführen"}]',
    ],
)
def test_a_file_as_people_save_it(load, content):
    rule = Rule("allow", kind="command", label="Ausführen")
    assert load(content) == Config(ports=(9444,), shell="cmd", rules=(rule,))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("prots = [1]", 'prots: unknown key. Did you mean "ports"?'),
        ("[notify]\nzzz = 1", "notify.zzz: unknown key. Use one of: bell, desktop, command, ntfy."),
        ("[notify]\nauto = true", "notify.auto: this key belongs at the top of the file"),
        (RULE + 'label = "Run"\nauto = true', "rules[1].auto: this key belongs at the top"),
        ("retries = 3", "retries: this key belongs under [limits]"),
        ("ports = 9444", "ports = [9444]"),
        ('ports = ["9444"]', 'ports[1]: expected a whole number from 1 to 65535, but found the text "9444"'),
        ("ports = [1, 70000]", "ports[2]: expected a whole number from 1 to 65535"),
        ("ports = [true]", "but found true"),
        ("ports = 9333, 9222", "a list goes in brackets"),
        ("ports = [9333\nauto = true", "line 1: a list lacks a comma or its closing ]"),
        ('auto = "yes"', "auto: expected true or false, without quotes"),
        ("auto = True", "line 1: write true or false, in lower case.\n    auto = True"),
        ("auto: true", "write = between"),
        ("auto = true\nauto = false", "line 2: this is set twice"),
        ("auto = true\nAuto = false", "Auto: this is set twice"),
        ("theme = light", "put the text in quotes"),
        ("theme = “light”", "curly quotes"),
        ('theme = "light\n', "closing quote"),
        ('shell = "powershel"', 'Did you mean "powershell"?'),
        ("format = 2", "upgrade agaa-tui"),
        ("[timings]\npoll = nan", "timings.poll: expected a number of seconds from 0.05 to 60"),
        ("[timings]\npoll = 2s", "without a unit"),
        ('[notify]\ncommand = "curl -d x"', "a list of the program and each argument"),
        ('[profile.labels]\nrun = "Go"', 'as in ["Go"]'),
        ('[profile.labels]\nrun = [""]', "profile.labels.run[1]: this is empty"),
        ('[rules]\naction = "allow"', "[[rules]] with double brackets"),
        ('rules = ["npm test"]', "rules[1]: expected a table"),
        ("rules = []\n" + RULE, "write every rule in the same way"),
        ('[[rules]]\nlabel = "Run"', 'rules[1]: add action, which is "allow" or "hold" or "mute"'),
        (RULE, "rules[1]: say what to allow"),
        (RULE + 'workspace = "shop"', "say what to allow"),
        ('[[rules]]\naction = "mute"', "say what to mute"),
        (RULE + 'command = " "', "rules[1].command: this is empty"),
        (RULE + 'kind = "comand"', 'Did you mean "command"?'),
        (
            RULE + 'kind = "edit"\n' + RULE + 'kind = "Permission"',
            'rules[2].kind: no rule can allow "permission"',
        ),
        ("```toml\nauto = true\n```", "remove the ``` lines"),
        (b"auto = true\rsafe = false\r", "end in CR alone"),
        (RULE + "command = []", "rules[1].command: this list is empty"),
        (RULE + 'command = ["ls", 1]', "rules[1].command[2]: expected text in quotes"),
        (RULE + 'kind = ["edit", "quota"]', 'no rule can allow "quota"'),
        (RULE + 'access = "reads"', 'Did you mean "read"?'),
        (RULE + "outside_sandbox = true", "say what to allow"),
        (RULE + 'path = "a"\noutside_sandbox = true', "only a command can leave the sandbox"),
        (RULE + 'tool = "a"\naccess = "read"', "only applies to a command"),
        (RULE + 'command = "ls"\nexact = "ls"', "either command or exact"),
        (RULE + 'command = "ls"\nhost = "a.org"', "only for curl"),
        (RULE + 'kind = "command"\nunless = "-f"', "an allow rule that has a command"),
        ('[[profile.cards]]\nkind = "command"\ntexts = ["{subject}"]', "profile.cards[1]: add once"),
        ('[[profile.headings]]\nkind = "path"\npattern = "("', "profile.headings[1].pattern: this is not"),
        ('[notify]\nntfy = "my-topic"', "notify.ntfy: this must be a whole URL"),
        (RULE + 'command = "ls"\npath = "src"', "use workspace"),
        (RULE + 'command = "ls"\nkind = "url"', 'kind "url" has no command'),
        ("# caf\u00e9".encode("cp1252"), "Save it again with the encoding UTF-8"),
        (CLEAN.encode("cp1252"), "Save it again with the encoding UTF-8"),
        pytest.param("ports = " + "[" * 5000, "nested too deeply", id="deep"),
        pytest.param("#" * 1_000_001, "limit of 1 MB", id="large"),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(tmp_path, load, content, said):
    with pytest.raises(ConfigError) as raised:
        load(content)
    assert str(raised.value).startswith(f"{tmp_path / 'config.toml'}: ")
    assert said in str(raised.value)


@pytest.mark.parametrize(
    "place",
    [
        RULE + 'kind = "edit"\nworkspace = "%s"',
        'rules = [{ action = "hold", path = "%s" }]',
        '[notify]\ncommand = ["%s"]',
        '[notify]\ncommand = [\n  \'pwsh\', "-File",\n  "%s",\n]',
    ],
)
@pytest.mark.parametrize(
    "path",
    [
        r"C:\Users\me",
        r"C:\temp\new",
        r"c:\tools",
        r"D:\build",
        r"C:\\work\new",
        "C:\\temp\\",
        r"\\nas\team",
        r".\notify.ps1",
        r"scripts\run.bat",
        r"%USERPROFILE%\notes",
    ],
)
def test_a_windows_path_in_double_quotes_is_named_as_the_cause(load, place, path):
    with pytest.raises(ConfigError, match=r"backslash.*Windows path.*single quotes"):
        load(place % path)


@pytest.mark.parametrize("written", [r"'C:\temp\new'", r'"C:\\temp\\new"'])
def test_a_windows_path_written_well(load, written):
    config = load(f"{RULE}path = {written}\n[notify]\ncommand = [{written}]")
    assert config.rules[0].path == config.notify.command[0] == r"C:\temp\new"


def test_a_hook_may_carry_a_script_and_empty_arguments(load):
    config = load('[notify]\ncommand = ["python", "-c", "for X in Y:\\n\\tprint(X)\\n", ""]')
    assert config.notify.command == ("python", "-c", "for X in Y:\n\tprint(X)\n", "")


def test_a_whole_workspace_can_be_held(load):
    assert load('rules = [{action = "hold", workspace = "prod"}]').rules == (Rule("hold", workspace="prod"),)


def test_a_folder_in_place_of_the_file(tmp_path):
    with pytest.raises(ConfigError, match="not a file"):
        load_config(tmp_path)


def test_other_layers_word_their_mistakes_alike(tmp_path):
    error = config_error(tmp_path, "theme", "no such theme", given="Ligth", known=["dark", "light"])
    assert str(error) == f'{tmp_path}: theme: no such theme. Did you mean "light"?'


@pytest.mark.parametrize(
    "line", ["ntfy = https://a.example/s3cret", 'ntfy = "s3cret"', 'ntfy = "s3cret\\t1"']
)
def test_a_mistake_never_shows_the_ntfy_topic(load, line):
    with pytest.raises(ConfigError) as raised:
        load(f"[notify]\n{line}")
    assert "s3cret" not in str(raised.value)
