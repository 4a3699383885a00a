"""Interpreters, and the scripts or code that they run. rows.py explains the notation."""

from msgspec.structs import replace

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.code_calls import INLINE, inline_effects
from agaa_tui.policy.programs.effects import INPUT, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.ourselves import through_python
from agaa_tui.policy.programs.packages import runs_script
from agaa_tui.policy.programs.rows import Effects, Habit, Program, Row
from agaa_tui.policy.programs.shells import running
from agaa_tui.policy.programs.system import apple_script
from agaa_tui.policy.programs.text import editing

_LANGUAGES = {
    **dict.fromkeys(("python", "pypy", "py"), "python"),
    "manage.py": "python",
    **dict.fromkeys(("node", "deno", "bun", "tsx", "ts-node"), "javascript"),
}
_PRELOADS = "--require|--import|--loader|--env-file=preload"


def _evaluates(call: Invocation) -> Effects:
    """The code among its arguments, or else on its input."""
    language = _LANGUAGES.get(call.program, call.program)
    texts = [word.text for word in call.role("code")]
    texts += call.texts[1:] if call.texts[:1] in (["eval"], ["runner"]) else ()
    for text in texts or filter(None, [call.part.stdin]):
        yield Effect("evaluates", Word(text), language=language)
        effects = inline_effects(text, language, "bash" if call.part.shell == "bash" else "cmd")
        yield from (replace(effect, tag=INLINE) for effect in effects)


def _checks_syntax(call: Invocation) -> bool:
    """Whether it only parses one file, as `node --check a.js` does."""
    if len(call.texts) != 2 or call.texts[1].startswith("-"):
        return False
    return (call.program, call.texts[0]) in (("node", "--check"), ("node", "-c"), ("php", "-l"))


def _comes_first(call: Invocation, operand: Word) -> bool:
    """Whether it stands before a flag that gives code or a module."""
    given = [value.written or value.word for value in call.given if value.role in ("code", "tool")]
    return bool(given) and call.words.index(operand) < call.words.index(given[0])


def interprets(call: Invocation) -> Effects:
    language, part = _LANGUAGES.get(call.program, call.program), call.part
    code, operands = call.role("code"), call.operands
    if call.program in ("deno", "bun", "tsx") and call.texts[:1] in (["run"], ["watch"]):
        operands = operands[1:]
    if _checks_syntax(call):
        yield Effect("reads", call.words[1])
        return
    if language == "python":
        yield from through_python(call)
    elif call.program == "osascript":
        yield from apple_script(call)
    elif call.program in ("bun", "deno"):
        yield from runs_script(call)
    elif call.program in ("perl", "ruby"):
        yield from (each for each in editing(call, code or operands[:1]) if each.verb == "writes")
    yield from _evaluates(call) if call.program != "osascript" else ()
    if operands and _comes_first(call, operands[0]):  # The flags in `python a.py -c b` are the script's.
        yield from running(call, operands[0], language)
    for module in () if call.launched else call.role("tool"):
        yield Effect("runs", with_text(module, module.text.replace(".", "/")), language=language)
    if call.role("tool") or len(call.name) > 1:
        return
    effects = list(running(call, next(iter(code + operands), None), language, inline=bool(code)))
    yield from effects
    # A file that is piped in is as much a script as one that is named.
    from_file = part.fed_by and "reads" in (each.verb for each in call.about(part.fed_by[-1]).effects)
    from_file = from_file and part.fed_by[-1].program in ("cat", "get-content", "type")
    runs_pipe = effects[-1].target is INPUT and part.fed_by and part.stdin is None
    if runs_pipe and not from_file and not call.has("--version -V -v"):
        yield held("unreadable", f"{call.program} runs whatever the command before it prints")


ROWS: list[Row] = [
    Program("python|py|pypy", "-WX= -c=code -m=tool", does=interprets, launches=True),
    Program(
        "node",
        f"-e|-p|--eval|--print=code -c|--check -r=preload {_PRELOADS}",
        "file*",
        does=interprets,
        complete=_checks_syntax,
        launches="format install init console copy",
    ),
    Program(
        "bun",
        "-e|-p|--eval|--print=code --cwd=folder --filter=",
        does=interprets,
        launches="install rm patch format init",
    ),
    Program("deno|tsx|ts-node", f"-e|-p|--eval=code --tsconfig|--project|-P= {_PRELOADS}", does=interprets),
    Program("lua|rscript|osascript", "-e=code", does=interprets),
    Program("perl", "-e|-E=code", does=interprets),
    Program("ruby", "-e=code", does=interprets, launches=True),
    Program("php", "-r=code", does=interprets, launches=True),
    Program("manage.py", "-c|--command=code", does=_evaluates),
    Program("artisan", "--execute=code", does=_evaluates),
    Program("rails runner", does=_evaluates),
    Habit("interprets", "python|pypy|py|node|deno|bun|tsx|ts-node|ruby|perl|php|lua|rscript|java|osascript"),
    Habit("interprets", "cscript|wscript"),
    Habit("one job", "py_compile|compileall"),
    Habit("by argument", "timeit|json.tool"),
]
