// The command that a card is about: all of it, from the card and from the step that waits for it.

const CONTRADICTED = "the card and its step in the conversation show different commands";
const SEVERAL_COMMANDS = "the card shows more than one command";
const SHELL_SYNTAX = /^(?:\.{1,2}[\\/]\S+ +\S|[A-Z_]\w*=\S* +\S|\$\w[\w:]* ?= ?\S|& +\S)/;
const SCRIPT = /^\.[\\/](?:[\w.-]+[\\/])*[\w-]+(?:\.(?:sh|py|js|rb|pl|ps1|bat|cmd|exe))?$/;
const CMDLET = /^(?:Get|Set|New|Remove|Copy|Move|Test|Invoke|Start|Stop|Select|Write)-[A-Z]/;

/** Whether a text could only be a command line. A lone name, host or path is none, and nor is a phrase.
 * @param {string} text @param {boolean} [isAnnounced] Whether the heading speaks of running something. */
function isPlainlyACommand(text, isAnnounced = false) {
  const [program, ...rest] = text.trim().split(/\s+/);
  if (
    PROGRAMS.has(program.replace(/\.exe$/i, "")) ||
    [SHELL_SYNTAX, SCRIPT, CMDLET].some((form) => form.test(text))
  )
    return true;
  if (!rest.length) return false;
  if (/^[~/]|^[A-Za-z]:\\|^[\w.-]+[\\/]/.test(program))
    return rest.some((word) => /^--?\w|^(?:&&|\|\|?)$/.test(word));
  if (!/^[a-z][\w.+-]*$/.test(program) || /\.(?!sh$|exe$|py$|cmd$|bat$)[a-z]+$/.test(program)) return false;
  return isAnnounced || rest.some((word) => /^--?\w|^(?:&&|\|\|?)$|^[.~]{1,2}[\\/]|^\w+=/.test(word));
}

/** @param {string} text */
const evenlySpaced = (text) =>
  text
    .replace(/[ \t\r\u00a0\u200b]+/g, " ")
    .replace(/ ?\n\s*/g, "\n")
    .trim();

/** Whether one text is a lesser extent of another: its start, one of its commands, or a cut copy.
 * @param {string} part @param {string} whole */
function isExtentOf(part, whole) {
  if (tidy(evenlySpaced(part)) === tidy(evenlySpaced(whole))) return true;
  const [start, ...later] = tidy(part).split(/ ?(?:…|\.\.\.$) ?/);
  if (later.length) return tidy(whole).startsWith(start) && tidy(whole).endsWith(later.at(-1) ?? "");
  const short = evenlySpaced(part);
  const [, ...after] = `\n${evenlySpaced(whole)}`.split(short);
  let before = `\n${evenlySpaced(whole)}`.split(short, 1)[0];
  for (const rest of short ? after : []) {
    if (/[\n;&|(] ?$/.test(before) && /^(?:$|[\s;&|)<>])/.test(rest)) return true;
    before = rest;
  }
  return !short;
}

/** @param {Reading} one @param {Reading} other */
const agree = (one, other) => isExtentOf(one.text, other.text) || isExtentOf(other.text, one.text);

/** The fuller of two readings of one command, in doubt if they are not of one. @param {Reading} one @param {Reading} other
 * @returns {Reading} */
function longerOf(one, other) {
  /** @param {Reading} reading */
  const extent = ({ text, doubt }) =>
    tidy(evenlySpaced(text)).length + text.split("\n").length / 1e6 - (doubt === CUT_SHORT ? 3 : 0);
  const [longer, shorter] = extent(other) > extent(one) ? [other, one] : [one, other];
  const leftOver = shorter.doubt === CUT_SHORT ? "" : shorter.doubt;
  return {
    text: longer.text,
    folder: one.folder || other.folder,
    prompted: one.prompted || other.prompted,
    doubt: agree(one, other) ? longer.doubt || leftOver : CONTRADICTED,
  };
}

/** Whether a card offers to show more than it does. @param {Survey} card @param {boolean} [isAnswered] Has answers. */
const isFolded = (card, isAnswered = true) =>
  card.lines.some((line) => !commandInLine(line) && PATTERN.fold.test(line.text)) ||
  card.controls.some(
    (control) =>
      (PATTERN.fold.test(control.label) && !control.element.matches("[aria-haspopup]")) ||
      (isAnswered && !control.group && unfolds(control.label)) ||
      (isAnswered && control.group === "idle" && !control.isPlain && isClosedFold(control.element)),
  ) ||
  (isAnswered && first(card.element, "details:not([open])") !== null);

/** @param {Element} button */
const isClosedFold = (button) => button.ariaExpanded === "false" && !button.hasAttribute("aria-haspopup");

/** Whether a line of plain text is a command, or the rest of one, that a reading lacks.
 * @param {Line} line @param {Reading} reading */
const isLeftOut = ({ text }, reading) =>
  (/^(?:&&|\|\|?|;) ?\S/.test(text) || (text.includes(" ") && PROGRAMS.has(text.split(" ")[0]))) &&
  !tidy(reading.text).includes(text);

