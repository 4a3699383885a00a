// The only code that clicks. Each click follows a recheck of the prompt and the deadline, with nothing between.

const TOO_LATE = "the window answered too late";
/** @type {Result} */
const CHANGED = { state: "stale", reason: "the prompt changed first" };
const QUICK_TURNS = 40;
/** Milliseconds for a page to act on a pick: by a timer, or by the clock where timers are throttled. */
const COMMIT_TIME = { timer: 50, clock: 150 };

/** Raised by `halt`, which ends the answers under way. */
let epoch = 0;
/** Tells our own events from the user's. */
let acting = false;

/** @param {() => void} action */
function act(action) {
  acting = true;
  try {
    action();
  } finally {
    acting = false;
  }
}

const turns = new MessageChannel();
/** @type {(() => void)[]} */
const afterTurn = [];
turns.port1.onmessage = () => afterTurn.shift()?.();

/** Lets the page run. A message comes first, since a hidden window delays timers by a second.
 * @param {number} attempt @returns {Promise<void>} */
function yieldToPage(attempt) {
  return new Promise((resolve) => {
    if (attempt >= QUICK_TURNS) return void setTimeout(resolve, 10);
    afterTurn.push(resolve);
    turns.port2.postMessage(0);
  });
}

/** A checked radio does not prove that the page has heard of it. Gives a test of whether it has: it has
 * redrawn that option, or has had time to. @param {Element} [option] */
function commitWatch(option) {
  const end = performance.now() + COMMIT_TIME.clock;
  let committed = false;
  const redraws = new MutationObserver(commit);
  const timer = setTimeout(commit, COMMIT_TIME.timer);
  function commit() {
    committed = true;
    redraws.disconnect();
    clearTimeout(timer);
  }
  const row = option && (option.closest("label") ?? option);
  if (row) redraws.observe(row, { attributes: true, childList: true, subtree: true });
  return () => committed || (document.hidden && performance.now() > end);
}

/** @param {Entry} entry @param {HTMLElement} element @returns {Result} */
function press(entry, element) {
  entry.clicked = true;
  noteClick(entry);
  act(() => element.click());
  return { state: "clicked" };
}

/** The actions for an order's choices, if each is there exactly once. @param {Prompt} prompt @param {Order} order */
function actionsFor(prompt, order) {
  const matches = order.choices.map(({ text, role }) =>
    prompt.actions.filter((action) => action.text === text && action.role === role),
  );
  return matches.length && matches.every((found) => found.length === 1) ? matches.flat() : null;
}

/** A prompt keeps its id when, say, a part of it is folded away or a box is ticked. That too needs a new verdict.
 * @param {Prompt} prompt @param {Order} order */
const isNewlyInDoubt = (prompt, order) => Boolean(prompt.facts.doubt) && !order.doubted;

/** @param {Order} order @returns {Result | Promise<Result>} */
function answer(order) {
  const entry = [...present.values()].find(({ id }) => id === order.id);
  const prompt = entry && recheck(entry);
  if (!entry || !prompt || !told.has(entry.id) || isNewlyInDoubt(prompt, order)) return CHANGED;
  if (entry.answering || (entry.clicked && !order.again))
    return { state: "stale", reason: "it was already clicked" };
  if (performance.now() > order.deadline) return { state: "late", reason: TOO_LATE };
  const actions = actionsFor(prompt, order);
  if (!actions || (actions.length > 1 && !prompt.facts.multi_select)) {
    return { state: "no_choice", reason: "that choice is no longer offered" };
  }
  const [action] = actions;
  if (action.open)
    return stepwise(entry, () => answerThroughMenu(entry, order, /** @type {HTMLElement} */ (action.open)));
  if (action.pick || (action.takes_note && (order.note || action.role === "write_in")))
    return stepwise(entry, () => answerWithOptions(entry, order, actions));
  if (!action.press || !isReady(action.press)) return { state: "stale", reason: "the button is not ready" };
  const result = press(entry, action.press);
  // After the page's own reaction, so that one report tells of both.
  queueMicrotask(catchUp);
  return result;
}

function catchUp() {
  absorb(observer.takeRecords());
  refresh();
}

/** @param {Entry} entry @param {() => Promise<Result>} steps */
async function stepwise(entry, steps) {
  entry.answering = true;
  try {
    return await steps();
  } finally {
    entry.answering = false;
    queueMicrotask(catchUp);
  }
}

/** Picks, lets the page commit, checks, and only then submits.
 * @param {Entry} entry @param {Order} order @param {Action[]} wanted @returns {Promise<Result>} */
