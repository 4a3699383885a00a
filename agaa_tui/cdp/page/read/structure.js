// Where a card begins and ends, and where it stands in the conversation.

const MOST_LEVELS_TO_A_CARD = 12;
const MOST_PARTS_OF_A_CARD = 6;
const MOST_LOOSE_PARTS = 3;
/** How many nodes are looked at before or after a card. This keeps the cost flat in a long conversation. */
const REACH = 800;
const LONGEST_SAID = 600;

/** Whether an element holds a whole panel or transcript. @param {Element} element */
const holdsConversation = (element) =>
  element.childElementCount > 30 ||
  element === document.body ||
  roots.includes(element) ||
  element.matches(SELECT.transcript);

/** Whether no card reaches beyond an element. @param {Element} element */
const isBoundary = (element) => holdsConversation(element) || element.matches(SELECT.step);

/** @param {Survey} card */
const showsFinishedStep = (card) => card.lines.some(isFinishedLine);

/** Whether it is a few pieces of text, and so cheap to read whole. @param {Element} element */
const isPhrase = (element) =>
  element.childElementCount <= MOST_PARTS_OF_A_CARD &&
  [...element.children].every((child) => !child.firstElementChild && !BLOCKS.has(child.nodeName));

/** The smallest part of the page around an element that also says something. */
const nearestCard = remembered((element) => {
  /** @type {Survey | null} */
  let row = null;
  let node = parentOf(element);
  for (let level = 0; node && level < MOST_LEVELS_TO_A_CARD; level++, node = parentOf(node)) {
    /** @type {Survey | null} */
    const around = row && isBoundary(node) ? null : survey(node);
    if (!around || (row && around.hasComposer)) break;
    // Buttons that are complete without any text must not borrow a neighbour's.
    const isComplete = row && answersIn(row) > 1 && around.hasText;
    if (row && isComplete && (showsFinishedStep(around) || addsAnswers(row, around))) break;
    row = around;
    if (row.hasText || isBoundary(node)) break;
  }
  return row;
});

/** Whether the outer part holds a second approval or refusal. @param {Survey} inner @param {Survey} outer */
function addsAnswers(inner, outer) {
  return [isPrimary, isRefusal].some((role) => {
    const count = inner.controls.filter(role).length;
    return count > 0 && outer.controls.filter(role).length > count;
  });
}

/** @param {Survey} part */
const answersIn = (part) => part.controls.filter(couldAnswer).length;

/** @param {Survey} part */
const amountIn = (part) => part.lines.length + part.commands.length + part.codes.length + part.boxes.length;

/** The next few parts around a card that add text, while they could still be the same card. */
const surroundings = remembered((element) => {
  /** @type {Survey[]} */
  const rings = [];
  let inner = isBoundary(element) ? null : survey(element);
  for (let node = parentOf(element); inner && node && rings.length < 2; node = parentOf(node)) {
    if (isBoundary(node) || node.childElementCount > MOST_PARTS_OF_A_CARD) break;
    if (node.childNodes.length === 1) continue;
    const outer = surveyIfUnfinished(node);
    if (!outer || outer.hasComposer || addsAnswers(inner, outer)) break;
    if (amountIn(outer) > amountIn(inner)) rings.push(outer);
    inner = outer;
  }
  return rings;
});

/** A card without a wrapper, with one more of the texts and commands that stand before it each time.
 * @param {Survey} card @param {(part: Element) => boolean} [isText] @returns {Survey[]} */
function withLooseParts(card, isText = isPhrase) {
  let outer = card.element;
  while (!isBoundary(outer) && outer.parentElement?.children.length === 1) outer = outer.parentElement;
  const [before, wholes] = /** @type {[Element[], Survey[]]} */ ([[], []]);
  for (
    let part = outer.previousElementSibling;
    part && !isBoundary(outer);
    part = part.previousElementSibling
  ) {
    if (before.unshift(part) > MOST_LOOSE_PARTS || !(isText(part) || part.matches(SELECT.command))) break;
    // A button in between belongs to something else, such as a folded step.
    const button = part.matches(BUTTON) ? asControl(part) : null;
    if (button && !button.isPlain && !isHeadingToggle(button)) break;
    const whole = takeSurvey(card.element, true, before);
    if (!whole || answersIn(whole) > answersIn(card)) break;
    wholes.push({ ...whole, scope: parentOf(outer) });
  }
  return wholes;
}

