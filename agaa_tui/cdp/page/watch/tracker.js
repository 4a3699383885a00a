// Which elements may be prompts. Only what a mutation touches is read again, whatever the transcript's length.

const WATCHED_ATTRIBUTES = `class style hidden open inert disabled aria-disabled aria-label aria-checked
  aria-expanded aria-hidden data-testid data-tooltip-id data-inline-card-state data-cascade-id`.split(/\s+/);
const IN_DETAIL = {
  childList: true,
  subtree: true,
  characterData: true,
  attributeFilter: WATCHED_ATTRIBUTES,
};
const SIGN_OF_ACTIVITY = anyOf([SELECT.composer, SELECT.composer_frame, SELECT.working, SELECT.done]);
const ANYWHERE = anyOf([ANY_ROOT, MARKED, SELECT.conversation_row, RADIO]);
const IN_A_ROOT = anyOf([
  ANYWHERE,
  CONTROL,
  SELECT.option,
  SIGN_OF_ACTIVITY,
  SELECT.command_step,
  CHAT,
  BADGE,
]);
const MOST_PROMPTS_REREAD = 20;
const OWNS_ITS_TEXT = anyOf([CONTROL, "title"]);

/** @type {Map<Element, Anchor>} */
const anchors = new Map();
/** The anchors to read again when something within an element changes. @type {Map<Node, Set<Anchor>>} */
const scopes = new Map();
/** @type {Set<Anchor>} */
const dirty = new Set();
/** The anchors' elements that were tracked for their waiting text. @type {WeakSet<Element>} */
const markers = new WeakSet();
/** Whether the title, the roots or the sidebar may have changed. */
let frameChanged = true;
/** Where the last mutation was. A move or a new class is a mutation elsewhere, and so replaces it. @type {Site | null} */
let lastSite = null;

const observer = new MutationObserver((records) => onMutations(records));

/** @param {Anchor} anchor @param {Element | null} scope */
function setScope(anchor, scope) {
  if (anchor.scope === scope) return;
  if (anchor.scope) {
    const peers = scopes.get(anchor.scope);
    peers?.delete(anchor);
    if (!peers?.size) scopes.delete(anchor.scope);
  }
  anchor.scope = scope;
  if (scope) scopes.set(scope, (scopes.get(scope) ?? new Set()).add(anchor));
}

/** @param {Element} element */
function track(element) {
  const anchor = anchors.get(element) ?? { element, scope: null, prompt: null };
  anchors.set(element, anchor);
  dirty.delete(anchor);
  dirty.add(anchor);
}

function findRoots() {
  const found = all(document, ANY_ROOT).filter((element) => placeOf(element));
  const outermost = found.filter(
    (element) => !found.some((other) => other !== element && other.contains(element)),
  );
  const added = outermost.filter((root) => !roots.includes(root));
  if (!added.length && outermost.length === roots.length) return;
  roots = outermost;
  const views = roots.filter((root) => placeOf(root)?.beside);
  panes = views.length > 1 ? views : [];
  lastSite = null;
  frameChanged = true;
  for (const root of added) observer.observe(root, IN_DETAIL);
  sweep();
}

/** @param {Element} element */
const placeOf = (element) =>
  ROOTS.find(
    (root) => element.matches(root.selector) && (!root.not_titled || root.not_titled !== document.title),
  );

/** Looks at everything again. */
function sweep() {
  for (const anchor of anchors.values()) dirty.add(anchor);
  for (const element of all(document, ANYWHERE)) consider(element, false);
  askingTexts.length = 0;
  for (const root of roots) discover(root, true);
}

/** @param {Element} element @param {boolean} inRoot */
function consider(element, inRoot) {
  // The sidebar is there with no conversation open too.
  if (!roots.length && !element.matches(SELECT.conversation_row)) return;
  if (element.matches(MARKED)) {
    if (element.matches(SELECT.card_part) && enclosing(element, SELECT.card)) return;
    if (!inRoot) observer.observe(element, IN_DETAIL);
    track(element);
  } else if (element.matches(SELECT.conversation_row)) {
    const row = rowOf(element);
    if (!inRoot) observer.observe(row, IN_DETAIL);
    sidebarParts.add(row);
    sidebarRows.add(element);
    frameChanged = true;
  } else if (element.matches(SELECT.conversation)) {
    conversationViews.set(rootOf(element) ?? element, element);
    frameChanged = true;
  } else if (!inRoot) {
    if (element.matches(RADIO) && placeOf(roots[0])?.beside) track(element);
  } else if (element.matches(SIGN_OF_ACTIVITY)) {
    signs.add(element);
    if (element.matches(SELECT.composer)) rootsWithAComposer.add(rootOf(element) ?? element);
    frameChanged = true;
  } else if (element.matches(SELECT.command_step)) noteAskingText(element);
  else if (element.matches(CHAT)) lastChat = undefined;
  else track(element);
}

