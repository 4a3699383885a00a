// What we cannot place. It is shown to a person, so that a waiting agent is never silent.

/** @param {Element} element @param {{fallback: boolean}} options @returns {Prompt | null} */
function readUnrecognised(element, { fallback }) {
  const card = survey(element);
  const subject = card ? cardText(card) || textOf(element) : "A card that is too large to read";
  if (!subject && fallback) return null;
  const actions = card ? plainActions(card.controls) : [];
  const facts = { kind: "unknown", label: "", heading: (card && linesOf(card)[0]) ?? "", subject };
  return { key: element, card: element, ready: true, facts, actions, fallback };
}

/** @param {string} text */
const saysWaiting = (text) => text.length < 200 && WAITING.test(text);

/** Whether it is a few pieces of text, and so cheap to read whole. @param {Element} element */
const isPhrase = (element) =>
  element.childElementCount <= MOST_PARTS_OF_A_CARD &&
  [...element.children].every((child) => !child.firstElementChild && !BLOCKS.has(child.nodeName));

/** @param {Element} element */
const ownTextSaysWaiting = (element) =>
  [...element.childNodes].some((node) => node instanceof Text && saysWaiting(node.data)) ||
  (isPhrase(element) && saysWaiting(element.textContent ?? ""));

/** The buttons in a part that could answer something: no toggles, and none of a finished step.
 * @param {Element} part */
const liveButtonsIn = (part) =>
  plainActions(survey(part)?.controls ?? [])
    .map((action) => /** @type {HTMLElement} */ (action.press))
    .filter((button) => {
      const card = nearestCard(button);
      return !button.hasAttribute("aria-expanded") && !(card && showsFinishedStep(card));
    });

/** @param {Element} element */
const offersButtons = (element) => !first(element, SELECT.composer) && liveButtonsIn(element).length > 0;

/** The card that a waiting text is about: around it, or just before it. @param {Element} marker */
function cardOfWaitingText(marker) {
  let node = /** @type {Element | null} */ (marker);
  for (
    let level = 0;
    node && level < MOST_LEVELS_TO_A_CARD && !isBoundary(node);
    level++, node = parentOf(node)
  ) {
    if (offersButtons(node)) return lastCardIn(node);
    const neighbour = [node.previousElementSibling, node.nextElementSibling].find(
      (side) => side && offersButtons(side),
    );
    if (neighbour) return lastCardIn(neighbour);
  }
  return null;
}

/** The newest step of a part that may hold several. @param {Element} part */
function lastCardIn(part) {
  const last = liveButtonsIn(part).at(-1);
  const card = last && nearestCard(last)?.element;
  return card && holds(part, card) ? card : part;
}

/** @param {Element} marker @returns {Prompt | null} */
function readWaitingText(marker) {
  if (enclosing(marker, NOT_A_CONTROL) || !isShown(marker)) return null;
  const card = cardOfWaitingText(marker);
  const prompt = readUnrecognised(card ?? marker, { fallback: true });
  if (prompt) prompt.facts.heading = textOf(marker);
  return prompt;
}

/** Whether a recognised prompt accounts for what a fallback stands for. @param {Prompt} known @param {Prompt} fallback */
function explains(known, fallback) {
  if (holds(fallback.card, known.key) || holds(known.card, fallback.card)) return true;
  if (fallback.card.matches(SELECT.card)) return false;
  // The bar of changed files stays while the agent goes on, and says nothing of another card.
  const isStanding = known.facts.kind === "edit" && PATTERN.file_count.test(known.facts.heading ?? "");
  return !isStanding || !fallback.actions.length;
}
