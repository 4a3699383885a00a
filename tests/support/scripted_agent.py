"""Runs Google's agent harness with a scripted model. It really carries the calls out.

It needs the package google-antigravity. harness.py starts it, and writes the script to its input.
It prints what the model was told of each call, as one JSON string a line.
"""

import asyncio
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from google.antigravity import Agent, LocalOpenAIAgentConfig, types
from google.antigravity.hooks import policy
from google.protobuf import json_format

# Without this undocumented field, the harness does not load hooks.json.
LOAD_HOOKS = {
    "[jetski_prod.localharness.cascade_config_hillclimbing_override]": {
        "cascadeConfig": {"plannerConfig": {"customizationDiscoveryConfig": {"hooks": {"inheritUser": True}}}}
    }
}

script = json.load(sys.stdin)
to_json = json_format.MessageToJson


def with_hooks(message):
    fields = json.loads(to_json(message))
    if type(message).__name__ == "InitializeConversationEvent":
        fields["config"] |= LOAD_HOOKS
    return json.dumps(fields)


def next_call(messages):
    """Each agent is known by the first thing that it was told."""
    prompt = next(json.dumps(each["content"]) for each in messages if each["role"] == "user")
    calls = next((calls for task, calls in script["tasks"].items() if task in prompt), [])
    return calls.pop(0) if calls else None


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if asked["messages"][-1]["role"] == "tool":
            print(json.dumps(asked["messages"][-1]["content"]), flush=True)
        choice = {"delta": {"content": "Done."}, "finish_reason": "stop"}
        if asked.get("tools") and (call := next_call(asked["messages"])):
            function = {"name": call["name"], "arguments": json.dumps(call["args"])}
            number = len(asked["messages"])
            tool_call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
            choice = {"delta": {"tool_calls": [tool_call]}, "finish_reason": "tool_calls"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *arguments):
        pass


async def main():
    json_format.MessageToJson = with_hooks
    server = ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    config = LocalOpenAIAgentConfig(
        model="scripted",
        base_url=f"http://127.0.0.1:{server.server_port}/v1",
        workspaces=script["folders"],
        policies=[policy.allow_all()],
        capabilities=types.CapabilitiesConfig(enabled_tools=list(set(types.BuiltinTools) - {"ask_question"})),
        budget_config=types.BudgetConfig(max_model_calls=script["step_limit"]),
    )
    async with Agent(config) as agent:
        await (await agent.chat(next(iter(script["tasks"])))).text()


asyncio.run(main())
