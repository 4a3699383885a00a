"""Containers, virtual machines and clusters. rows.py explains the notation."""

import re

from agaa_tui.policy.parts import Word
from agaa_tui.policy.programs.effects import MOUNTED, Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, table
from agaa_tui.policy.programs.wrappers import wrapping

# The folder of this machine in `type=bind,src=/a,dst=/b`, `C:\a:/b`, `$env:HOME:/b` and `/a:/b`.
_MOUNTED = re.compile(r"(?:source|src)=([^,]+)|^(\w:[/\\][^:]*|\$env:[^:]+|[^:]+):")
_FULL_RIGHTS = re.compile(r"(?i)--privileged|--pid[= ]host|--cap-add[= ](?:all|sys_admin)")
# A container's whole description has its environment. `{{.State.Status}}` does not.
_PLAIN_FIELD = (
    r"{{ ?(?:json )?\.(?:State|Name|Id|Size|NetworkSettings|Mounts|Created|Config\.Image)[\w.]* ?}}"
)
_HAS_SETTINGS = re.compile(  # The kind in `svc,pods` or `deploy/web`.
    r"(?i)(?:^|,)(?:(?:secret|configmap|pod|deployment|\w+set|\w*job)s?|cm|all|po|deploy|sts|ds|rs)\b"
)


def _starts_container(call: Invocation) -> Effects:
    if _FULL_RIGHTS.search(" ".join(call.texts)):
        yield held("privilege", "starts a container with full rights over this machine")
    for word in call.values("-v"):
        if found := _MOUNTED.search(word.text):
            folder = Word(found[1] or found[2], computed=True)
            yield Effect("uses" if word.text.endswith(":ro") else "handles", folder, tag=MOUNTED)


def _removes_all(call: Invocation) -> Effects:
    is_given_many = call.part.substituted or call.part.more_arguments or call.has("--all")
    if is_given_many and call.fits("rm|rmi|kill, * rm|remove|kill"):
        yield held("data-loss", "removes every container or image that another command lists")


def _cluster(call: Invocation) -> Effects:
    kinds = (kind for word in call.operands for kind in word.text.lower().split(","))
    prints_all = any(word.text not in ("name", "wide") for word in call.values("-o --template --raw"))
    if prints_all and call.fits("get") and any(re.search(r"(?:^|/)secrets?\b", kind) for kind in kinds):
        yield held("secrets", f"{call.program} prints the values of a cluster's secrets")


def _shows_no_settings(call: Invocation) -> bool:
    """Secrets, config maps and whatever has an environment may be listed, but not printed."""
    prints_all = call.fits("describe") or any(word.text not in ("name", "wide") for word in call.values("-o"))
    names_them = any(_HAS_SETTINGS.search(word.text) for word in call.operands)
    return not (call.has("--raw") or (prints_all and names_them))


_CONTAINER = """-e|--env= --env-file= -u|--user= -w|--workdir= --detach-keys= --index= -v|--volume|--mount=
    --name= -p|--publish= --network|--net= --platform= --entrypoint= -l|--label= -h|--hostname= -m|--memory=
    --cpus= --gpus= --restart= --add-host= --cap-add= --cap-drop= --device= --dns= --expose= --link= --pid=
    --log-driver= --log-opt= --ipc= --pull= --security-opt= --shm-size= --tmpfs= --ulimit= --volumes-from=
    --userns= --group-add= --runtime="""
_LISTS = "-aqsl -fn= --all --quiet --size --latest --no-trunc --digests --filter= --format= --last="
_LOGS = "-ft -n= --follow --timestamps --tail= --since= --until= --no-color --no-log-prefix"
_ENGINES = "docker|podman|nerdctl"
_CLUSTER = "-n|--namespace= --context="
_OUTPUT = "-o|--output=output"
_SHAPES = {"output": r"(?s)(?![\w-]*file\b).*", "fields": rf"[^{{}}]*(?:{_PLAIN_FIELD}[^{{}}]*)+"}

