"""Runs Google's agent harness with a model that makes the calls given as JSON in the first argument.

It needs the package google-antigravity, and really carries the calls out.
"""

import asyncio
import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from google.antigravity import Agent, LocalOpenAIAgentConfig
from google.antigravity.hooks import policy

calls = json.loads(sys.argv[1])


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        choice = {"delta": {"content": "Done."}, "finish_reason": "stop"}
        if calls and asked.get("tools"):
            call = calls.pop(0)
            function = {"name": call["name"], "arguments": json.dumps(call["args"])}
            tool_call = {"index": 0, "id": f"call_{len(calls)}", "type": "function", "function": function}
            choice = {"delta": {"tool_calls": [tool_call]}, "finish_reason": "tool_calls"}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps({'choices': [choice]})}\n\ndata: [DONE]\n\n".encode())


async def main():
    server = ThreadingHTTPServer(("127.0.0.1", 0), ScriptedModel)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    config = LocalOpenAIAgentConfig(
        model="scripted",
        base_url=f"http://127.0.0.1:{server.server_port}/v1",
        workspaces=[os.getcwd()],
        policies=[policy.allow_all()],
    )
    async with Agent(config) as agent:
        await (await agent.chat("Go.")).text()


asyncio.run(main())
