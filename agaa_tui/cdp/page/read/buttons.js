// Prompts made of buttons. The structure says that there is a prompt; labels and headings then say which.

/** Kinds that stay on the page when the conversation goes on without an answer. */
const OUTDATED_BY_A_TURN = ["plan", "retry", "continue", "quota"];
const FIELD_TO_CHOOSE_IN = 'select,[role="combobox"]:not([contenteditable])';
const SAYS_ONCE = /\b(?:once|this (?:time|request)|one[ -]time)\b/i;

/** The control that speaks for a card. @param {Control[]} unsorted */
function leadOf(unsorted) {
  const controls = unsorted.toSorted((one, other) => Number(one.isPlain) - Number(other.isPlain));
  const once = controls.find((control) => control.group === "allow" && / once$/i.test(control.label));
  const ranked = [...PRIMARY, "wider", "quota", "yes", "", "reject", "no", "dismiss", "cancel"];
  return once ?? ranked.map((group) => controls.find((control) => control.group === group)).find(Boolean);
}

/** The kind of a prompt without a known heading, where its buttons and texts leave no doubt.
 * @param {Control} lead @param {Control[]} controls @param {Survey} card */
function kindByButtons(lead, controls, card) {
  const beside = (/** @type {string} */ group) => controls.some((other) => other.group === group);
  const { group } = lead;
  if (group === "proceed") return enclosing(lead.element, SELECT.plan) ? "plan" : "";
  if (group === "quota") return beside("dismiss") ? "quota" : "";
  if (group === "retry") return beside("quota") ? "quota" : "";
  if (!controls.some(isRefusal)) return "";
  if (group === "run") return "command";
  if (group === "accept") return kindOfAccept(lead, card);
  if (group === "confirm") return "permission";
  if (group !== "allow" && group !== "wider") return "";
  const lines = linesOf(card).filter((line) => !saysWaiting(line));
  if (showsShellPrompt(card)) return lines.length ? "permission" : "command";
  return isAboutATool(lead, controls, card) ? "mcp" : "permission";
}

/** @param {Control} lead @param {Control[]} controls @param {Survey} card */
function isAboutATool(lead, controls, card) {
  const wider = controls.filter((other) => other.group === "wider");
  const isToolRow = wider.length > 1 && lead.label.toLowerCase() === "allow";
  const isMarked = wider.some((other) => other.element.matches(SELECT.always));
  if (linesOf(card).some((line) => PATTERN.tool.test(line)) || isMarked) return toolOf(card) !== undefined;
  return (
    isToolRow && !linesOf(card).some((line) => QUESTION.test(line)) && card.codes.length > 0 && !!toolOf(card)
  );
}

/** @param {Survey} card */
const showsShellPrompt = (card) => card.commands.some((block) => readBlock(block).prompted);

/** Accept means a command or an edit only where the card shows nothing else. @param {Control} lead @param {Survey} card */
function kindOfAccept(lead, card) {
  const lines = linesOf(card).filter((line) => !saysWaiting(line));
  if (showsShellPrompt(withCommand(card))) return lines.length ? "" : "command";
  const question = lines.find((line) => QUESTION.test(line));
  if (question) return PATTERN.edit.test(question) ? "edit" : "";
  if (lines.some((line) => PATTERN.edit.test(line))) return "edit";
  const isList = / all$/i.test(lead.label) || card.fragments.every(isFileRow);
  return isList && fileNamesOf(card).length ? "edit" : "";
}

/** A command can stand just above the row that asks about it. @param {Survey} card */
function withCommand(card) {
  if (card.commands.length || card.codes.length || card.lines.some(commandInLine)) return card;
  const [ring] = surroundings(card.element);
  return ring && ring.lines.length === card.lines.length && showsShellPrompt(ring) ? ring : card;
}

/** @param {Control} lead @param {Control[]} controls @returns {Action[]} */
function buttonActions(lead, controls) {
  /** @type {Action[]} */
  const actions = [];
  const menu = controls.find((control) => control.group === "menu");
  if (isPrimary(lead))
    actions.push({ text: lead.label || profile.labels[lead.group][0], role: "once", press: lead.element });
  else if (menu) actions.push({ text: "Allow Once", role: "once", open: menu.element });
  for (const control of controls) {
    const { label, group, element } = control;
    if (!isReady(element) || actions.some(({ text }) => text === label)) continue;
    if (group === "wider") actions.push({ text: label || "Always Allow", role: "wider", press: element });
    else if (isRefusal(control) || isWayOut(control))
      actions.push({ text: label, role: "reject", press: element });
    else if (group === "yes" || (!group && !control.isPlain && couldAnswer(control))) {
      actions.push({ text: label, role: "other", press: element });
    }
  }
  return actions;
}