ROWS: list[Row] = [
    Program(_ENGINES, does=_removes_all),
    Program(f"{_ENGINES} compose, docker-compose", options="-f|--file=uses -p|--project-name= --profile="),
    *table(f"""
        nerdctl-compose exec|run: {_CONTAINER} text command
        {_ENGINES}|docker-compose|podman-compose exec|run, {_ENGINES} container|compose exec|run: {_CONTAINER}
            text command
    """).where(does=_starts_container, opens=wrapping(elsewhere=True)),
    Program(f"{_ENGINES} create, {_ENGINES} container|service create", _CONTAINER, does=_starts_container),
    Program("kubectl|oc|k", "-o|--output|--template|--raw=", options=_CLUSTER, does=_cluster),
    *table(f"""
        kubectl|oc|k exec, oc rsh: {_CLUSTER} --kubeconfig= --cluster= -c|--container= text command
        lxc|incus|multipass exec: --env= --cwd= --user= text command
    """).where(opens=wrapping(elsewhere=True)),
    # Reading.
    Inquiry("docker|docker-compose|podman", "--version --help"),
    Inquiry("docker compose", "--version"),
    Inquiry("docker|podman", "-v"),
    Inquiry("kubectl|helm|minikube|kind, docker|kubectl|helm *", "--help"),
    # With -o, `helm status` prints the release's values.
    *table(f"""
        docker|podman ps|images|top|port|diff, docker|podman container|image ls|list: {_LISTS} name*
        docker|podman volume|network|context ls: {_LISTS} name*
        docker|podman history, docker|podman image history: -q --quiet name
        docker|podman logs, docker|podman container logs: {_LOGS} name
        docker|podman network|volume inspect, docker|podman info|version, docker|podman system df: -v
            -f|--format= name*
        docker stats: -a --all --no-stream --format= name*
        docker compose ps|ls|images|top|version, docker-compose ps|ls|images|top|version: -aq --all --quiet
            --services --short --status= --format= name*
        docker compose logs, docker-compose logs: {_LOGS} name*
        kubectl logs: {_CLUSTER} -fp -cl= --follow --previous --container= --selector= --tail= --since=
            --timestamps --all-containers --prefix name*
        kubectl rollout status|history: {_CLUSTER} --timeout= name*
        kubectl version|cluster-info, kubectl config current-context|get-contexts: {_OUTPUT} --client --short
        kubectl config view:
        helm list|ls|history|version, helm repo list: -Aa -no= --namespace= --all-namespaces --short name
        helm status: -n|--namespace= name
    """).where(shapes=_SHAPES, complete=True),
    *table("""
        docker|podman inspect, docker|podman image inspect: -f|--format=fields name*
    """).where(shapes=_SHAPES, complete="--format"),
    *table("""
        docker compose config, docker-compose config: -q|--quiet --services
    """).where(shapes=_SHAPES, complete="-q|--services"),
    *table(f"""
        kubectl get|describe|top|events|explain|api-resources|api-versions, kubectl auth can-i: {_CLUSTER}
            {_OUTPUT} -Aw -lL= --all-namespaces --selector= --field-selector= --watch --sort-by= --show-labels
            --no-headers --containers --template|--raw=output name*
    """).where(shapes=_SHAPES, complete=_shows_no_settings),
    # Changing.
    *held("data-loss", "removes containers, machines or volumes with their data").when("""
        docker|podman|nerdctl: volume rm|remove|prune, system prune|reset, compose down|rm -v|--volumes,
            container prune, image prune -a|--all, rm -v|--volumes, machine rm|reset
        docker-compose|podman-compose: down|rm -v|--volumes
        vagrant: destroy
        minikube|kind|colima|multipass|limactl|lxc|incus: delete|purge
        k3d: cluster delete
        virsh: destroy|undefine|vol-delete
        vboxmanage: unregistervm
        remove-vm:
    """),
    *held("cloud", "removes or stops hosted resources", "deploy").when("""
        kubectl|oc|k: delete|drain|cordon, replace --force, apply --prune
        helm|helmfile: uninstall|delete|del|un|destroy|rollback
        kubeadm: reset
        docker: stack|service|node|secret rm|remove|down, swarm leave
        eksctl|kops|flux|argocd|istioctl|velero|skaffold: ... delete|uninstall
        nomad: stop, job stop
    """),
    *held("deploy", "changes what is running in a cloud or cluster", "deploy").when("""
        kubectl|oc|k: apply|replace|patch|scale|set, rollout restart|undo
        helm: install|upgrade
        helmfile: apply|sync
        docker: stack deploy
    """),
    *Effect("sends", tag="deploy", says="changes what is running in a cluster").when("""
        kubectl|oc|k: create|run|expose|edit|label|annotate|taint|autoscale
        docker: service create|update
        skaffold: run
        argocd: app sync|rollback|create|set
        flux: reconcile|bootstrap|create
    """),
    *held("publish", "changes what other people get, and may be impossible to take back", "push").when("""
        docker|podman|nerdctl|buildah: push, image|manifest|compose push, build --push,
            buildx build|bake --push
        docker-compose|helm|oras|crane: push
    """),
    *held("secrets", "reveals stored keys or passwords").when("""
        kubectl|oc|k: config view --raw|--flatten, create token
        docker-credential-*: get
    """),
    Habit("subcommands", "docker|podman|docker-compose|kubectl|helm"),
    Habit("by argument", "docker run|exec|cp, kubectl exec|cp"),
    Habit("stronger", "docker build", "--push"),
    Habit("stronger", "down", "--volumes --rmi"),
]
