"""Antigravity's side of the hook: its calls in both generations, and how it starts the installed command."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from agaa_tui.cli.hook import hook

CONVERSATION = "0b6f3c1e-52aa-4a57-9d0e-7c1f2a3b4c5d"
SHOP = "/home/dev/shop"
HANDLER = {"command": "true"}
# Another tool's entry, and whether Google's harness then loads hooks.json at all.
SHAPES = {
    "a grouped Stop": ({"Stop": [{"matcher": "", "hooks": [HANDLER]}]}, False),
    "grouped, and switched off": ({"enabled": False, "PreInvocation": [{"hooks": [HANDLER]}]}, False),
    "a string": ("https://example.com/schema.json", False),
    "an event that is no list": ({"Stop": HANDLER}, False),
    "a fraction of a second": ({"Stop": [HANDLER | {"timeout": 1.5}]}, False),
    "no command": ({"PostToolUse": [{"matcher": "x", "hooks": [{"type": "command"}]}]}, False),
    "a flat tool event": ({"PreToolUse": [HANDLER]}, True),
    "unknown names": ({"SessionEnd": [{"hooks": [HANDLER]}], "description": "x"}, True),
    "a prompt": ({"Stop": [{"type": "prompt", "prompt": "x"}]}, True),
    "null": (None, True),
}


def hook_command(*arguments, code=0, **options):
    result = CliRunner().invoke(hook, arguments, catch_exceptions=False, **options)
    assert result.exit_code == code, result.output
    return result.output


def install(*flags):
    return hook_command("install", "--yes", *flags)


def hooks_file():
    return Path.home() / ".gemini" / "config" / "hooks.json"


def edit_entry(change):
    hooks = json.loads(hooks_file().read_bytes())
    change(hooks["agaa-tui"])
    hooks_file().write_text(json.dumps(hooks), "utf-8")


def call(name, args, **fields):
    common = {"conversationId": CONVERSATION, "workspacePaths": [SHOP], "stepIdx": 8}
    return common | {"toolCall": {"name": name, "args": args}} | fields


def command(line, **fields):
    return call("run_command", {"CommandLine": line}, **{"cwd": SHOP, "hookEventName": "PreToolUse"} | fields)


def stop(reason="model_stop", **fields):
    return {"conversationId": CONVERSATION, "workspacePaths": [SHOP], "terminationReason": reason} | fields


def encoded(payload):
    return payload if isinstance(payload, bytes) else json.dumps(payload).encode()


class HookRun:
    """The installed command, started through the system's shell in the folder of hooks.json."""

    def __init__(self, payload, event="PreToolUse", split=None):
        """With `split`, the command is cut into words by that function, and started without a shell."""
        (handler,) = json.loads(hooks_file().read_bytes())["agaa-tui"][event]
        line = handler["hooks"][0]["command"] if event == "PreToolUse" else handler["command"]
        shell = ["cmd", "/c"] if sys.platform == "win32" else ["sh", "-c"]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(
            split(line) if split else [*shell, line], cwd=hooks_file().parent, **pipes
        )
        # Raises BrokenPipeError if the hook does not read all of a large input.
        with self.process.stdin as pipe:
            pipe.write(encoded(payload))

    def finish(self):
        with self.process:
            output, errors = self.process.stdout.read(), self.process.stderr.read()
        assert (self.process.returncode, errors) == (0, b"")
        return json.loads(output)

    async def answer(self):
        return await asyncio.to_thread(self.finish)


async def start(payload, event="PreToolUse"):
    return await asyncio.to_thread(HookRun, payload, event)


async def decision(payload, event="PreToolUse"):
    return (await (await start(payload, event)).answer())["decision"]