/** Finds anchors in a part of the page that is new. @param {Element | ShadowRoot} part @param {boolean} inRoot */
function discover(part, inRoot) {
  const selector = inRoot ? IN_A_ROOT : ANYWHERE;
  const found = part.firstElementChild ? all(part, selector) : [];
  if (part instanceof HTMLElement && part.matches(selector)) found.unshift(part);
  if (!inRoot && found.some((element) => element.matches(ANY_ROOT))) findRoots();
  for (const element of found) consider(element, inRoot);
  if (!inRoot) return;
  const walker = document.createTreeWalker(part, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = /** @type {Node | null} */ (part); node; node = walker.nextNode()) {
    if (node instanceof Text) noteText(node);
    else if (node instanceof Element && node.shadowRoot) {
      observer.observe(node.shadowRoot, IN_DETAIL);
      discover(node.shadowRoot, true);
    }
  }
}

/** @param {Text} text */
function noteText(text) {
  const { data } = text;
  if (PATTERN.asks_to_run.test(data)) noteAskingText(text);
  if (data.length >= 200) return;
  if (["reject", "no"].includes(GROUP_OF.get(data.trim().toLowerCase()) ?? ""))
    bareButtonsAround(text).forEach(track);
  if (ATTENTION_LABELS.has(tidy(data).toLowerCase()) && text.parentElement) track(text.parentElement);
  if (!WAITING_START.test(data)) return;
  const parent = text.parentElement;
  const marker = [parent, parent?.parentElement].find((element) => element && ownTextSaysWaiting(element));
  if (!marker) return;
  track(marker);
  markers.add(marker);
}

/** @param {Node} node */
function touch(node) {
  if (!scopes.size) return;
  for (
    let at = /** @type {Node | null} */ (node);
    at;
    at = at.parentNode ?? /** @type {ShadowRoot} */ (at).host
  ) {
    scopes.get(at)?.forEach((anchor) => dirty.add(anchor));
  }
}

/** @param {Node} target @returns {Site} */
function siteOf(target) {
  const element = target instanceof Element ? target : target.parentElement;
  const inRoot = rootOf(target) !== undefined;
  const inProse = inRoot && !!element?.closest(CHAT);
  return { target, element, owner: inProse ? null : element?.closest(OWNS_ITS_TEXT), inRoot, inProse };
}

/** Whether it only adds text, bare or in a span, which in prose can be no prompt. @param {MutationRecord} record */
function addsOnlyText({ addedNodes, removedNodes }) {
  const added = /** @type {Element | undefined} */ (addedNodes[0]);
  return addedNodes.length < 2 && !removedNodes.length && !added?.firstElementChild;
}

/** Which option is selected is read afresh before Submit, so a highlight needs no new reading of the card.
 * @param {MutationRecord} record */
const onlyShowsOurPick = ({ attributeName, target }) =>
  (attributeName === "class" || attributeName === "aria-checked") &&
  [...present.values()].some((entry) => entry.answering && entry.prompt.card.contains(target)) &&
  /** @type {Element} */ (target).closest(`label,${RADIO}`) !== null;

/** A card is read together with its step and its place in the conversation, and those can change without it. */
function rereadCards() {
  if (present.size > MOST_PROMPTS_REREAD) return;
  for (const anchor of anchors.values()) {
    if (anchor.prompt && (!anchor.prompt.stands || anchor.prompt.facts.kind === "plan")) dirty.add(anchor);
  }
}

/** @param {MutationRecord[]} records */
function absorb(records) {
  let [removedElements, changedPanel] = [false, false];
  for (const record of records) {
    const { target, type } = record;
    // Tokens stream into one place, which is looked up once.
    if (lastSite?.target !== target || type === "attributes") lastSite = siteOf(target);
    if (lastSite.inProse && type !== "attributes" && addsOnlyText(record)) continue;
    const { element, owner, inRoot } = lastSite;
    if (onlyShowsOurPick(record)) continue;
    touch(target);
    if (inRoot && memory.clicks.size && type !== "attributes") noteChange(record);
    changedPanel ||= inRoot && type !== "attributes";
    for (let at = sidebarRows.size ? element : null; at && !frameChanged; at = at.parentElement) {
      frameChanged = sidebarParts.has(at);
    }
    if (owner?.nodeName === "TITLE") frameChanged = true;
    else if (owner && inRoot) track(owner);

    if (type === "characterData") {
      if (inRoot && target instanceof Text) noteText(target);
    } else if (type === "attributes") {
      if (element) noteAttribute(element, record.attributeName, inRoot);
    } else {
      for (const node of record.addedNodes) {
        if (node instanceof Element) node.isConnected && discover(node, inRoot);
        else if (inRoot && node instanceof Text) noteText(node);
      }
      for (const node of record.removedNodes) removedElements ||= node instanceof Element;
    }
  }
  if (changedPanel) {
    memory.lastChange = performance.now();
    rereadCards();
  }
  if (!removedElements) return;
  if (roots.some((root) => !root.isConnected)) findRoots();
  for (const anchor of anchors.values()) if (!anchor.element.isConnected) dirty.add(anchor);
  for (const part of [...sidebarRows, ...signs]) frameChanged ||= !part.isConnected;
}

/** @param {Element} element @param {string | null} name @param {boolean} inRoot */
function noteAttribute(element, name, inRoot) {
  if (name === "data-cascade-id") frameChanged = true;
  if (element.matches(inRoot ? IN_A_ROOT : ANYWHERE)) consider(element, inRoot);
  for (const sign of signs) frameChanged ||= element.contains(sign);
  for (const anchor of anchors.values()) if (holds(element, anchor.element)) dirty.add(anchor);
}
