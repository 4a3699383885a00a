"""Programs that run the rest of their words as a command. rows.py explains the notation."""

import re
import shlex
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from agaa_tui.policy.parts import Word, is_nowhere
from agaa_tui.policy.programs.builtins import prints_environment
from agaa_tui.policy.programs.effects import Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Program, Row, spelled, table
from agaa_tui.policy.programs.shells import piped_script
from agaa_tui.policy.shells.inner import Inner, Unreadable, joined

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)


def wrapping(
    *,
    joins: bool = False,
    elsewhere: bool = False,
    runner: bool = False,
    same_shell: bool = False,
    shell: bool = False,
) -> Callable[[Invocation], Iterator[Inner]]:
    """Finds the command in the role `command`, or a command line in a flag with the role `line`.

    joins       It joins the words, and hands them to a shell.
    runner      It runs a project's tool, which a rule for the runner covers too.
    shell       Given no command, it starts a shell, which reads what is piped in.
    """

    def inners(call: Invocation) -> Iterator[Inner]:
        part, rest, assignments = call.part, call.rest, []
        while rest and not joins and (match := _ASSIGNMENT.fullmatch(rest[0].text)):
            assignments.append((match[1], Word(match[2], rest[0].computed)))
            rest = rest[1:]
        inner = Inner(
            shell="bash" if elsewhere or (shell and joins) else None,
            reach=1 if runner else len(part.words) - len(rest) + 1,
            folder=next(reversed(call.role("folder")), None),
            assignments=tuple(assignments),
            elsewhere=elsewhere,
            same_shell=same_shell,
            package=runner,
        )
        rest = (*call.values("--entrypoint"), *rest)
        if lines := call.role("line"):
            yield from (replace(inner, script=joined((line, *rest)), reach=len(part.words)) for line in lines)
        elif not rest and part.more_arguments:
            raise Unreadable(f"what {call.program} runs is only known when it runs")
        elif not rest:
            yield from piped_script(part, inner) if shell else ()
        elif joins:
            yield replace(inner, script=joined(rest), reach=len(part.words))
            if shell and not elsewhere and any(" " in word.text for word in rest[1:]):
                yield replace(inner, words=rest)  # WSL keeps the quotes that ssh loses.
        elif runner and len(rest) == 1 and re.match(r"[\w-]+ ", rest[0].text):  # `bundle exec 'rake a'`
            yield replace(inner, script=rest[0].text)
        else:
            yield replace(inner, words=rest)

    return inners


def wrapper(names: str, flags: str = "", operands: str = "command", **traits: bool) -> Program:
    """A row for a program that does nothing but run a command. `wrapping` explains the traits."""
    return Program(names, flags, operands, opens=wrapping(**traits))


def _command(call: Invocation) -> Iterator[Inner]:
    return iter(()) if call.has("-v -V") else wrapping(same_shell=True)(call)


def _sends_piped_files(call: Invocation) -> Effects:
    piped = (effect for part in call.part.fed_by for effect in call.about(part).effects)
    from_file = any(not is_nowhere(word, call.part.shell) for word in call.part.reads)
    if from_file or any(effect.verb == "reads" for effect in piped):
        yield Effect("sends", tag="upload", says=f"{call.program} sends files to another machine")


def _xargs(call: Invocation) -> Iterator[Inner]:
    words = call.rest
    if mark := next((word.text for word in call.values("-I")), ""):
        words = tuple(replace(word, text=word.text.replace(mark, "{}")) for word in words)
    yield Inner(words=words, reach=len(call.part.words) - len(words) + 1, more_arguments=True)


def _parallel(call: Invocation) -> Iterator[Inner]:
    command, _, values = joined(call.rest).partition(":::")
    if not command.strip():
        raise Unreadable("parallel runs commands that it takes from its input")
    if not values:
        yield Inner(script=command, more_arguments=True)
    for value in call.texts[call.texts.index(":::") + 1 :] if ":::" in call.texts else values.split():
        quoted = shlex.quote(value)
        yield Inner(script=command.replace("{}", quoted) if "{}" in command else f"{command} {quoted}")


def _each_a_script(call: Invocation) -> Iterator[Inner]:
    return (Inner(script=word.text, reach=1) for word in call.rest if " " in word.text)


def _mise(call: Invocation) -> Iterator[Inner]:
    if call.texts[:1] in (["exec"], ["x"]) and "--" in call.texts:
        yield Inner(script=shlex.join(call.texts[call.texts.index("--") + 1 :]), shell="bash", reach=1)


def _as_root(call: Invocation) -> Effects:
    if "root" in call.texts and not {"-u", "--user"}.isdisjoint(call.flags | {*call.texts}):
        yield held("privilege", f"{call.program} runs a command as root")


