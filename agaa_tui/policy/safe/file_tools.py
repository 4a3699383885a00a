"""The reading forms of programs that list, search and print. forms.py explains the notation."""

from agaa_tui.policy.safe.forms import Form


def _prints_files(flags: str) -> list[Form]:
    return [Form(flags, "path*", gentle=True)]


def _searches(flags: str, without_pattern: str, *, gentle: bool = False) -> list[Form]:
    return [Form(flags, "path*", without_pattern, gentle), Form(flags, "pattern path*", gentle=gentle)]


_GREP = """-EFGPiyvwxcLloqsbHhnTZzaIrRU# -e=pattern -f=path -ABCm= --regexp=pattern --file=path --include=glob
    --exclude= --exclude-dir= --max-count= --context= --after-context= --before-context= --binary-files=
    --color --colour --extended-regexp --fixed-strings --perl-regexp --ignore-case --invert-match
    --word-regexp --line-regexp --count --files-with-matches --files-without-match --only-matching --quiet
    --silent --no-messages --with-filename --no-filename --line-number --null --text --recursive
    --line-buffered"""
_RG = """-FPiSsvwxcloqbHhInNaUuLp0. -e=pattern -f=path -ABCmMtTjdrE= -g=glob --regexp=pattern
    --glob=glob --iglob=glob
    --type= --type-not= --type-add= --max-count= --max-depth= --max-columns= --max-filesize= --context=
    --replace= --after-context= --before-context= --color= --sort= --sortr= --encoding= --files --type-list
    --hidden --no-ignore --no-ignore-vcs --fixed-strings --pcre2 --ignore-case --smart-case --case-sensitive
    --count --invert-match --word-regexp --line-regexp --count-matches --files-with-matches
    --files-without-match --only-matching --quiet --no-messages --with-filename --no-filename --line-number
    --no-line-number --null --heading --no-heading --column --vimgrep --json --stats --multiline
    --multiline-dotall --trim --text --pretty --follow --passthru --max-columns-preview"""
_SED = "-nErsuz --quiet --silent --regexp-extended"
_JQ = """-rcnsejSaRCM --raw-output --compact-output --null-input --slurp --exit-status --sort-keys --tab
    --raw-input --join-output --indent= --arg=pair --argjson=pair"""

