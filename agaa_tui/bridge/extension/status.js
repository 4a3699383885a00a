// agaa-tui in the status bar: its state and waiting count, and a switch each for pause and auto-retry.
"use strict";
const vscode = require("vscode");

function item(id, name, command, priority) {
  const created = vscode.window.createStatusBarItem(id, vscode.StatusBarAlignment.Right, priority);
  return Object.assign(created, { name, command });
}

function headline(state) {
  if (state.paused) return "paused";
  if (state.stopped) return "stopped";
  if (state.connection === "connecting") return "connecting";
  if (state.connection !== "connected") return "no debug port";
  if (state.dry_run) return "dry run";
  return state.read_only ? "read-only" : state.mode;
}

class StatusBar {
  #state = item("agaa.state", "agaa-tui", "agaa.showDecisions", 102);
  #pause = item("agaa.pause", "agaa-tui pause", "agaa.togglePause", 101);
  #retry = item("agaa.retry", "agaa-tui auto-retry", "agaa.toggleRetry", 100);

  /** `state` is null when no instance runs. */
  show(state) {
    if (!state) return this.showAbsence("off", "agaa-tui is not running. Start it in a terminal.");
    const parts = [headline(state), state.waiting && `${state.waiting} waiting`, state.blind && "blind"];
    const needsAttention = state.waiting > 0 || state.blind || state.stopped;
    this.#state.text = `$(${needsAttention ? "warning" : "shield"}) agaa: ${parts.filter(Boolean).join(", ")}`;
    this.#state.tooltip = [state.stopped, ...state.warnings, "Click to see the decisions."]
      .filter(Boolean)
      .join("\n");
    this.#state.backgroundColor = needsAttention
      ? new vscode.ThemeColor("statusBarItem.warningBackground")
      : undefined;
    this.#pause.text = state.paused ? "$(debug-start) Resume" : "$(debug-pause) Pause";
    this.#pause.tooltip = state.paused ? "Let agaa-tui answer again" : "Stop agaa-tui's automatic answers";
    this.#retry.text = `$(sync) Retry ${state.auto_retry ? "on" : "off"}`;
    this.#retry.tooltip = `Switch agaa-tui's auto-retry ${state.auto_retry ? "off" : "on"}`;
    for (const each of [this.#state, this.#pause, this.#retry]) each.show();
  }

  showAbsence(word, why) {
    Object.assign(this.#state, {
      text: `$(circle-slash) agaa: ${word}`,
      tooltip: why,
      backgroundColor: undefined,
    });
    this.#state.show();
    this.#pause.hide();
    this.#retry.hide();
  }

  dispose() {
    for (const each of [this.#state, this.#pause, this.#retry]) each.dispose();
  }
}

module.exports = { StatusBar };
