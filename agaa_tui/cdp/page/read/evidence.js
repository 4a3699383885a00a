// Whether buttons that we cannot name wait for an answer, or are only a part of the interface.

const MOST_ANSWERS = 5;
const LONGEST_ANSWER = 60;
const ALERT = '[role="alert"],[role="alertdialog"]';

/** @param {Survey} card */
const asksAQuestion = (card) => card.lines.some((line) => QUESTION.test(line.text));

/** @param {Survey} card @param {RegExp} pattern */
const hasLine = (card, pattern) => card.lines.some((line) => pattern.test(line.text));

/** @param {Control} control */
const saysYes = (control) => isPrimary(control) || control.group === "yes";

/** Also by their first words, as in "Run command" and "Reject command". @param {Control[]} controls */
function hasYesAndNo(controls) {
  const byFirstWord = controls.map((control) => ({
    ...control,
    group: control.group || (GROUP_OF.get(control.label.split(/[ ,]/)[0].toLowerCase()) ?? ""),
  }));
  return byFirstWord.some(saysYes) && byFirstWord.some(isRefusal);
}

/** The strongest evidence is tried first. @param {Control[]} controls @param {Survey} card */
function looksLikeAPrompt(controls, card) {
  // Expand is everywhere. It matters only beside a count of steps.
  const counts = hasLine(card, /^\d+ \p{L}+ \p{L}/u);
  const answers = controls.filter((each) => couldAnswer(each) && (each.group !== "expand" || counts));
  const decisive = answers.filter((control) => !isWayOut(control));
  if (!answers.length || (showsFinishedStep(card) && !answers.some(isRefusal))) return false;
  const canReject = answers.some((control) => control.group === "reject");
  if (canReject && controls.filter(({ label }) => label).length > 1) return true;

  const follows = whatFollows(card.element);
  if (hasLine(card, PATTERN.quiet) || (follows === "turn" && chatBefore(card.element))) return false;
  const asks = asksAQuestion(card);
  if (answers.length > 1 && decisive.length && (asks || answers.some(isRefusal))) return true;
  // Only icons, since the titles of past conversations can start with such words too.
  if (hasYesAndNo(answers.filter(({ element }) => !labelOf(element)))) return true;

  const isAlert = enclosing(card.element, ALERT) !== null;
  if ((["steps", "message"].includes(follows) && !isAlert) || (card.hasComposer && !asks)) return false;
  const heading = matchHeading(TELLING_HEADINGS, wordsOf(card))?.known;
  if (!decisive.length) return waitsWithOnlyAWayOut(controls, card, heading);
  const isButton = decisive.some((control) => !control.isPlain || control.group);
  if (heading && (isButton || decisive.length > 1)) return true;
  if (isButton && (asks || isAlert || hasLine(card, PATTERN.needs_answer))) return true;

  if (follows !== "nothing" || first(card.element, '[role="switch"]')) return false;
  return isAnOffer(decisive, controls, card) || answersProse(answers, card) || hasWholeShape(answers, card);
}

/** Cancel or Dismiss, and no button that we take for an answer. The step of a running command is such a card too,
 * and keeps its question. @param {Control[]} controls @param {Survey} card @param {KnownHeading | undefined} heading */
function waitsWithOnlyAWayOut(controls, card, heading) {
  if (heading) return ["retry", "quota", "continue"].includes(heading.kind);
  const hasOther = controls.some(({ group, isPlain, label }) => group === "idle" && !isPlain && label);
  return hasOther && asksAQuestion(card) && !card.lines.some(commandInLine);
}

/** One approval beside a second button. A code block's Run beside Copy is no offer.
 * @param {Control[]} decisive @param {Control[]} controls @param {Survey} card */
const isAnOffer = (decisive, controls, card) =>
  decisive.length === 1 &&
  saysYes(decisive[0]) &&
  card.lines.length > 0 &&
  !card.commands.length &&
  controls.filter(({ isPlain }) => !isPlain).length > 1;

/** Buttons directly under the agent's words. Suggested replies stand there too, but they offer no way to decline
 * and come only once the agent has finished. @param {Control[]} answers @param {Survey} card */
function answersProse(answers, card) {
  if (!card.prose.length || card.lines.length || card.commands.length) return false;
  const buttons = answers.filter(({ isPlain, group }) => !isPlain || group);
  const canDecline = buttons.some((each) => isWayOut(each) || SKIP_LABELS.has(each.label.toLowerCase()));
  if (buttons.length > 1 && canDecline) return true;
  return (buttons.length > 1 || buttons.some(saysYes)) && showsSign(SELECT.working, card.element);
}

/** With no word that we know, it takes the whole shape: a text, and then two or more buttons.
 * @param {Control[]} answers @param {Survey} card */
function hasWholeShape(answers, card) {
  const hasKnownLabel = answers.some((control) => control.group && !isWayOut(control));
  const standsInARow = (/** @type {Element} */ element) =>
    answers.some((other) => other.element !== element && other.element.parentNode === element.parentNode);
  const buttons = answers.filter(
    ({ element, group, isPlain }) =>
      group || !isPlain || (labelOf(element) && (hasKnownLabel || standsInARow(element))),
  );
  const isUnderWay = hasLine(card, PATTERN.carried_out);
  const isChoice = buttons.filter((control) => !isWayOut(control)).length > 1 || hasKnownLabel || !isUnderWay;
  const saysSomething =
    textsOf(card).some(({ text }) => text.replace(/\P{L}/gu, "").length > 4) || card.commands.length > 0;
  // A list of files or of past conversations is made of buttons too.
  const worded = buttons.filter(
    ({ label }) => label.length <= LONGEST_ANSWER && !/\d/.test(label) && fileNamesIn(label)[0] !== label,
  );
  return isChoice && saysSomething && worded.length > 1 && buttons.length <= MOST_ANSWERS;
}

/** While the user cannot type, even one button at the newest end may be what the agent waits for.
 * @param {Control[]} controls @param {Survey} card */
const mayHaveTakenOver = (controls, card) =>
  controls.some((each) => couldAnswer(each) && !isWayOut(each) && !each.isPlain && isReady(each.element)) &&
  hasLostComposer(rootOf(card.element)) &&
  !showsFinishedStep(card) &&
  !hasLine(card, PATTERN.quiet) &&
  ["nothing", "below"].includes(whatFollows(card.element));
