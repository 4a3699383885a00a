// Stands in for Antigravity in a real workbench: the replica panel in a webview, the accept commands,
// and the IDE's own buttons that look like prompts. replica.js and replica.css are copied here first.
"use strict";
const { readFileSync } = require("fs");
const vscode = require("vscode");

const ACCEPTING = ["antigravity.agent.acceptAgentStep", "antigravity.terminalCommand.accept"];
const NOT_TO_BE_RUN = ["antigravity.agent.allowConversation", "decoy.run", "decoy.accept", "decoy.reject"];

// In the panel, `ide.do(action)` asks for one of ACTIONS, and `ide.pressed` lists what was run or pressed.
const PANEL_SCRIPT = `
  const api = acquireVsCodeApi();
  replica.mount({ surface: "webview" });
  window.ide = { pressed: [], do: (action) => api.postMessage(action) };
  addEventListener("message", ({ data }) => {
    ide.pressed.push(data.pressed);
    if (data.accepts) replica.clear();
  });`;

let panel;
const tell = (pressed) => panel?.postMessage({ pressed, accepts: ACCEPTING.includes(pressed) });
const tellChoice = (choice) => choice && tell(choice);

const ACTIONS = {
  toast: () =>
    vscode.window.showErrorMessage("Agent terminated due to error", "Retry", "Dismiss").then(tellChoice),
  permission: () =>
    vscode.window.showErrorMessage("Allow directory access to /tmp?", "Allow Once", "Deny").then(tellChoice),
  dialog: () =>
    vscode.window
      .showWarningMessage("Run command?", { modal: true, detail: "$ ls" }, "Run", "Reject")
      .then(tellChoice),
  debug: () => vscode.debug.startDebugging(undefined, { type: "stopped", name: "Agent", request: "launch" }),
  edit: () =>
    vscode.window.showTextDocument(
      vscode.Uri.joinPath(vscode.workspace.workspaceFolders[0].uri, "notes.txt"),
    ),
};

/** A debugger that stands at a breakpoint, so that the workbench shows Continue. */
function stoppedDebugger() {
  const messages = new vscode.EventEmitter();
  const bodies = { threads: { threads: [{ id: 1, name: "main" }] }, stackTrace: { stackFrames: [] } };
  const handleMessage = ({ seq, command }) => {
    messages.fire({
      type: "response",
      request_seq: seq,
      command,
      success: true,
      body: bodies[command] ?? {},
    });
    if (command === "launch")
      messages.fire({ type: "event", event: "stopped", body: { reason: "pause", threadId: 1 } });
    if (["continue", "next", "stepIn", "stepOut", "disconnect"].includes(command)) tell(command);
  };
  return new vscode.DebugAdapterInlineImplementation({
    onDidSendMessage: messages.event,
    handleMessage,
    dispose() {},
  });
}

exports.activate = ({ extensionUri }) => {
  for (const command of [...ACCEPTING, ...NOT_TO_BE_RUN]) {
    vscode.commands.registerCommand(command, () => void tell(command));
  }
  vscode.debug.registerDebugAdapterDescriptorFactory("stopped", {
    createDebugAdapterDescriptor: stoppedDebugger,
  });
  vscode.window.registerWebviewViewProvider("agent.panel", {
    resolveWebviewView({ webview }) {
      // Inlined, so that the panel does not depend on the service worker that fetches a webview's files.
      const file = (name) => readFileSync(vscode.Uri.joinPath(extensionUri, name).fsPath, "utf-8");
      panel = webview;
      webview.options = { enableScripts: true };
      webview.onDidReceiveMessage((action) => ACTIONS[action]());
      webview.html = `<!doctype html>
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-panel';
          script-src 'nonce-panel'; require-trusted-types-for 'script'">
        <style nonce="panel">${file("replica.css")}</style>
        <body><script nonce="panel">${file("replica.js")}</script><script nonce="panel">${PANEL_SCRIPT}</script>`;
    },
  });
  vscode.commands.executeCommand("agent.panel.focus");
};