/** What is said around a card's texts, where a warning could hide: tooltips, menus, and lines just outside it.
 * @param {Element} card */
function asidesOf(card) {
  const asides = all(card, "[aria-label],[title],[aria-haspopup]").map(
    (each) => `${each.ariaLabel ?? ""} ${each.title ?? ""} ${labelOf(each)}`,
  );
  for (let node = /** @type {Element | null} */ (card); node && !holdsConversation(node);) {
    for (const side of [node.previousElementSibling, node.nextElementSibling]) {
      if (!side || !isPhrase(side) || side.matches(NOT_A_CONTROL) || side.matches(SELECT.hidden)) continue;
      asides.push(textOf(side), ...[side, ...side.children].map((each) => each.ariaLabel ?? ""));
    }
    node = parentOf(node);
  }
  return asides;
}

/** What stands between an element and the composer: `nothing` but status and controls, more `steps`, a `message`
 * of the user's, or a whole later `turn`. With no composer after it, it may be `below` the composer. */
const whatFollows = remembered((element) => {
  const root = rootOf(element);
  let start = element;
  while (start.getRootNode() instanceof ShadowRoot)
    start = /** @type {ShadowRoot} */ (start.getRootNode()).host;
  if (!root || start === root) return "nothing";
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  walker.currentNode = start;
  while (walker.lastChild());
  let [follows, userSpoke] = ["nothing", false];
  for (let budget = REACH, node; (node = walker.nextNode()); budget--) {
    if (!budget) return userSpoke ? "turn" : "steps";
    if (node instanceof Text) {
      if (PATTERN.finished.test(node.data.trim()) && !userSpoke) follows = "steps";
    } else if (node instanceof Element && node.hasAttributes()) {
      if (node.matches(SELECT.composer)) return follows;
      if (!node.matches(CHAT)) continue;
      if (node.matches(SELECT.user_message)) userSpoke = true;
      else if (userSpoke) return "turn";
      follows = userSpoke ? "message" : "steps";
      while (walker.lastChild());
    }
  }
  const hasComposer = [...signs].some((sign) => sign.matches(SELECT.composer) && root.contains(sign));
  return follows === "nothing" && hasComposer ? "below" : follows;
});

/** The nearest words of the agent or the user before an element. @param {Element} element */
function chatBefore(element) {
  let budget = REACH;
  /** @param {Element | null} last @returns {Element | null} */
  function newestAmong(last) {
    for (let part = last; part && budget-- > 0; part = part.previousElementSibling) {
      if (part.matches(SELECT.thought)) continue;
      const chat = part.matches(CHAT) ? part : newestAmong(part.lastElementChild);
      if (chat) return chat;
    }
    return null;
  }
  const root = rootOf(element);
  if (!root) return newestAmong((paneOf(element) ?? roots[0])?.lastElementChild);
  for (let node = /** @type {Element | null} */ (element); node && node !== root; node = parentOf(node)) {
    const chat = newestAmong(node.previousElementSibling);
    if (chat) return chat;
  }
  return null;
}

/** The chat before the last prompt, which holds for the next one until more is written.
 * @type {Element | null | undefined} */
let lastChat;

/** What the agent wrote last in this turn, before it asked. @param {Element} card */
function saidBefore(card) {
  if (lastChat === undefined || lastChat?.isConnected === false || panes.length) lastChat = chatBefore(card);
  const chat = lastChat;
  if (!chat || chat.matches(SELECT.user_message)) return "";
  let text = "";
  for (let part = chat.lastChild; part && text.length <= LONGEST_SAID; part = part.previousSibling) {
    text = exactText([part]) + text;
  }
  text = text.trim();
  return text.length > LONGEST_SAID ? `…${text.slice(-LONGEST_SAID).trimStart()}` : text;
}
