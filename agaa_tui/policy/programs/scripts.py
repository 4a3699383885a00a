"""What a script for sed, awk or jq does besides printing."""

import re


def _sed_regex(delimiter: str) -> str:
    """Versions of sed disagree about a delimiter in brackets, so none may stand there."""
    brackets = rf"\[\^?+\]?+(?>(?:\[:\w+:\]|[^\]\[\n{delimiter}])*)\]"
    return rf"(?>(?:\\.|{brackets}|[^\\\[\n{delimiter}])*)"


_ADDRESS = rf"(?:\d+(?:~\d+)?|\$|[+~]\d+|/{_sed_regex('/')}/I?)"
_SUBSTITUTE = "|".join(
    rf"s{mark}{_sed_regex(mark)}{mark}(?>(?:\\.|[^\\\n{mark}])*){mark}[gpiI\d]*"
    for mark in map(re.escape, "/|#,@:!")
)
_SED = re.compile(
    rf"(?>(?:[\s;}}]*+(?:{_ADDRESS}(?:, *{_ADDRESS})?)? *+!? *+"
    rf"(?:\{{|(?:[pdqQ=lnNgGhHxDP]|{_SUBSTITUTE}) *(?=[;\n}}]|\Z)))*)[\s;}}]*"
)
# The commands `w FILE`, `r FILE` and `e COMMAND`, and the flags of `s` that do the same: `/a/,/b/w out`.
_ANY_ADDRESS = rf"(?:{_ADDRESS}|/[^/\n]*/|\\[^\w\s][^\n;]{{0,200}}?[^\w\s])[IM]*"
_ANY_SUBSTITUTE = r"s(?P<mark>[/|#,@:!%_~+=])(?:(?>(?:\\.|(?!(?P=mark))[^\\\n])*)(?P=mark)){2}[gpiImM\d]*"
SED_REACHES_OUT = re.compile(
    rf"(?m)(?:^|[;{{}}])[ \t]*+(?:{_ANY_ADDRESS}(?: *, *{_ANY_ADDRESS})?)? *+!? *+(?:{_ANY_SUBSTITUTE})? *+"
    r"(?P<command>[wWrRe])(?: +|$|(?=[/~.]))(?P<target>.*)"
)
_AWK_REACHES_OUT = re.compile(r"system|getline|ARG[VC]|ENVIRON|SYMTAB|extension|@|\\\n")
_AWK_STRING = re.compile(r'"(?:\\.|[^"\\\n])*"')
_AWK_LEADING_REGEX = re.compile(r"(^|[~!(,{};&|])\s*/(?:\\.|[^/\\\n\"\[]|\[[^\]/\"\[]+\])+/")


def sed_only_prints(script: str) -> bool:
    """The commands `w`, `r` and `e`, and the flags `w` and `e` of `s`, are left out of the grammar."""
    return _SED.fullmatch(script) is not None


def awk_only_prints(program: str) -> bool:
    if _AWK_REACHES_OUT.search(program):
        return False
    bare = re.sub(f"{_AWK_STRING.pattern}|{_AWK_LEADING_REGEX.pattern}", r"\1 0", program)
    if re.search(r'["#]', bare) or ("/" in bare and program.count("/") > 1):
        # Strings, patterns and divisions cannot be told apart here, so nothing is left out.
        return not re.search(r"print.*[>|]", program, re.DOTALL)
    return not re.search(r"print[^;}]*[>|]", bare)


def query_only_prints(query: str) -> bool:
    """jq and yq can also read the environment and other files."""
    return not re.search(r"(?<![.\w])(?:(?:str)?env\w*|ENV|import|include|load\w*|eval|system)\b", query)
