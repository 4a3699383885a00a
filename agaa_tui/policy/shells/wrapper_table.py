"""Programs that run the rest of their words as a command. To teach the guard another, add a row."""

from msgspec import Struct


class Wrapper(Struct, frozen=True):
    valued: frozenset[str] = frozenset()  # Options that take a value.
    operands: int = 0  # Words between the options and the command: a duration, a host, a container.
    folder: frozenset[str] = frozenset()  # Options whose value is the folder it runs in.
    script: frozenset[str] = frozenset()  # Options whose value is a command line.
    inert: frozenset[str] = frozenset()  # Options with which it runs nothing.
    joins: bool = False  # It joins the words and hands them to a shell.
    elsewhere: bool = False
    runner: bool = False  # Runs a project's tool, which a rule for the runner covers too.
    same_shell: bool = False


def _row(
    valued: str = "", operands: int = 0, folder: str = "", script: str = "", inert: str = "", **traits: bool
) -> Wrapper:
    every, folders, scripts, inerts = (
        frozenset(names.split()) for names in (f"{valued} {folder} {script}", folder, script, inert)
    )
    return Wrapper(every, operands, folders, scripts, inerts, **traits)


_CONTAINER = (
    "-e --env --env-file -u --user -w --workdir --detach-keys --index -v --volume --mount -p --publish --name"
    " --network --net --platform --entrypoint -l --label -h --hostname -m --memory --cpus --gpus --restart"
    " --add-host --cap-add --cap-drop --device --dns --expose --link --log-driver --log-opt --pid --ipc"
    " --pull --security-opt --shm-size --tmpfs --ulimit --volumes-from --userns --group-add --runtime"
)
_CLUSTER = "-n --namespace --context --kubeconfig --cluster -c --container"
_UV = (
    "--with --with-requirements --with-editable --from -p --python --project --package --extra --group"
    " --only-group --no-group --env-file --index --index-url -w"
)
_NPX = _row("-p --package -w --workspace --prefix --registry", script="-c --call", runner=True)
_RUNNER = _row(runner=True)
_IN_CONTAINER = _row(_CONTAINER, 1, elsewhere=True)

# The key is the program, and the subcommands that make it a wrapper.
_ROWS: dict[str, Wrapper] = {
    "nohup, setsid, unbuffer, chronic, busybox, toybox, winpty, torsocks, fakeroot, catchsegv": _row(),
    "builtin, noglob, nocorrect, !, coproc": _row(same_shell=True),
    "command": _row(inert="-v -V", same_shell=True),
    "time": _row("-f --format -o --output", same_shell=True),
    "exec": _row("-a"),
    "env, genv": _row("-u --unset -P", folder="-C --chdir", script="-S --split-string"),
    "timeout, gtimeout": _row("-s --signal -k --kill-after", 1),
    "nice": _row("-n --adjustment"),
    "ionice": _row("-c --class -n --classdata"),
    "stdbuf": _row("-i -o -e --input --output --error"),
    "taskset, chrt, repeat": _row(operands=1),
    "flock": _row("-w --timeout --wait -E", 1, script="-c --command"),
    "caffeinate": _row("-t -w"),
    "arch": _row("-arch"),
    "strace, ltrace": _row("-e -o -p -s -u -E -P"),
    "valgrind, gdbserver, nsenter, unshare, firejail, systemd-inhibit, dbus-run-session": _row(),
    "proxychains, proxychains4": _row("-f"),
    "xvfb-run": _row("-s --server-args -n --server-num -e -f"),
    "systemd-run": _row("-u --unit -p --property -E --setenv", folder="--working-directory"),
    "script": _row(operands=1, script="-c --command"),
    "watch": _row("-n --interval", joins=True),
    "entr": _row(joins=True),
    "watchexec": _row("-e --exts -w --watch -i --ignore -f --filter", joins=True),
    "tmux new, tmux new-session, tmux new-window, tmux split-window": _row(
        "-s -n -t -x -y -e", folder="-c", joins=True
    ),
    "tmux send-keys, tmux send": _row("-t -N -c", joins=True),
    "screen": _row("-S -c -t"),
    "sudo, doas, pkexec, run0, gsudo": _row("-u --user -g --group -h -p -C -R -T -U", folder="-D --chdir"),
    "su, runuser": _row("-u -g -s --shell", 1, script="-c --command"),
    "chroot": _row(operands=1, elsewhere=True),
    "cross-env, env-cmd, dotenv, dotenv run, dotenvx run": _row("-e -f --file -v"),
    "cross-env-shell": _row(joins=True),
    "direnv exec": _row(operands=1),
    "op run, doppler run, infisical run, railway run": _row("--env-file -p --project -c --config -e --env"),
    "aws-vault exec": _row(operands=1),
    "nix-shell": _row("-p -A -I", 1, script="--run --command"),
    "npx, pnpx, bunx, npm exec, npm x, bun x": _NPX,
    "pnpm exec, pnpm dlx, yarn exec, yarn dlx": _row("--package -p --filter -F", runner=True),
    "uv run, uvx, uv tool run": _row(_UV, folder="--directory", runner=True),
    "pipx run": _row("--spec --python", runner=True),
    "poetry run, pipenv run, pdm run, hatch run, rye run, pixi run, bundle exec, composer exec": _RUNNER,
    "asdf exec, rbenv exec, pyenv exec, volta run, corepack, fvm, xcrun": _RUNNER,
    "conda run, mamba run, micromamba run": _row("-n --name -p --prefix", folder="--cwd", runner=True),
    "rustup run": _row(operands=1, runner=True),
    "ssh": _row(
        "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", 1, joins=True, elsewhere=True
    ),
    "sshpass": _row("-p -f -d -P"),
    "vagrant ssh, gcloud compute ssh, fly ssh console": _row(
        "--zone --project -a --app", 1, script="-c -C --command", elsewhere=True
    ),
    "heroku run": _row("-a --app -r --remote", joins=True, elsewhere=True),
    "adb shell": _row(joins=True, elsewhere=True),
    "wsl": _row("-d --distribution -u --user --shell-type", folder="--cd", joins=True),
    "kubectl exec, oc exec, oc rsh": _row(_CLUSTER, 1, elsewhere=True),
    "lxc exec, incus exec, multipass exec": _row("--env --cwd --user", 1, elsewhere=True),
    **{
        f"{engine} exec, {engine} run": _IN_CONTAINER
        for program in ("docker", "podman", "nerdctl")
        for engine in (program, f"{program} container", f"{program} compose", f"{program}-compose")
    },
}
WRAPPERS = {tuple(name.split()): row for names, row in _ROWS.items() for name in names.split(", ")}

# Options with a value that may stand before the subcommand, and those of them that name a folder.
GLOBAL_FOLDER = frozenset({"-C", "--dir", "--cwd", "--directory", "--prefix"})
GLOBAL_VALUED = GLOBAL_FOLDER.union(
    f"{_CLUSTER} -f --file -p --project-name --profile --env-file --project-directory -H --host".split(),
    ("--filter", "-F", "--project", "-s", "-L"),
)
