// Cards of options with a way to submit: the radio card, the inline cards, and whatever is built like them.

const OPTION_LETTER = /^[\dA-Z][.)]?$/;

/** @param {Element} card @param {string} selector @param {Set<string>} labels */
function cardButton(card, selector, labels) {
  const marked = all(card, selector).filter(isShown);
  if (marked.length) return marked.find(isEnabled) ?? marked[0];
  return survey(card)?.controls.find(({ label }) => labels.has(label.toLowerCase()))?.element;
}

/** @param {Element} card */
const submitOf = (card) => cardButton(card, SELECT.submit, SUBMIT_LABELS);

/** The card around an option where it has no test id: options, buttons and a heading. */
const unmarkedCardOf = remembered((part) => {
  /** @type {Survey | null} */
  let card = null;
  let node = parentOf(part);
  for (let level = 0; node && level < MOST_LEVELS_TO_A_CARD; level++, node = parentOf(node)) {
    /** @type {boolean} */
    const hasButtons = card !== null && card.controls.some(couldAnswer);
    /** @type {Survey | null} */
    const around = node === document.body ? null : hasButtons ? surveyIfUnfinished(node) : survey(node);
    if (!around || (card && (isBoundary(node) || around.hasComposer))) break;
    if (card && hasButtons && around.options.length > card.options.length) break;
    if (!around.options.length) continue;
    const isWhole = card && hasButtons && headingOf(card.element);
    // A permission's subject can stand outside the form that holds its options.
    if (isWhole && !first(node, SELECT.subject)) continue;
    card = around;
    if (card.controls.some(couldAnswer) && headingOf(node) && first(node, SELECT.subject)) break;
  }
  return card?.element ?? null;
});

/** @param {Element} element */
function belongsToMarkedCard(element) {
  if (enclosing(element, `${SELECT.person_only},${SELECT.closed_card},${SELECT.option}`)) return true;
  if (element.matches(`${SELECT.subagent},${SELECT.deny}`)) return true;
  const card = enclosing(element, SELECT.card);
  return card !== null && first(card, `${SELECT.submit},${SELECT.option}`) !== null;
}

/** The card without the texts of its options. */
const bodyOf = remembered((element) => {
  const card = survey(element);
  if (!card) return null;
  const rows = optionsOf(element).map((option) => option.row);
  const lines = card.lines.filter((line) => !rows.some((row) => row.contains(line.block)));
  const boxes = card.boxes.filter((box) => !rows.some((row) => row.contains(box)));
  const fragments = card.fragments.filter((text) => lines.some((line) => line.text.includes(text)));
  return { ...card, lines, boxes, fragments };
});

/** @param {Element} card */
function headingOf(card) {
  const marked = first(card, SELECT.title) ?? first(card, SELECT.heading);
  if (marked) return tidy(visibleText(marked));
  const lines = bodyOf(card)?.lines ?? [];
  // The model writes the heading, so the card may draw it like prose.
  const [written, ...more] = isBoundary(card) ? [] : (survey(card)?.prose ?? []);
  const asked =
    written && !more.length && QUESTION.test(textOf(written)) ? tidy(exactText([written])) : undefined;
  return lines.find((line) => QUESTION.test(line.text))?.text ?? asked ?? lines[0]?.text ?? "";
}

/** @param {Element} option */
const isSelected = (option) =>
  option instanceof HTMLInputElement ? option.checked : option.getAttribute("aria-checked") === "true";

/** The card's options: what to click for each, and its text. */
const optionsOf = remembered((card) => {
  const innermost = all(card, SELECT.option).filter((option) => !first(option, SELECT.option));
  const inputs = innermost.map((option) => (option instanceof HTMLLabelElement && option.control) || option);
  return [...new Set(inputs)].map((input, index) => {
    const row = input instanceof HTMLInputElement ? labelFor(input, card) : input;
    const note = first(row, TEXT_BOX);
    const marked = first(row, SELECT.option_text);
    const badges = [String(index + 1), String.fromCharCode(65 + index)];
    const words = marked ? textOf(marked) : tidy(optionWords(row, badges));
    const text = words || note?.getAttribute("placeholder") || textOf(row) || tidy(input.ariaLabel ?? "");
    return { input, row, text, writeIn: input.matches(SELECT.write_in) || note !== null };
  });
});

/** Not by `labels`, which searches the whole document. @param {HTMLInputElement} input @param {Element} card */
function labelFor(input, card) {
  const label =
    input.closest("label") ?? all(card, "label[for]").find((each) => each.getAttribute("for") === input.id);
  if (label) return label;
  let row = /** @type {HTMLElement} */ (input);
  while (!textOf(row) && row.parentElement && all(row.parentElement, "input").length === 1)
    row = row.parentElement;
  return textOf(row) ? row : /** @type {HTMLElement} */ (input.nextElementSibling ?? input);
}

