// The profile, compiled once.

/** @type {string[]} */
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

/** @param {string[]} selectors */
const anyOf = (selectors) => selectors.join(",") || ":not(*)";

const SELECT = Object.fromEntries(
  Object.entries(profile.selectors).map(([name, list]) => [name, anyOf(list.filter(isValidSelector))]),
);
const PATTERN = Object.fromEntries(
  Object.entries(profile.patterns).map(([name, source]) => [name, new RegExp(source, "i")]),
);
/** @type {Shape[]} */
const SHAPES = profile.shapes.map((shape) => ({ ...shape, heading: new RegExp(shape.heading, "i") }));

const ROOTS = [...profile.roots, { surface: "custom", selector: SELECT.root, not_titled: "" }];
const ANY_ROOT = anyOf(ROOTS.map((root) => root.selector));
const CONTROL = anyOf([SELECT.button, SELECT.retry, SELECT.proceed, SELECT.always]);
const NOT_A_CONTROL = anyOf([SELECT.ignore, SELECT.prose, SELECT.command, "code"]);
/** Known by test id, and so looked for in the whole of a document that has a root. */
const MARKED = anyOf([SELECT.card, SELECT.card_part, SELECT.subagent, SELECT.person_only]);

/** @param {string} text */
const tidy = (text) => text.replace(/\s+/g, " ").trim();

/** @param {string} group */
const labelsOf = (group) => new Set(profile.labels[group].map((label) => tidy(label).toLowerCase()));

const ONCE_LABELS = labelsOf("once");
const SUBMIT_LABELS = labelsOf("submit");
const SKIP_LABELS = labelsOf("skip");

/** Groups that approve one prompt and no more. */
const PRIMARY = ["allow", "run", "accept", "confirm", "retry", "continue", "expand", "proceed"];

/** Later groups win, so a text listed twice gets its more cautious meaning. */
const GROUP_OF = new Map(
  [...PRIMARY, "wider", "menu", "cancel", "dismiss", "reject", "quota"].flatMap((group) =>
    [...labelsOf(group)].map((label) => /** @type {[string, string]} */ ([label, group])),
  ),
);

/** @param {string[]} labels */
const waitingPattern = (labels) =>
  new RegExp(
    labels
      .map((label) => `^\\s*${label.replace(/[^\p{L}\p{N} ]/gu, "\\$&").replaceAll(" ", "\\s+")}`)
      .concat(profile.patterns.collapsed)
      .join("|"),
    "i",
  );
const WAITING = waitingPattern([...labelsOf("waiting")]);
/** The first words alone, for a text that goes on in another node. */
const WAITING_START = waitingPattern([
  ...new Set([...labelsOf("waiting")].map((label) => label.split(" ")[0])),
]);
