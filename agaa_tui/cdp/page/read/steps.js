// What the conversation says of itself: the step that waits, and whether the agent works, waits or is done.

const MOST_ASKING_TEXTS = 8;

/** Elements that say that the agent waits. @type {Set<Element>} */
const waitingTexts = new Set();
/** The newest texts that may begin `Run <command>?`, and the steps that are marked as commands. @type {Node[]} */
let askingTexts = [];
/** The composer, its frame and its button. @type {Set<Element>} */
const signs = new Set();
/** @type {WeakSet<Element>} */
const rootsWithAComposer = new WeakSet();

/** @param {string} text */
const saysWaiting = (text) => text.length < 200 && WAITING.test(text);

/** @param {Element} element */
const ownTextSaysWaiting = (element) =>
  [...element.childNodes].some((node) => node instanceof Text && saysWaiting(node.data)) ||
  (isPhrase(element) && saysWaiting(element.textContent ?? ""));

/** @param {Node} node */
function noteAskingText(node) {
  if (askingTexts.includes(node)) return;
  const older = askingTexts.filter((other) => sharePane(other, node)).slice(0, 1 - MOST_ASKING_TEXTS);
  askingTexts = [...askingTexts.filter((other) => !older.includes(other)), node];
}

/** @param {Node} near */
const waitingTextsBy = (near) => [...waitingTexts].filter((marker) => sharePane(marker, near));

/** The content of the step before this one. @param {Element} content */
function stepAbove({ parentElement: step }) {
  const before = step?.matches(SELECT.step) ? step.previousElementSibling : null;
  return before?.matches(SELECT.step) ? before.firstElementChild : before;
}

/** The step that an element is part of, if it is unfinished and has no answers of its own.
 * @param {Element} marker @param {Element} card @returns {Survey | null} */
function stepAround(marker, card) {
  /** @param {Element | null} node */
  function asStep(node) {
    const part = node && !isBoundary(node) && !holds(node, card) ? surveyIfUnfinished(node) : null;
    return part && !part.hasComposer && !part.options.length && !part.controls.some(isRefusal) ? part : null;
  }
  let [step, growth, top] = [asStep(marker), 0, marker];
  for (let level = 0, outer; step && level < MOST_LEVELS_TO_A_CARD; level++, top = outer.element) {
    if (step.commands.length || growth > 2 || !(outer = asStep(parentOf(top)))) break;
    if (amountIn(outer) > amountIn(step)) growth++;
    step = outer;
  }
  if (!step || amountIn(step) > 1 || !waitingTexts.has(marker)) return step;
  // A waiting text can also stand by itself, just below its step.
  const above = top.previousElementSibling ?? stepAbove(top);
  if (above?.matches(SELECT.command)) return takeSurvey(top, true, [above]);
  return asStep(above) ?? step;
}

/** The element that holds the whole of the line `Run <command>?`. @param {Node} node */
function askingRow(node) {
  if (node instanceof Element) return node;
  let row = node.parentElement;
  if (row?.closest(NOT_A_CONTROL)) return null;
  for (let level = 0; row && level < 3 && !isBoundary(row); level++, row = row.parentElement) {
    if (row.matches(NATIVE_BUTTON) && !QUESTION.test(tidy(visibleText(row)))) break;
    if (surveyIfUnfinished(row)?.lines.some((line) => QUESTION.test(line.text))) return row;
  }
  return null;
}

/** @param {Survey} part @param {boolean} saysItWaits @returns {Step} */
function readStep(part, saysItWaits) {
  const asked = part.lines.map(commandInLine).filter((reading) => reading !== null);
  const blocks = part.commands.map(readBlock).filter((reading) => reading.text);
  const isMarked = enclosing(part.element, SELECT.command_step) ?? first(part.element, SELECT.command_step);
  const isHeaded = matchHeading(COMMAND_HEADINGS, linesOf(part));
  const isCommand = Boolean(asked.length || isMarked || isHeaded || blocks.some((block) => block.prompted));
  const texts = [...asked, ...blocks];
  const command = texts.length ? texts.reduce(longerOf) : null;
  if (command && isFolded(part, false))
    return { part, isCommand, isSure: true, command: { ...command, doubt: FOLDED } };
  return { part, isCommand, command, isSure: saysItWaits || (isCommand && blocks.length > 0) };
}

/** The steps of the conversation that may be waiting for this card's answer. */
const waitingSteps = remembered((card) => {
  /** @type {Step[]} */
  const steps = [];
  for (const marker of waitingTextsBy(card)) {
    const part = holds(card, marker) ? null : stepAround(marker, card);
    if (part && !steps.some((step) => step.part.element === part.element)) steps.push(readStep(part, true));
  }
  // Without a waiting text, only the newest step can be the one. Earlier ones keep their question mark.
  for (const node of askingTexts.toReversed()) {
    const row = node.isConnected && !holds(card, node) && sharePane(card, node) ? askingRow(node) : null;
    if (!row) continue;
    const part = steps.some((step) => holds(step.part.element, row)) ? null : stepAround(row, card);
    if (part && isShown(row) && whatFollows(part.element) === "nothing") steps.push(readStep(part, false));
    break;
  }
  return steps;
});

/** @param {string} selector @param {Node} near Something in the same pane. */
const signsLike = (selector, near) =>
  [...signs].filter((sign) => sign.isConnected && sign.matches(selector) && sharePane(sign, near));

/** @param {string} selector @param {Node} near */
const showsSign = (selector, near) => signsLike(selector, near).some(isShown);

/** Whether a panel's composer is disabled or has made way for something. @param {Element | undefined} root */
const hasLostComposer = (root) =>
  root !== undefined &&
  (rootsWithAComposer.has(root) || signsLike(SELECT.composer_frame, root).length > 0) &&
  !signsLike(SELECT.composer, root).some((composer) => isEnabled(composer) && isShown(composer));

/** @param {Node} pane @param {boolean} isBlocked Whether a prompt stops the agent. */
function activityOfAgent(pane, isBlocked) {
  for (const sign of signs) if (!sign.isConnected) signs.delete(sign);
  if (isBlocked || waitingTextsBy(pane).length) return "waiting";
  if (showsSign(SELECT.working, pane)) return "working";
  // A draft turns the button into Send while the agent still works.
  return showsSign(SELECT.done, pane) && !signsLike(SELECT.composer, pane).some(readDraft) ? "done" : "";
}

/** @param {Element} composer */
const readDraft = (composer) => ("value" in composer ? composer.value : textOf(composer));
