"""The guard, safe mode, the offers and the summary are views of the same effects."""

import ast
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import agaa_tui
from agaa_tui.policy import judge, offers, tags_of
from agaa_tui.policy.line_check import check_line
from agaa_tui.policy.programs import CATALOGUE
from agaa_tui.policy.programs.effects import CHANGES
from agaa_tui.text import words
from tests.policy.programs.listed import CASES, scene

ROOT = Path(agaa_tui.__file__).parent
VIEWS = [
    file
    for pattern in ("guard/*", "safe/*", "rules/*", "tags", "no_undo", "verdicts", "../summary/*")
    for file in (ROOT / "policy").glob(f"{pattern}.py")
]
# These list the names of files, folders and variables, many of which are named after a program.
TABLES_OF_NAMES = ("guard/names.py", "safe/installed.py", "safe/settings.py", "summary/files.py")
# Programs whose names are no ordinary words.
PROGRAMS = words("""
    npm npx pnpm yarn pip uv cargo node python dotnet curl wget ssh rsync sed awk grep rg jq yq xargs rm mv cp
    chmod tar sudo docker podman kubectl helm terraform gcloud vercel gh psql sqlite3 findstr remove-item
""")


def texts_in(node):
    comments = {id(each.value) for each in ast.walk(node) if isinstance(each, ast.Expr)}
    constants = (each for each in ast.walk(node) if isinstance(each, ast.Constant))
    return [each.value for each in constants if isinstance(each.value, str) and id(each) not in comments]


def asks_which_program(node):
    if isinstance(node, ast.Compare):
        return bool(re.search(r"\.program\b|\.name\[", ast.unparse(node.left)) and texts_in(node))
    return isinstance(node, ast.Attribute) and node.attr == "fits"


def test_no_view_names_a_program():
    assert len(VIEWS) > 20
    assert all(map(CATALOGUE.has, PROGRAMS))
    named = []
    for file in VIEWS:
        tree = ast.parse(file.read_text("utf-8"))
        named += [(file.name, ast.unparse(node)) for node in ast.walk(tree) if asks_which_program(node)]
        if not file.as_posix().endswith(TABLES_OF_NAMES):
            found = re.findall(r"(?<![\w.-])[a-z][\w-]+", " ".join(texts_in(tree)))
            named += [(file.name, word) for word in found if word in PROGRAMS]
    assert named == []


@pytest.mark.parametrize("program", ["npm", "curl", "sed", "docker", "kubectl"])
def test_a_common_program_is_named_in_three_files_at_most(program):
    files = [*(ROOT / "policy").rglob("*.py"), *(ROOT / "summary").rglob("*.py")]
    name = re.compile(rf"(?i)(?<![a-z]){program}(?![a-z])")
    naming = [file.name for file in files if name.search(file.read_text("utf-8"))]
    assert 0 < len(naming) <= 3, naming


def disagreements(case):
    asked, around = scene(case.command, case.shell)
    verdict, tags = judge(asked, (), around), tags_of(asked, around)
    effects = check_line(asked, around).effects
    if verdict.is_safe and tags & {"deploy", "push", "install", "upload", "discard"}:
        yield "safe mode runs what the summary lists"
    if verdict.is_safe and any(
        each.verb in CHANGES and not (each.place.agents or each.place.zone == "null" or each.place.vague)
        for each in effects
    ):
        yield "safe mode runs what the guard sees as a change"
    if "deploy" in tags and verdict.action == "auto":
        yield "auto mode runs what the summary calls a deploy"
    manual = replace(around, mode="manual")
    ladder = offers("allow", asked, (), manual)
    if bool(ladder.offers) == bool(verdict.findings):
        yield "there is an offer for a held command, or none for another"
    if ladder.offers and judge(asked, ladder.offers[ladder.default].rules, manual).action != "auto":
        yield "the first offer does not allow it"


@pytest.mark.slow
def test_the_views_agree_on_each_command():
    assert [(case.command, each) for case in CASES for each in disagreements(case)] == []


def test_whatever_safe_mode_knows_to_print_a_file_is_held_for_a_secret_one():
    tried, passed = 0, []
    for case in (case for case in CASES if case.outcome == "safe"):
        effects = check_line(*scene(case.command, case.shell)).effects
        for name in {each.target.text for each in effects if each.verb == "reads"}:
            if re.fullmatch(r"[\w/\\-]+\.\w+", name) and name in case.command:
                tried += 1
                command = case.command.replace(name, ".env")
                asked, around = scene(command, case.shell)
                passed += [command] * (judge(asked, (), around).action != "hold")
    assert tried > 100
    assert passed == []
