// Which conversation a part of the page belongs to. Split view shows several side by side, each in a pane.

/** Views inside a root of another kind, noted as they are added. @type {WeakMap<Element, Element>} */
const conversationViews = new WeakMap();
/** The roots of a split view. Empty while the page shows one conversation. @type {Element[]} */
let panes = [];

/** Without split view, the whole document is the one pane. @returns {Node[]} */
const eachPane = () => (panes.length ? panes : [document]);

/** The pane that holds a node, or that stands nearest to it. Undefined if there is no one such. @param {Node} node */
function paneOf(node) {
  for (let at = /** @type {Node | null} */ (node); at && panes.length; at = parentOf(at)) {
    const near = panes.filter((pane) => at && (holds(pane, at) || at.contains(pane)));
    if (near.length) return near.length === 1 ? near[0] : undefined;
  }
  return undefined;
}

/** False only if the two are known to be of different conversations. @param {Node} one @param {Node} other */
function sharePane(one, other) {
  const [mine, theirs] = [paneOf(one), paneOf(other)];
  return !mine || !theirs || mine === theirs;
}

/** @param {Element} root */
const markedConversation = (root) =>
  (root.closest(SELECT.conversation) ?? conversationViews.get(root))?.getAttribute("data-cascade-id");

const addressedConversation = () => /^\/c\/([\w-]+)/.exec(location.pathname)?.[1] ?? "";

/** The id of each pane's conversation, or of the only one. Empty where the page does not say. */
function openConversations() {
  const addressed = roots.length ? addressedConversation() : "";
  if (!panes.length) return [roots.map(markedConversation).find(Boolean) ?? addressed];
  const marked = panes.map(markedConversation);
  // The address names one conversation, so it can stand in for one pane's mark at most.
  return marked.map((id, index) => id ?? (index || marked.includes(addressed) ? "" : addressed));
}

/** What `openConversations` gave when the frame was last read. */
let conversations = [""];

/** A card that stands between two panes goes with the first. @param {Element} card */
const indexOfPane = (card) => Math.max(0, panes.indexOf(paneOf(card) ?? panes[0]));

/** @param {Element} card */
const conversationOf = (card) => conversations[indexOfPane(card)];

/** What Python adds to the frame's id, to make a target of each further pane. @param {number} index */
const suffixOfPane = (index) => (index ? `/${conversations[index] || index}` : "");
