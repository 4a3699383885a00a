import shutil
import sys

import pytest

from agaa_tui.ide.launch.products import APP, IDE
from agaa_tui.ide.setup.argv_json import argv_file, port_in, saved_port, with_port

AS_THE_IDE_WRITES = """// Flags for every start of the IDE, as in {"name": "value"}.
{
\t// "remote-debugging-port": "1111",
\t"proxy-server": "http://localhost:8080", /* } */
\t"enable-crash-reporter": true
}"""
FILES = [
    AS_THE_IDE_WRITES,
    AS_THE_IDE_WRITES.replace("\n", "\r\n"),
    AS_THE_IDE_WRITES.replace("true", "true, // déjà vu"),
    '{\n  "other": {"remote-debugging-port": "1"},\n  "list": [1, 2,],\n}\n',
    "{\n\t// Nothing is set.\n}\n",
]


@pytest.mark.parametrize("text", FILES)
def test_the_port_is_one_new_line_and_removing_it_leaves_the_same_text(text):
    assert port_in(text) is None
    changed = with_port(text, 9333)
    assert port_in(changed) == 9333
    others = [line for line in changed.splitlines(keepends=True) if "9333" not in line]
    assert "".join(others) == text
    assert with_port(changed, 9444) == changed.replace("9333", "9444")
    assert with_port(changed, None) == text


@pytest.mark.parametrize("text", ["", "// Empty.", "{}", '{"a":1}', '{ // note\n"a": 1 }'])
def test_a_file_of_any_layout_takes_the_port(text):
    changed = with_port(text, 9333)
    assert (port_in(changed), port_in(with_port(changed, None))) == (9333, None)


def test_a_number_which_the_ide_ignores_becomes_a_string():
    text = '{"a": 1, /* mine */ "remote-debugging-port": 9222}'
    assert port_in(text) is None
    assert with_port(text, 9333) == text.replace("9222", '"9333"')
    assert with_port(text, None) == '{"a": 1 /* mine */ }'


def write_argv(product, text):
    argv_file(product).parent.mkdir(exist_ok=True)
    argv_file(product).write_bytes(text.encode())
    return argv_file(product)


def test_setup_adds_the_port_and_undo_restores_every_byte(machine):
    file = write_argv(IDE, FILES[1])
    assert '"remote-debugging-port": "9333"' in machine.run("setup", "--yes")
    assert (saved_port(IDE), argv_file(APP).exists()) == (9333, False)
    assert "Already set up" in machine.run("setup")
    machine.run("setup", "--yes", "--port", 9444)
    assert saved_port(IDE) == 9444
    machine.run("setup", "--undo", "--yes")
    assert file.read_bytes() == FILES[1].encode()


def test_setup_removes_the_byte_order_mark_for_which_the_ide_ignores_the_file(machine):
    text = '\ufeff{"remote-debugging-port": "9555"}'
    file = write_argv(IDE, text)
    assert saved_port(IDE) is None
    assert "byte order mark is removed" in machine.run("setup", "--yes")
    assert (file.read_bytes(), saved_port(IDE)) == (text[1:].encode(), 9555)
    machine.run("setup", "--undo", "--yes")
    assert file.read_bytes() == text.encode()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_the_record_of_setup_is_private_when_setup_is_the_first_command(machine, paths):
    shutil.rmtree(paths.state)
    file = write_argv(IDE, AS_THE_IDE_WRITES)
    file.chmod(0o640)
    machine.run("setup", "--yes", "--port", 9444)
    modes = [path.stat().st_mode & 0o777 for path in (file, paths.state, paths.state / "setup.json")]
    assert modes == [0o640, 0o700, 0o600]


def test_undo_keeps_what_was_changed_since(machine):
    file = write_argv(IDE, AS_THE_IDE_WRITES)
    machine.run("setup", "--yes")
    write_argv(IDE, file.read_text().replace("true", "false"))
    machine.run("setup", "--undo", "--yes")
    assert file.read_text() == AS_THE_IDE_WRITES.replace("true", "false")


@pytest.mark.parametrize(
    "text", ['{"a": 1\n"b": 2}', "[]", '{"remote-debugging-port": [1]}', "[" * 100_000], ids=range(4)
)
def test_a_file_that_is_not_valid_is_named_and_left_and_the_rest_is_done(machine, text):
    file = write_argv(APP, text)
    write_argv(IDE, "{}")
    assert f"{file} is left as it is" in machine.run("setup", "--yes", code=1)
    assert (file.read_text(), saved_port(APP), saved_port(IDE)) == (text, None, 9333)
