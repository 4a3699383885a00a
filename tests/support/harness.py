"""Google's real agent harness with a scripted model, in a network that has nothing but its own loopback.

The harness really carries out its calls, so script only harmless ones on scratch files.
"""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.support import product

NEW_NETWORK = ("unshare", "--map-root-user", "--net", "sh", "-c", "ip link set lo up && echo up && cat")
SYSTEM_PATH = f"{os.defpath}:/usr/sbin:/sbin"


def tool(name, **args):
    return {"name": name, "args": args | {"toolSummary": f"Try {name}", "toolAction": "Trying"}}


def shell(line, folder):
    return tool("run_command", CommandLine=line, Cwd=str(folder), WaitMsBeforeAsync=10_000)


def write(file, text):
    return tool("write_to_file", TargetFile=str(file), CodeContent=text, Overwrite=True, Description="Write")


def subagent(task):
    return tool("invoke_subagent", Subagents=[{"TypeName": "self", "Role": "Helper", "Prompt": task}])


class Agent:
    """One conversation of the harness, which makes its calls one after the other."""

    def __init__(self, command, script):
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        environment = {"HOME": os.environ["HOME"], "PATH": SYSTEM_PATH}  # Nothing of ours, as for a real one.
        self.process = subprocess.Popen(
            command, cwd=script["folders"][0], env=environment, stdin=subprocess.PIPE, stdout=self._output
        )
        with self.process.stdin as pipe:
            pipe.write(json.dumps(script).encode())

    def finish(self):
        """Waits for the end, and returns what the model was told of each call."""
        assert self.process.wait(120) == 0
        self._output.seek(0)
        return [json.loads(line) for line in self._output]

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._output.close()


class Harness:
    """A network namespace, and the agents in it. `enter` is what a command must start with to join it."""

    def __init__(self):
        python = os.environ.get("AGAA_HARNESS_PYTHON")
        assert python, "Set AGAA_HARNESS_PYTHON to a Python that has the package google-antigravity."
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self._keeper = subprocess.Popen(NEW_NETWORK, env={"PATH": SYSTEM_PATH}, **pipes)
        assert self._keeper.stdout.readline() == b"up\n"
        self.enter = ("nsenter", f"--target={self._keeper.pid}", "--user", "--net", "--preserve-credentials")
        self._command = (os.path.abspath(python), "-I", Path(__file__).with_name("scripted_agent.py"))
        self._agents = []

    def start(self, folder, calls, subagents=None, step_limit=None):
        """`subagents` has the calls of each sub-agent, by the task that `subagent` gives it."""
        tasks = {"Do the main task.": calls} | (subagents or {})
        script = {"tasks": tasks, "folders": [str(folder)], "step_limit": step_limit}
        self._agents.append(Agent([*self.enter, *self._command], script))
        return self._agents[-1]

    def close(self):
        for agent in self._agents:
            agent.kill()
        self._keeper.communicate()


@pytest.fixture
def harness(monkeypatch):
    """From here on, `watch`, `run` and `run_json` also start agaa-tui in the harness's network."""
    harness = Harness()
    monkeypatch.setattr(product, "PROGRAM", (*harness.enter, *product.PROGRAM))
    yield harness
    harness.close()
