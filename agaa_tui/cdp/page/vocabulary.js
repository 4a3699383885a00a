// The profile, compiled once.

/** What the user's profile holds that this browser cannot use. @type {string[]} */
const badSelectors = [];

/** @param {string} selector */
function isValidSelector(selector) {
  try {
    // Tried in a list, since an unclosed bracket passes alone and would swallow its neighbours.
    if (document.createElement("i").matches(`${selector},i`)) return true;
  } catch {}
  badSelectors.push(selector);
  return false;
}

/** @param {string} source */
function compiled(source) {
  try {
    return new RegExp(source, "i");
  } catch {
    badSelectors.push(source);
    return /(?!)/;
  }
}

/** @param {string[]} selectors */
const anyOf = (selectors) => selectors.join(",") || ":not(*)";

const SELECT = Object.fromEntries(
  Object.entries(profile.selectors).map(([name, list]) => [name, anyOf(list.filter(isValidSelector))]),
);
const PATTERN = Object.fromEntries(
  Object.entries(profile.patterns).map(([name, source]) => [name, compiled(source)]),
);
/** @type {KnownHeading[]} */
const HEADINGS = profile.headings.map((heading) => ({ ...heading, pattern: compiled(heading.pattern) }));

const ROOTS = [...profile.roots, { surface: "custom", selector: SELECT.root, not_titled: "", beside: false }];
const ANY_ROOT = anyOf(ROOTS.map((root) => root.selector));
const BUTTON = anyOf([SELECT.button, SELECT.retry, SELECT.proceed, SELECT.always]);
const CONTROL = anyOf([BUTTON, SELECT.clickable]);
/** What the agent or the user wrote. */
const CHAT = anyOf([SELECT.prose, SELECT.user_message]);
const CODE = "code,samp,tt";
const NOT_A_CONTROL = anyOf([SELECT.ignore, CHAT, SELECT.command, CODE]);
/** Known by test id, and so looked for in the whole of a document that has a root. */
const MARKED = anyOf([SELECT.card, SELECT.card_part, SELECT.subagent, SELECT.person_only]);
const BADGE = anyOf([SELECT.attention, SELECT.unread]);
const RADIO = 'input[type="radio"],[role="radio"]';
const LIST_ITEM = '[role="listbox"] [role="option"]';
const TEXT_BOX = 'textarea,input[type="text"],input:not([type])';

/** @param {string} text */
const tidy = (text) => text.replace(/\s+/g, " ").trim();

/** @param {string} text */
const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** @param {string} group */
const labelsOf = (group) => new Set(profile.labels[group].map((label) => tidy(label).toLowerCase()));

const ONCE_LABELS = labelsOf("once");
const SUBMIT_LABELS = labelsOf("submit");
const SKIP_LABELS = labelsOf("skip");
const ATTENTION_LABELS = labelsOf("attention");
const PROGRAMS = new Set([...labelsOf("programs")].flatMap((line) => line.split(" ")));

/** Groups that approve one prompt and no more. */
const PRIMARY = ["allow", "run", "accept", "confirm", "retry", "continue", "expand", "proceed"];

/** Later groups win, so a text listed twice gets its more cautious meaning. */
const GROUP_OF = new Map(
  ["idle", "yes", ...PRIMARY, "wider", "menu", "cancel", "dismiss", "no", "reject", "quota"].flatMap(
    (group) => [...labelsOf(group)].map((label) => /** @type {[string, string]} */ ([label, group])),
  ),
);

/** @param {string[]} labels */
const waitingPattern = (labels) =>
  compiled(
    labels
      .map((label) => `^\\s*${literally(label).replaceAll(" ", "\\s+")}`)
      .concat(profile.patterns.collapsed)
      .join("|"),
  );
const WAITING = waitingPattern([...labelsOf("waiting")]);
/** The first words alone, for a text that goes on in another node. */
const WAITING_START = waitingPattern([
  ...new Set([...labelsOf("waiting")].map((label) => label.split(" ")[0])),
]);
