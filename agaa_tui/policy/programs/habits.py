"""Habits of the text tools and interpreters."""

from agaa_tui.policy.programs.rows import Habit, Row
from agaa_tui.policy.programs.scripts import SED_REACHES_OUT

ROWS: list[Row] = [
    Habit("only reads", "cat|head|tail|wc|grep|diff"),
    Habit("filters", "head|tail|grep|egrep|fgrep|wc|sort|uniq|cut|tr|cat|nl|column|more"),
    Habit("subcommands", "ruff"),
    Habit("interprets", "awk"),
    Habit("one job", "eslint|stylelint|prettier|black|isort|flake8|pylint|rubocop|gofmt|shellcheck, sed -i"),
    Habit("one job", "gcc|g++|clang"),
    Habit("by argument", "awk"),
    Habit("mode", "sed", "-n -i"),
    Habit("restrained", "isort", "-c"),
    Habit("stronger", "eslint|stylelint, ruff check", "--fix"),
    Habit("stronger", "prettier|biome", "--write"),
    Habit("stronger", "gofmt", "-w"),
    Habit("stronger", "rubocop", "-a --autocorrect*"),
    Habit("diverts", "gcc|g++|clang", r"-wrapper|-fplugin.*"),
    Habit("diverts", "rg", r"--(?:pre|hostname-bin)(?:=.*)?"),
    Habit("diverts", "sed", f".*?(?m:{SED_REACHES_OUT.pattern.removeprefix('(?m)')})"),
    Habit("interprets", "python|pypy|py|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|rscript|java|osascript"),
    Habit("interprets", "cscript|wscript"),
    Habit("one job", "py_compile|compileall"),
    Habit("by argument", "timeit|json.tool"),
]
