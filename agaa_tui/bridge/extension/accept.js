// The only commands that the bridge ever runs. No message can name one.
"use strict";
const vscode = require("vscode");

// Each accepts one step. Commands that save a grant, or confirm any toast, do not belong here.
const ACCEPT_COMMANDS = Object.freeze([
  "antigravity.agent.acceptAgentStep",
  "antigravity.command.accept",
  "antigravity.terminalCommand.accept",
  "antigravity.terminalCommand.run",
  "antigravity.terminal.accept",
  "antigravity.agent.confirmStep",
  "antigravity.agent.allowOnce",
]);
const TIMEOUT_MS = 3000;

let running = false;

async function existingCommands() {
  const all = new Set(await vscode.commands.getCommands(true));
  return ACCEPT_COMMANDS.filter((command) => all.has(command));
}

/** Runs each existing command once, and returns those that did not fail. */
async function accept(deadline) {
  // This goes to the window and back, so nothing piles up for a frozen one to run when it wakes.
  const commands = await existingCommands();
  if (!(Date.now() <= deadline)) throw new Error("the window was busy, so nothing was sent");
  if (running) throw new Error("the last commands are still running");
  if (!commands.length) throw new Error("this IDE has none of the accept commands");
  running = true;
  let timer;
  try {
    // All at once: one after another, a later command could accept the step that follows.
    const results = await Promise.race([
      Promise.allSettled(commands.map(async (command) => vscode.commands.executeCommand(command))),
      new Promise((resolve) => (timer = setTimeout(resolve, TIMEOUT_MS))),
    ]);
    if (!results) throw new Error("the commands did not finish within 3 s");
    const ran = commands.filter((_, index) => results[index].status === "fulfilled");
    if (!ran.length) throw new Error(`every accept command failed: ${results[0].reason}`);
    return ran;
  } finally {
    clearTimeout(timer);
    running = false;
  }
}

module.exports = { accept, existingCommands };
