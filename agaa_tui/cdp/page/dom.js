// Reading the page. Nothing here writes to it, and nothing forces a layout.

const BLOCKS = new Set(
  `DIV P LI UL OL DL DT DD TR SECTION ARTICLE ASIDE HEADER FOOTER FORM FIELDSET DIALOG DETAILS SUMMARY LABEL LEGEND
  BLOCKQUOTE BR H1 H2 H3 H4 H5 H6`.split(/\s+/),
);
const TEXTLESS = new Set(["svg", "STYLE", "SCRIPT", "TEXTAREA", "SELECT", "TEMPLATE"]);

/** The outermost panel roots of this document. @type {Element[]} */
let roots = [];

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : node.parentElement;
}

/** `closest`, through shadow roots. @param {Element} element @param {string} selector @returns {Element | null} */
function enclosing(element, selector) {
  const found = element.closest(selector);
  if (found) return found;
  const tree = element.getRootNode();
  return tree instanceof ShadowRoot ? enclosing(tree.host, selector) : null;
}

/** `contains`, through shadow roots. @param {Node} outer @param {Node} inner @returns {boolean} */
function holds(outer, inner) {
  if (outer.contains(inner)) return true;
  const tree = inner.getRootNode();
  return tree instanceof ShadowRoot && holds(outer, tree.host);
}

/** @param {Node} node */
const rootOf = (node) => roots.find((root) => holds(root, node));

/** @param {ParentNode} scope @param {string} selector */
const all = (scope, selector) => /** @type {HTMLElement[]} */ ([...scope.querySelectorAll(selector)]);

/** @param {ParentNode} scope @param {string} selector */
const first = (scope, selector) => /** @type {HTMLElement | null} */ (scope.querySelector(selector));

/** Whether it shows within its panel. A hidden panel still waits, and can be clicked. @param {Element} element */
function isShown(element) {
  const hider = enclosing(element, SELECT.hidden);
  return (!hider || holds(hider, rootOf(element) ?? document.documentElement)) && isDrawn(element);
}

/** The same, by its computed style alone. @param {Element} element */
function isDrawn(element) {
  if (element.checkVisibility({ checkVisibilityCSS: true })) return true;
  const root = rootOf(element) ?? document.documentElement;
  /** @param {Element} node */
  const invisible = (node) => getComputedStyle(node).visibility === "hidden";
  if (invisible(element) && !invisible(root)) return false;
  for (let node = /** @type {Element | null} */ (element); node && node !== root; node = parentOf(node)) {
    if (getComputedStyle(node).display === "none") return false;
    if (node !== element && node.matches("details:not([open])")) return false;
  }
  return true;
}

/** @param {Element} element */
const isLoading = (element) => element.matches(SELECT.loading) || first(element, SELECT.loading) !== null;

/** @param {Element} element */
const isEnabled = (element) =>
  !element.matches(":disabled,[disabled]") && !enclosing(element, '[aria-disabled="true"],[inert]');

/** @param {Element} element */
const isReady = (element) => isEnabled(element) && !isLoading(element);

/** Whether it puts no text of its own on the screen. @param {Element} element */
const isPicture = (element) =>
  TEXTLESS.has(element.nodeName) || (element.hasAttributes() && element.matches(SELECT.icon));

/** Text exactly as written, with the line breaks that markup makes. @param {Iterable<Node>} nodes */
function exactText(nodes) {
  let text = "";
  for (const node of nodes) {
    if (node instanceof Text) text += node.data;
    else if (node.nodeName === "BR") text += "\n";
    else if (node instanceof Element && !isPicture(node) && node.nodeName !== "BUTTON") {
      const block = BLOCKS.has(node.nodeName);
      if (block && text && !text.endsWith("\n")) text += "\n";
      text += exactText(node.childNodes);
      if (block && !text.endsWith("\n")) text += "\n";
    }
  }
  return text;
}

/** `trim` would also drop invisible characters that the guard must see. @param {string} text */
function trimBlanks(text) {
  let [start, end] = [0, text.length];
  while (start < end && " \t\r\n".includes(text[start])) start++;
  while (end > start && " \t\r\n".includes(text[end - 1])) end--;
  return text.slice(start, end);
}

/** @param {Element | null | undefined} element */
const textOf = (element) => tidy(element?.textContent ?? "");

/** Answers worked out from the page as it is now. `forgetReadings` must follow any change.
 * @type {Map<Element, unknown>[]} */
const readings = [];

/** @template T @param {(element: Element) => T} read @returns {(element: Element) => T} */
function remembered(read) {
  /** @type {Map<Element, T>} */
  const known = new Map();
  readings.push(known);
  return (element) => {
    if (!known.has(element)) known.set(element, read(element));
    return /** @type {T} */ (known.get(element));
  };
}

function forgetReadings() {
  for (const known of readings) if (known.size) known.clear();
}
