// Which elements may be prompts. Only what a mutation touches is read again, whatever the transcript's length.

const WATCHED_ATTRIBUTES = `class style hidden open inert disabled aria-disabled aria-label aria-checked
  aria-expanded data-testid data-inline-card-state data-cascade-id`.split(/\s+/);
const IN_DETAIL = {
  childList: true,
  subtree: true,
  characterData: true,
  attributeFilter: WATCHED_ATTRIBUTES,
};
const ANYWHERE = anyOf([ANY_ROOT, MARKED, SELECT.conversation_row]);
const IN_A_ROOT = anyOf([ANYWHERE, CONTROL]);
const OWNS_ITS_TEXT = anyOf([CONTROL, SELECT.conversation_row, "title"]);

/** @type {Map<Element, Anchor>} */
const anchors = new Map();
/** The anchors to read again when something within an element changes. @type {Map<Node, Set<Anchor>>} */
const scopes = new Map();
/** @type {Set<Anchor>} */
const dirty = new Set();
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
  dirty.add(anchor);
}

/** @param {Element} element */
const couldLead = (element) => !["", "menu", "cancel"].includes(asControl(element)?.group ?? "");

function findRoots() {
  const found = all(document, ANY_ROOT).filter((element) => surfaceOf(element));
  const outermost = found.filter(
    (element) => !found.some((other) => other !== element && other.contains(element)),
  );
  const added = outermost.filter((root) => !roots.includes(root));
  if (!added.length && outermost.length === roots.length) return;
  roots = outermost;
  lastSite = null;
  frameChanged = true;
  for (const root of added) observer.observe(root, IN_DETAIL);
  sweep();
}

/** @param {Element} element */
const surfaceOf = (element) =>
  ROOTS.find(
    (root) => element.matches(root.selector) && (!root.not_titled || root.not_titled !== document.title),
  )?.surface;

/** Looks at everything again. */
function sweep() {
  for (const anchor of anchors.values()) dirty.add(anchor);
  if (!roots.length) return;
  for (const element of all(document, ANYWHERE)) consider(element, false);
  for (const root of roots) discover(root, true);
}

/** @param {Element} element @param {boolean} inRoot */
function consider(element, inRoot) {
  if (element.matches(MARKED)) {
    if (element.matches(SELECT.card_part) && enclosing(element, SELECT.card)) return;
    if (!inRoot) observer.observe(element, IN_DETAIL);
    track(element);
  } else if (element.matches(SELECT.conversation_row)) {
    if (!inRoot) observer.observe(element, IN_DETAIL);
    sidebarRows.add(element);
    frameChanged = true;
  } else if (element.matches(SELECT.conversation)) {
    conversationViews.set(rootOf(element) ?? element, element);
    frameChanged = true;
  } else if (inRoot && couldLead(element)) track(element);
}

/** Finds anchors in a part of the page that is new. @param {Element | ShadowRoot} part @param {boolean} inRoot */
function discover(part, inRoot) {
  const selector = inRoot ? IN_A_ROOT : ANYWHERE;
  const found = part.firstElementChild ? all(part, selector) : [];
  if (part instanceof HTMLElement && part.matches(selector)) found.push(part);
  if (!inRoot && found.some((element) => element.matches(ANY_ROOT))) findRoots();
  if (!roots.length) return;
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
  if (data.length >= 200 || !WAITING_START.test(data)) return;
  const parent = text.parentElement;
  const marker = [parent, parent?.parentElement].find((element) => element && ownTextSaysWaiting(element));
  if (marker) track(marker);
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
  const owner = element?.closest(OWNS_ITS_TEXT);
  const inRoot = rootOf(target) !== undefined;
  return { target, element, owner, inRoot, inProse: inRoot && !owner && !!element?.closest(SELECT.prose) };
}

/** Whether it only adds text, bare or in a span, which in prose can be no prompt. @param {MutationRecord} record */
function addsOnlyText({ addedNodes, removedNodes }) {
  const added = /** @type {Element | undefined} */ (addedNodes[0]);
  return addedNodes.length < 2 && !removedNodes.length && !added?.firstElementChild;
}

/** @param {MutationRecord[]} records */
function absorb(records) {
  let removedElements = false;
  for (const record of records) {
    const { target, type } = record;
    touch(target);
    // Tokens stream into one place, which is looked up once.
    if (lastSite?.target !== target || type === "attributes") lastSite = siteOf(target);
    if (lastSite.inProse && type !== "attributes" && addsOnlyText(record)) continue;
    const { element, owner, inRoot } = lastSite;
    if (owner?.nodeName === "TITLE") frameChanged = true;
    else if (owner) noteOwner(owner, inRoot);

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
  if (!removedElements) return;
  if (roots.some((root) => !root.isConnected)) findRoots();
  for (const anchor of anchors.values()) if (!anchor.element.isConnected) dirty.add(anchor);
  for (const row of sidebarRows) frameChanged ||= !row.isConnected;
}

/** @param {Element} owner The control or sidebar row in which something changed. @param {boolean} inRoot */
function noteOwner(owner, inRoot) {
  if (sidebarRows.size && owner.closest(SELECT.conversation_row)) frameChanged = true;
  else if (inRoot && couldLead(owner)) track(owner);
}

/** @param {Element} element @param {string | null} name @param {boolean} inRoot */
function noteAttribute(element, name, inRoot) {
  if (name === "data-cascade-id") frameChanged = true;
  if (name === "data-testid" && roots.length) consider(element, inRoot);
  for (const anchor of anchors.values()) if (holds(element, anchor.element)) dirty.add(anchor);
}

/** Where a change could make a prompt of an element that is none now. @param {Element} element */
function neighbourhood(element) {
  let scope = element;
  for (let level = 0, next; level < 6 && (next = parentOf(scope)); level++) {
    if (level > 0 && (isBoundary(next) || next.childElementCount > MOST_PARTS_OF_A_CARD)) break;
    scope = next;
  }
  return scope;
}

/** Reads the dirty anchors again. */
function reread() {
  forgetSurveys();
  for (const anchor of dirty) {
    const { element } = anchor;
    const inRoot = element.isConnected && rootOf(element) !== undefined;
    if (element.isConnected && roots.length && element.matches(MARKED)) anchor.prompt = readMarked(element);
    else if (inRoot && couldLead(element)) anchor.prompt = readButtonPrompt(element);
    else if (inRoot && ownTextSaysWaiting(element)) anchor.prompt = readWaitingText(element);
    else {
      anchors.delete(element);
      setScope(anchor, null);
      continue;
    }
    const { prompt } = anchor;
    const complete = prompt && prompt.facts.subject && !prompt.fallback;
    if (complete) setScope(anchor, prompt.scope ?? prompt.card);
    else setScope(anchor, prompt?.fallback ? parentOf(neighbourhood(element)) : neighbourhood(element));
  }
  dirty.clear();
  forgetSurveys();
}
