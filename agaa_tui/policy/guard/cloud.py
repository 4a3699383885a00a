"""Tearing down and deploying to clouds, clusters and hosting services."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, for_programs
from agaa_tui.policy.guard.data import graphql_loss
from agaa_tui.policy.guard.patterns import hold

_TEARDOWN = {
    "terraform tofu terragrunt": """destroy, apply -destroy|--destroy, state rm|push, workspace delete,
        force-unlock|taint, run-all|run destroy""",
    "pulumi": "destroy|down, stack rm, state delete",
    "cdk aws-cdk cdktf sst serverless sls sam copilot amplify azd eb": "destroy|remove|delete|down|terminate",
    "aws": """* delete*|terminate-*|deregister-*|remove-*|purge-*|batch-delete-*|schedule-key-deletion,
        * stop-*|reboot-*|disable-*|revoke-*|detach-*|release-*|close-account,
        s3 rm|rb|mv !--dryrun, s3 sync --delete !--dryrun""",
    "gcloud": "... delete|destroy|remove-iam-policy-binding, ... instances stop|reset, storage rm",
    "gsutil s3cmd mc azcopy": "rm|rb|del|remove, rsync -d, sync|mirror --delete-removed|--remove",
    "rclone": "delete|deletefile|purge|sync|move|rmdirs|cleanup !-n",
    "az": "... delete|delete-batch|purge|deallocate",
    "vault consul": "delete, kv ... delete|destroy, secrets|auth disable",
    """doctl linode-cli hcloud vultr-cli scw oci ibmcloud openstack civo fly flyctl railway render wrangler
    supabase neonctl neon pscale turso atlas databricks cf""": "... delete|destroy|terminate|rm|down",
    "heroku": "destroy|*:destroy|*:remove|*:delete|config:unset",
    "vercel": "rm|remove, * rm|remove",
    "netlify": "sites:delete|env:unset",
    "firebase": "*:delete|*:remove|*:disable",
    "gh glab": """repo delete|archive|rename|transfer, repo edit --visibility,
        release|secret|variable|issue|gist|run|ssh-key|gpg-key|codespace|project delete*""",
}
_DEPLOYS = {
    "terraform tofu terragrunt": "apply, run-all|run apply",
    "pulumi": "up|update",
    "cdk aws-cdk cdktf sst serverless sls sam copilot eb fly flyctl firebase kamal skaffold": "deploy",
    "wrangler": "deploy|publish, pages|versions deploy|publish",
    "azd railway": "up|deploy",
    "amplify": "push|publish",
    "vercel netlify": "--prod|--production, promote|rollback",
    "supabase": "db push, functions deploy",
    "aws": "cloudformation deploy|update-stack|create-stack, lambda update-function-code, ecs update-service",
    "gcloud": "... deploy",
    "az": "deployment * create, * deploy|up",
    "cap": "* deploy",
}
_HOSTED_SETTINGS = {
    "railway": "variables|variable|vars --set, variables|variable|vars set",
    "heroku netlify firebase": "config:set|env:set|env:import|functions:config:set|functions:secrets:set",
    "vercel": "env add|update",
    "fly flyctl supabase wrangler": "secret|secrets set|unset|import|put|bulk",
    "gh glab": "secret|variable set",
}
# The cloud modules of PowerShell have thousands of cmdlets, named by a rule.
_CLOUD_CMDLET = re.compile(
    r"(?:remove|stop|clear)-(?:az|ec2|s3|rds|ddb|cfn|iam|eks|ecs|lm|gc[eslp]|mg|ad[a-z])"
)


def any_program(call: Call) -> Findings:
    if _CLOUD_CMDLET.match(call.program) and not call.only_pretends():
        yield Finding("cloud", f"{call.part.words[0].text} removes or stops hosted resources")


def _api(call: Call) -> Findings:
    if any(word.text.lower() == "delete" for word in call.values("-X --method")):
        yield Finding("cloud", f"{call.program} asks a hosted service to delete something")
    elif call.texts[:2] == ["api", "graphql"]:
        yield from graphql_loss(" ".join([*call.texts, call.part.stdin or ""]))


INSPECTORS = [
    *hold("deploy", "changes the settings of a hosted service", _HOSTED_SETTINGS),
    *hold("cloud", "removes or stops hosted resources", _TEARDOWN),
    *hold("deploy", "changes what is running in a cloud or cluster", _DEPLOYS),
    *for_programs("gh glab", _api),
]