# By the names of the programs, which commas divide.
FILE_TOOLS: dict[str, list[Form]] = {
    "ls": _prints_files(
        """-aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxX1@ -I= --all --almost-all --color --human-readable --recursive
        --directory --classify --reverse --group-directories-first --full-time --sort= --time-style=
        --ignore="""
    ),
    "cat, tac, zcat": _prints_files("-AbeEnstTuv --number --show-all --show-ends --squeeze-blank"),
    "head, tail": _prints_files("-qvfFr# -nc= --lines= --bytes= --quiet --follow"),
    "wc": _prints_files("-clLmw --lines --words --bytes --chars --max-line-length"),
    "nl": _prints_files("-p -bnswvi="),
    "cut": _prints_files("-sn -bcdf= --delimiter= --fields= --characters= --complement --output-delimiter="),
    "paste": _prints_files("-s -d="),
    "column": _prints_files("-tx -sc="),
    "fold, fmt, expand": _prints_files("-s -wt="),
    "rev, md5sum, sha1sum, sha256sum, sha512sum, cksum, md5": _prints_files("-bq"),
    "shasum": _prints_files("-b -a="),
    "comm": _prints_files("-123i"),
    "cmp": _prints_files("-bls --silent"),
    "od": _prints_files("-abcdxv -AtNj="),
    "hexdump": _prints_files("-Ccbdxv -ns="),
    "base64": [Form("-d -w= --decode", "path", flags_first=True)],
    "strings": _prints_files("-a -n="),
    "stat": _prints_files("-Lftx -c= --format= --printf="),
    "readlink, realpath": _prints_files("-femns --relative-to=path"),
    "du": _prints_files(
        "-achkmsbx -d= --max-depth= --exclude= --summarize --human-readable --apparent-size --total"
    ),
    "diff": _prints_files(
        """-abBciNqrsuwyp -UCWx= --brief --recursive --unified --color --side-by-side --exclude= --new-file
        --ignore-all-space --strip-trailing-cr --suppress-common-lines"""
    ),
    "file": [Form("-biILh --brief --mime --mime-type --mime-encoding", "path*")],
    "tree": [
        Form(
            "-adfFhiCnpsDrtJ -LIP= --dirsfirst --gitignore --prune --noreport --du --charset= --filelimit=",
            "path*",
        )
    ],
    "sort": [
        Form(
            """-bdfghiMnrsuVzc -kt= --key= --field-separator= --reverse --unique --numeric-sort --stable
            --human-numeric-sort --version-sort --ignore-case""",
            "path*",
        )
    ],
    "uniq": [Form("-cdDiu -fsw= --count --repeated --unique --ignore-case", "path", flags_first=True)],
    "xxd": [Form("-pbu -lscg=", "path", flags_first=True)],
    "tr": [Form("-cCds", "text text")],
    "grep, egrep, fgrep": _searches(_GREP, "-e -f --regexp --file", gentle=True),
    "rg": _searches(_RG, "-e -f --regexp --files --type-list"),
    "ag": [Form("-iswvlLcQu -ABCGm= --hidden --ignore=", "pattern path*")],
    "fd, fdfind": [
        Form(
            """-HIuisgFalp0 -etdES= --hidden --no-ignore --glob --full-path --extension= --type= --max-depth=
            --exclude= --changed-within= --color=""",
            "pattern path*",
        )
    ],
    "sed, gsed": [
        Form(_SED, "sed path*"),
        Form(f"{_SED} -e=sed --expression=sed", "path*", "-e --expression"),
    ],
    "awk, gawk, mawk": [Form("-Fv=", "awk path*")],
    "jq": [Form(_JQ, "query path*", gentle=True)],
    "yq": [Form("-rPCM -o=", "query path*")],
    "tar": [Form("-tvzjJ -f=path --list", "text*", needs="-t --list")],
    "unzip": [Form("-l", "path", needs="-l", flags_first=True)],
    "cloc, tokei": [Form("--exclude-dir= --by-file", "path*")],
    # The machine, not its files.
    "pwd": [Form("-LP")],
    "whoami, uptime, nproc, arch, sw_vers, groups, locale, tty, clear": [Form()],
    "id": [Form("-ugGn")],
    "uname": [Form("-amnoprsv")],
    "hostname": [Form("-fsiI")],
    "nvidia-smi": [Form("-L --query-gpu= --format=")],
    "lsb_release": [Form("-acdrs")],
    "free": [Form("-hmgk")],
    "date": [Form("-uRI -d= --utc --iso-8601", "format")],
    "df": [Form("-hHkmiT", "text*")],
    "ps": [Form("-aAefFlwxu -opC= --sort= --no-headers --forest", "columns*")],
    "pgrep": [Form("-aflxinc -u=", "text")],
    "lsof": [Form("-nPt -isp=", "name*")],
    "ss, netstat": [Form("-altunpoerb46")],
    "which, whereis, type": [Form("-apt", "name*")],
    "printenv": [Form("", "key!")],
    "sleep": [Form("", "number")],
    "seq": [Form("-w -s=", "number*")],
}

_FINDSTR = "/b /e /l /r /s /i /x /v /n /m /o /p /c=pattern /si /sn /in /ni /is /sin /sni /spin /snip /rn /vi"

# In PowerShell and cmd these come first: `sort` and `find` are other programs there.
WINDOWS_TOOLS: dict[str, list[Form]] = {
    "dir": _prints_files(
        "/a /b /s /o /w /d /q /n /x /t /l /c /-c /ad /a-d /ah /od /o-d /on /os /o-s /og /tw"
    ),
    "type": _prints_files("/"),
    "more": _prints_files("/e /s"),
    "tree": _prints_files("/f /a"),
    "fc": _prints_files("/a /b /c /l /n /w"),
    "sort": [Form("/r /unique", "path")],
    "find": [Form("/v /c /n /i", "pattern path*")],
    "findstr": _searches(_FINDSTR, "/c", gentle=True),
    "where": [Form("/q /t /r=path", "path*")],
    "tasklist": [Form("/v /svc /nh /fi= /fo=")],
    "ipconfig": [Form("/all")],
    "ver, vol, systeminfo, cls": [Form()],
    "date, time": [Form("/t", needs="/t")],
    "timeout": [Form("/t=number /nobreak", "number")],
    "chcp": [Form("", "number")],
}
