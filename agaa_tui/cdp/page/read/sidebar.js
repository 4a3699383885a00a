// What waits out of sight: the conversations in the sidebar, and sub-agents.

/** @type {Set<Element>} */
const sidebarRows = new Set();
/** A change within one of these may change what the sidebar says. @type {WeakSet<Element>} */
const sidebarParts = new WeakSet();

const MOST_LEVELS_TO_A_ROW = 6;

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

/** Whether a badge says that its row waits. A ping does if an icon stands beside it or beside its parent; a plain
 * dot has only finished. @param {Element} badge */
function asksForAttention(badge) {
  if (badge.matches(SELECT.attention)) return true;
  return [badge, badge.parentElement, badge.parentElement?.parentElement].some(
    (holder) =>
      holder &&
      isSmall(holder) &&
      !tidy(visibleText(holder)) &&
      all(holder, `svg,${SELECT.icon}`).some((icon) => !holder.contains(icon.closest(BUTTON))),
  );
}

/** @param {Element} element */
const isCallForAttention = (element) => element.matches(BADGE) || saysAttention(element);

/** @param {Element} element */
const saysAttention = (element) => isPhrase(element) && ATTENTION_LABELS.has(textOf(element).toLowerCase());

/** The sub-agent that a badge or its words call for. Its own prompt shows only once it is opened.
 * @param {Element} mark @returns {Prompt | null} */
function readWaitingSubagent(mark) {
  if (enclosing(mark, NOT_A_CONTROL) || !(saysAttention(mark) || asksForAttention(mark))) return null;
  if ([...sidebarRows].some((named) => rowOf(named).contains(mark))) return null;
  /** @type {Element[]} */
  const around = [];
  for (let at = parentOf(mark); at && around.length < MOST_LEVELS_TO_A_ROW; at = parentOf(at)) {
    if (isBoundary(at) || !isSmall(at) || all(at, BADGE).length > 1) break;
    around.push(at);
  }
  const named = around.filter(titleOf);
  const row = named.find((each) => each.matches(CONTROL)) ?? named[0] ?? around.at(-1) ?? mark;
  const name = titleOf(named[0] ?? row);
  const heading = "A sub-agent needs attention";
  const facts = { kind: "unknown", label: "", heading, subject: name ? `${heading}: ${name}` : heading };
  const press = /** @type {HTMLElement} */ (row);
  /** @type {Action[]} */
  const actions = row.matches(CONTROL) ? [{ text: "Open", role: "other", press }] : [];
  return { key: row, card: row, ready: true, facts, actions, stands: true };
}

/** @param {Element} row */
function titleOf(row) {
  const texts = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = tidy(texts.currentNode.nodeValue ?? "");
    const isBadge = texts.currentNode.parentElement?.closest(`${SELECT.attention},${SELECT.icon}`);
    if (text && !isBadge && !ATTENTION_LABELS.has(text.toLowerCase())) return text.slice(0, 200);
  }
  return "";
}

/** `waiting` includes the open conversations. */
function readSidebar() {
  /** @type {Map<string, {id: string, title: string}>} */
  const waiting = new Map();
  let [can_return, spins] = [false, false];
  for (const named of sidebarRows) if (!named.isConnected) sidebarRows.delete(named);
  for (const named of sidebarRows) {
    const [id, row] = [conversationIdOf(named), rowOf(named)];
    can_return ||= id === conversations[0];
    spins ||= first(row, SELECT.spinner) !== null;
    if (id && all(row, BADGE).some(asksForAttention))
      waiting.set(id, { id, title: titleOf(named) || "Untitled conversation" });
  }
  return { can_return, spins, waiting: [...waiting.values()] };
}

/** What opens a conversation. @param {string} id */
function linkTo(id) {
  const row = [...sidebarRows].find((row) => row.isConnected && conversationIdOf(row) === id);
  if (!(row instanceof HTMLElement)) return null;
  return first(row, SELECT.conversation_link) ?? row;
}
