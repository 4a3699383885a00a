// Conversations: the open one, and those that wait in the sidebar.

/** @type {Set<Element>} */
const sidebarRows = new Set();
/** A change within one of these may change what the sidebar says. @type {WeakSet<Element>} */
const sidebarParts = new WeakSet();

function openConversation() {
  const view = roots
    .map((root) => root.closest(SELECT.conversation) ?? conversationViews.get(root))
    .find(Boolean);
  return view?.getAttribute("data-cascade-id") ?? /^\/c\/([\w-]+)/.exec(location.pathname)?.[1] ?? "";
}

/** Views inside a root of another kind, noted as they are added. @type {WeakMap<Element, Element>} */
const conversationViews = new WeakMap();

/** @param {Element} row */
const conversationIdOf = (row) =>
  row.getAttribute("data-cascade-id") ?? (row.getAttribute("data-testid") ?? "").replace("convo-pill-", "");

/** The whole row, where the element that names the conversation is only its title. @param {Element} named */
function rowOf(named) {
  let row = named;
  for (let level = 0; level < 4 && named.matches(SELECT.conversation_title); level++) {
    const outer = row.parentElement;
    if (row.matches(BUTTON) || !outer || isBoundary(outer) || roots.some((root) => outer.contains(root)))
      break;
    if (all(outer, SELECT.conversation_title).length > 1) break;
    row = outer;
  }
  return row;
}

/** @param {Element} row */
function needsAttention(row) {
  if (first(row, SELECT.attention)) return true;
  const ping = first(row, SELECT.unread);
  if (!ping) return false;
  const badge = ping.parentElement === row || textOf(ping.parentElement) ? ping : ping.parentElement;
  return first(badge ?? ping, "svg") !== null;
}

/** @param {Element} row */
function titleOf(row) {
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = tidy(texts.currentNode.nodeValue ?? "");
    if (text && !texts.currentNode.parentElement?.closest(SELECT.attention)) return text.slice(0, 200);
  }
  return "Untitled conversation";
}

/** @param {string} open The id of the open conversation. */
function readSidebar(open) {
  /** @type {Map<string, {id: string, title: string}>} */
  const waiting = new Map();
  let can_return = false;
  for (const row of sidebarRows) {
    const id = conversationIdOf(row);
    if (!row.isConnected) sidebarRows.delete(row);
    else if (id === open) can_return = true;
    else if (id && needsAttention(rowOf(row))) waiting.set(id, { id, title: titleOf(row) });
  }
  return { can_return, waiting: [...waiting.values()] };
}

/** What opens a conversation. @param {string} id */
function linkTo(id) {
  const row = [...sidebarRows].find((row) => row.isConnected && conversationIdOf(row) === id);
  if (!(row instanceof HTMLElement)) return null;
  return first(row, SELECT.conversation_link) ?? row;
}