/** An option's text without the digit or letter of its shortcut. @param {Node} node @param {string[]} badges
 * @returns {string} */
function optionWords(node, badges) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const text = node.firstElementChild ? "" : textOf(node);
  const isBadge = /^\d$/.test(text) || (OPTION_LETTER.test(text) && badges.includes(text[0]));
  if (isBadge || node.matches(SELECT.option_badge) || isPicture(node)) return "";
  return [...node.childNodes].map((child) => optionWords(child, badges)).join("");
}

/** Whether a button approves only this request. Its label can follow the scope that is picked. @param {Element} button */
function approvesOnce(button) {
  const label = labelOf(button).toLowerCase();
  return ONCE_LABELS.has(label) || ["allow", "run"].includes(groupOf(button, label));
}

/** @param {Element} card @param {HTMLElement} submit @param {"permission" | "question" | "unknown"} form
 * @returns {Action[]} */
function optionActions(card, submit, form) {
  const options = optionsOf(card);
  /** @type {Action[]} */
  const actions = options
    .filter(({ input }) => isEnabled(input))
    .map(({ input, text, writeIn }) => {
      /** @type {Action["role"]} */
      let role = writeIn ? "write_in" : "option";
      if (form !== "question" && (writeIn || PATTERN.refusal.test(text))) role = "reject";
      else if (form === "permission") role = ONCE_LABELS.has(text.toLowerCase()) ? "once" : "wider";
      else if (form === "unknown") role = "other";
      const name = text || (form === "question" ? "Other" : "No");
      return { text: name, role, takes_note: writeIn, pick: input, press: submit };
    });
  if (!options.length && form === "permission") {
    actions.push({
      text: labelOf(submit) || "Allow",
      role: approvesOnce(submit) ? "once" : "wider",
      press: submit,
    });
  } else if (form === "question" && noteBoxOf(card) && !options.some((option) => option.writeIn)) {
    actions.push({ text: "Other", role: "write_in", takes_note: true, press: submit });
  }
  const deny = first(card, SELECT.deny) ?? survey(card)?.controls.find(isRefusal)?.element;
  const takes_note =
    form === "permission" && !options.some((option) => option.writeIn) && !!first(card, SELECT.note);
  if (deny) actions.push({ text: labelOf(deny) || "Deny", role: "reject", takes_note, press: deny });
  const skip = cardButton(card, SELECT.skip, SKIP_LABELS);
  if (skip)
    actions.push({
      text: labelOf(skip) || "Skip",
      role: form === "question" ? "reject" : "other",
      press: skip,
    });
  return actions;
}

/** @param {Element} card */
function noteBoxOf(card) {
  const boxes = /** @type {HTMLTextAreaElement[]} */ (
    all(card, TEXT_BOX).filter((box) => !box.matches(SELECT.subject))
  );
  const marked = first(card, SELECT.note);
  const inner = marked && (marked.matches(TEXT_BOX) ? marked : first(marked, TEXT_BOX));
  const inOption = boxes.find((box) => optionsOf(card).some(({ row }) => row.contains(box)));
  const blank = boxes.find((box) => !box.value || box.placeholder || isBeingEdited(box));
  return /** @type {HTMLTextAreaElement | null} */ (inner ?? inOption ?? blank ?? null);
}

/** Options whose Submit we cannot name. Each choice says which button it goes on to press.
 * @param {Element} card @param {Control[]} buttons @returns {Action[]} */
function guessedActions(card, buttons) {
  const senders = buttons.filter((button) => !isRefusal(button) && !isWayOut(button));
  const options = optionsOf(card).filter(({ input }) => isEnabled(input));
  if (!senders.length) return options.map(({ text, input }) => ({ text, role: "other", press: input }));
  return senders.flatMap(({ element, label }) =>
    optionActions(card, element, "unknown")
      .filter((action) => action.pick)
      .map((action) => ({ ...action, text: senders.length > 1 ? `${action.text} → ${label}` : action.text })),
  );
}

