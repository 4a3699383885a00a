"""The names of files that hold secrets. The guard, safe mode and masking all go by these tables.

A path is given in lower case with forward slashes, except to `is_secret_file`.
"""

import re

_LONGEST_NAME = 255

# Keys and logins of the user or the machine, which no project has business with: `~/.aws/credentials`.
_STORE = r"""(?x)(?:^|/)(?:
      (?: \.ssh | \.aws | \.azure | \.gnupg | \.kube | \.oci | \.password-store | \.mozilla | \.thunderbird
        | \.config/(?:gcloud|gh|hub|glab-cli|op|doctl|rclone|sops|google-chrome|chromium|bravesoftware
                     |microsoft-edge|github-copilot|configstore|stripe|ngrok)
        | \.local/share/(?:keyrings|kwalletd) | library/(?:keychains|cookies)
        | library/application\ support/(?:google/chrome|firefox|bravesoftware|microsoft\ edge|1password)
        | appdata/(?:local|roaming)/(?:microsoft/(?:credentials|protect|vault|crypto|edge)|google/chrome
                                      |mozilla|bravesoftware|gcloud|github\ cli)
        | etc/(?:ssl/private|sudoers\.d) | run/secrets )(?=/|$)
    | (?: [._]netrc | \.git-credentials | \.pgpass | pgpass\.conf | \.my\.cnf | \.vault-token
        | \.s3cfg | \.boto | \.docker/config\.json | \.cargo/credentials(?:\.toml)? | \.gem/credentials
        | \.m2/settings\.xml | credentials\.tfrc\.json | oauth_creds\.json | \.claude/\.credentials\.json
        | \.codex/auth\.json | huggingface/(?:stored_)?tokens? | \.\w+_history | consolehost_history\.txt
        | id_(?:rsa|dsa|ecdsa|ed25519)(?:_\w+)?\*? | ssh_host_\w+_key | [^/]*\.(?:kdbx|keychain(?:-db)?|ppk)
        | wallet\.dat | etc/(?:g?shadow-?|master\.passwd|sudoers) | proc/[^/]+/environ
        | system32/config/(?:sam|security|system) | ntds\.dit )$ )"""
# The same, by its place below a home folder. In a program's settings, any file that is named for logins
# counts, as in `.config/pypoetry/auth.toml`.
_STORE_IN_HOME = r"""(?x)
      \.(?:npmrc|yarnrc\.yml|pypirc|docker|terraformrc|gradle/gradle\.properties|databrickscfg|sentryclirc
           |kaggle/kaggle\.json|fly/config\.yml|railway/config\.json|dbt/profiles\.yml|snowsql/config
           |bundle/config|wakatime\.cfg|authinfo|msmtprc|mylogin\.cnf|pg_service\.conf|(?:config/)?netlify/config\.json
           |(?:config/\.)?wrangler/config/\w+\.toml|subversion/auth/.*
           |expo/state\.json|mc/config\.json|config/helm/(?:registry/config\.json|repositories\.yaml)
           |config/(?:pip/pip\.conf|argocd/config|hcloud/cli\.toml|scw/config\.yaml)|modal\.toml
           |cloudflared/.*|dockercfg|(?:config/)?doppler/.*)
    | (?:appdata/roaming|\.nuget|\.config)/nuget/nuget\.config
    | (?!.*/(?:brain|scratch|knowledge|worktrees|temp|node_modules|site-packages)/)
      (?:\.[^/]+|library|appdata)/(?:[^/]+/){0,4}(?:[\w.-]*[._-])?
      (?:o?auth|creds|credentials?|(?:access)?tokens?|api_?keys?|secrets?)(?:\.(?:json|toml|ya?ml|ini|cfg|txt|db))?"""
# A project's own secrets: `.env`, `server.key`.
_SECRET = r"""(?x) \.env(?:[.*?-].*|rc)? | .+\.env | \.dev\.vars | \.pypirc | \.htpasswd | kubeconfig
    | .*\.(?:pem|key|p12|pfx|p8|jks|keystore|tfstate) | \.?secrets?\.(?:json|ya?ml|toml|txt|tfvars)
    | credentials(?:\.(?:json|ya?ml|csv))? | .*(?:service[-_]?account|client_secret|adminsdk).*\.json"""
# Settings that often hold a token among harmless values: `prod.tfvars`.
_OFTEN_SECRET = r"""(?x) \.npmrc | \.yarnrc\.yml | .*\.tfvars(?:\.json)? | .*\.tfstate\.backup
    | auth\.(?:json|toml) | (?:\.?secrets?|credentials)\.(?:ini|cfg|conf|properties|xml|enc|php)
    | tokens?\.(?:json|txt|pickle) | local\.settings\.json | (?:key|keystore|signing)\.properties
    | wp-config\.php | local_settings\.py | \.?mcp(?:_config)?\.json
    | \.sentryclirc | \.secrets | \.flaskenv | .*\.(?:publishsettings|ovpn|pkrvars\.hcl)
    | (?:gradle|local|sentry)\.properties | appsettings\.(?:development|production|staging|local)\.json
    | database\.ya?ml | nuget\.config | pip\.(?:conf|ini)"""
# What only looks like one: `.env.example`, `id_rsa.pub`, `cert.pem`.
_HARMLESS = r"""(?x) .*[.-](?:pub|example|sample|template|dist|defaults?|schema|d\.ts|md) | known_hosts
    | (?:example|sample|process|import\.meta)\.env | public\.key
    | (?:.*(?:cert|public|chain|bundle)|ca|pub(?:lic)?[-_]?key)\.pem"""


def _is_named(pattern: str, path: str) -> bool:
    name = path.rpartition("/")[2][-_LONGEST_NAME:]
    return re.fullmatch(pattern, name) is not None and not re.fullmatch(_HARMLESS, name)


def is_store(path: str, below_home: str = "") -> bool:
    in_home = below_home and re.fullmatch(_STORE_IN_HOME, below_home[: 4 * _LONGEST_NAME])
    return bool(in_home or re.search(_STORE, path)) and _is_named("(?s).*", path)


def is_project_secret(path: str) -> bool:
    return _is_named(_SECRET, path)


def often_holds_secrets(path: str) -> bool:
    """A repository's settings count too, since the address of a remote may have a token in it."""
    return _is_named(_OFTEN_SECRET, path) or f"/{path}".endswith("/.git/config")


def is_secret_file(path: str) -> bool:
    """Whether its contents are to be masked. Takes a path as anyone writes it."""
    path = path[-200:].lower().replace("\\", "/")
    in_home = re.search(r"(?:~|/(?:home|users)/[^/]+)/(.*)", path)
    return (
        is_project_secret(path) or often_holds_secrets(path) or is_store(path, in_home[1] if in_home else "")
    )