_XARGS = """-adELnPRsSj= -I|-J= --arg-file= --delimiter= --max-args= --max-procs= --max-chars= --jobs="""

ROWS: list[Row] = [
    *table("""
        nohup|setsid|unbuffer|chronic|busybox|toybox|winpty|torsocks|fakeroot|catchsegv: command
        valgrind|gdbserver|nsenter|unshare|firejail|systemd-inhibit|dbus-run-session: command
        exec: -a= command
        nice: -n|--adjustment= command
        ionice: -c|--class= -n|--classdata= command
        stdbuf: -ioe= --input= --output= --error= command
        taskset|chrt|repeat: text command
        flock: -w|--timeout|--wait= -E= -c|--command=line text command
        caffeinate: -tw= command
        strace|ltrace: -epsuEP= -o=writes command
        proxychains|proxychains4: -f= command
        xvfb-run: -s|--server-args= -n|--server-num= -ef= command
        systemd-run: -u|--unit= -p|--property= -E|--setenv= --working-directory=folder command
        script: -c|--command=line text command
        screen: -Sct= command
        sudo|doas|pkexec|run0|gsudo: -u|--user= -g|--group= -hpCRTU= -D|--chdir=folder command
        cross-env|env-cmd|dotenv, dotenv|dotenvx run: -ev= -f|--file= command
        direnv|aws-vault exec: text command
        op|doppler|infisical|railway run: --env-file= -p|--project= -c|--config= -e|--env= command
        nix-shell: -pAI= --run|--command=line text command
        sshpass: -pfdP= command
    """).where(opens=wrapping()),
    wrapper("builtin|noglob|nocorrect|!|coproc", same_shell=True),
    Program("command", "-vV", "command", opens=_command, complete=spelled(r"-[vV](?: [\w.+$-]+)+", "bash")),
    *table("""
        time: -p -f|--format= -o|--output=writes command
    """).where(opens=wrapping(same_shell=True), complete=spelled(r"(?:-p )?[a-z].*", "bash")),
    *table("""
        env|genv: -u|--unset= -P= -C|--chdir=folder -S|--split-string=line command
    """).where(
        does=prints_environment,
        opens=wrapping(),
        complete=spelled(r"(?:\w+=\S* )*[a-z][\w-]*(?: .*)?", "bash"),
    ),
    *table("""
        timeout|gtimeout: -s|--signal= -k|--kill-after= text command
    """).where(opens=wrapping(), complete=spelled(r"[\d.]+[smh]? [a-z].*", "bash")),
    *table(f"""
        xargs|gxargs: {_XARGS} -0rt --null --no-run-if-empty command
    """).where(
        opens=_xargs,
        complete=spelled(
            r"(?:-[0rt]+ |--null |--no-run-if-empty |-[nLP] ?\d+ |-I ?(?:\{\}|%) |-d \\n )*[a-z].*", "bash"
        ),
        selects="(?!)",
    ),
    Program("parallel", _XARGS, "command", opens=_parallel),
    *table("""
        concurrently: -n|--names= -c|--prefix-colors= -p|--prefix= -s|--success= -wr= command
    """).where(opens=_each_a_script),
    Program("mise", "", "command", "plain", opens=_mise),
    Program("arch", "-arch=", "command", "word", opens=wrapping(), complete=spelled("")),
    *table("""
        watch: -n|--interval= command
        entr|cross-env-shell: command
        watchexec: -e|--exts= -w|--watch= -i|--ignore= -f|--filter= command
        tmux new|new-session|new-window|split-window: -sntxye= -c=folder command
        tmux send-keys|send: -tNc= command
    """).where(opens=wrapping(joins=True)),
    wrapper("su|runuser", "-ug= -s|--shell= -c|--command=line", "text command", shell=True),
    wrapper("chroot", "", "text command", elsewhere=True),
    *held("privilege", "runs a command with another user's rights").when("""
        sudo|sudoedit|su|doas|pkexec|run0|runas|runuser|gsudo|psexec:
    """),
    *table("""
        ssh: -BbcDEeFIJLlmOopQRSWw= -i=private private command
    """).where(remote=True, does=_sends_piped_files, opens=wrapping(joins=True, elsewhere=True, shell=True)),
    wrapper("adb shell", joins=True, elsewhere=True),
    *table("""
        wsl: -d|--distribution= -u|--user= --shell-type= --cd=folder command
    """).where(does=_as_root, opens=wrapping(joins=True, shell=True)),
    Program("shx", launches=True),
    Program("man", "-P|--pager=bash"),
]