/** The command that a card of buttons shows, in a block or in its question. @param {Survey} card @returns {Reading} */
function commandShownBy(card) {
  const asked = card.lines.map(commandInLine).filter((reading) => reading !== null);
  const written = [...card.commands, ...card.boxes.filter((box) => box.value && !box.placeholder)];
  const codes = card.codes.filter((code) => !asked.some(({ text }) => tidy(text).includes(textOf(code))));
  const isAside = (/** @type {Reading} */ { text }) => isFolder(text) || PATTERN.language.test(text);
  // Beside a block, a word in code style is only a word, unless it is a command too.
  const beside = codes
    .map(readBlock)
    .filter((code) => !written.length || isAside(code) || isPlainlyACommand(code.text));
  const blocks = [
    ...new Map([...written.map(readBlock), ...beside].map((each) => [each.text, each])).values(),
  ];
  const proper = blocks.filter((block) => !isAside(block) || block.prompted);
  const isClear = proper.length
    ? proper.every((block) => block.prompted || isPlainlyACommand(block.text))
    : asked.length;
  const commands = isClear ? proper : blocks;
  const folder = blocks.find((block) => !commands.includes(block) && isFolder(block.text))?.text ?? "";

  const [longest] = commands.toSorted((one, other) => other.text.length - one.text.length);
  const quotes = commands.filter((each) => beside.includes(each) && isExtentOf(each.text, longest.text));
  const distinct = commands.filter((each) => each === longest || !quotes.includes(each));
  let reading = distinct[0] ?? asked[0] ?? asWritten("");
  if (distinct.length > 1) {
    reading = asWritten(distinct.map(({ text }) => text).join("\n"), SEVERAL_COMMANDS);
  } else reading = asked.reduce(longerOf, reading);
  if (card.lines.some((line) => isLeftOut(line, reading))) reading = { ...reading, doubt: SEVERAL_COMMANDS };
  if (written.some(isBeingEdited)) reading = { ...reading, doubt: BEING_EDITED };
  else if (showsFinishedStep(card))
    reading = { ...reading, doubt: "the text may belong to a step that has already run" };
  else if (!written.every(isShown)) reading = { ...reading, doubt: reading.doubt || FOLDED };
  return { ...reading, folder: reading.folder || folder };
}

/** @param {Step} step */
const commandOf = (step) => /** @type {Reading} */ (step.command);

/** The steps whose command a card could be showing. A card of buttons shows all of its command, so a step with
 * that very text is the one. A card of options may show only a part.
 * @param {Step[]} steps @param {Reading} shown @param {Survey} card */
function fittingSteps(steps, shown, card) {
  const fitting = steps.filter((step) => agree(shown, commandOf(step)));
  const exact = fitting.filter((step) => step.isSure && tidy(commandOf(step).text) === tidy(shown.text));
  return exact.length && !card.options.length ? exact : fitting;
}

/** A card's command together with its waiting step's. It is `confirmed` if that step is known to run it.
 * @param {Reading} shown @param {Survey} card */
function wholeCommand(shown, card) {
  const steps = waitingSteps(card.element).filter((step) => step.command && (step.isCommand || step.isSure));
  const fitting = fittingSteps(steps, shown, card);
  const witnesses = fitting.length ? fitting : steps.filter((step) => step.isSure);
  const candidates = new Set(fitting.filter((step) => step.isSure).map((step) => tidy(commandOf(step).text)));
  let reading = witnesses.map(commandOf).reduce(longerOf, shown);
  // A card may ask about any one command of a line, but the user's own edit replaces the line.
  if (shown.doubt === BEING_EDITED) reading = shown;
  else if (reading.doubt === CONTRADICTED && !fitting.length) reading = { ...reading, text: shown.text };
  else if (candidates.size > 1) reading = { ...reading, doubt: "several waiting commands fit the card" };
  const doubt = reading.text ? reading.doubt || (isFolded(card) ? FOLDED : "") : "the card shows no command";
  const causes = fitting.length ? [] : witnesses.map((step) => commandOf(step).text);
  return {
    facts: { subject: reading.text, folder: reading.folder, doubt, causes },
    confirmed: fitting.some((step) => step.isCommand),
    parts: witnesses.map((step) => step.part),
  };
}

/** The command that a path or a site is wanted for, if one step waits to run one. @param {Survey} card */
function waitingCommands(card) {
  const steps = waitingSteps(card.element).filter((step) => step.isCommand && step.isSure);
  return steps.length === 1 && steps[0].command ? [steps[0].command.text] : [];
}

/** The facts of a card that may be about a command. Its kind is empty where nothing shows that it is.
 * @param {Survey} card @param {Reading} shown
 * @param {{isProven: boolean, isFreeForm: boolean, words: string[], isWarned?: boolean}} evidence
 * @returns {Partial<Facts> & {kind: string}} */
function commandFacts(card, shown, { isProven, isFreeForm, words, isWarned = false }) {
  const whole = wholeCommand(shown, card);
  const stepWords = whole.parts.flatMap(wordsOf);
  // A card can draw its own remarks like prose.
  const remarks = [...words, ...stepWords, ...(isBoundary(card.element) ? [] : card.prose.map(textOf))];
  // A tooltip may repeat the command, whose own words are no warning.
  const quote = PATTERN.sandbox.test(shown.text) ? tidy(shown.text) : "";
  const asides = [card, ...whole.parts]
    .flatMap(({ element }) => asidesOf(element))
    .map((text) => text.replaceAll(quote, ""));
  const warning = [...remarks, ...asides].find((text) => PATTERN.sandbox.test(text));
  const isAnnounced = words.some((text) => PATTERN.running.test(text));
  const looksLikeOne = whole.confirmed || shown.prompted || isPlainlyACommand(shown.text, isAnnounced);
  if (matchHeading(CAUTIOUS_HEADINGS, stepWords)) return { ...whole.facts, kind: "permission" };
  if (warning || isWarned) {
    const isCommand = isProven || isWarned || looksLikeOne || PATTERN.running.test(warning ?? "");
    return { ...whole.facts, kind: "permission", outside_sandbox: isCommand && whole.facts.subject !== "" };
  }
  if (remarks.some((text) => PATTERN.warning.test(text))) {
    whole.facts.doubt ||= "the card carries a warning";
  }
  return { ...whole.facts, kind: isProven || (isFreeForm && looksLikeOne) ? "command" : "" };
}
