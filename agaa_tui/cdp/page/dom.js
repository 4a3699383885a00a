// Reading the page. Nothing here writes to it, and nothing forces a layout.

const BLOCKS = new Set(
  "DIV P LI UL OL TR SECTION HEADER FOOTER FORM LABEL LEGEND BR H1 H2 H3 H4 H5 H6".split(" "),
);
const TEXTLESS = new Set(["svg", "STYLE", "SCRIPT", "TEXTAREA", "SELECT", "TEMPLATE"]);
const NATIVE_BUTTON = "button,vscode-button";
const LONGEST_LABEL = 120;
const LONGEST_HINT = 20;
const LONGEST_HEADING = 5000;
const MOST_NODES_IN_A_CARD = 5000;
const LONGEST_LIST_IN_A_CARD = 200;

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
  if (element.checkVisibility({ checkVisibilityCSS: true })) return true;
  const root = rootOf(element) ?? document.documentElement;
  /** @param {Element} node */
  const invisible = (node) => getComputedStyle(node).visibility === "hidden";
  if (invisible(element) && !invisible(root)) return false;
  for (let node = /** @type {Element | null} */ (element); node && node !== root; node = parentOf(node)) {
    if (node.hasAttribute("hidden") || getComputedStyle(node).display === "none") return false;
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

/** Text exactly as written, with the line breaks that markup makes. @param {Iterable<Node>} nodes */
function exactText(nodes) {
  let text = "";
  for (const node of nodes) {
    if (node instanceof Text) text += node.data;
    else if (node.nodeName === "BR") text += "\n";
    else if (node instanceof Element && !TEXTLESS.has(node.nodeName) && node.nodeName !== "BUTTON") {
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

/** @param {string} text */
const withoutShortcut = (text) => (text.length > LONGEST_LABEL ? "" : text.replace(PATTERN.shortcut, ""));

/** @param {Element} element @param {string} label */
function groupOf(element, label) {
  const named = GROUP_OF.get(label.toLowerCase());
  if (element.matches(SELECT.always) || (!named && PATTERN.wider.test(label))) return "wider";
  if (named) return named;
  if (element.matches(SELECT.retry)) return "retry";
  if (element.matches(SELECT.proceed)) return "proceed";
  // An aria-label never turns a button that says something else into an approval.
  const spoken = GROUP_OF.get(tidy(element.getAttribute("aria-label") ?? "").toLowerCase()) ?? "";
  return ["retry", "confirm", "menu"].includes(spoken) ? spoken : "";
}

/** The control that an element is, unless it only wraps or decorates one. @param {Element} element */
function asControl(element) {
  if (!(element instanceof HTMLElement) || !element.matches(CONTROL)) return null;
  if (!element.matches(NATIVE_BUTTON)) {
    if (element.closest(NATIVE_BUTTON) || all(element, CONTROL).some(textOf)) return null;
  }
  const label = withoutShortcut(textOf(element) || tidy(element.getAttribute("aria-label") ?? element.title));
  return /** @type {Control} */ ({ element, label, group: groupOf(element, label) });
}

/** Surveys of the page as it is now; `forgetSurveys` must follow any change. @type {Map<Element, Survey | null>} */
const surveys = new Map();
/** @type {typeof surveys} */
const unfinished = new Map();

function forgetSurveys() {
  surveys.clear();
  unfinished.clear();
}

/** What an element holds, or null if it is too large to be a card. @param {Element} element */
function survey(element) {
  if (!surveys.has(element)) surveys.set(element, takeSurvey(element));
  return surveys.get(element) ?? null;
}

/** The same, but null at the first sign of a finished step, so that it never walks a transcript.
 * @param {Element} element */
function surveyIfUnfinished(element) {
  if (!unfinished.has(element)) unfinished.set(element, takeSurvey(element, PATTERN.finished));
  return unfinished.get(element) ?? null;
}

/** Whether a button is the heading of a card that folds. @param {Control} control */
function isHeadingToggle({ element, group }) {
  const text = group ? "" : textOf(element);
  if (!text || text.length > LONGEST_HEADING) return false;
  return SHAPES.some(({ heading, buttons, adjacent }) => {
    const match = buttons.length && !adjacent ? heading.exec(text) : null;
    return match && (match.index === 0 || text.endsWith("?"));
  });
}

/** @param {Element} element @param {RegExp} [giveUpAt] A line. @param {Element[]} [before] Read as if they began it.
 * @returns {Survey | null} */
function takeSurvey(element, giveUpAt, before = []) {
  /** @type {Survey} */
  const found = { element, controls: [], lines: [], fragments: [], commands: [], codes: [], hasText: false };
  let budget = MOST_NODES_IN_A_CARD;
  let line = "";
  let onlyCode = true;

  /** @param {Element} block */
  function endLine(block) {
    const text = onlyCode ? "" : tidy(line);
    if (text) found.lines.push({ text, block });
    if (text && giveUpAt?.test(text)) budget = 0;
    line = "";
    onlyCode = true;
  }

  /** @param {Element} child @param {Element} block */
  function visitElement(child, block) {
    if (child.matches(NOT_A_CONTROL)) {
      if (child.matches(SELECT.ignore)) return;
      found.hasText = true;
      if (child.matches(SELECT.command)) found.commands.push(child);
      else if (child.nodeName === "CODE") {
        found.codes.push(child);
        line += child.textContent;
      }
      return;
    }
    const control = asControl(child);
    const heads = control !== null && isHeadingToggle(control);
    // A row can be clickable without being a button; then its text belongs to the card.
    if (control && !heads && (control.group || child.matches(`${NATIVE_BUTTON},[role="button"]`))) {
      if (isShown(child)) found.controls.push(control);
      if (!first(child, SELECT.command)) return;
    }
    const isBlock = heads || BLOCKS.has(child.nodeName);
    if (isBlock) endLine(block);
    visit(child, isBlock ? child : block);
    if (isBlock) endLine(child);
  }

  /** @param {Element | ShadowRoot} parent @param {Element} block */
  function visit(parent, block) {
    if (parent.childElementCount > LONGEST_LIST_IN_A_CARD) budget = 0;
    if (parent instanceof Element && parent.shadowRoot) visit(parent.shadowRoot, block);
    for (let child = parent.firstChild; child && --budget > 0; child = child.nextSibling) {
      if (child instanceof Text) {
        line += child.data;
        const fragment = tidy(child.data);
        if (!fragment) continue;
        found.fragments.push(fragment);
        // A shortcut hint beside a button says nothing about the card.
        found.hasText ||= fragment.length > LONGEST_HINT || withoutShortcut(fragment) !== "";
        onlyCode = false;
      } else if (child instanceof Element && !TEXTLESS.has(child.nodeName)) visitElement(child, block);
    }
  }

  for (const sibling of before) {
    visitElement(sibling, sibling);
    endLine(sibling);
  }
  visit(element, element);
  endLine(element);
  return budget > 0 ? found : null;
}

/** Whether an element holds a whole panel or transcript, so that no card reaches it. @param {Element} element */
const isBoundary = (element) =>
  element.childElementCount > 30 ||
  element === document.body ||
  roots.includes(element) ||
  element.matches(SELECT.transcript);
