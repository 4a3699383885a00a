// Giving prompts their ids, and telling Python what changed.

const LONGEST_TEXT = 20000;
const MOST_PROMPTS = 1000;
const MOST_CHOICES = 50;
/** Milliseconds for which a card may be busy before it is listed all the same. */
const STALL_TIME = 5000;
/** Milliseconds for which a step may go on saying that it waits after our click. */
const LINGER_TIME = 1000;
/** Milliseconds for which a panel counts as lively after a change. Longer than the time between restore points. */
const LIVELY_TIME = 90000;

const world = /** @type {Record<string, any>} */ (globalThis);
/** @type {Memory} */
const memory = (world.agaaMemory ??= {
  token: Math.random().toString(36).slice(2, 8),
  counter: 0,
  // We cannot tell when the user last typed before we came, only whether they ever did.
  lastInput: navigator.userActivation.hasBeenActive ? performance.now() : -1e12,
  lastChange: -Infinity,
  entries: new WeakMap(),
  typed: new WeakMap(),
  clicks: new Map(),
  picksNeedSubmit: false,
});
/** @type {(payload: string) => void} */
const tellPython = world[setup.binding] ?? (() => {});
delete world[setup.binding];

/** Every prompt on the page, busy ones too, by its key element. @type {Map<Element, Entry>} */
let present = new Map();
/** What Python was last told of each listed prompt. @type {Map<string, string>} */
let told = new Map();
let frameFacts = "{}";
let unlisted = 0;
let sequence = 0;
let wakeTimer = 0;
/** @type {ReturnType<typeof readFrame>} */
let frame;

/** A lone surrogate is not valid JSON for every reader. @param {string} text */
const wellFormed = (text) => text.replace(/\p{Surrogate}/gu, "\uFFFD");

/** @param {string} _ @param {unknown} value */
const withinLimits = (_, value) =>
  typeof value === "string"
    ? wellFormed(value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value)
    : value;

/** Whether its approval is disabled, and not by our own doing. @param {Entry} entry */
const isBusy = (entry) => !entry.prompt.ready && !entry.answering && !entry.stuck;

/** @param {Entry} entry @param {boolean} isAwaited Whether the page says that the agent waits for this prompt. */
function describe(entry, isAwaited) {
  const { id, clicked, prompt, said, described } = entry;
  const isStalled = isBusy(entry);
  const may_grow = entry.hasGrown || !isAwaited;
  const state = `${clicked} ${isStalled} ${may_grow}`;
  if (described?.prompt === prompt && described.state === state) return described.text;
  const choices = prompt.actions
    .filter(({ press }) => !isStalled || (press && isReady(press)))
    .slice(0, MOST_CHOICES)
    .map(({ text, role, takes_note }) => ({ text, role, takes_note }));
  const place = { conversation: conversationOf(prompt.card), target: suffixOfPane(indexOfPane(prompt.card)) };
  const is_typed = PATTERN.typed.test(prompt.facts.heading ?? "");
  const request = { id, ...place, clicked, choices, said, may_grow, is_typed, ...prompt.facts };
  if (panes.length && !paneOf(prompt.card)) request.doubt ||= "it is not clear which conversation asks";
  if (isStalled) request.doubt = "the button that approves it has stayed disabled";
  if (request.subject.length > LONGEST_TEXT) request.doubt = "the text is too long to read";
  entry.described = { prompt, state, text: JSON.stringify(request, withinLimits) };
  return entry.described.text;
}

/** @param {Prompt} prompt */
const identityOf = (prompt) => {
  const { folder, causes, access, outside_sandbox, subject } = prompt.facts;
  return [faceOf(prompt), folder, causes?.[0], access, outside_sandbox, prompt.facts.arguments, subject].join(
    "\0",
  );
};

