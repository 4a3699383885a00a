// Buttons: which elements are one, what each says, and what its label means.

const NATIVE_BUTTON = "button,vscode-button";
const LONGEST_LABEL = 120;
const MOST_ELEMENTS_IN_A_BUTTON = 30;
/** Something that is only styled as clickable counts as a button if its text could be a label. */
const COULD_BE_A_LABEL = /^\p{L}[\p{L}\p{M} ,'’&-]{0,29}$/u;
const ICON_NAME = /^[a-z]+(?:_[a-z]+)+$/;
const QUESTION = /[?？؟]$/;

/** Plain elements in a row with one that reads like a refusal. Nothing else says that they are buttons.
 * @type {WeakSet<Element>} */
const bareButtons = new WeakSet();

/** @param {string} text */
const withoutShortcut = (text) => (text.length > LONGEST_LABEL ? "" : text.replace(PATTERN.shortcut, ""));

/** @param {Node} node @returns {string} */
function visibleText(node) {
  if (node instanceof Text) return node.data;
  if (!(node instanceof Element) || isPicture(node)) return "";
  let text = "";
  for (let child = node.firstChild; child; child = child.nextSibling) text += visibleText(child);
  return ICON_NAME.test(text) ? "" : text;
}

/** @param {Element} element */
const labelOf = (element) =>
  withoutShortcut(tidy(element instanceof HTMLInputElement ? element.value : visibleText(element)));

/** @param {Element} element @param {string} label */
function groupOf(element, label) {
  const named = GROUP_OF.get(label.toLowerCase());
  if (element.matches(SELECT.always)) return "wider";
  if (named && named !== "yes") return named;
  if (element.matches(SELECT.retry)) return "retry";
  if (element.matches(SELECT.proceed)) return "proceed";
  // A sub-agent's row, whatever its name says. It is listed by its badge.
  if (
    !named &&
    (first(element, BADGE) || [...ATTENTION_LABELS].some((words) => label.toLowerCase().includes(words)))
  )
    return "idle";
  if (QUESTION.test(label)) return "";
  if (PATTERN.wider.test(label)) return "wider";
  // An aria-label never turns a button that says something else into an approval.
  const spoken = GROUP_OF.get(tidy(element.ariaLabel ?? "").toLowerCase()) ?? "";
  if (["retry", "confirm", "menu"].includes(spoken)) return spoken;
  if (named) return named;
  return !label || PATTERN.idle.test(label) || spoken === "idle" || togglesSomething(element) ? "idle" : "";
}

/** @param {Element} element */
const togglesSomething = (element) =>
  element.matches(SELECT.toggle) || Boolean(element.parentElement?.matches("[aria-haspopup]"));

/** A whole transcript can be clickable too, and must not be read to find that out. @param {Element} element */
function isSmall(element) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_ELEMENT);
  for (let count = 0; walker.nextNode(); count++) if (count > MOST_ELEMENTS_IN_A_BUTTON) return false;
  return true;
}

/** The control that an element is, unless it only wraps or decorates one. */
const asControl = remembered((element) => {
  if (!(element instanceof HTMLElement)) return null;
  const isButton = element.matches(BUTTON);
  const isBare = !isButton && !element.matches(SELECT.clickable);
  if (isBare && !bareButtons.has(element)) return null;
  if (!element.matches(NATIVE_BUTTON)) {
    if (element.closest(NATIVE_BUTTON) || !isSmall(element)) return null;
    const inner = element.firstElementChild ? all(element, CONTROL) : [];
    if (inner.some((each) => labelOf(each) || each.ariaLabel)) return null;
  }
  // The first word of `Run <command>?` can be clickable too.
  const line = !isButton && element.nextSibling ? element.parentElement : null;
  if (line && isPhrase(line) && QUESTION.test(textOf(line))) return null;
  const written = labelOf(element);
  const label = written || withoutShortcut(tidy(element.ariaLabel ?? element.title));
  let group = groupOf(element, label);
  if (isBare && PRIMARY.includes(group)) group = "yes";
  if (!isButton && ["", "idle"].includes(group) && !COULD_BE_A_LABEL.test(written)) return null;
  return /** @type {Control} */ ({ element, label, group, isPlain: !isButton || !written });
});

/** @param {Control} control */
const isPrimary = (control) => PRIMARY.includes(control.group);

/** @param {Control} control */
const isRefusal = (control) => control.group === "reject" || control.group === "no";

/** Whether it only closes or stops something. A running command has such a button too. @param {Control} control */
const isWayOut = (control) => control.group === "cancel" || control.group === "dismiss";

/** Whether pressing it could answer a prompt. @param {Control} control */
const couldAnswer = (control) =>
  control.group !== "idle" && control.group !== "menu" && !QUESTION.test(control.label);

/** Buttons that only a person may press. @param {Control[]} controls @returns {Action[]} */
function plainActions(controls) {
  const isOffered = (/** @type {Control} */ { element, label, group, isPlain }) =>
    label &&
    !["quota", "menu"].includes(group) &&
    !(group === "idle" && (isPlain || togglesSomething(element))) &&
    isEnabled(element);
  return controls.filter(isOffered).map((control) => ({
    text: control.label,
    role: isRefusal(control) ? "reject" : "other",
    press: control.element,
  }));
}

/** The row of plain elements around a text that reads like a refusal, now taken for buttons. @param {Text} text */
function bareButtonsAround(text) {
  let refusal = text.parentElement;
  if (
    !refusal ||
    refusal.closest(`${CONTROL},${NOT_A_CONTROL},label,select`) ||
    refusal.childNodes.length > 2
  )
    return [];
  while (refusal.parentElement?.childNodes.length === 1) refusal = refusal.parentElement;
  const row = [...(refusal.parentElement?.children ?? [])];
  const alike = row.length > 6 ? [] : row.filter((each) => each.nodeName === refusal.nodeName);
  const buttons = alike.filter((each) => COULD_BE_A_LABEL.test(labelOf(each)));
  if (buttons.length < 2) return [];
  for (const button of buttons) bareButtons.add(button);
  return buttons;
}
