// What a card of options grants, where its parts mark it as a permission.

const BEING_EDITED = "you are editing it in the IDE";
const PERMISSION_PARTS = anyOf([
  ...[SELECT.subject, SELECT.title, SELECT.trigger],
  ...[SELECT.special_grant, SELECT.sandbox_warning, SELECT.inline_allow],
]);
const OPTION_HEADINGS = HEADINGS.filter((known) => known.options);

/** Half an edit must never run. @param {Element} box */
const isBeingEdited = (box) => "value" in box && memory.typed.get(box) === box.value;

/** Notes what the user may have typed before we came: the cursor is in a box, or the browser saw it change. */
function noteEarlierTyping() {
  for (const box of /** @type {HTMLTextAreaElement[]} */ (all(document, TEXT_BOX))) {
    const differs = box.defaultValue !== "" && box.defaultValue.replaceAll("\r", "") !== box.value;
    const isTouched = box === document.activeElement || differs || box.matches(":user-valid");
    if (isTouched && box.value) memory.typed.set(box, box.value);
  }
}

/** The command that brought a card up: as written, and without a caption. @param {Element} trigger */
function readingsOfCause(trigger) {
  const text = trimBlanks(exactText((first(trigger, "pre,code") ?? trigger).childNodes));
  return [text, text.replace(/^(?:[\p{L} ]+[:：]\s*)?(?:\$ )?/u, "")];
}

/** The subject in the card's editor, or in the blocks that mirror it. @param {Survey} card @returns {Reading} */
function subjectShownBy(card) {
  const editor = first(card.element, SELECT.subject);
  const blocks = card.commands.filter((block) => !block.closest(SELECT.trigger));
  if (!editor) return commandShownBy({ ...card, commands: blocks, codes: blocks.length ? [] : card.codes });
  const shown = readBlock(first(editor, TEXT_BOX) ?? editor);
  return isBeingEdited(first(editor, TEXT_BOX) ?? editor) ? { ...shown, doubt: BEING_EDITED } : shown;
}

/** A command card's other blocks can only be copies of its command. @param {Reading} shown @param {Survey} card */
function withMirrors(shown, card) {
  if (shown.doubt === BEING_EDITED || !first(card.element, SELECT.subject)) return shown;
  const blocks = card.commands.filter((block) => !block.closest(SELECT.trigger));
  // A mirror holds the bare text, in which nothing is a folder or a sign.
  const copies = blocks.filter((block) => evenlySpaced(block.textContent ?? "") !== evenlySpaced(shown.text));
  const whole = copies.map(readBlock).reduce(longerOf, shown);
  return whole.doubt === CONTRADICTED ? { ...shown, doubt: SEVERAL_COMMANDS } : whole;
}

/** Another tool's hook adds its reason to a card that it forces, and disables the lasting grants.
 * @param {Element} card @param {string[]} notes */
function isForcedByAHook(card, notes) {
  const lasting = optionsOf(card).filter(({ text }) => /\balways\b/i.test(text));
  const hasReason = notes.some((note) => !PATTERN.sandbox.test(note));
  return hasReason && lasting.length > 0 && !lasting.some(({ input }) => isEnabled(input));
}

/** @param {Omit<Prompt, "facts">} prompt @param {Survey} body @param {string} heading @returns {Prompt} */
function readPermission(prompt, body, heading) {
  const { card } = prompt;
  const shown = subjectShownBy(body);
  const trigger = first(card, SELECT.trigger);
  const headings = [heading, textOf(first(card, SELECT.heading))];
  const notes = linesOf(body).filter(
    (line) => !line.includes(heading) && line !== shown.text && !saysWaiting(line),
  );
  const remarks = notes.filter((line) => !trigger || !textOf(trigger).includes(line));
  const { known, captured = "" } =
    matchHeading(
      CAUTIOUS_HEADINGS.filter((each) => each.options),
      remarks,
    ) ??
    matchHeading(OPTION_HEADINGS, headings) ??
    {};
  const isGrant = all(card, SELECT.special_grant).some(isShown) || isForcedByAHook(card, remarks);
  const causes = trigger ? readingsOfCause(trigger) : [];
  const subject = shown.text || captured;
  const evidence = {
    isProven: known?.kind === "command" && !known.free_form,
    isFreeForm: known !== undefined,
    words: [heading, ...remarks],
    isWarned: all(card, SELECT.sandbox_warning).some(isShown),
  };
  // `/bin/rm build` could be a path, until its step shows that it is about to run.
  const isRun = /\s/.test(subject) && waitingCommands(body).includes(subject);
  const isOfItsShape =
    known && known.kind in SHAPE_OF && !isRun && (!subject || SHAPE_OF[known.kind].test(subject));

  /** @type {Facts} */
  const facts = { kind: "permission", label: "Allow", heading, subject, causes, doubt: shown.doubt };
  if (isGrant || (known && CAUTIOUS_KINDS.includes(known.kind))) {
    if (isPlainlyACommand(subject)) facts.subject = wholeCommand(shown, body).facts.subject;
  } else if (known && known.kind !== "command" && (isOfItsShape || !(known.kind in SHAPE_OF))) {
    const isWarned = evidence.isWarned || evidence.words.some((text) => PATTERN.sandbox.test(text));
    Object.assign(facts, { kind: isWarned ? "permission" : known.kind, access: known.access ?? undefined });
    facts.doubt ||= isOfItsShape ? doubtAbout(known.kind, subject) : "";
    if (known.kind === "mcp") facts.arguments = argumentsOf(body, [heading, subject]);
    else if (!trigger) facts.causes = waitingCommands(body);
  } else {
    const command = commandFacts(body, withMirrors(shown, body), evidence);
    if (command.kind)
      Object.assign(facts, command, { label: "Run", causes: trigger ? causes : command.causes });
    if (command.kind && trigger && !causes.map(tidy).includes(tidy(facts.subject))) {
      facts.doubt ||= "the card names another command as its cause";
    }
    if (facts.kind === "permission" && !facts.outside_sandbox) facts.label = "Allow";
    facts.maybe_command = known?.free_form && !command.kind;
    if (!known && !command.kind) {
      Object.assign(facts, { unrecognised: "Its heading is not known, so it is not clear what it grants." });
      facts.texts = textsOf(body);
    }
  }
  const detail = [...new Set([...notes, ...causes.slice(0, notes.length ? 0 : 1)])].join("\n");
  if (facts.kind === "permission") facts.subject ||= detail || heading;
  facts.detail = facts.subject === detail ? "" : detail;
  return asTaught({ ...prompt, facts, variant: heading, shown: shown.text }, body);
}

/** @param {HTMLElement} approve @returns {Prompt | null} */
function readSubagent(approve) {
  const card = nearestCard(approve);
  if (!card) return null;
  const deny = first(card.element, SELECT.deny);
  /** @type {Action[]} */
  const actions = [{ text: labelOf(approve) || "Approve", role: "once", press: approve }];
  if (deny) actions.push({ text: labelOf(deny) || "Deny", role: "reject", press: deny });
  const facts = {
    kind: "permission",
    label: "Allow",
    heading: linesOf(card)[0] ?? "",
    subject: cardText(card),
  };
  return { key: approve, card: card.element, ready: isReady(approve), facts, actions };
}
