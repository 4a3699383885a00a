"""Reading, printing and uploading keys, tokens and credential stores."""

import re

from agaa_tui.model import Finding
from agaa_tui.policy.guard.call import Call, Findings, for_programs, reading
from agaa_tui.policy.guard.patterns import hold


def _sends(call: Call) -> Findings:
    yield from reading(call, call.operands(), "uploads")


def _uploads_with(call: Call) -> Findings:
    if not {"cp", "sync", "mv", "upload", "gist", "put-object"}.isdisjoint(call.texts):
        yield from reading(call, call.operands(), "uploads")


def _kubectl(call: Call) -> Findings:
    asks = "get" in call.texts and any(re.search(r"(?:^|,)secrets?\b", text) for text in call.texts)
    if asks and any(word.text not in ("name", "wide") for word in call.values("-o --output --template")):
        yield Finding("secrets", f"{call.program} prints the values of a cluster's secrets")


INSPECTORS = [
    *for_programs("rclone gsutil azcopy certutil", _sends),
    *for_programs("aws gcloud az gh s3cmd", _uploads_with),
    *for_programs("kubectl oc", _kubectl),
    *hold(
        "secrets",
        "reveals stored keys or passwords",
        {
            "npm": "token create, config get *token*",
        },
    ),
]