/** Whether a menu or a pressed button is set to something that may reach beyond this request.
 * @param {HTMLElement} chooser */
function mayWiden(chooser) {
  const value = chooser instanceof HTMLSelectElement ? textOf(chooser.selectedOptions[0]) : labelOf(chooser);
  // A menu such as "Always run" is a standing setting, which the button does not change.
  if (/^Always (?!allow)/i.test(value) || GROUP_OF.get(value.toLowerCase()) === "idle") return false;
  if (PATTERN.wider.test(`Allow ${value}`)) return true;
  // No known card has a field to choose in, so its value must say "once". Known cards do have other menus.
  return chooser.matches(FIELD_TO_CHOOSE_IN) && !SAYS_ONCE.test(value);
}

/** A ticked box such as "Don't ask again" turns any button into a wider grant. @param {Survey} card */
function doubtAboutScope(card) {
  const switches = all(card.element, 'input[type="checkbox"],[role="checkbox"],[role="switch"]');
  const choosers = all(card.element, `${FIELD_TO_CHOOSE_IN},[aria-haspopup],[aria-pressed="true"]`);
  return switches.some(isSelected) || choosers.some(mayWiden)
    ? "a setting on the card may approve more than this request"
    : "";
}

/** What a card of known buttons is about. Null if too little shows which kind it is.
 * @param {Control} lead @param {Control[]} controls @param {Survey} near
 * @returns {{facts: Partial<Facts> & {kind: string}, card: Survey} | null} */
function recognise(lead, controls, near) {
  const onlyInMenu = isRefusal(lead) && controls.some((control) => control.group === "menu");
  const found = findHeading(near, onlyInMenu ? "allow" : lead.group);
  const { known, heading = "", captured = "" } = found ?? {};
  const kind = known?.kind ?? kindByButtons(lead, controls, near);
  let card = found?.card ?? (["command", "permission"].includes(kind) ? withQuestion(near) : near);
  if (!kind) return null;
  const words = [card, ...surroundings(near.element).slice(0, 1)].flatMap(wordsOf);

  if (kind === "command" || (kind === "permission" && !known)) {
    card = withCommand(card);
    // Accept speaks of files, and only what is around it of a command: either reading could skip a check.
    if (lead.group === "accept" && card !== near && isAboutFiles(near)) return null;
    const shown = commandShownBy(card);
    // A code block in the chat has a Run button too, but no way to refuse.
    if (kind === "command" && !controls.some(isRefusal) && !shown.prompted) return null;
    if (
      kind === "command" &&
      !shown.text &&
      card.lines.some(({ text }) => text !== heading && !saysWaiting(text))
    )
      return null;
    const isAsked = card.lines.some(commandInLine);
    const isProven = kind === "command" && (known ? !known.free_form : isAsked || shown.prompted);
    const facts = commandFacts(card, shown, { isProven, isFreeForm: kind === "command", words });
    if (facts.kind === "command" || facts.outside_sandbox) return { facts: { ...facts, heading }, card };
    if (lead.group === "run" && !facts.kind) return null;
    const other = known && !facts.kind && isAboutATool(lead, controls, card) ? "mcp" : "permission";
    return { facts: { kind: other, heading, ...subjectOf(other, card, heading, "") }, card };
  }
  if (kind === "edit") card = withFileList(card);
  if (kind === "plan") card = survey(enclosing(lead.element, SELECT.plan) ?? card.element) ?? card;
  const isGrant = kind in SHAPE_OF && words.some((text) => PATTERN.sandbox.test(text.replace(captured, "")));
  const facts = { kind: isGrant ? "permission" : kind, heading, access: known?.access ?? undefined };
  return { facts: { ...facts, ...subjectOf(facts.kind, card, heading, captured) }, card };
}