/** The entry of a prompt: the same as long as its element and identity are. @param {Prompt} prompt */
function entryFor(prompt) {
  const known = memory.entries.get(prompt.key);
  if (known?.prompt === prompt && !known.stuck) return known;
  const identity = identityOf(prompt);
  let entry = known && isStill(known, prompt, identity) ? known : returningEntry(prompt);
  if (!entry) {
    const id = `${setup.prefix}-${memory.token}-${++memory.counter}`;
    const before = known && !known.clicked ? known.prompt.facts.subject : "";
    const hasGrown =
      before !== "" && before !== prompt.facts.subject && prompt.facts.subject.startsWith(before);
    const states = {
      clicked: false,
      answering: false,
      stuck: false,
      wasReady: Boolean(known?.wasReady),
      hasGrown,
    };
    entry = { id, identity, prompt, since: performance.now(), said: saidBefore(prompt.card), ...states };
  }
  if (entry.prompt.ready !== prompt.ready) entry.since = performance.now();
  memory.entries.set(prompt.key, Object.assign(entry, { prompt, identity }));
  entry.wasReady ||= prompt.ready;
  return entry;
}

/** @param {Entry} entry @param {Prompt} prompt @param {string} identity */
function isStill(entry, prompt, identity) {
  if (entry.identity !== identity) return false;
  if (entry.stuck) return !prompt.actions.every(({ press }) => !press || isReady(press));
  if (entry.answering || entry.prompt.ready === prompt.ready) return true;
  // A clicked prompt that turns busy and comes back is the same one, unless it was carried out meanwhile.
  const click = memory.clicks.get(entry);
  return entry.clicked && !(prompt.ready && click && wasCarriedOut(click, prompt.card));
}

const hasSwitched = () => String(openConversations()) !== String(conversations);

function readFrame() {
  if (hasSwitched()) for (const anchor of anchors.values()) dirty.add(anchor);
  conversations = openConversations();
  const sidebar = readSidebar();
  // A message or a card outside any root shows a conversation that we fail to see.
  const showsOnlySidebar = () => sidebarRows.size > 0 && !first(document, `${SELECT.user_message},${MARKED}`);
  const surface = roots.length ? placeOf(roots[0])?.surface : showsOnlySidebar() ? "app" : "";
  return { title: document.title, surface, addressed: addressedConversation(), ...sidebar };
}

/** What Python is told beside the requests. @param {Entry[]} blocking The entries that stop an agent. */
function describeFrame(blocking) {
  const { spins, waiting, addressed, ...facts } = frame;
  const described = eachPane().map((pane, index) => {
    const conversation = conversations[index];
    // An open conversation's dot counts too, or a prompt that we fail to see would pass for none.
    const isBlocked =
      blocking.some(({ prompt }) => sharePane(prompt.card, pane)) ||
      waiting.some(({ id }) => id === conversation);
    const activity = roots.length ? activityOfAgent(pane, isBlocked) : "";
    const is_titled = !panes.length || (addressed !== "" && conversation === addressed);
    return { suffix: suffixOfPane(index), conversation, activity, is_titled };
  });
  return {
    ...facts,
    panes: described,
    waiting: waiting.filter(({ id }) => !conversations.includes(id)),
    is_lively: spins || performance.now() - memory.lastChange < LIVELY_TIME,
    bad_selectors: badSelectors,
  };
}

/** A card that was answered can stay with every button disabled. One that still waits does not. @param {Entry} entry */
function couldStall({ prompt, wasReady }) {
  const canRefuse = prompt.actions.some(({ press }) => press && isReady(press));
  if (canRefuse) return whatFollows(prompt.card) !== "turn";
  return !wasReady && ["nothing", "below"].includes(whatFollows(prompt.card));
}

