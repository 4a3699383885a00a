// An extension host in miniature: runs the extension at argv[2] against a stand-in `vscode`.
// Prints what the extension does as JSON lines, and takes orders from the test the same way.
"use strict";
const Module = require("node:module");
const readline = require("node:readline");

const window = JSON.parse(process.argv[3]); // {name, folders, commands, takes, fails}
const registered = new Map();
const report = (event, fields) => console.log(JSON.stringify({ event, ...fields }));
let running = 0;

const vscode = {
  StatusBarAlignment: { Right: 2 },
  ThemeColor: class {},
  workspace: {
    name: window.name,
    workspaceFolders: window.folders.map((fsPath) => ({ uri: { scheme: "file", fsPath } })),
    onDidChangeWorkspaceFolders: () => ({ dispose() {} }),
  },
  window: {
    createOutputChannel: () => ({ appendLine: (line) => report("output", { line }), dispose() {} }),
    createStatusBarItem: (id) => ({
      show() {
        report("item", { id, text: this.text, tooltip: this.tooltip });
      },
      hide: () => report("item", { id, text: null }),
      dispose() {},
    }),
    showInformationMessage: (text) => report("toast", { text }),
  },
  commands: {
    registerCommand(name, run) {
      registered.set(name, run);
      return { dispose() {} };
    },
    getCommands: async () => window.commands,
    async executeCommand(command) {
      report("ran", { command, alongside: running++ });
      await new Promise((resolve) => setTimeout(resolve, window.takes ?? 0));
      running--;
      if (window.fails?.includes(command)) throw new Error("nothing to accept");
    },
  },
};

const load = Module._load;
Module._load = (name, ...rest) => (name === "vscode" ? vscode : load(name, ...rest));

const context = { subscriptions: [] };
require(process.argv[2])
  .activate(context)
  .then(() => report("active"));

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { press, ...changes } = JSON.parse(line);
    Object.assign(window, changes);
    registered.get(press)?.();
    report("obeyed");
  })
  .on("close", () => {
    for (const each of context.subscriptions) each.dispose();
    process.exit();
  });