/** @type {(card: Element) => Prompt | null} */
const readOptionCard = remembered((card) => {
  const [body, submit, options] = [bodyOf(card), submitOf(card), optionsOf(card)];
  if (!body || (!submit && !options.length)) return readUnrecognised(card, { fallback: true });
  const heading = headingOf(card);
  const note = noteBoxOf(card);
  if (!submit) {
    const buttons = body.controls.filter(couldAnswer);
    const isSkip = (/** @type {Control} */ button) => SKIP_LABELS.has(button.label.toLowerCase());
    const guessed = guessedActions(
      card,
      buttons.filter((button) => !isSkip(button)),
    );
    const actions = [
      ...guessed,
      ...plainActions(buttons.filter((each) => isSkip(each) || isRefusal(each) || isWayOut(each))),
    ];
    const prompt = unknownPrompt(
      body,
      options[0].input,
      actions,
      "Its options have no button that is known to submit them.",
    );
    return { ...prompt, ready: guessed.length > 0, note };
  }

  const isPermission = first(card, PERMISSION_PARTS) !== null;
  const offersOnce = options.some(({ text }) => ONCE_LABELS.has(text.toLowerCase()));
  const isMarked = card.matches(SELECT.card) || first(card, SELECT.card_part) !== null;
  const hasSubject = textsOf(body).some((text) => text.is_block);
  const isLikeAPermission = offersOnce
    ? hasSubject || !isMarked
    : body.boxes.some((box) => box.value && box !== note);
  const form = isPermission ? "permission" : isLikeAPermission ? "unknown" : "question";
  const actions = optionActions(card, submit, form);

  // Submit may wait for a choice or a note. Disabled for any other reason, the card is busy.
  const chosen = options.some(({ input, writeIn }) => !writeIn && isSelected(input));
  const awaitsInput = !chosen && (options.length > 0 || !isPermission);
  const answerable = !options.length || actions.some((action) => action.pick);
  const ready =
    answerable && !isLoading(submit) && !card.matches(SELECT.loading) && (isEnabled(submit) || awaitsInput);
  if (form === "unknown") {
    const why = "It looks like a permission, but nothing marks the text that it is about.";
    return { ...unknownPrompt(body, submit, actions, why), ready, note };
  }
  if (form === "permission")
    return readPermission({ key: submit, card, ready, actions, note }, body, heading);
  const page = textOf(first(card, SELECT.progress));
  const multi_select = options.some(({ input }) => input.matches('[type="checkbox"],[role="checkbox"]'));
  const facts = { kind: "question", label: labelOf(submit), heading, subject: heading, page, multi_select };
  const variant = [page, ...options.filter((option) => !option.writeIn).map((option) => option.text)].join(
    "\n",
  );
  return { key: submit, card, ready, facts, variant, actions, note };
});

/** The prompt that an option without a test id is part of. Settings have options too. @param {Element} option */
function readOptionsAround(option) {
  if (enclosing(option, `${NOT_A_CONTROL},${SELECT.closed_card},${SELECT.person_only}`)) return null;
  const card = enclosing(option, SELECT.card) ? null : unmarkedCardOf(option);
  const body = card && isShown(card) ? bodyOf(card) : null;
  if (!card || !body) return null;
  if (first(card, SELECT.card_part)) return readOptionCard(card);
  const [options, lines] = [optionsOf(card), linesOf(body)];
  const asks = QUESTION.test(headingOf(card));
  const isFamiliar = options.some(({ text }) => ONCE_LABELS.has(text.toLowerCase()));
  const isRadio = options.every(({ input }) => input.matches(RADIO));
  const isNewest = whatFollows(card) === "nothing";
  if (options.length < 2 || (!isFamiliar && lines.some((line) => PATTERN.quiet.test(line)))) return null;
  if (whatFollows(card) === "turn" || (!isRadio && body.controls.some(isPrimary) && !submitOf(card)))
    return null;
  const hasButton = body.controls.some(couldAnswer);
  const isSubmitted = submitOf(card) !== undefined;
  const signsOfAPrompt = [
    asks,
    isFamiliar,
    isSubmitted,
    isRadio && hasButton && isNewest && rootOf(card) !== undefined,
  ];
  const isLive = hasButton ? signsOfAPrompt.some(Boolean) : (asks || isFamiliar) && isNewest && isRadio;
  return isLive && (rootOf(card) || (hasButton && (asks || isFamiliar))) ? readOptionCard(card) : null;
}

/** @param {Element} element @returns {Prompt | null} */
function readMarked(element) {
  if (enclosing(element, SELECT.closed_card)) return null;
  const forPerson = enclosing(element, SELECT.person_only);
  if (forPerson) {
    const card = forPerson.matches(BUTTON) ? nearestCard(forPerson)?.element : forPerson;
    return card && isShown(forPerson) ? readUnrecognised(card, { fallback: false }) : null;
  }
  if (element.matches(SELECT.subagent)) {
    return element instanceof HTMLElement && isShown(element) ? readSubagent(element) : null;
  }
  const card = element.matches(SELECT.card) ? element : unmarkedCardOf(element);
  if (!card || !isShown(card)) return null;
  // A takeover card can wrap an inline one; the inner one is the prompt.
  return first(card, SELECT.card) ? null : readOptionCard(card);
}
