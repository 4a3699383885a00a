"""Programs that list, delete, copy, move and re-own files. rows.py explains the notation."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from agaa_tui.policy.parts import Word, with_text
from agaa_tui.policy.programs.effects import ADDS_NO_TEXT, CHECKED, HERE, UNSHOWN, WITHIN, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Program, Row, table
from agaa_tui.policy.programs.selections import anywhere_below, inside, with_input
from agaa_tui.policy.shells.inner import Inner

_REMOTE = re.compile(r"[^/\\]{2,}:")  # The start of `host:/srv`, and not of `C:/srv`.
_ACTIONS = frozenset({"-delete", "-exec", "-execdir", "-ok", "-okdir"})
_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")


def copying(call: Invocation, sources: Sequence[Word], destination: Word | None) -> Effects:
    is_local = not any(":" in word.text[2:] for word in (*sources, destination or HERE))
    for word in sources:
        source = with_text(word, _REMOTE.sub("", word.text)) if _REMOTE.match(word.text) else word
        yield Effect(
            "reads",
            word if word.computed else source,
            True,
            to=destination if is_local else None,
            says="copies",
        )
    yield from _arriving(sources, destination, replaces=not call.has("-n --no-clobber"))


def moving(sources: Sequence[Word], destination: Word | None) -> Effects:
    yield from (Effect("moves", word, recursive=True, to=destination) for word in sources)
    yield from _arriving(sources, destination, replaces=True)


def _arriving(sources: Sequence[Word], destination: Word | None, *, replaces: bool) -> Effects:
    if destination is None:
        return
    yield Effect("writes", destination, replaces=replaces)
    is_folder = destination.text.endswith(("/", "\\", "."))
    for word in sources if is_folder or not re.search(r"\w\.[A-Za-z]\w*$", destination.text) else ():
        name = re.split(r"[/\\]", word.text.rstrip("/\\"))[-1]
        if name.strip(".") and word.text != ".git" and not re.search(r"[$`*?]", name):
            path = with_text(destination, f"{destination.text.rstrip('/')}/{name}")
            yield Effect("writes", path, replaces=replaces and is_folder, tag=WITHIN)


def sources_and_destination(call: Invocation) -> tuple[list[Word], Word | None]:
    """The last operand is the destination, unless a flag names one."""
    paths, named = call.role("source"), call.role("destination")
    if not named and (len(paths) > 1 or call.part.more_arguments or (call.row.piped and call.part.fed_by)):
        paths, named = paths[:-1], paths[-1:]
    return with_input(call, paths), named[-1] if named else None


def copies(call: Invocation) -> Effects:
    return copying(call, *sources_and_destination(call))


def moves(call: Invocation) -> Effects:
    return moving(*sources_and_destination(call))


def _install(call: Invocation) -> Effects:
    if call.has("-d") or len(call.operands) < 2:
        yield from (Effect("writes", word) for word in call.operands)
    yield from copies(call)


def _remote_copy(call: Invocation) -> Effects:
    sources, destination = sources_and_destination(call)
    is_remote = destination and _REMOTE.match(destination.text)
    rehearses = call.program == "rsync" and call.has("-n")
    deletes = any(flag.startswith("--del") for flag in call.written_flags) and not rehearses
    if is_remote and deletes:
        yield held("delete-outside", "rsync --delete removes files on another machine")
    elif destination and deletes:
        yield Effect("deletes", destination, recursive=True)
    if is_remote and not rehearses:
        yield held("write-outside", f"{call.program} writes files on another machine")
    if call.has("--remove-source-files") and not rehearses:
        yield from (Effect("deletes", word) for word in sources)
    yield from copying(call, sources, None if is_remote or rehearses else destination)
    if destination and (is_remote or rehearses):
        yield Effect("uses", destination)


def _link(call: Invocation) -> Effects:
    *sources, link = call.operands if len(call.operands) > 1 else (*call.operands, HERE)
    for place in call.role("destination") or [link]:
        yield from _arriving(sources, place, replaces=call.has("-f --force"))
        yield from (Effect("handles", word, to=place) for word in sources)


def checks_existence(call: Invocation) -> Effects:
    return (
        Effect("names", with_text(word, word.text), tag=CHECKED)
        for word in call.words
        if len(word.text) < 300
    )


def _tee(call: Invocation) -> Effects:
    for word in with_input(call, call.operands):
        yield Effect("writes", word, replaces=not call.has("-a --append"))


def _dd(call: Invocation) -> Effects:
    for word in call.words:
        if word.text.startswith(("if=", "of=")):
            path, is_output = with_text(word, word.text[3:]), word.text[0] == "o"
            yield Effect("writes" if is_output else "reads", path, replaces=is_output)


def _permissions(call: Invocation) -> Effects:
    mode = call.operands[0].text if call.operands and call.program == "chmod" else ""
    if re.fullmatch(r"0?[2-7][0-7]{3}|.*[+=][rwx]*s.*", mode):
        yield held("privilege", "lets a program run with its owner's rights")
    elif call.has("-R --recursive") and re.fullmatch(r"0?(?:[0-7][0-7][2367]|000)|[ugo]*[ao][+=]r?w.*", mode):
        yield held("privilege", f"sets a whole tree to mode {mode}")
    mode_is_flag = call.program in ("chmod", "chattr") and any(
        re.fullmatch(r"-[rwxia]+", flag) for flag in call.written_flags
    )
    for word in with_input(call, call.operands[0 if mode_is_flag or call.has("--reference") else 1 :]):
        yield Effect("writes", word, tag=ADDS_NO_TEXT, says="changes the permissions of")


def _found(call: Invocation) -> list[Word]:
    """A glob for each root and each alternative. A test after the action narrows nothing."""
    arguments = [word for word in call.words if word.text not in ("-H", "-L", "-P", "-E", "-x", "--")]
    roots = list(takewhile(lambda word: not word.text.startswith(("-", "(", "!", "\\(")), arguments))
    branches: list[list[str]] = [[]]
    for text in call.texts:
        if text in ("-o", "-or", ","):
            branches.append([])
        else:
            branches[-1].append(text)
    negates_group = any(a in ("!", "-not") and b in ("(", "\\(") for a, b in pairwise(call.texts))
    globs = []
    for branch in branches:
        if "-prune" in branch and len(branches) > 1 and _ACTIONS.isdisjoint(branch):
            continue
        tests = ["", *takewhile(lambda text: text not in _ACTIONS, branch)]
        names = [
            name
            for before, test, name in zip(tests, tests[1:], tests[2:], strict=False)
            if test in _NAME_TESTS and before not in ("!", "-not") and not negates_group
        ]
        globs.append(names[0] if names else "*")
    return anywhere_below(roots, globs or ["*"])


def _find(call: Invocation) -> Effects:
    if call.commands:
        yield from (Effect("uses", word) for word in call.operands)
    if "-delete" in call.texts:
        only_empty = re.fullmatch(r"\S+ (?:-type d -empty|-empty -type d) -delete", " ".join(call.texts))
        for word in call.operands if only_empty else _found(call):
            yield Effect("deletes", word, recursive=not only_empty)


def _fd(call: Invocation) -> Effects:
    commands = (call.about_words(call.words[where]) for where in call.commands)
    if any("deletes" in command.row.operands for command in commands):
        yield held("delete-tree", "deletes everything that fd finds")


def _for_each_found(call: Invocation) -> Iterator[Inner]:
    for where in call.commands:
        yield Inner(words=call.words[where], reach=where.start + 2, more_arguments=True, fed_by_wrapper=True)


def _ssh_keygen(call: Invocation) -> Effects:
    if not call.has("-f -l -F -y"):
        yield Effect("writes", Word("~/.ssh"))
    yield from (Effect("handles", word, tag=UNSHOWN) for word in call.values("-f"))
    yield from (Effect("writes", word) for word in call.values("-f"))


_COPY = "-t|--target-directory=destination -S|--suffix="
_FIND = """( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -empty -depth -xdev -mount -readable
    -writable -executable -true -false -daystart -name|-iname|-path|-ipath|-wholename|-regex|-iregex=pattern
    -regextype|-type|-maxdepth|-mindepth|-size|-perm|-user|-group|-links|-lname|-printf=pattern
    -mtime|-mmin|-ctime|-cmin|-atime|-amin|-newer|-newermt=pattern -fprint|-fprint0|-fprintf|-fls=writes
    -exec=command -execdir|-ok|-okdir=command"""

ROWS: list[Row] = [
    *table("""
        ls: -aAbBcCdfFgGhHiklLmnNopqQrRsStuUvxX1@ -I= --all --almost-all --color --human-readable --recursive
            --directory --classify --reverse --group-directories-first --full-time --sort= --time-style=
            --ignore= names*
    """).where(
        complete=True,
        gentle=True,
        lists=lambda call: [word if word.wildcard else inside(word, "*") for word in call.operands or [HERE]],
        only_names=(r"(?:-[1dtrS]+(?: |$))*(?:[^-\s]\S*(?: |$))*", "*"),
    ),
    *table("""
        stat: -Lftx -c= --format= --printf= names*
        readlink|realpath: -femns --relative-to=names names*
        du: -achkmsbx -d= --max-depth= --exclude= --summarize --human-readable --apparent-size --total names*
        wc: -clLmw --lines --words --bytes --chars --max-line-length names*
        md5sum|sha256sum: -bq names*
        shasum: -b -a= names*
        sha1sum|sha512sum|cksum|md5: -bq uses*
        cmp: -bls --silent uses*
    """).where(complete=True, gentle=True),
    *table("""
        file: -biILh --brief --mime --mime-type --mime-encoding names*
        cloc|tokei: --exclude-dir= --by-file uses*
        tree: -adfFhiCnpsDrtJ -LIP= --dirsfirst --gitignore --prune --noreport --du --charset= --filelimit=
            -o=writes names*
    """).where(complete=True),
    *table(f"""
        find: {_FIND} names*
    """).where(
        style="word",
        does=_find,
        opens=_for_each_found,
        complete="!-execdir",
        lists=_found,
        only_names=(r"(?!.*-(?:printf|ls|exec)\b).*", "./*"),
    ),
    Program("gfind", _FIND, "names*", "word", does=_find, opens=_for_each_found, lists=_found),
    *table("""
        fd|fdfind: -HIuisgFalp0 -etdES= --hidden --no-ignore --glob --full-path --extension= --type=
            --max-depth= --exclude= --changed-within= --color= -x|-X|--exec|--exec-batch=command pattern
            names*
    """).where(
        does=_fd,
        opens=_for_each_found,
        complete="!-x",
        lists=lambda call: anywhere_below(call.role("names"), ["*"]),
        only_names=(".*", "*"),
    ),
    # Deleting.
    Program("rm", "-fv -r|-R|--recursive --force", "deletes+", aliases="grm", recursive="-r", complete=True),
    Program("rmdir|unlink|srm|wipe|sdelete|sdelete64", "", "deletes*", recursive="-r -R --recursive"),
    Program("shred", "-n|--iterations= -s|--size=", "deletes*"),
    Program("rimraf|del-cli|premove|trash|trash-put|deltree", "", "deletes*", recursive=True),
    # Copying and moving.
    Program("cp", f"-fprRvn {_COPY}", "source! source+", does=copies, rehearses=True, complete=True),
    Program("ditto", "", "source*", does=copies, rehearses=True),
    *table(f"""
        install: {_COPY} -m|--mode= -o|--owner= -g|--group= source*
    """).where(does=_install, rehearses=True),
    Program("mv", f"-fvn {_COPY}", "source+", does=moves, rehearses=True, complete=True),
    Program("rename", "", "text moves*"),
    Program("ln", _COPY, does=_link),
    *table("""
        rsync: -n|--dry-run -e|--rsh=bash --rsync-path= -f|--filter|--exclude|--include=pattern
            --exclude-from= --files-from= source*
        scp|pscp: -iF=private -oPJ= -S=bash source*
    """).where(does=_remote_copy, rehearses=True),
    # Writing.
    Program("touch", "-acm -dt= -r|--reference=names --date=", "writes+", complete=True),
    Program("mkdir", "-pv -m|--mode= --parents", "writes+", does=checks_existence, complete=True),
    Program("tee", "-a|--append", "file+", does=_tee, complete=True, selects="(?!)"),
    Program("sponge", does=_tee),
    *table("""
        truncate: -s|--size= -r|--reference= replaces*
        fallocate: -l|--length= -o|--offset= writes*
        dos2unix|unix2dos|mkfifo|mknod: writes*
        ssh-add|ssh-copy-id: private*
    """),
    Program("dd|dcfldd", does=_dd),
    Program("chmod|chown|chgrp|chattr|chflags|setfacl", "--reference=", does=_permissions),
    Program("ssh-keygen", "-f=private", "private*", does=_ssh_keygen),
    Habit("only reads", "ls|stat|du|df|which"),
    Habit("one job", "mkdir|touch|cp"),
    Habit("by argument", "rsync|scp|ssh|chmod"),
    Habit("restrained", "cp", "-n"),
]
