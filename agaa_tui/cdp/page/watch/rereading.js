// Reading again the anchors that a change has touched, and dropping those that no longer matter.

/** Of the buttons that arrive together, as in a conversation that is opened, only the newest are all read. */
const MOST_NEW_ANCHORS = 150;
/** Buttons that make no prompt are watched while they are among the newest. */
const MOST_IDLE_ANCHORS = 30;

/** Where a change could make a prompt of an element that is none now. @param {Element} element */
function neighbourhood(element) {
  let scope = element;
  for (let level = 0, next; level < 6 && (next = parentOf(scope)); level++) {
    if (level > 0 && (isBoundary(next) || next.childElementCount > MOST_PARTS_OF_A_CARD)) break;
    scope = next;
  }
  return scope;
}

/** Whether an anchor is worth reading however far from the newest end it stands. @param {Anchor} anchor */
function matters({ element, prompt }) {
  if (prompt || markers.has(element) || isCallForAttention(element)) return true;
  if (element.matches(MARKED)) return !element.closest(SELECT.closed_card);
  const label = element.childElementCount > 3 ? "" : withoutShortcut(textOf(element));
  return GROUP_OF.get(label.toLowerCase()) === "reject" && isEnabled(element);
}

/** @param {Anchor} anchor */
function drop(anchor) {
  anchors.delete(anchor.element);
  waitingTexts.delete(anchor.element);
  dirty.delete(anchor);
  setScope(anchor, null);
}

/** Undefined if the element cannot be part of a prompt. @param {Element} element */
function readAnchor(element) {
  if (!element.isConnected || !roots.length) return undefined;
  if (element.matches(MARKED)) return readMarked(element);
  if (element.matches(SELECT.option))
    return enclosing(element, SELECT.card) ? undefined : readOptionsAround(element);
  if (!rootOf(element)) return undefined;
  if (isCallForAttention(element)) return readWaitingSubagent(element);
  if (markers.has(element) && ownTextSaysWaiting(element)) {
    const isExplained = [...anchors.values()].some(
      ({ prompt }) => prompt?.ready && !prompt.fallback && !prompt.stands && sharePane(prompt.card, element),
    );
    return waitingTexts.has(element) && !isExplained ? readWaitingText(element) : null;
  }
  const control = asControl(element);
  return control && couldAnswer(control) ? readButtonPrompt(element) : undefined;
}

/** Reads the dirty anchors again. */
function reread() {
  if (!dirty.size) return;
  forgetReadings();
  for (const anchor of [...dirty].slice(0, -MOST_NEW_ANCHORS)) if (!matters(anchor)) drop(anchor);
  const waitingBefore = waitingTexts.size;
  // First, since a card is read together with the step that waits for it.
  for (const { element } of dirty) {
    if (!markers.has(element)) continue;
    const speaks = rootOf(element) && ownTextSaysWaiting(element) && !enclosing(element, NOT_A_CONTROL);
    if (speaks && isShown(element) && whatFollows(element) !== "turn") waitingTexts.add(element);
    else waitingTexts.delete(element);
  }
  // A card is read again when a text begins to say that it waits, and a waiting text after every card.
  if (waitingTexts.size !== waitingBefore) rereadCards();
  for (const text of waitingTexts) track(text);
  for (const anchor of dirty) {
    const prompt = readAnchor(anchor.element);
    anchor.prompt = prompt ?? null;
    if (prompt === undefined) drop(anchor);
    else if (prompt?.facts.subject && !prompt.fallback) setScope(anchor, prompt.scope ?? prompt.card);
    else setScope(anchor, prompt ? parentOf(neighbourhood(anchor.element)) : neighbourhood(anchor.element));
  }
  dirty.clear();
  forgetReadings();
  if (anchors.size <= MOST_IDLE_ANCHORS) return;
  const idle = [...anchors.values()].filter(({ prompt, element }) => !prompt && !waitingTexts.has(element));
  for (const anchor of idle.slice(0, -MOST_IDLE_ANCHORS)) drop(anchor);
}
