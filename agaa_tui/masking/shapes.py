"""Secrets that their own form gives away: the tokens of known services, keys, and logins in URLs and SQL.

Most of the prefixes are those that the scanners gitleaks and detect-secrets know.
"""

import re
from collections.abc import Iterator

from agaa_tui.masking.values import Span, is_literal

# The prefix stays in sight, since it tells which service's token has to be replaced.
_PREFIXES = r"""
    gh[pousr]_ github_pat_ gl(?:pat|ptt|dt|rt|ft|cbt|oas|imt|agent|soat|ffct)- GR1348941 ATATT ATBB ATCTT
    sk- sk_(?:live_|test_|prod_)? rk_(?:live|test|prod)_ whsec_ sq0(?:atp|csp)- EAA shp(?:at|ca|pa|ss)_
    rzp_live_ xox[abeoprs][-.] xapp- SG\. xkeysib- re_ key-
    hf_ api_org_ gsk_ xai- pplx- r8_ nvapi- tvly- lsv2_ pcsk_
    npm_ pypi- rubygems_ CLOJARS_ dckr_(?:pat|oat)_ AKCp cmVmd oy2 AIza ya29\. GOCSPX- 1//0 ABSK LTAI
    bedrock-api-key- do[opr]_v1_ HRKU- fo1_ fm[12][ar]?_ nf[pc]_ rnd_ sbp_ sb_secret_ vc[pk]_ pul- tfp_ tskey-
    hv[sbr]\. dp\.(?:pt|st|ct|sa)\. ops_ AGE-SECRET-KEY- pscale_(?:tkn|pw|oauth)_ dapi napi_ sha256~
    glc_ glsa_ sntry[su]_ NR(?:AK|II|JS)- dt0c01\. sq[uap]_ PMAK- lin_api_ ntn_ secret_ figd_ pat-(?:na|eu)1-
    CCIPAT_ bkua_ sgp_ p8e- CFPAT- phx_ sl\. pnu_ rdme_ shippo_(?:live|test)_ duffel_(?:live|test)_ EZ[AT]K
"""
_TOKEN = rf"(?<![\w-])(?:{'|'.join(_PREFIXES.split())})(?P<secret>[\w-]{{16,}}+(?>(?:[.+/][\w-]{{8,}}+|=)*))"
_QUOTED = r"""(?P<secret>\\?'[^'\n]{1,500}+'|\\?"[^"\n]{1,500}+")"""

# Lower-case hints, then a pattern whose `secret` group is masked. A pattern is compiled and run only for a
# text that has one of its hints. Every repeat that can fail is bounded, which keeps the time linear.
_SHAPES: tuple[tuple[str, str], ...] = (
    (
        "private",
        r"PRIVATE KEY(?: BLOCK)?-----(?<!END PRIVATE KEY-----)"
        r"(?P<secret>(?>(?:\\[rn]|`[rn]|\s)+)(?:[A-Za-z0-9+/]{8}|Proc-)"
        r"(?>(?:[\w+/=\s:,\\]|`n|-(?!-))*))",
    ),
    ("://", r"://[^\s/:]{0,256}+:(?P<secret>(?!\d{1,5}[/?])[^\s\"']{1,256}?)@(?![^\s/\"']{0,256}@)"),
    ("://", r"://(?P<secret>[\w-]{20,512}+)(?::|:x-oauth-basic)?@"),
    ("@tcp(", r"\w:(?P<secret>[^\s:\"']{1,256})@tcp\("),
    (
        "sqlplus expdp impdp sqlldr rman jdbc:oracle",
        r"""(?:\b(?:sqlplus|expdp|impdp|sqlldr|rman target)(?: -\w{1,9}){0,3} ["']?|:thin:)\w{1,60}+/"""
        r"""(?P<secret>"[^"\n]{1,100}+"|[^\s@"';|&]++)""",
    ),
    (
        "hook ntfy.sh",
        r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks"
        r"|webhook\.office\.com/webhookb2|hooks\.zapier\.com/hooks/catch|netlify\.com/build_hooks|ntfy\.sh)"
        r"/(?P<secret>[\w/@-]++)",
    ),
    (
        "key= sig= signature= auth= code= appid= sid=",
        r"""(?i)[?&](?:key|sig|signature|auth|appid|sid|code(?==[^\s&]{20}))=(?P<secret>[^\s"'&]++)""",
    ),
    (
        "authorization",
        r"""(?i)authorization\\?["']?\]?[ ]?[:=,][ ]?\\?["']?+(?>(?:(?:bearer|basic|token|digest|bot|key"""
        r"""|api-?key|oauth|ssws|negotiate|ntlm|splunk|client-id|[a-z-]{1,20}+(?= [\w+/=.:-]{16}))[ ])?)"""
        r"""(?P<secret>(?>(?:[^\s"'\\;|&`])+))""",
    ),
    ("bearer", r"(?i)\bbearer (?P<secret>(?![a-z]++(?:\s|$|[\"']))[\w.~+/=-]{12,}+)"),
    ("cookie:", r"""(?i)cookie: ?+(?P<secret>[^"'\n$|&]++)"""),
    (
        "identified password",
        rf"(?i)\b(?:IDENTIFIED(?: WITH \w{{1,40}})? BY|(?<![\"'/-])PASSWORD\(?) ?{_QUOTED}",
    ),
    ("identified", r"(?i)\bIDENTIFIED BY (?P<secret>\w++)"),
    ("pass:", r"""-pass(?:in|out|word)? ["']?pass:(?P<secret>[^\s"']++)"""),
    ("password", r"(?<!\S)login \S{1,100}+\s{1,9}+password (?P<secret>[^\s\"']++)"),
    (
        "credential auth login",
        rf"""(?:Credential|BasicAuth|auth ?= ?|\.login)\(["'][^"'\n]{{0,100}}+["'], ?{_QUOTED}""",
    ),
    ("akia asia abia acca", r"\b(?:AKIA|ASIA|ABIA|ACCA)(?P<secret>[A-Z0-9]{16})\b"),
    ("eyj", r"(?<![\w-])eyJ(?P<secret>[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+|[\w+/=-]{60,}+)"),
    (":aa", r"\d{8}:(?P<secret>AA[\w-]{30,}+)"),  # Telegram
    ("q~", r"(?<![\w~.-])(?P<secret>[\w~.-]{3}\dQ~[\w~.-]{30,}+)"),  # Microsoft Entra
    (".atlasv1.", r"\.atlasv1\.(?P<secret>[\w=-]{30,}+)"),  # Terraform
    ("-us", r"\b(?P<secret>[0-9a-f]{32})-us\d"),  # Mailchimp
    ("sk pat", r"\b(?:SK|pat[A-Za-z0-9]{14}\.)(?P<secret>[0-9a-f]{32,}+)\b"),  # Twilio, Airtable
)


def secrets_in(text: str) -> Iterator[Span]:
    lowered = text.lower()
    for hints, pattern in _SHAPES:
        if any(hint in lowered for hint in hints.split()):
            yield from (
                found.span("secret") for found in re.finditer(pattern, text) if is_literal(found["secret"])
            )
    if re.search(r"[A-Za-z0-9]{12}", text):
        for found in re.finditer(_TOKEN, text):
            if _is_generated(found["secret"]):
                yield found.span("secret")


def _is_generated(body: str) -> bool:
    """Tells a token from a name such as `sk-learn-tutorial-part-2` or `npm_config_registry`."""
    runs = re.findall(r"[A-Za-z0-9]{12,}", body)
    return any(not (run.isalpha() and (run.islower() or run.istitle())) for run in runs)
