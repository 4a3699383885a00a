"""The widest prefix that covers a command and no more harmful form of it, which `A` offers first."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from agaa_tui.model import Rule
from agaa_tui.model.rule import listed
from agaa_tui.policy.case import Case
from agaa_tui.policy.parts import Part
from agaa_tui.policy.programs import CATALOGUE, invocation_of
from agaa_tui.policy.programs.packages import LINTERS, routines_of
from agaa_tui.policy.rules import naming
from agaa_tui.policy.rules.further_words import (
    fetched_urls,
    further_actions,
    takes_host,
    urls_sent_to,
    words_outside,
)
from agaa_tui.policy.rules.matching import host_pattern
from agaa_tui.policy.rules.naming import SCRIPT, habit, is_known, runs_anything, subcommands_in
from agaa_tui.policy.rules.wording import ANOTHER_ACTION, DEFAULT_BRANCH, OUTSIDE
from agaa_tui.policy.rules.words import as_prefix, has_flag, texts_of
from agaa_tui.policy.shells.programs import program_name
from agaa_tui.policy.shells.reading import Step

_BARE_WORD = re.compile(r"[a-z][a-z\d:_-]*")  # `status`, `db:seed`
# A flag that keeps a command from doing its work, such as `--dry-run`, stays in the prefix.
_RESTRAINS = re.compile(
    r"(?i)--(?:dry-?run(?:=.*)?|check|check-only|diff|no-?emit|help|version|list|collect-only|verify-no-changes"
    r"|noop|plan|pretend|preview|simulate)|-whatif|-check|-append"
)


def useful_rule(step: Step, case: Case) -> Rule | None:
    """None where any prefix would grant too much, as for `python -c`."""
    part, texts = step.part, texts_of(step.part)
    if not part.program or case.line is None:
        return None
    steps = case.line.steps
    sent_to = urls_sent_to(part, case.line.places) if takes_host(part.program) else []
    if urls := fetched_urls(part) or sent_to:
        hosts = tuple(dict.fromkeys(host_pattern(url, with_port=True) for url in urls))
        rule = _rule(part, 1, host=hosts if len(hosts) > 1 else hosts[0], access="write" if sent_to else None)
        return rule if all(hosts) else None
    if case.only_reads(step) and not (naming.wrapped(step, steps) and CATALOGUE.is_wrapper(part.program)):
        length = naming.naming_length(step, steps)
        feeds_another = any(each is part for other in steps for each in other.part.substituted)
        is_plain = habit("only reads", part.program, *subcommands_in(texts[:length])) and not part.substituted
        return _rule(part, length, access=None if is_plain and not feeds_another else "read")
    length = _length(step, steps)
    if not length:
        return None
    is_open = _takes_actions(step, steps)
    if is_open:
        length = max([length, *(at + 1 for at in further_actions(part, length))])
    length = max([length, *(at + 1 for at in words_outside(part, length, case.line.places))])
    pushes = any(effect.tag == "push" for effect in invocation_of(part).effects)
    kinds = {
        DEFAULT_BRANCH: pushes and not case.pushes_for_good(step),
        ANOTHER_ACTION: is_open,
        OUTSIDE: True,
    }
    unless = (*_stronger_flags(part, length), *(kind for kind, applies in kinds.items() if applies))
    return _rule(part, length, unless=unless if len(unless) > 1 else OUTSIDE)


def _rule(part: Part, length: int, **fields: object) -> Rule:
    return replace(Rule("allow", command=as_prefix(texts_of(part)[:length])), **fields)


def _stronger_flags(part: Part, length: int) -> tuple[str, ...]:
    """The flags that would make the command do more, and that it does not have."""
    texts = texts_of(part)[:length]
    words = [program_name(text) for text in texts]
    names = ((part.program,), *zip(words), *pairwise(words), (part.program, *subcommands_in(texts)))
    flags = (flag for name in names for flag in habit("stronger", *name).split())
    return tuple(dict.fromkeys(flag for flag in flags if not has_flag(part, flag.lower())))


def _takes_actions(step: Step, steps: Sequence[Step]) -> bool:
    """Whether one more word could make it do something else, as with `make test` or a script."""
    if inner := naming.wrapped(step, steps):
        return bool(naming.words_before(inner, step)) and _takes_actions(inner, steps)
    program, texts = step.part.program, texts_of(step.part)
    if habit("interprets", program) and texts[1:2] == ["-m"]:
        program, texts = texts[2], texts[2:]
    elif naming.passes_on(program, texts):
        program, texts = program_name(texts[1]), texts[1:]
    name = (program, *subcommands_in(texts)[:1])
    installs = habit("needs operand", *name) or habit("needs operand", program, *subcommands_in(texts)[:2])
    names_a_list = installs and ("-r" in texts or "-e" in texts or all(text[:1] == "-" for text in texts[2:]))
    if habit("takes actions", program) or habit("takes actions", *name) or names_a_list:
        return True
    runs_script = not habit("subcommands", program) and any(map(SCRIPT.fullmatch, texts[:4]))
    return not is_known(program) or (runs_anything(program) and runs_script)


def _length(step: Step, steps: Sequence[Step]) -> int:
    """How many words make the prefix of a command that may write; 0 if no prefix is narrow enough."""
    part, texts = step.part, texts_of(step.part)
    if inner := naming.wrapped(step, steps):
        if before := naming.words_before(inner, step):
            return (length := _length(inner, steps)) and before + length
        is_whole = CATALOGUE.is_wrapper(part.program) and len(texts) > 1 and part.stdin is None
        return len(texts) if is_whole else 0
    its_own = habit("restrained", part.program).split()
    restraints = [
        at for at, text in enumerate(texts, 1) if _RESTRAINS.fullmatch(text) or text.lower() in its_own
    ]
    length = (needed := _words_needed(part.program, texts)) and max([needed, *restraints])
    return 0 if any(word.computed for word in part.words[1:length]) else length


def _words_needed(program: str, texts: list[str]) -> int:
    if habit("one job", program) or habit("only reads", program):
        return 1
    if naming.takes_subcommand(program, texts):
        return _with_subcommand(program, texts)
    if runs_anything(program):
        if texts[1:2] == ["-m"] and len(texts) > 2:
            length = _words_needed(texts[2], texts[2:]) if is_known(texts[2]) else 1 + _bare_words(texts[3:])
            return length and 2 + length
        length = naming.through_script(program, texts)
        return length and length + _bare_words(texts[length:])
    if is_known(program):
        return 2 if habit("one job", program, *texts[1:2]) else 0
    if naming.passes_on(program, texts):
        length = _words_needed(program_name(texts[1]), texts[1:])
        return length and 1 + length
    is_its_own_script = SCRIPT.fullmatch(texts[0]) or re.search(r"[\\/]", texts[0])
    return 1 + _bare_words(texts[1:]) if is_its_own_script or _bare_words(texts[1:]) else 0


def _bare_words(texts: list[str]) -> int:
    """How many come first: `db.sh status` must not allow `db.sh reset`."""
    return next((at for at, text in enumerate(texts[:2]) if not _BARE_WORD.fullmatch(text)), len(texts[:2]))


def _with_subcommand(program: str, texts: list[str]) -> int:
    length = naming.through_subcommand(program, texts)
    if not length:
        return 0
    if mode := naming.mode_length(program, texts, length):
        return length + mode
    subcommands = subcommands_in(texts[:length])
    lacks_operand = all(text.startswith("-") for text in texts[length:])
    if lacks_operand and habit("needs operand", program, *subcommands) and length > 2:
        return 0
    return 0 if habit("by argument", program, *subcommands[:1]) else length


def _bare(prefix: str) -> str:
    return prefix.removesuffix(" --noEmit")


def allows_a_routine(rule: Rule) -> bool:
    return any(routines_of(_bare(prefix)) for prefix in listed(rule.command))


def with_its_routines(rule: Rule) -> Rule:
    """A rule for one test as one for the tool chain's other tests, checks and builds too."""
    if not isinstance(rule.command, str) or not (chain := routines_of(prefix := _bare(rule.command))):
        return rule
    if rule.access == "read":  # As for `black --version`, which says nothing about running black.
        return rule
    # A linter's rule leaves no flag out only where the command shown had --fix.
    rewrites = rule.unless == OUTSIDE and (prefix in chain.formatters or prefix.endswith(LINTERS))
    if prefix in chain.formatters and not rewrites:
        return rule
    prefixes = tuple(dict.fromkeys((prefix, *chain.checks, *(chain.formatters if rewrites else ()))))
    return Rule("allow", command=prefixes, unless=OUTSIDE if rewrites else ("--fix", OUTSIDE))
