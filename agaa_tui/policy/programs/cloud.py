"""Clouds, hosting services and code hosts. rows.py explains the notation."""

from agaa_tui.policy.programs.databases import graphql_effects
from agaa_tui.policy.programs.effects import Effect, held
from agaa_tui.policy.programs.invocation import Invocation
from agaa_tui.policy.programs.network import may_upload
from agaa_tui.policy.programs.rows import Effects, Habit, Inquiry, Program, Row, table
from agaa_tui.policy.programs.scripts import query_only_prints
from agaa_tui.policy.programs.wrappers import wrapper, wrapping


def _uploads(call: Invocation) -> Effects:
    if call.fits("... cp|sync|mv|put|upload|gist|put-object"):
        yield from (Effect("reads", word, says="uploads") for word in call.operands)


def _deploys_by_default(call: Invocation) -> Effects:
    if not (call.positions or call.pretends or call.has("-v -h --version --prod")):
        yield Effect("sends", tag="deploy", says=f"{call.program} deploys the project")


def _api(call: Invocation) -> Effects:
    method = next((word.text.upper() for word in call.values("-X")), "POST" if call.role("field") else "GET")
    text = " ".join([*call.texts, call.part.stdin or ""])
    if call.fits("api graphql"):
        yield from graphql_effects(text)
        method = "POST" if "mutation" in text else "GET"
    if method == "DELETE":
        yield held("cloud", f"{call.program} asks a hosted service to delete something")
    elif method != "GET":
        yield Effect("sends", says=f"{call.program} api changes something on a hosted service")


_GH_VIEW = """-cv -Rj= -q|--jq=query --repo= --json= --job= --comments --log --log-failed --name-only --patch
    --required --verbose --color="""
_AWS = "--region= --profile= --output= --no-cli-pager"
# The cloud modules of PowerShell have thousands of cmdlets, named by a rule: `Remove-AzVM`.
_MODULES = "az ec2 s3 rds ddb cfn iam eks ecs lm gce gcs gcl gcp mg ad"
_CLOUD_CMDLETS = "|".join(
    f"{verb}-{each}*" for verb in ("remove", "stop", "clear") for each in _MODULES.split()
)

