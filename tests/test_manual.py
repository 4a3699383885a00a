"""The manual names only pages, commands, flags and config keys that exist, and leaves none of them out."""

import ast
import re
import tomllib
from pathlib import Path

import click
import msgspec
import pytest

from agaa_tui.cli.main import cli
from agaa_tui.config.schema import Config
from agaa_tui.config.validate import config_warnings, read_config
from agaa_tui.demo.guide import NEXT_STEP
from agaa_tui.model import Rule

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in sorted((*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")))
}
CODE_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("name", PAGES)


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = CODE_BLOCK.sub("", page.read_text(encoding="utf-8"))
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def subcommands(command):
    context = click.Context(command)
    names = command.list_commands(context) if isinstance(command, click.Group) else []
    return {name: command.get_command(context, name) for name in names}


def flags(command):
    return {"--help", *(flag for param in command.params for flag in param.opts if flag.startswith("--"))}


def every_command(command=cli):
    return [command, *(each for inner in subcommands(command).values() for each in every_command(inner))]


@each_page
def test_every_link_resolves(name):
    page = ROOT / name
    for link in re.findall(r"\]\((?!https://)([^)]+)\)", CODE_BLOCK.sub("", PAGES[name])):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@each_page
def test_every_command_line_uses_real_commands_and_flags(name):
    lines = re.findall(r"`agaa-tui ([^`]+)`", PAGES[name])
    for _, block in CODE_BLOCK.findall(PAGES[name]):
        lines += re.findall(r"^(?:\$ )?agaa-tui ([^#\n]+)", block, re.MULTILINE)
    for line in lines:
        command, words = cli, re.sub(r"\".*?\"|'.*?'", "TEXT", line).split()
        while words and subcommands(command) and not words[0].startswith("-"):
            command = subcommands(command)[words.pop(0)]
        assert {word for word in words if word.startswith("--")} <= flags(command), line


def test_every_flag_is_in_the_manual():
    mentioned = set(re.findall(r"--[a-z-]+", "\n".join(PAGES.values())))
    assert {flag for command in every_command() for flag in flags(command)} - mentioned == set()


@each_page
def test_every_config_example_loads_without_a_warning(name, paths):
    for language, block in CODE_BLOCK.findall(PAGES[name]):
        is_theme = language == "toml" and "background" in tomllib.loads(block)
        if language == "toml" and not is_theme:
            paths.config.write_text(block, encoding="utf-8")
            assert not list(config_warnings(read_config(paths))), block


def test_every_config_key_is_described():
    top = msgspec.structs.fields(Config)
    sections = [
        each.type for each in top if isinstance(each.default, msgspec.Struct) and each.name != "profile"
    ]
    keys = {each.encode_name for shape in (Config, *sections) for each in msgspec.structs.fields(shape)}
    assert keys - set(re.findall(r"`\[*(\w+)\]*`", PAGES["docs/configuration.md"])) == set()
    assert [key for key in Rule.__struct_fields__ if f"`{key}`" not in PAGES["docs/rules.md"]] == []


def test_no_message_points_to_a_page_that_pip_does_not_install():
    page = re.compile("|".join(re.escape(name) for name in PAGES))
    for file in (ROOT / "agaa_tui").rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        if page.search(source):
            # Only a module's docstring is for contributors. A command's docstring is its help.
            tree = ast.parse(source)
            tree.body = tree.body[1:] if ast.get_docstring(tree) else tree.body
            assert not page.search(ast.unparse(tree)), file


def test_the_demo_ends_with_the_steps_of_the_readme():
    section = PAGES["README.md"].partition("## Use it with Antigravity")[2]
    steps = [line.partition("#")[0].strip() for line in CODE_BLOCK.search(section)[2].splitlines()]
    assert re.findall(r"agaa-tui .*", NEXT_STEP) == steps
