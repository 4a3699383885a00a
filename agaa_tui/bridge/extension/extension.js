// agaa-bridge: one runs in each window of the IDE. It decides nothing, and acts only when agaa-tui asks.
"use strict";
const vscode = require("vscode");
const { accept, existingCommands } = require("./accept");
const { AddressFile } = require("./address");
const { version } = require("./package.json");
const { Server } = require("./server");
const { StatusBar } = require("./status");

const PROTOCOL = 1;
const CLAIM_LASTS_MS = 5000; // Longer than one round of commands can take.
const REPUBLISH_MS = 10_000; // A cleaner of temporary files may take ours.

class Bridge {
  #bar = new StatusBar();
  #output = vscode.window.createOutputChannel("agaa-tui");
  #file = new AddressFile();
  #claim = { peer: null, at: 0 };
  #port = 0;
  #timer;
  #server = new Server(
    {
      hello: () => ({ proof: this.#server.proof, version }),
      commands: async () => ({ commands: await existingCommands() }),
      claim: (message, peer) => this.#grant(peer, message.portless),
      accept: async (message, peer) => {
        if (message.blind && this.#claim.peer !== peer) throw new Error("blind commands were not claimed");
        return { commands: await accept(message.deadline) };
      },
      state: (message, peer) => {
        peer.state = message.state;
        this.#showState();
      },
      log: (message) => this.#output.appendLine(String(message.line)),
    },
    () => this.#showState(),
  );

  async start() {
    this.#showState();
    this.#port = await this.#server.listen();
    this.publish();
    this.#timer = setInterval(() => this.#file.exists() || this.publish(), REPUBLISH_MS);
  }

  publish() {
    const { name = "", workspaceFolders = [], workspaceFile } = vscode.workspace;
    const places = [...workspaceFolders.map((folder) => folder.uri), workspaceFile].filter(Boolean);
    const folders = places.map((uri) => (uri.scheme === "file" ? uri.fsPath : uri.path));
    const { token, proof } = this.#server;
    try {
      this.#file.write({ protocol: PROTOCOL, port: this.#port, token, proof, name, folders });
      this.#file.removeLeftovers();
      this.#showState();
    } catch (error) {
      this.#bar.showAbsence("bridge failed", `agaa-tui cannot find this window: ${error.message}`);
    }
  }

  /** The lock on blind commands. It is kept here because every instance that could send them meets here. */
  #grant(peer, portless) {
    const others = [...this.#server.peers].filter((other) => other !== peer);
    if (portless && others.some((other) => other.state?.has_port)) {
      throw new Error("another agaa-tui watches this IDE through its debug port");
    }
    if (others.includes(this.#claim.peer) && performance.now() - this.#claim.at < CLAIM_LASTS_MS) {
      throw new Error("another agaa-tui sends them");
    }
    this.#claim = { peer, at: performance.now() };
  }

  /** Of several instances, the one that answers this window's prompts. */
  #shownState() {
    const states = [...this.#server.peers].map((peer) => peer.state).filter(Boolean);
    const rank = (state) => 2 * state.watching + !(state.read_only || state.dry_run);
    const [first] = states.sort((a, b) => rank(b) - rank(a));
    return first ? { ...first, blind: states.some((state) => state.blind) } : null;
  }

  #showState() {
    this.#bar.show(this.#shownState());
  }

  /** Sends the value and not a toggle, so that several instances end up agreeing. */
  flip(name) {
    const state = this.#shownState();
    if (!state) return void vscode.window.showInformationMessage("agaa-tui is not running.");
    for (const peer of this.#server.peers) peer.send({ switch: name, on: !state[name] });
  }

  showDecisions() {
    this.#output.show(true);
  }

  dispose() {
    clearInterval(this.#timer);
    for (const each of [this.#file, this.#server, this.#bar, this.#output]) each.dispose();
  }
}

exports.activate = async (context) => {
  const bridge = new Bridge();
  context.subscriptions.push(
    bridge,
    vscode.commands.registerCommand("agaa.togglePause", () => bridge.flip("paused")),
    vscode.commands.registerCommand("agaa.toggleRetry", () => bridge.flip("auto_retry")),
    vscode.commands.registerCommand("agaa.showDecisions", () => bridge.showDecisions()),
  );
  await bridge.start();
  context.subscriptions.push(vscode.workspace.onDidChangeWorkspaceFolders(() => bridge.publish()));
};
