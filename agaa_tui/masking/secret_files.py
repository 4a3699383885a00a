"""The names of files that hold secrets."""

import re

_SECRET_FILE = r"""(?xi) (?:^|[/\\]) (?: \.env(?:[.*-][^/\\]*|rc)? | [^/\\]+\.env | \.dev\.vars | kubeconfig
    | \.(?:pypirc|npmrc|htpasswd|netrc|pgpass|git-credentials) | id_(?:rsa|dsa|ecdsa|ed25519)
    | [^/\\]*\.(?:pem|key|tfstate|tfvars) | \.?secrets?\.\w+ | credentials(?:\.\w+)?
    | [^/\\]*(?:service[-_]?account|client_secret|adminsdk)[^/\\]*\.json )$"""


def is_secret_file(path: str) -> bool:
    path = path[-200:]
    return bool(re.search(_SECRET_FILE, path)) and not path.endswith((".example", ".sample", ".template"))
