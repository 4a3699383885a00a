// Telling a card that has come back from a new request with the same text.

/** Milliseconds after our click in which the same card is the same request. */
const RETURN_TIME = 2000;
const MOST_CHANGES = 200;

/** What a prompt shows on its own card. Its step can change before the card goes. @param {Prompt} prompt */
const faceOf = ({ card, facts, variant, shown }) =>
  [conversationOf(card), facts.kind, variant, shown ?? facts.subject].join("\0");

/** @param {Entry} entry */
function noteClick(entry) {
  const click = { at: performance.now(), face: faceOf(entry.prompt), added: new Set(), removed: new Set() };
  entry.lastClick = click;
  // Retry has its own back-off: the same error again is a new failure.
  if (entry.prompt.facts.kind !== "retry") memory.clicks.set(entry, click);
}

/** @param {MutationRecord} record */
function noteChange({ type, target, addedNodes, removedNodes }) {
  for (const { added, removed } of memory.clicks.values()) {
    if (added.size < MOST_CHANGES)
      for (const node of type === "characterData" ? [target] : addedNodes) added.add(node);
    for (const node of removedNodes)
      if (!added.delete(node) && removed.size < MOST_CHANGES) removed.add(node);
  }
}

/** How many finished steps and answers of the agent these nodes hold. @param {Node[]} nodes @param {Element | null} except */
function progressIn(nodes, except) {
  const found = new Set();
  for (const top of nodes) {
    const walker = document.createTreeWalker(top, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = /** @type {Node | null} */ (top); node; node = walker.nextNode()) {
      const counts =
        node instanceof Element ? node.matches(CHAT) : PATTERN.carried_out.test(node.nodeValue?.trim() ?? "");
      if (counts && !(except && holds(except, node))) found.add(node);
    }
  }
  return found.size;
}

/** Whether the page has gained a finished step since a click. Drawing the old ones anew gains nothing.
 * @param {Click} click @param {Element | null} card */
function wasCarriedOut({ added, removed }, card) {
  const gained = progressIn(
    [...added].filter((node) => node.isConnected),
    card,
  );
  return (
    gained > 0 &&
    gained >
      progressIn(
        [...removed].filter((node) => !node.isConnected),
        null,
      )
  );
}

/** The request that we clicked, if this new prompt is only its card again. @param {Prompt} prompt */
function returningEntry(prompt) {
  const face = memory.clicks.size ? faceOf(prompt) : "";
  for (const [entry, click] of memory.clicks) {
    const hasLeft = entry.prompt.key === prompt.key || !anchorsHold(entry.prompt.key);
    if (click.face !== face) {
      // The agent asks something else, so it got our answer.
      const isARequest = prompt.ready && prompt.facts.kind !== "unknown" && prompt.facts.subject !== "";
      if (hasLeft && isARequest && !prompt.stands) memory.clicks.delete(entry);
    } else if (hasLeft) {
      const isRecent = performance.now() - click.at < RETURN_TIME || present.get(entry.prompt.key) === entry;
      if (isRecent && !wasCarriedOut(click, prompt.card)) return entry;
      memory.clicks.delete(entry);
    }
  }
  return null;
}

/** @param {Element} key */
const anchorsHold = (key) => [...anchors.values()].some(({ prompt }) => prompt?.key === key);

function forgetOldClicks() {
  for (const [entry, { at }] of memory.clicks) {
    if (performance.now() - at > RETURN_TIME && present.get(entry.prompt.key) !== entry)
      memory.clicks.delete(entry);
  }
}