/** The entries to report, the time at which that changes by itself, and the busy cards that stop an agent. */
function listedEntries() {
  const now = performance.now();
  let wakeAt = Infinity;
  /** @param {number} time */
  const hasCome = (time) => now >= time || !(wakeAt = Math.min(wakeAt, time));
  const entries = [...present.values()];
  const live = entries.filter(
    (entry) => !isBusy(entry) || (hasCome(entry.since + STALL_TIME) && couldStall(entry)),
  );
  const busy = entries.filter(
    (entry) => isBusy(entry) && !entry.wasReady && !entry.prompt.stands && couldStall(entry),
  );
  forgetReadings();
  const found = live.filter((entry) => !entry.prompt.fallback);
  const isExplained = (/** @type {Entry} */ entry) =>
    found.some((other) => other !== entry && explains(other.prompt, entry.prompt));
  const isUnsure = (/** @type {Prompt} */ { facts, stands }) =>
    facts.unrecognised || (stands && facts.kind === "unknown");
  const prompts = found.filter((entry) => !isUnsure(entry.prompt) || !isExplained(entry));
  const lastClick = Math.max(...[...memory.clicks.values()].map(({ at }) => at));
  const unexplained = eachPane()
    .flatMap(
      (pane) =>
        live.findLast(
          (entry) => entry.prompt.fallback && sharePane(entry.prompt.card, pane) && !isExplained(entry),
        ) ?? [],
    )
    .filter((entry) => told.has(entry.id) || hasCome(lastClick + LINGER_TIME));
  // An Expand that has shown its prompt is done, even where its button stays.
  const open = prompts.filter((entry) => !(entry.clicked && entry.prompt.facts.kind === "expand"));
  return { listed: (open.length ? open : prompts).concat(unexplained), wakeAt, busy };
}

/** Brings the entries up to date with the page, and reports any change. */
function refresh() {
  if (frameChanged || hasSwitched()) frame = readFrame();
  frameChanged = false;
  reread();

  /** @type {Map<Element, Entry>} */
  const now = new Map();
  for (const { prompt } of anchors.values()) {
    if (prompt && !now.has(prompt.key)) now.set(prompt.key, entryFor(prompt));
  }
  for (const key of present.keys()) if (!now.has(key)) memory.entries.delete(key);
  present = now;
  forgetOldClicks();

  const { listed, wakeAt, busy } = listedEntries();
  clearTimeout(wakeTimer);
  if (wakeAt < Infinity) wakeTimer = setTimeout(catchUp, wakeAt - performance.now() + 1);
  const blocking = listed.filter((entry) => !entry.prompt.stands);
  // With more cards than waiting texts, nothing says which of them is complete.
  const awaited = eachPane().filter(
    (pane) =>
      waitingTextsBy(pane).length >=
      (blocking.filter(({ prompt }) => sharePane(prompt.card, pane)).length || 1),
  );
  const isAwaited = (/** @type {Entry} */ { prompt }) => awaited.includes(paneOf(prompt.card) ?? document);
  const facts = JSON.stringify(describeFrame([...blocking, ...busy]), withinLimits);
  const over = Math.max(0, listed.length - MOST_PROMPTS);
  const telling = new Map(
    listed.slice(0, MOST_PROMPTS).map((entry) => [entry.id, describe(entry, isAwaited(entry))]),
  );
  const changed = [...telling].filter(([id, text]) => told.get(id) !== text).map(([, text]) => text);
  const removed = [...told.keys()].filter((id) => !telling.has(id));
  if (!changed.length && !removed.length && facts === frameFacts && over === unlisted) return;
  [told, frameFacts, unlisted] = [telling, facts, over];
  sequence++;
  tellPython(reportOf(changed, removed));
}

/** @param {string[]} requests @param {string[]} removed */
const reportOf = (requests, removed) =>
  `{"sequence":${sequence},"now":${performance.now()},"frame":${frameFacts},"unlisted":${unlisted},` +
  `"requests":[${requests.join(",")}],"removed":${JSON.stringify(removed)}}`;

/** Reads one prompt afresh. Returns null if it is no longer the one that was reported. @param {Entry} entry */
function recheck(entry) {
  absorb(observer.takeRecords());
  for (const part of [entry.prompt.key, entry.prompt.card]) touch(part);
  if (entry.prompt.fallback) for (const anchor of anchors.values()) dirty.add(anchor);
  if (dirty.size || frameChanged || hasSwitched()) refresh();
  return present.get(entry.prompt.key) === entry ? entry.prompt : null;
}