ROWS: list[Row] = [
    Program("gcloud|az|gh|s3cmd", does=_uploads),
    Program("rclone|gsutil|azcopy", does=may_upload, remote=True),
    Program("vercel|vc", "-t|--token|-S|--scope|--cwd=", does=_deploys_by_default),
    Program("aws", options=_AWS, does=_uploads),
    *table("""
        gh|glab api: -i --paginate -q|--jq=query -X|--method=method -f|-F|--field|--raw-field|--input=field
            endpoint!
    """).where(
        shapes={
            "query": query_only_prints,
            "method": "GET",
            "field": "(?!)",
            "endpoint": r"/?(?:repos|search|users|orgs)/[\w./{}?&=,+:%-]+|/?(?:user|rate_limit)",
        },
        does=_api,
        complete=True,
    ),
    *table("""
        vagrant ssh, gcloud compute ssh, fly ssh console: --zone= --project= -a|--app= -c|-C|--command=line
            text command
    """).where(opens=wrapping(elsewhere=True)),
    wrapper("heroku run", "-a|--app= -r|--remote=", joins=True, elsewhere=True),
    # Reading.
    Inquiry(
        "gh|aws|az|gcloud|terraform|vercel|netlify|firebase|supabase|wrangler|heroku|railway",
        "--version --help",
    ),
    Inquiry("gh|az|gcloud|terraform|tofu|pulumi|fly|flyctl", "version"),
    Inquiry("gh|gcloud|az|supabase *, gh|gcloud|az|supabase * *, terraform *", "--help"),
    Inquiry("terraform", "-v -version"),
    Inquiry("vercel|wrangler|railway|heroku, fly|flyctl auth", "whoami"),
    Inquiry("netlify|railway", "status"),
    Inquiry("firebase", "projects:list apps:list login:list"),
    Inquiry("wrangler deployments, supabase projects|functions|migration", "list"),
    Inquiry(
        "gcloud auth|projects|config, gcloud run services, az account|group, terraform workspace", "list"
    ),
    Inquiry("az account, terraform workspace", "show"),
    *table(f"""
        gh pr|issue|run|release|repo|workflow|label list: -RLsAlaBHSbe= -q|--jq=query --repo= --limit=
            --state= --author= --label= --assignee= --base= --head= --search= --branch= --workflow= --status=
            --event= --user= --json= --draft --all name
        gh pr view|diff|checks|status, gh issue|run|release|repo|workflow view: {_GH_VIEW} name
        gh issue|auth status, gh status: {_GH_VIEW} name
        vercel logs|ls|list|inspect, vercel project|domains ls: --json --logs --scope= --limit= name
        fly|flyctl status|logs|releases, heroku logs|ps|releases, railway logs: -a|--app= -n|--num= --no-tail
        aws sts get-caller-identity, aws s3 ls: {_AWS} --recursive --human-readable text
    """).where(shapes={"query": query_only_prints}, complete=True),
    # Changing.
    *held("deploy", "changes the settings of a hosted service").when("""
        railway: variables|variable|vars --set, variables|variable|vars set
        heroku|netlify|firebase: config:set|env:set|env:import, functions:config:set|functions:secrets:set
        vercel: env add|update
        fly|flyctl|supabase|wrangler: secret|secrets set|unset|import|put|bulk
        gh|glab: secret|variable set
    """),
    *held("cloud", "removes or stops hosted resources", "deploy").when(f"""
        terraform|tofu|terragrunt: destroy, apply -destroy|--destroy, state rm|push, workspace delete,
            force-unlock|taint, run-all|run destroy
        pulumi: destroy|down, stack rm, state delete
        cdk|aws-cdk|cdktf|sst|serverless|sls|sam|copilot|amplify|azd|eb: destroy|remove|delete|down|terminate
        aws: * delete*|terminate-*|deregister-*|remove-*|purge-*|batch-delete-*, * schedule-key-deletion,
            * stop-*|reboot-*|disable-*|revoke-*|detach-*|release-*|close-account, s3 rm|rb|mv !--dryrun,
            s3 sync --delete !--dryrun
        gcloud: ... delete|destroy|remove-iam-policy-binding, ... instances stop|reset, storage rm
        gsutil|s3cmd|mc|azcopy: rm|rb|del|remove, rsync -d, sync|mirror --delete-removed|--remove
        rclone: delete|deletefile|purge|sync|move|rmdirs|cleanup !-n
        az: ... delete|delete-batch|purge|deallocate
        vault|consul: delete, kv ... delete|destroy, secrets|auth disable
        doctl|linode-cli|hcloud|vultr-cli|scw|oci|ibmcloud|openstack|civo|fly|flyctl|railway|render|wrangler|
        supabase|neonctl|neon|pscale|turso|atlas|databricks|cf: ... delete|destroy|terminate|rm|down
        heroku: destroy|*:destroy|*:remove|*:delete|config:unset
        vercel: rm|remove, * rm|remove
        netlify: sites:delete|env:unset
        firebase: *:delete|*:remove|*:disable
        gh|glab: repo delete|archive|rename|transfer, repo edit --visibility,
            release|secret|variable|issue|gist|run|ssh-key|gpg-key|codespace|project delete*
        {_CLOUD_CMDLETS}:
    """),
    *held("deploy", "changes what is running in a cloud or cluster", "deploy").when("""
        terraform|tofu|terragrunt: apply, run-all|run apply
        pulumi: up|update
        cdk|aws-cdk|cdktf|sst|serverless|sls|sam|copilot|eb|fly|flyctl|firebase|kamal|skaffold: deploy
        wrangler: deploy|publish, pages|versions deploy|publish
        azd|railway: up|deploy
        amplify: push|publish
        vercel|netlify: --prod|--production, promote|rollback
        supabase: db push, functions deploy
        aws: cloudformation deploy|update-stack|create-stack, lambda update-function-code, ecs update-service
        gcloud: ... deploy
        az: deployment * create, * deploy|up
        cap: * deploy
    """),
    *Effect("sends", tag="deploy", says="changes what is running in a cloud").when("""
        netlify|ntl|dep|convex|modal|shopify|sf|databricks|eas: ... deploy|publish !--prod
        fab: deploy*|release
        gcloud: builds submit
        heroku: container:push|container:release
        kamal: redeploy|setup|rollback
        nomad: run, job run
        dokku: ps:rebuild|git:sync
        hardhat: run|deploy|ignition --network !localhost|hardhat
        forge: script --broadcast
        firebase: hosting:channel:deploy
        vercel|vc: deploy|redeploy !--prod
        aws: * create-deployment|run-instances|start-deployment|invoke
        gh|glab: workflow run
        ansible-playbook: !--check|--syntax-check|--list-tasks|--list-hosts|--version
    """),
    *Effect("sends", tag="deploy", says="uploads files").when("""
        aws: s3 cp|sync * s3://* !--dryrun, s3api put-object
        gsutil|gcloud: ... cp|mv|rsync * ... gs://*
        az: storage ... upload|upload-batch
        azcopy: copy|sync * https://*
        rclone: copy|copyto * *:*
        s3cmd: put
        clasp|butler: push|deploy
        wrangler: r2 object put !--local, kv ... put --remote
        firebase: appdistribution:distribute
        kaggle: competitions submit
        eas: build !--local
    """),
    *Effect("sends", tag="share", says="tells or changes something that other people see").when("""
        gh|glab: pr|mr|issue create|comment|note|review|approve|close|reopen|edit !--web,
            repo create|fork !--public, repo sync * !--force
        git: send-email
        aws: ses|sesv2|sns|sqs send-*|publish
        stripe|twilio: ... create|*:create|post|confirm|capture|pay|cancel
    """),
    *held("publish", "changes what other people get, and may be impossible to take back", "deploy").when("""
        gh|glab: release create|upload|edit, gist create, repo create --public
    """),
    *held("publish", "changes what other people get", "push").when("gh|glab: pr|mr merge"),
    *held("write-outside", "logs you out in all your projects").when("gh: auth logout"),
    *held("secrets", "reveals stored keys or passwords").when("""
        vault: read, kv get, print token
        doppler|infisical: secrets
        gh|glab: auth token|git-credential, auth status -t|--show-token
        aws: secretsmanager *get-secret-value, ssm get-parameter* --with-decryption, kms decrypt,
            configure export-credentials, configure get *secret*|*token*, iam create-access-key,
            sts get-session-token, ecr get-login-password, eks get-token
        gcloud: auth ... print-*-token, secrets versions access, iam service-accounts keys create
        az: account get-access-token, keyvault secret show|download, ... keys list, ... credential show
        railway: variables|variable|vars !--set|set|delete
        netlify: env:list|env:get
        heroku: auth:token, config, config:get
        fly|flyctl: auth token, tokens create
    """),
    Habit("subcommands", "terraform|tofu|pulumi|firebase|vercel|supabase|wrangler"),
    Habit("subcommands", "gh|glab|aws", "2"),
    Habit("last subcommand", "gh run"),
    Habit("subcommands", "az|gcloud", "3"),
    Habit("subcommands", "heroku|railway|fly|flyctl"),
    Habit("takes actions", "heroku|railway|fly|flyctl"),
    Habit("by argument", "gh api, fly ssh"),
    Habit("stronger", "pr review", "--approve"),
]
