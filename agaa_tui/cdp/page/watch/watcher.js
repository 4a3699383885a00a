// The watcher's life in one document, and the calls that Python makes on it.

const USER_EVENTS = ["keydown", "pointerdown", "mousedown", "click", "input", "wheel"];
/** Milliseconds between full sweeps for each element of the page, so that they stay a sliver of its time. */
const SWEEP_SPACING = 2;
/** Between sweeps only the newest anchors are read again. A prompt is always read again before its click. */
const MOST_ANCHORS_POLLED = 100;

const listeners = new AbortController();
let leaseEnd = 0;
let leaseTimer = 0;
let nextSweep = 0;

/** @param {MutationRecord[]} records */
function onMutations(records) {
  absorb(records);
  if (!dirty.size && !frameChanged) return;
  if (performance.now() > leaseEnd) stop();
  else refresh();
}

/** @param {Event} event */
function onUserEvent(event) {
  if (acting) return;
  memory.lastInput = performance.now();
  // Editing a subject makes no mutation record.
  if (event.type !== "input") return;
  const field = /** @type {HTMLTextAreaElement} */ (event.composedPath()[0]);
  memory.typed.set(field, field.value);
  touch(field);
  if (dirty.size) refresh();
}

/** The page cannot tell that our socket dropped, so the watcher leaves unless Python keeps renewing this. */
function renewLease() {
  leaseEnd = performance.now() + setup.lease;
  clearTimeout(leaseTimer);
  leaseTimer = setTimeout(stop, setup.lease);
}

function stop() {
  epoch++;
  observer.disconnect();
  listeners.abort();
  clearTimeout(leaseTimer);
  clearTimeout(wakeTimer);
  for (const held of [anchors, scopes, dirty, sidebarRows, waitingTexts, signs, present, told]) held.clear();
  roots = panes = [];
  lastSite = null;
  if (memory.stop === stop) delete memory.stop;
  setTimeout(() => turns.port1.close(), 1000);
}

const isStopped = () => listeners.signal.aborted;

/** The safety net for what makes no mutation record: a style sheet, a set `value`, a late shadow root. */
function lookAgain() {
  absorb(observer.takeRecords());
  const start = performance.now();
  if (!roots.length || start >= nextSweep) {
    const known = roots;
    findRoots();
    if (roots === known) sweep();
    refresh();
    nextSweep = start + document.getElementsByTagName("*").length * SWEEP_SPACING;
  } else for (const anchor of [...anchors.values()].slice(-MOST_ANCHORS_POLLED)) dirty.add(anchor);
  frameChanged = true;
  refresh();
}

function start() {
  memory.stop?.();
  memory.stop = stop;
  renewLease();
  // `document.open` orphans an observer of the root element, but not one of the document.
  observer.observe(document, { childList: true, subtree: true });
  for (const type of USER_EVENTS) {
    window.addEventListener(type, onUserEvent, { capture: true, passive: true, signal: listeners.signal });
  }
  noteEarlierTyping();
  lookAgain();

  return {
    /** Returns null once stopped, and everything if Python has missed a report. @param {number} known */
    poll(known) {
      if (isStopped()) return null;
      renewLease();
      lookAgain();
      return { now: performance.now(), report: known === sequence ? "" : reportOf([...told.values()], []) };
    },
    /** @param {Order} order */
    answer: (order) => (isStopped() ? { state: "late", reason: "the watcher had left" } : answer(order)),
    halt() {
      epoch++;
    },
    idle: () => performance.now() - memory.lastInput,
    /** @param {{id: string, idle: number, deadline: number}} order */
    visit({ id, idle, deadline }) {
      const link = linkTo(id);
      if (!link || performance.now() > deadline || performance.now() - memory.lastInput < idle) return false;
      act(() => link.click());
      return true;
    },
    stop,
  };
}
