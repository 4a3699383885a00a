// What looks like a prompt and is not recognised. It is shown to a person, so that a waiting agent is never silent.

/** @param {Survey} card @param {Element} key @param {Action[]} actions @param {string} why @returns {Prompt} */
function unknownPrompt(card, key, actions, why) {
  const texts = textsOf(card).filter(({ text }) => !saysWaiting(text));
  const lines = linesOf(card);
  const heading = lines.find((line) => QUESTION.test(line)) ?? lines[0] ?? "";
  const subject = cardText(card) || actions.map(({ text }) => text).join(" / ");
  const doubt = card.options.length > 1 ? "" : doubtAboutScope(card);
  // The guard reads these, so that a held command is still named as one.
  const causes = [...texts.filter((text) => text.is_block).map(({ text }) => text), ...waitingCommands(card)];
  const facts = { kind: "unknown", label: "", heading, subject, unrecognised: why, texts, causes, doubt };
  return asTaught({ key, card: card.element, scope: card.scope, ready: true, facts, actions }, card);
}

/** @param {Control} lead @param {Control[]} controls @param {Survey} card */
function whyUnrecognised(lead, controls, card) {
  if (!isPrimary(lead) && lead.group !== "wider") return "None of its buttons is known to approve once.";
  if (!textsOf(card).length) return "It shows no text that says what it is about.";
  if (!controls.some(isRefusal) && ["run", "accept", "allow"].includes(lead.group)) {
    return `It has the button "${lead.label}", but no button that is known to reject.`;
  }
  return `Its text does not show what the button "${lead.label}" would do.`;
}

/** @param {Control} lead @param {Control[]} controls @param {Survey} near @returns {Prompt | null} */
function readUnknownButtons(lead, controls, near) {
  const headed = withQuestion(near);
  const ring = surroundings(near.element)[0];
  const isBelowItsBlock =
    headed === near && !near.commands.length && ring?.commands.length > 0 && !addsAnswers(near, ring);
  const card = isBelowItsBlock && controls.some(isRefusal) ? ring : withCommand(headed);
  const prompt = unknownPrompt(
    card,
    lead.element,
    plainActions(controls),
    whyUnrecognised(lead, controls, card),
  );
  if (prompt.facts.kind === "unknown" && !looksLikeAPrompt(controls, card)) {
    return mayHaveTakenOver(controls, card) ? { ...prompt, fallback: true } : null;
  }
  const answers = controls.filter(
    (control) => couldAnswer(control) && !isRefusal(control) && !isWayOut(control),
  );
  return { ...prompt, ready: !answers.length || answers.some(({ element }) => isReady(element)) };
}

/** A list box is usually a menu of settings. One that holds a yes and a no, or that answers a question in place of
 * the composer, is a prompt. @param {Element} item @returns {Prompt | null} */
function readListOfAnswers(item) {
  const list = /** @type {Element} */ (item.closest('[role="listbox"]'));
  const card = list.parentElement?.closest(NOT_A_CONTROL) || !isShown(list) ? null : nearestCard(list);
  if (!card || showsFinishedStep(card) || !["nothing", "below"].includes(whatFollows(list))) return null;
  const items = all(list, LIST_ITEM);
  if (items.length < 2 || items.length > MOST_ANSWERS) return null;
  const answers = items.map((element) => {
    const label = tidy(
      [...element.childNodes].map((part) => (part.nodeName === "KBD" ? "" : visibleText(part))).join(""),
    );
    return { element, label, group: groupOf(element, label), isPlain: false };
  });
  if (!hasYesAndNo(answers) && !(asksAQuestion(card) && !showsSign(SELECT.composer, list))) return null;
  return unknownPrompt(
    card,
    list,
    plainActions(answers),
    "Its answers are the items of a list, and not buttons.",
  );
}

/** A card for a person only, or one that stands in for a prompt that we cannot find.
 * @param {Element} element @param {{fallback: boolean}} options @returns {Prompt | null} */
function readUnrecognised(element, { fallback }) {
  const card = survey(element);
  const subject = card ? cardText(card) || textOf(element) : "A card that is too large to read";
  if (!subject && fallback) return null;
  const actions = card ? plainActions(card.controls) : [];
  const why = `The agent is waiting, but ${actions.length ? "these buttons are not known" : "no buttons were found"}.`;
  if (card && fallback && actions.length) return { ...unknownPrompt(card, element, actions, why), fallback };
  const heading = (card && linesOf(card)[0]) ?? "";
  const facts = { kind: "unknown", label: "", heading, subject, unrecognised: fallback ? why : "" };
  return { key: element, card: element, ready: true, facts, actions, fallback };
}

/** The buttons in a part that could answer something: no toggles, and none of a finished step. @param {Element} part */
const liveButtonsIn = (part) =>
  (survey(part)?.controls ?? []).filter((control) => {
    const card = couldAnswer(control) && isEnabled(control.element) ? nearestCard(control.element) : null;
    return card && !showsFinishedStep(card) && isShown(control.element);
  });

/** @param {Element} element */
const offersButtons = (element) => !survey(element)?.hasComposer && liveButtonsIn(element).length > 0;

/** The card that a waiting text is about: around it, or just beside it. @param {Element} marker */
function cardOfWaitingText(marker) {
  let node = /** @type {Element | null} */ (marker);
  for (
    let level = 0;
    node && level < MOST_LEVELS_TO_A_CARD && !holdsConversation(node);
    level++, node = parentOf(node)
  ) {
    const part = [node, node.previousElementSibling, node.nextElementSibling].find(
      (side) => side && offersButtons(side),
    );
    if (!part) continue;
    // The newest step of a part that may hold several.
    const card = nearestCard(/** @type {Control} */ (liveButtonsIn(part).at(-1)).element)?.element;
    const isChrome =
      card && survey(card)?.controls.every((control) => !couldAnswer(control) || control.isPlain);
    if (!isChrome) return card && holds(part, card) ? card : part;
  }
  return null;
}

/** @param {Element} marker @returns {Prompt | null} */
function readWaitingText(marker) {
  const card = cardOfWaitingText(marker);
  const step = card ? null : stepAround(marker, document.head ?? marker);
  const isTelling = step !== null && (step.commands.length > 0 || step.lines.some(commandInLine));
  const prompt = readUnrecognised(card ?? (isTelling ? step.element : marker), { fallback: true });
  if (prompt?.facts.kind === "unknown") prompt.facts.heading = textOf(marker);
  return prompt && { ...prompt, isTelling };
}

/** Whether one prompt accounts for another that is not recognised. @param {Prompt} other @param {Prompt} unknown */
function explains(other, unknown) {
  if (!sharePane(other.card, unknown.card)) return false;
  if (holds(other.card, unknown.card) && other.card !== unknown.card) return true;
  if (holds(unknown.card, other.key)) return Boolean(unknown.fallback) || other.facts.kind !== "unknown";
  if (!unknown.fallback || unknown.card.matches(SELECT.card)) return false;
  // The bar of changed files stays while the agent goes on, and says nothing of another card.
  return !other.stands || !(unknown.actions.length || unknown.isTelling);
}
