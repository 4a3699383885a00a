// Finding the heading that says what a card asks.

const CAUTIOUS_KINDS = ["permission", "quota"];
const CAUTIOUS_HEADINGS = HEADINGS.filter(({ kind }) => CAUTIOUS_KINDS.includes(kind));
const TELLING_HEADINGS = HEADINGS.filter((known) => !known.free_form);
const COMMAND_HEADINGS = HEADINGS.filter(({ kind, free_form }) => kind === "command" && !free_form);

/** @param {KnownHeading[]} headings @param {string[]} texts */
function matchHeading(headings, texts) {
  for (const known of headings) {
    for (const text of texts) {
      const match = text.length < LONGEST_HEADING && known.pattern.exec(text);
      if (match) return { known, heading: text, captured: match[1] ?? "" };
    }
  }
  return null;
}

/** The command in a line `Run <command>?`, with its line breaks. @param {Line} line @returns {Reading | null} */
function commandInLine({ text, parts }) {
  if (!QUESTION.test(text) || !PATTERN.asks_to_run.test(text) || matchHeading(COMMAND_HEADINGS, [text]))
    return null;
  const written = trimBlanks(trimBlanks(parts.join("").replace(PATTERN.asks_to_run, "")).slice(0, -1));
  const rest = parts.length > 2 ? parts[0].replace(PATTERN.asks_to_run, "") : "some";
  const isSetApart = !rest.trim() && QUESTION.test(tidy(parts.at(-1) ?? "")[0]);
  if (isSetApart) return asWritten(trimBlanks(parts.slice(1, -1).join("")));
  return isPlainlyACommand(written) && !PATTERN.sandbox.test(written) ? asWritten(written) : null;
}

/** What a card says in its own words, and so without a command that may repeat any of them. @param {Survey} card */
function wordsOf(card) {
  const quoting = card.lines.filter(commandInLine);
  const quoted = quoting.flatMap((line) => line.parts.map(tidy));
  const lines = card.lines.filter((line) => !quoting.includes(line)).map((line) => line.text);
  const warnings = captionsOf(card).filter((label) => PATTERN.sandbox.test(label));
  return [...new Set([...lines, ...card.fragments.filter((text) => !quoted.includes(text)), ...warnings])];
}

/** The card's heading. One further out counts if it calls for caution, or plainly heads the card.
 * @param {Survey} card @param {string} group @returns {Heading | null} */
function findHeading(card, group) {
  const headings = HEADINGS.filter((known) => known.buttons.includes(group));
  const rings = surroundings(card.element);
  const cautious = headings.filter((known) => CAUTIOUS_HEADINGS.includes(known));
  for (const part of [card, ...rings]) {
    const match = matchHeading(cautious, wordsOf(part));
    if (match) return { ...match, card: part };
  }
  const near = matchHeading(headings, wordsOf(card));
  if (near) return { ...near, card };
  if (card.lines.some((line) => QUESTION.test(line.text))) return null;
  const distant = headings.filter((known) => !known.adjacent);
  const wrapped = rings.filter((ring) => !ring.lines[0]?.block.matches("p,li"));
  for (const whole of [...wrapped, ...withLooseParts(card)]) {
    const far = matchHeading(distant, linesOf(whole).slice(0, 1));
    if (far) return { ...far, card: whole };
  }
  return null;
}

/** The card with its question, where that stands further out than its answers. @param {Survey} card */
function withQuestion(card) {
  const asks = (/** @type {string[]} */ lines) =>
    lines.some((line) => QUESTION.test(line) || PATTERN.sandbox.test(line)) ||
    matchHeading(TELLING_HEADINGS, lines);
  if (asks(linesOf(card))) return card;
  const rings = surroundings(card.element).filter((ring) => answersIn(ring) === answersIn(card));
  // Buttons with no text at all may also take it from a box before them.
  const isText = (/** @type {Element} */ part) =>
    isPhrase(part) || (!card.hasText && !surveyIfUnfinished(part)?.prose.length);
  return [...rings, ...withLooseParts(card, isText)].find((part) => asks(linesOf(part).slice(0, 1))) ?? card;
}
