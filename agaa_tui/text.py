"""Makes text from a page or a user safe to show and to keep."""

import re

MASK = "***"

# Python calls these printable, but they draw nothing: fillers, variation selectors, the blank Braille cell.
_BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]"
)
_NAMED_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}


def visible(text: str, *, keep_newlines: bool = False) -> str:
    """Spells out what a terminal would obey or hide, each character without regard to its neighbours."""
    if text.isprintable() and (text.isascii() or not _BLANK.search(text)):
        return text
    hidden = {char for char in set(text) if not char.isprintable() or _BLANK.match(char)}
    if keep_newlines:
        hidden.discard("\n")
    return text.translate({ord(char): _spelled_out(char) for char in hidden})


def _spelled_out(char: str) -> str:
    return _NAMED_ESCAPES.get(char) or char.encode("unicode_escape").decode("ascii")


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, the last of them a mark if any were cut."""
    if len(text) <= limit:
        return text
    return text[: limit - 1] + "…" if limit > 0 else ""


def duration(seconds: float) -> str:
    minutes, rest = divmod(max(0, int(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours >= 48:
        return f"{hours // 24}d {hours % 24:02}h"
    if hours:
        return f"{hours}h {minutes:02}m"
    return f"{minutes}m" if minutes else f"{rest}s"


_SECRET_NAME = (
    r"(?:passw(?:or)?d|passphrase|secret|token|credentials?|(?<![a-z])(?:pass|auth|sig|signature)|[_-]pwd"
    r"|(?:api|access|secret|private|account|auth|license|signing|encryption|master|app|role)[_-]?key"
    r"|[a-z0-9]_key|secret_key_base)"
)
# A variable or a command stays in sight. So does all after a quote that closes, as in `grep "token=" file`.
_VALUE = (
    r"""(?P<secret>"(?![$\s;&|)])(?:(?!\$\()[^"`\n]){1,4096}+"|'(?![\s;&|)])[^'\n]{1,4096}+'"""
    r"""|[^\s"'$&;|<>()`\\=][^\s"'&;|<>()`]*+)"""
)
_SAME_COMMAND = r"[^\n;|&]{0,200}?"

# Lower-case hints, then a pattern whose `secret` group is masked. A pattern is compiled and run only for a
# text that has one of its hints. Every repeat that can fail is bounded, which keeps the time linear.
_SECRETS: tuple[tuple[str, str], ...] = (
    (
        "private key",
        r"PRIVATE KEY(?: BLOCK)?-----(?<!END PRIVATE KEY-----)(?P<secret>(?:\\n|\s)++[A-Za-z0-9+/]{8}"
        r"(?:[\w+/=\s:,\\]|-(?!-))*+)",
    ),
    ("://", r"://[^\s/:@]{0,256}+:(?P<secret>(?!\$)[^\s/]{1,512})@"),
    ("://", r"://(?P<secret>[\w-]{20,512}+)@"),
    ("hooks", r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]++)"),
    ("key=", r"""[?&]key=(?P<secret>[^\s"'&$]++)"""),
    (
        "authorization",
        r"""(?i)authorization["']?[ ]?[:=][ ]?["']?+(?:(?:bearer|basic|token|digest|bot|apikey)[ ])?+"""
        r"""(?P<secret>[^\s"'$;|&]++)""",
    ),
    ("bearer", r"(?i)\bbearer (?P<secret>[\w.~+/=-]{12,}+)"),
    ("cookie:", r"""(?i)cookie: ?+(?P<secret>[^"'\n$|&]++)"""),
    (
        "pass secret token key credential auth sig pwd",
        rf"""(?i){_SECRET_NAME}(?:\\?["'])?(?:[ ]?=[ ]?|:[ ]|(?<=["']):)\\?+{_VALUE}""",
    ),
    (
        "pass secret token key credential auth",
        rf"(?i)(?<!\S)--?+(?!no-)[a-z-]{{0,30}}{_SECRET_NAME} (?!-){_VALUE}",
    ),
    (
        "pass secret token key",
        rf"(?i)\b(?:setx?|setenv) (?:-\w{{1,4}} )?\S{{0,60}}{_SECRET_NAME} (?![-=]){_VALUE}",
    ),
    ("curl", rf"""\bcurl\b{_SAME_COMMAND} (?:-u ?|--user[ =])["']?[^\s:]{{0,100}}+:{_VALUE}"""),
    ("mysql mariadb", rf"\b(?:mysql|mariadb){_SAME_COMMAND} -p{_VALUE}"),
    ("sshpass login mongo", rf"\b(?:sshpass|login|mongo\w{{0,7}})\b{_SAME_COMMAND} -p {_VALUE}"),
    ("redis-cli", rf"\bredis-cli\b{_SAME_COMMAND} -a {_VALUE}"),
    ("securestring", rf"(?i)ConvertTo-SecureString (?:-String )?(?!-){_VALUE}"),
    (
        "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- sk- k_live_ k_test_ whsec_ xox npm_ pypi- hf_ dop_v1_",
        r"(?<![\w-])(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|whsec_|xox[abeprs]-|dop_v1_"
        r"|pypi-(?=Ag)|(?:npm|hf)_(?=[A-Za-z0-9]{30}))(?P<secret>[\w-]{16,}+)",
    ),
    ("akia asia", r"\bA[KS]IA(?P<secret>[A-Z0-9]{16})\b"),
    ("aiza ya29.", r"(?<![\w-])(?:AIza|ya29\.)(?P<secret>[\w.-]{30,}+)"),
    ("eyj", r"(?<![\w-])eyJ(?P<secret>[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+)"),
)
_HINTS = frozenset(hint for hints, _ in _SECRETS for hint in hints.split())


def mask_secrets(text: str) -> str:
    """Replaces the obvious secrets: named values, passwords in URLs, and tokens of well-known shapes."""
    lowered = text.lower()
    present = {hint for hint in _HINTS if hint in lowered}
    if present:
        for hints, pattern in _SECRETS:
            if not present.isdisjoint(hints.split()):
                text = re.sub(pattern, _masked, text)
    return text


def _masked(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
