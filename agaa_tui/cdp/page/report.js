// Giving prompts their ids, and telling Python what changed.

const LONGEST_TEXT = 20000;
const MOST_PROMPTS = 1000;
const MOST_CHOICES = 50;

const world = /** @type {Record<string, any>} */ (globalThis);
/** @type {Memory} */
const memory = (world.agaaMemory ??= {
  token: Math.random().toString(36).slice(2, 8),
  counter: 0,
  // We cannot tell when the user last typed before we came, only whether they ever did.
  lastInput: navigator.userActivation.hasBeenActive ? Date.now() : 0,
  entries: new WeakMap(),
});
/** @type {(payload: string) => void} */
const tellPython = world[setup.binding] ?? (() => {});
delete world[setup.binding];

/** Every prompt on the page, busy ones too, by its key element. @type {Map<Element, Entry>} */
let present = new Map();
/** What Python was last told of each listed prompt. @type {Map<string, string>} */
let told = new Map();
let conversation = "";
let frameFacts = "{}";
let unlisted = 0;
let sequence = 0;

/** A lone surrogate is not valid JSON for every reader. @param {string} text */
const wellFormed = (text) => text.replace(/\p{Surrogate}/gu, "\uFFFD");

/** @param {string} _ @param {unknown} value */
const withinLimits = (_, value) =>
  typeof value === "string"
    ? wellFormed(value.length > LONGEST_TEXT ? `${value.slice(0, LONGEST_TEXT)}…` : value)
    : value;

/** @param {Entry} entry */
function describe({ id, clicked, prompt }) {
  const choices = prompt.actions
    .slice(0, MOST_CHOICES)
    .map(({ text, role, takes_note }) => ({ text, role, takes_note }));
  const request = { id, conversation, clicked, choices, ...prompt.facts };
  if (request.subject.length > LONGEST_TEXT) request.doubt = "the text is too long to read";
  return JSON.stringify(request, withinLimits);
}

/** @param {Prompt} prompt */
const identityOf = ({ facts, variant }) =>
  [conversation, facts.kind, facts.folder, facts.causes?.[0], variant, facts.subject].join("\0");

/** The entry of a prompt: the same as long as its element and identity are. @param {Prompt} prompt */
function entryFor(prompt) {
  let entry = memory.entries.get(prompt.key);
  if (entry?.prompt === prompt && entry.description && !entry.stuck) return entry;
  const identity = identityOf(prompt);
  const revived = entry?.stuck && prompt.actions.every(({ press }) => !press || isReady(press));
  if (!entry || entry.identity !== identity || revived) {
    const id = `${setup.prefix}-${memory.token}-${++memory.counter}`;
    entry = { id, identity, clicked: false, answering: false, stuck: false, prompt, description: "" };
    memory.entries.set(prompt.key, entry);
  }
  entry.prompt = prompt;
  entry.description = describe(entry);
  return entry;
}

function readFrame() {
  const open = roots.length ? openConversation() : "";
  if (open !== conversation) for (const anchor of anchors.values()) dirty.add(anchor);
  conversation = open;
  const surface = roots.length ? surfaceOf(roots[0]) : "";
  const sidebar = roots.length ? readSidebar(open) : {};
  const facts = { title: document.title, surface, conversation, bad_selectors: badSelectors, ...sidebar };
  return JSON.stringify(facts, withinLimits);
}

function listedEntries() {
  const waiting = [...present.values()].filter(
    (entry) => entry.prompt.ready || entry.answering || entry.stuck,
  );
  const known = waiting.filter((entry) => !entry.prompt.fallback);
  const unexplained = waiting.findLast(
    ({ prompt }) => prompt.fallback && !known.some((entry) => explains(entry.prompt, prompt)),
  );
  // An Expand that has shown its prompt is done, even where its button stays.
  const open = known.filter((entry) => !(entry.clicked && entry.prompt.facts.kind === "expand"));
  return (open.length ? open : known).concat(unexplained ?? []);
}

/** Brings the entries up to date with the page, and reports any change. */
function refresh() {
  const facts = frameChanged ? readFrame() : frameFacts;
  frameChanged = false;
  reread();

  /** @type {Map<Element, Entry>} */
  const now = new Map();
  for (const { prompt } of anchors.values())
    if (prompt && !now.has(prompt.key)) now.set(prompt.key, entryFor(prompt));
  for (const [key, entry] of present) {
    // A clicked prompt that turns busy and comes back is the same one. Any other starts afresh.
    const kept = now.has(key) && (entry.prompt.ready || entry.clicked || entry.answering || entry.stuck);
    if (!kept && memory.entries.get(key) === entry) memory.entries.delete(key);
  }
  present = now;

  const listed = listedEntries();
  const over = Math.max(0, listed.length - MOST_PROMPTS);
  const telling = new Map(listed.slice(0, MOST_PROMPTS).map((entry) => [entry.id, entry.description]));
  const changed = [...telling].filter(([id, text]) => told.get(id) !== text).map(([, text]) => text);
  const removed = [...told.keys()].filter((id) => !telling.has(id));
  if (!changed.length && !removed.length && facts === frameFacts && over === unlisted) return;
  [told, frameFacts, unlisted] = [telling, facts, over];
  sequence++;
  tellPython(reportOf(changed, removed));
}

/** @param {string[]} requests @param {string[]} removed */
const reportOf = (requests, removed) =>
  `{"sequence":${sequence},"now":${Date.now()},"frame":${frameFacts},"unlisted":${unlisted},` +
  `"requests":[${requests.join(",")}],"removed":${JSON.stringify(removed)}}`;

/** Reads one prompt afresh. Returns null if it is no longer the one that was reported. @param {Entry} entry */
function recheck(entry) {
  absorb(observer.takeRecords());
  touch(entry.prompt.key);
  touch(entry.prompt.card);
  if (entry.prompt.fallback) for (const anchor of anchors.values()) dirty.add(anchor);
  frameChanged ||= openConversation() !== conversation;
  refresh();
  return present.get(entry.prompt.key) === entry ? entry.prompt : null;
}