async function answerWithOptions(entry, order, wanted) {
  const started = epoch;
  const couldSubmit = isReady(/** @type {HTMLElement} */ (wanted[0].press));
  /** Each option is clicked once at most. @type {Set<string>} */
  const toggled = new Set();
  let wroteNote = false;
  let hasCommitted = () => true;
  let blocked = "";

  for (let attempt = 0, prompt = /** @type {Prompt | null} */ (entry.prompt); ; attempt++) {
    const actions = prompt && actionsFor(prompt, order);
    const submit = actions?.[0].press;
    // Picking may submit by itself: then the card goes, shows its next request or turns busy.
    if (
      !prompt ||
      !actions ||
      !submit ||
      isLoading(submit) ||
      (couldSubmit && !prompt.ready && toggled.size === 1 && !prompt.facts.multi_select)
    ) {
      if (toggled.size && !wasReplaced(entry, wanted[0])) return { state: "clicked" };
      takeBackClick(entry);
      return CHANGED;
    }
    if (isNewlyInDoubt(prompt, order)) {
      takeBackClick(entry);
      return CHANGED;
    }
    if (epoch !== started) blocked = "paused before Submit";
    if (epoch !== started || performance.now() > order.deadline) break;

    // A refusal with a button of its own leaves the options alone.
    const options =
      actions[0].role === "reject" && !actions[0].pick ? [] : prompt.actions.filter(({ pick }) => pick);
    const isWanted = (/** @type {Action} */ option) => actions.some(({ pick }) => pick === option.pick);
    const wrong = options.filter(
      (option) => isSelected(/** @type {Element} */ (option.pick)) !== isWanted(option),
    );
    const next = wrong.find(
      (option) => !toggled.has(option.text) && (prompt?.facts.multi_select || actions.includes(option)),
    );
    const note = actions.some((action) => action.takes_note) ? prompt.note : null;
    if (next) {
      toggled.add(next.text);
      // Too early a Submit would send what was selected before. With nothing selected, it can send no grant.
      if (wrong.length > 1 || prompt.facts.multi_select) hasCommitted = commitWatch(next.pick);
      press(entry, /** @type {HTMLElement} */ (next.pick));
      blocked = TOO_LATE;
      // What the pick redrew is read once, by the recheck below.
      absorb(observer.takeRecords());
      // Two turns: one for the page's handlers, and one for the work that they schedule.
      await yieldToPage(0);
    } else if (wrong.length) blocked = "";
    else if (order.note && actions.some((action) => action.takes_note) && !wroteNote) {
      blocked = "the card has no box for the note";
      if (note) [wroteNote, hasCommitted] = [writeNote(note, order.note), commitWatch()];
    } else if (wroteNote && note?.value !== order.note) blocked = "the card did not take the note";
    else if (!hasCommitted()) blocked = TOO_LATE;
    else if (actions[0].role === "once" && groupOf(submit, labelOf(submit)) === "wider") {
      blocked = "its button would approve more than this request";
    } else if (isReady(submit)) {
      memory.picksNeedSubmit ||= toggled.size > 0 && prompt.facts.kind !== "question";
      return press(entry, submit);
    } else blocked = "Submit did not become available";

    await yieldToPage(document.hidden && !hasCommitted() ? 0 : attempt);
    prompt = recheck(entry);
  }
  // An option that ignores its click is a prompt that does not respond.
  if (!blocked && toggled.size) return { state: "clicked" };
  takeBackClick(entry);
  entry.stuck = !entry.prompt.ready;
  if (epoch !== started || ["", TOO_LATE].includes(blocked))
    return { state: "late", reason: blocked || TOO_LATE };
  return { state: "no_choice", reason: blocked };
}

/** A pick alone answers nothing. @param {Entry} entry */
function takeBackClick(entry) {
  entry.clicked = false;
  memory.clicks.delete(entry);
}

/** Whether the card now asks something else, although our pick did not answer it. Where nothing shows either way,
 * the pick counts as an answer: a card that submits by itself looks just the same.
 * @param {Entry} entry @param {Action} picked */
function wasReplaced({ prompt, lastClick }, { pick }) {
  const isNewCard = (/** @type {Entry} */ other) =>
    other.since >= (lastClick?.at ?? Infinity) && other.prompt.actions.some((action) => action.pick);
  const next = present.get(prompt.key) ?? [...present.values()].find(isNewCard);
  if (!next || next.prompt === prompt) return false;
  if (lastClick && wasCarriedOut(lastClick, next.prompt.card)) return false;
  const [before, after] = [prompt.facts.subject, next.prompt.facts.subject];
  const hasGrown = after !== before && after.startsWith(before);
  const keepsPick = pick !== undefined && pick.isConnected && isSelected(pick);
  return keepsPick || hasGrown || (memory.picksNeedSubmit && prompt.facts.kind !== "question");
}

/** In our world `value` is the native setter, which React needs. @param {HTMLTextAreaElement | HTMLInputElement} box @param {string} text */
function writeNote(box, text) {
  box.value = text;
  memory.typed.set(box, box.value);
  act(() => box.dispatchEvent(new Event("input", { bubbles: true })));
  return true;
}
