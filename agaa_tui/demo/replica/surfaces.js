// Each surface wraps the panel's parts in its own root, and gives the element to put in the page.

const SURFACES = {
  app: (sidebar, parts) => el("div.replica", sidebar, el("main.panel", { test: "conversation-view" }, parts)),
  "side panel": (sidebar, parts) =>
    el(
      "div.replica",
      sidebar,
      el("div.antigravity-agent-side-panel", el("div.panel", { id: "conversation" }, parts)),
    ),
  cascade: (sidebar, parts) =>
    el("div.replica", sidebar, el("div", { id: "react-app" }, el("div.panel", { id: "cascade" }, parts))),
  manager: (sidebar, parts) => el("div.replica", sidebar, el("div.panel", { id: "conversation" }, parts)),
  webview: (sidebar, parts) => el("div.replica", sidebar, el("div.panel.react-app-container", parts)),
};

/** Adds a frame that is filled as VS Code fills a webview's, and gives its body. */
function writtenFrame() {
  const frame = el("iframe", { id: "active-frame" });
  document.body.append(frame);
  frame.contentDocument.open();
  frame.contentDocument.write('<!doctype html><link rel="stylesheet" href="/replica.css"><body></body>');
  frame.contentDocument.close();
  return frame.contentDocument.body;
}