/** Null if the card is not recognised, and "over" if it is known to wait for nothing.
 * @param {Control} lead @param {Control[]} controls @param {Survey} near @returns {Prompt | "over" | null} */
function readKnownButtons(lead, controls, near) {
  const twins = controls.filter((other) => isPrimary(other) && other.label === lead.label);
  const hasRival = twins.some((other) => other !== lead && other.isPlain === lead.isPlain);
  const recognised = hasRival ? null : recognise(lead, controls, near);
  if (!recognised) return null;
  const { card, facts: found } = recognised;
  const { kind } = found;
  const offered = kind === "plan" ? controls : [...new Set([...controls, ...card.controls])];
  const actions = kind === "quota" ? [] : buttonActions(lead, offered);
  const heading = found.heading || (linesOf(kind === "edit" ? near : card)[0] ?? "");
  const label = actions[0]?.role === "once" ? actions[0].text : kind === "quota" ? "" : lead.label;
  /** @type {Facts} */
  const facts = { label, subject: "", ...found, heading };
  const rest = linesOf(card)
    .map((line) => (line.startsWith(heading) ? line.slice(heading.length).trim() : line))
    .filter((line) => line && !saysWaiting(line));
  if (kind === "quota") facts.subject = [heading, ...rest].join("\n");
  if (kind === "retry" || kind === "plan") facts.subject = heading || label;
  if (kind === "mcp") facts.arguments = argumentsOf(card, [heading, facts.subject]);
  if (kind === "path" || kind === "url") facts.causes = waitingCommands(card);
  facts.detail = kind === "edit" ? "" : rest.filter((line) => !facts.subject.includes(line)).join("\n");
  facts.doubt ||= doubtAboutScope(card);

  const stands = kind === "plan" || (kind === "edit" && PATTERN.file_count.test(heading));
  const follows = kind === "edit" ? "" : whatFollows(card.element);
  if ((follows === "message" || follows === "turn") && chatBefore(card.element)) {
    if (OUTDATED_BY_A_TURN.includes(kind)) return "over";
    if (follows === "turn") facts.doubt ||= "the conversation has gone on since this was asked";
  }
  // An old plan keeps a disabled Proceed.
  if (kind === "plan" && !isEnabled(lead.element)) return "over";
  // The once button can come and go with the panel's width and its menu; the refusal stays.
  const key = ((kind === "url" && controls.find(isRefusal)) || lead).element;
  const shown = kind === "command" || facts.outside_sandbox ? commandShownBy(card).text : undefined;
  return {
    key,
    card: card.element,
    scope: card.scope,
    ready: isReady(lead.element),
    facts,
    actions,
    stands,
    shown,
  };
}

/** The prompt that the buttons of this part of the page make, if any. @type {(element: Element) => Prompt | null} */
const readButtonsOf = remembered((element) => {
  const near = /** @type {Survey} */ (survey(element));
  const isOwn = (/** @type {Control} */ control) => nearestCard(control.element)?.element === element;
  const inner = near.controls.filter((control) => couldAnswer(control) && !isOwn(control));
  const controls = near.controls.filter((control) => !inner.includes(control));
  const lead = leadOf(controls.filter(couldAnswer));
  if (!lead || !isShown(lead.element)) return null;
  const innerCards = inner.map((control) => nearestCard(control.element)?.element ?? element);
  // A stray label beside a real card must not take that card's heading.
  const holdsPrompt = innerCards.some(
    (card) => card !== element && holds(element, card) && readButtonsOf(card),
  );
  if (holdsPrompt && !(controls.some(isRefusal) && !isRefusal(lead))) return null;
  if (lead.group === "expand" && lead.element.closest('[aria-expanded="true"]')) return null;
  const asked = near.options.length > 1 ? readOptionsAround(near.options[0]) : null;
  if (asked) return asked;
  const known = holdsPrompt ? null : readKnownButtons(lead, controls, near);
  if (known) return known === "over" ? null : known;
  return readUnknownButtons(lead, controls, near);
});

/** @param {Element} element @returns {Prompt | null} */
function readButtonPrompt(element) {
  if (enclosing(element, NOT_A_CONTROL))
    return element.matches(LIST_ITEM) ? readListOfAnswers(element) : null;
  if (belongsToMarkedCard(element)) return null;
  const near = nearestCard(element);
  return near && readButtonsOf(near.element);
}
