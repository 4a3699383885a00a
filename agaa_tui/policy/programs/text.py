"""Programs that print, search and edit text. rows.py explains the notation."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.code_calls import awk_effects
from agaa_tui.policy.programs.effects import HERE, SEARCH, Effect, Verb, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, table
from agaa_tui.policy.programs.scripts import (
    SED_REACHES_OUT,
    awk_only_prints,
    query_only_prints,
    sed_only_prints,
)
from agaa_tui.policy.programs.selections import anywhere_below, with_input
from agaa_tui.policy.secrets import TELLING_WORD, is_secret

_IN_PLACE = re.compile(r"-[a-zE0-9]{0,4}i|--in-?place")  # Also in `-pi.bak`.
_TAKES_IN_KEYS = re.compile(r"[.*^$=]*|(?:\w*_)?KEY\w*=?")  # A pattern such as `.`, `=` or `KEY`.


def hunts_for_secrets(call: Invocation) -> bool:
    patterns = (word.text for word in call.role("pattern"))
    return any(map(TELLING_WORD.search, call.texts)) or any(map(_TAKES_IN_KEYS.fullmatch, patterns))


def searching(call: Invocation, verb: Verb, *, recursive: bool) -> Effects:
    hunts = hunts_for_secrets(call)
    paths = with_input(call, call.role("file")) or [HERE] * recursive
    globs = [word.text for word in call.role("glob")] + ["!.*"] * (not recursive)
    globs += (f"!{word.text}" for word in call.values("--exclude --exclude-dir"))
    for word in paths:
        effect = Effect(verb, word, recursive or hunts, tag="" if hunts else SEARCH, says="searches" * hunts)
        yield replace(effect, arguments=tuple(globs))
    for word in call.role("glob"):
        name = "*" if word.text.startswith("!") else word.text.rpartition("/")[2]
        yield Effect("reads" if verb == "reads" and is_secret(name.lower()) else "uses", Word(name))


def _grep(call: Invocation) -> Effects:
    is_quiet = call.has("-q -l -c -L --quiet --count --files-with-matches")
    verb: Verb = (
        "reads" if not is_quiet else "names" if call.flags <= {"-i", "-E", "-c", "-q", "-l"} else "uses"
    )
    return searching(call, verb, recursive=call.has("-r -R --recursive --dereference-recursive"))


def _takes_in_hidden_files(call: Invocation) -> bool:
    unrestricted = sum(flag.count("u") for flag in call.written_flags if not flag.startswith("--"))
    return call.has("--hidden -.") or unrestricted > (call.program == "rg")


def _rg(call: Invocation) -> Effects:
    is_quiet = call.program == "rg" and call.has("-q -l -c --quiet --count --files-with-matches --files")
    return searching(call, "uses" if is_quiet else "reads", recursive=_takes_in_hidden_files(call))


def _spares_ignored_secrets(call: Invocation) -> bool:
    """A `.env` is both hidden and ignored, so it takes two flags to search it with the rest."""
    takes_all = _takes_in_hidden_files(call) and call.has("-u --no-ignore --no-ignore-vcs")
    is_narrow = call.has("-l -c --files -t --type") or any(
        word.text.strip("./") for word in call.role("file")
    )
    return is_narrow or not takes_all


def editing(call: Invocation, scripts: Sequence[Word]) -> Effects:
    """For a program that prints its files through a script, or with `-i` rewrites them."""
    operands = [word for word in call.operands if word.text and not any(word is each for each in scripts)]
    edits = any(map(_IN_PLACE.match, call.written_flags))
    for word in with_input(call, operands):
        yield Effect("writes", word, says="edits") if edits else Effect("reads", word)


def _sed(call: Invocation) -> Effects:
    # On macOS, an empty word follows -i.
    scripts = call.values("-e") or [word for word in call.operands if word.text and not call.has("-f")][:1]
    yield from editing(call, scripts)
    for script in scripts:
        for found in () if sed_only_prints(script.text) else SED_REACHES_OUT.finditer(script.text):
            target = with_text(script, found["target"])
            if found["command"] != "e":
                yield Effect("writes" if found["command"] in "wW" else "reads", target)
            elif target.text:
                yield Effect("evaluates", target, language="bash")
            else:
                yield held("unreadable", "sed runs the lines that it reads as commands")


def _awk(call: Invocation) -> Effects:
    scripts = call.role("script")
    if "inplace" in call.texts or not call.has("-i"):
        yield from editing(call, scripts)
    yield from (effect for text in call.texts for effect in awk_effects(text))
    if not all(awk_only_prints(word.text) for word in scripts):
        yield from (Effect("handles", word) for word in call.role("file"))


def _yq(call: Invocation) -> Effects:
    """It takes its first operand for a file if there is one of that name."""
    queries = call.role("script")
    is_alone = len(call.operands) == 1 and not (call.part.fed_by or call.part.reads)
    may_be_file = queries and (is_alone or re.fullmatch(r"(?:[/~\w]|\.\.?/)[^\s(\[=]*", queries[0].text))
    return editing(call, [] if may_be_file else queries)


def _shell_escapes(call: Invocation) -> Effects:
    """As in `vim -c '!make'` or `vim '+silent !make'`."""
    for found in filter(None, (re.match(r"\+?:?(?:silent!? )?!(.+)", text) for text in call.texts)):
        yield Effect("evaluates", Word(found[1]), language="bash")


def _formats(call: Invocation) -> Effects:
    if call.has("-w -i --write --fix") or call.texts[:1] == ["format"]:
        yield from (Effect("writes", word, says="edits") for word in with_input(call, call.operands))


def _flags_come_first(call: Invocation) -> bool:
    """On macOS a flag after an operand is an operand, so `uniq in -c` writes a file named -c."""
    return not call.operands or call.words[-1] is call.operands[-1]


def _below_its_paths(call: Invocation) -> list[Word]:
    return anywhere_below(call.role("file"), ["*"])


_GREP = """-EFGPiyvwxcLloqsbHhnTZzaIrRU# -e|--regexp=pattern -f|--file=uses -ABCm= --include=glob
    --exclude=pattern --exclude-dir=pattern --max-count= --context= --after-context= --before-context=
    --binary-files= --color --colour --extended-regexp --fixed-strings --perl-regexp --ignore-case
    --invert-match --word-regexp --line-regexp --count --files-with-matches --files-without-match
    --only-matching --quiet --silent --no-messages --with-filename --no-filename --line-number --null --text
    --recursive --line-buffered"""
_RG = """-FPiSsvwxcloqbHhInNaUuLp0. -e|--regexp=pattern -f=uses -ABCmMtTjdrE= -g|--glob|--iglob=glob --type=
    --type-not= --type-add= --max-count= --max-depth= --max-columns= --max-filesize= --context= --replace=
    --after-context= --before-context= --color= --sort= --sortr= --encoding= --files --type-list --hidden
    --no-ignore --no-ignore-vcs --fixed-strings --pcre2 --ignore-case --smart-case --case-sensitive --count
    --invert-match --word-regexp --line-regexp --count-matches --files-with-matches --files-without-match
    --only-matching --quiet --no-messages --with-filename --no-filename --line-number --no-line-number --null
    --heading --no-heading --column --vimgrep --json --stats --multiline --multiline-dotall --trim --text
    --pretty --follow --passthru --max-columns-preview --pre|--hostname-bin=bash"""
LISTS_MATCHING_FILES = r"(?:-[rRiIwEF]+ )*(?:-[rRiIwEF]*l[rRiIwEFZ]*|--files)(?: .*)?"

ROWS: list[Row] = [
    *table("""
        cat|tac|zcat: -AbeEnstTuv --number --show-all --show-ends --squeeze-blank reads*
        nl: -p -bnswvi= reads*
        cut: -sn -bcdf= --delimiter= --fields= --characters= --complement --output-delimiter= reads*
        paste: -s -d= reads*
        column: -tx -sc= reads*
        fold|fmt: -st -w= reads*
        expand: -t= reads*
        rev: reads*
        comm: -123i reads*
        od: -abcdxv -AtNj= reads*
        hexdump: -Ccbdxv -ns= reads*
        strings: -a -n= reads*
        diff: -abBciNqrsuwyp -UCW= -x|--exclude=pattern --brief --recursive --unified --color --side-by-side
            --new-file --ignore-all-space --strip-trailing-cr --suppress-common-lines reads*
    """).where(recursive="-r --recursive", complete=True, gentle=True),
    *table("""
        head|tail: -qvfFr# -nc= --lines= --bytes= --quiet --follow reads*
    """).where(complete=True, gentle=True, selects=r"(?:-n ?)?(?:-?\d+)?"),
    Program("less|more|most|bat|batcat|base32|bzcat|xzcat|zless|zmore|sdiff|pr", "", "reads*"),
    Program("gcat|ghead|gtail|gtac|gnl|gcut|gsort|guniq|god|gbase64", "", "reads*"),
    Program("zstdcat|lzcat|hd|hexyl|join|look|unexpand|pygmentize", "", "reads*"),
    Program("shuf|iconv|pandoc", "-o|--output=writes", "reads*"),
    Program("base64", "-d -w= --decode -i=reads -o|--output=writes", "reads", complete=_flags_come_first),
    Program("xxd", "-pbu -lscg=", "reads replaces", complete=_flags_come_first),
    *table("""
        uniq: -cdDiu -fsw= --count --repeated --unique --ignore-case reads replaces
    """).where(complete=_flags_come_first, selects=""),
    *table("""
        sort: -bdfghiMnrsuVzc -kt= --key= --field-separator= --reverse --unique --numeric-sort --stable
            --human-numeric-sort --version-sort --ignore-case -o|--output=writes --compress-program=bash
            reads*
    """).where(complete=True, selects=r"(?:-[ruV]+ ?)*"),
    Program("tr", "-cCds", "pattern pattern", complete=True),
    # Searching.
    *table(f"""
        grep|egrep|fgrep: {_GREP} pattern file*
    """).where(
        instead="-e -f",
        does=_grep,
        complete=True,
        gentle=True,
        lists=_below_its_paths,
        only_names=(LISTS_MATCHING_FILES, "*"),
        selects=r"(?:-[viEF]+ )*[^-\s]\S*",
    ),
    Program("zgrep|ggrep|ack|ugrep", "-e=pattern -ABCm=", "pattern file*", instead="-e", does=_grep),
    *table(f"""
        rg: {_RG} pattern file*
    """).where(
        instead="-e -f --files --type-list",
        does=_rg,
        complete=_spares_ignored_secrets,
        lists=_below_its_paths,
        only_names=(LISTS_MATCHING_FILES, "*"),
    ),
    *table("""
        ag: -iswvlLcQu -ABCGm= --hidden --ignore=pattern pattern file*
    """).where(does=_rg, complete=_spares_ignored_secrets, lists=_below_its_paths),
    # Filters with a language of their own.
    *table("""
        sed: -nErsuz --quiet --silent --regexp-extended -e|--expression=script -f|--file=private script file*
    """).where(aliases="gsed", instead="-e -f", shapes={"script": sed_only_prints}, does=_sed, complete=True),
    *table("""
        awk: -Fv= -f|--file|-i|--include=private script file*
    """).where(
        aliases="gawk, mawk", instead="-f", shapes={"script": awk_only_prints}, does=_awk, complete=True
    ),
    *table("""
        jq: -rcnsejSaRCM --raw-output --compact-output --null-input --slurp --exit-status --sort-keys --tab
            --raw-input --join-output --indent= --arg|--argjson== script reads*
    """).where(shapes={"script": query_only_prints}, complete=True, gentle=True),
    Program("yq", "-rPCM -o=", "script file*", shapes={"script": query_only_prints}, does=_yq, complete=True),
    Program("json.tool", "--indent=", "reads replaces"),
    Program("gojq|jaq", "--arg|--argjson==", "script reads*"),
    Program("nawk", "-Fv=", "script file*", does=_awk),
    Program("yq eval|e|eval-all|ea", "-o=", "script file*"),
    # Editors and formatters.
    Program("vi|vim|nvim|nano|ed|ex", "-c|--cmd=", "writes*", does=_shell_escapes),
    *table("""
        patch: -o|--output|-d|--directory=writes
        black|isort|rustfmt: --config= -l|--line-length= writes*
    """),
    *table("""
        view:
    """).where(
        does=lambda call: (Effect(verb, word) for word in call.operands for verb in ("reads", "handles"))
    ),
    Program("prettier|eslint|biome|ruff|gofmt|clang-format", "-c|--config= --ignore-path=", does=_formats),
    Program("gcc|g++|cc|c++|clang|clang++|rustc", "-o|--output=writes", style="word"),
    Inquiry(
        "jq|yq|rg|grep|sed|awk|pandoc|prettier|eslint|ruff|black|gcc|g++|cc|clang|clang++|rustc", "--version"
    ),
    Inquiry("rustc", "-V"),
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
]
