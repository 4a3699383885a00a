// Builds elements without innerHTML, which Trusted Types forbid in a webview.

/** `el("div.a.b", {attributes}, ...children)`. `test` is a data-testid, and `on…` a listener. */
function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (value === undefined || value === false) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key === "test" ? "data-testid" : key, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

const icon = () => document.createElementNS("http://www.w3.org/2000/svg", "svg");
const pingingIcon = () => el("span", icon(), el("i.dot", el("i.animate-unread-ping")));
/** An icon whose name is text, which a font turns into a picture. */
const symbol = (name) => el("span.google-symbols", name);
const byTest = (element, id) => element.querySelector(`[data-testid="${id}"]`);
const prose = (text) => el("div.leading-relaxed.select-text", el("p", { node: "" }, text));
const card = (heading, ...rest) => el("div.card", el("div.heading", el("span", heading)), ...rest);
const actions = (...buttons) => el("div.actions", ...buttons);

/** A button that gives its label as the answer. */
function button(label, answer, { hint, ...attributes } = {}) {
  const onclick = () => answer({ button: label });
  return el(
    "button",
    { type: "button", onclick, ...attributes },
    el("span", label),
    hint && el("span.hint", hint),
  );
}

const buttons = (labels, answer) => actions(labels.map((label) => button(label, answer)));
