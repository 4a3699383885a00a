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

/** @param {Element} element */
const ownTextSaysWaiting = (element) =>
  [...element.childNodes].some((node) => node instanceof Text && saysWaiting(node.data));

/** @param {Element} element */
const offersButtons = (element) =>
  !first(element, SELECT.composer) && plainActions(survey(element)?.controls ?? []).length > 0;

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
  const last = plainActions(survey(part)?.controls ?? []).at(-1)?.press;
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
