// Cards known by their test ids: the radio card, inline cards, sub-agents and those for a person only.

/** What the user last typed into each subject. Half an edit must never run. @type {WeakMap<EventTarget, unknown>} */
const typedSubjects = new WeakMap();

/** @param {Element} element */
const labelOf = (element) => withoutShortcut(textOf(element));

/** @param {Element} card @param {string} selector @param {Set<string>} labels */
function cardButton(card, selector, labels) {
  const marked = all(card, selector).filter(isShown);
  if (marked.length) return marked.find(isEnabled) ?? marked[0];
  return all(card, NATIVE_BUTTON).find(
    (button) => labels.has(labelOf(button).toLowerCase()) && isShown(button),
  );
}

/** @param {Element} card */
const submitOf = (card) => cardButton(card, SELECT.submit, SUBMIT_LABELS);

/** The card around an option where it has no test id: options, Submit and a heading. @param {Element} part */
function unmarkedCardOf(part) {
  /** @type {Element | null} */
  let card = null;
  let node = parentOf(part);
  for (let level = 0; node && level < MOST_LEVELS_TO_A_CARD; level++, node = parentOf(node)) {
    if (card && (isBoundary(node) || all(node, '[role="radiogroup"]').length > 1)) break;
    if (node === document.body) break;
    if (!submitOf(node) || !first(node, SELECT.option)) continue;
    // A permission's subject can stand outside the form that holds its options.
    if (!card || !headingOf(card) || first(node, SELECT.subject)) card = node;
    if (headingOf(card) && first(card, SELECT.subject)) break;
  }
  return card;
}

/** @param {Element} element */
function belongsToMarkedCard(element) {
  if (enclosing(element, `${SELECT.person_only},${SELECT.closed_card}`)) return true;
  if (element.matches(`${SELECT.subagent},${SELECT.deny},${SELECT.submit}`)) return true;
  const card = enclosing(element, SELECT.card) ?? nearestCard(element)?.element;
  if (!card) return false;
  return (
    first(card, card.matches(SELECT.card) ? `${SELECT.submit},${SELECT.option}` : SELECT.card_part) !== null
  );
}

/** @param {Element} card */
function headingOf(card) {
  const marked = first(card, SELECT.title) ?? first(card, SELECT.heading);
  if (marked) return textOf(marked);
  const lines = (survey(card)?.lines ?? []).filter(
    (line) => !line.block.closest('label,[role="radiogroup"]'),
  );
  return (lines.find((line) => /[?？]$/.test(line.text)) ?? lines[0])?.text ?? "";
}

/** @param {Element} option */
const isSelected = (option) =>
  option instanceof HTMLInputElement ? option.checked : option.getAttribute("aria-checked") === "true";

/** The card's options: what to click for each, and its text. @param {Element} card */
function optionsOf(card) {
  const innermost = all(card, SELECT.option).filter((option) => !first(option, SELECT.option));
  const inputs = innermost.map((option) => (option instanceof HTMLLabelElement && option.control) || option);
  return [...new Set(inputs)].map((input) => {
    const label = input instanceof HTMLInputElement ? labelFor(input, card) : input;
    const note = first(label, "textarea");
    const words = [...label.childNodes].map((node) => optionWords(node)).join("");
    const marked = first(label, SELECT.option_text);
    const text = marked ? textOf(marked) : tidy(words) || note?.getAttribute("placeholder") || textOf(label);
    return {
      input,
      text: text || tidy(input.getAttribute("aria-label") ?? ""),
      writeIn: input.matches(SELECT.write_in),
    };
  });
}

/** Not by `labels`, which searches the whole document. @param {HTMLInputElement} input @param {Element} card */
const labelFor = (input, card) =>
  input.closest("label") ??
  all(card, "label[for]").find((label) => label.getAttribute("for") === input.id) ??
  input.parentElement ??
  input;

/** An option's text without the digit of its shortcut. @param {Node} node @returns {string} */
function optionWords(node) {
  if (!(node instanceof Element)) return node instanceof Text ? node.data : "";
  const isBadge = node.matches(SELECT.option_badge) || /^\d$/.test(textOf(node));
  return isBadge || TEXTLESS.has(node.nodeName) ? "" : [...node.childNodes].map(optionWords).join("");
}

/** The command that brought a card up: as written, and without a caption. @param {Element} trigger */
function readingsOfCause(trigger) {
  const text = trimBlanks(exactText((first(trigger, "pre,code") ?? trigger).childNodes));
  return [text, text.replace(/^(?:[\p{L} ]+[:：]\s*)?(?:\$ )?/u, "")];
}

/** @param {Element} card @param {string} heading @returns {Facts} */
function permissionFacts(card, heading) {
  const editor = first(card, SELECT.subject);
  const mirror = editor ?? all(card, SELECT.command).find((block) => !block.closest(SELECT.trigger));
  const written = editor && "value" in editor ? String(editor.value) : exactText(mirror?.childNodes ?? []);
  const subject = trimBlanks(written);
  const grants = all(card, SELECT.special_grant).filter(isShown);
  const trigger = first(card, SELECT.trigger);
  const detail = [...grants, trigger].map(textOf).filter(Boolean).join("\n");
  const headings = [heading, textOf(first(card, SELECT.heading))];
  const shape = matchHeading(
    SHAPES.filter((shape) => shape.options),
    headings,
  )?.shape;
  const kind = grants.length || !shape ? "permission" : shape.kind;
  const causes = trigger ? readingsOfCause(trigger) : [];
  let doubt = "";
  if (subject.endsWith("…")) doubt = CUT_SHORT;
  else if (editor && typedSubjects.get(editor) === written) doubt = "you are editing it in the IDE";
  else if (kind === "command" && trigger && !causes.map(tidy).includes(tidy(subject))) {
    doubt = "the card names another command as its cause";
  }
  const shown = kind === "permission" ? subject || detail || heading : subject;
  const label = kind === "command" ? "Run" : "Allow";
  return { kind, label, heading, causes, subject: shown, detail: shown === detail ? "" : detail, doubt };
}

/** @param {Element} card @returns {Prompt | null} */
function readOptionCard(card) {
  const submit = submitOf(card);
  if (!submit) return readUnrecognised(card, { fallback: true });
  const options = optionsOf(card);
  const heading = headingOf(card);
  const signs = [SELECT.subject, SELECT.title, SELECT.trigger, SELECT.special_grant, SELECT.inline_allow];
  const isPermission = first(card, signs.join(",")) !== null;
  const note = /** @type {HTMLTextAreaElement | null} */ (
    first(card, SELECT.note) ??
      all(card, 'textarea,input[type="text"]').find((box) => !box.matches(SELECT.subject)) ??
      null
  );

  /** @type {Action[]} */
  const actions = options
    .filter(({ input }) => isEnabled(input))
    .map(({ input, text, writeIn }) => {
      /** @type {Action["role"]} */
      let role = writeIn ? "write_in" : "option";
      if (isPermission && (writeIn || PATTERN.refusal.test(text))) role = "reject";
      else if (isPermission) role = ONCE_LABELS.has(text.toLowerCase()) ? "once" : "wider";
      return {
        text: text || (isPermission ? "No" : "Other"),
        role,
        takes_note: writeIn,
        pick: input,
        press: submit,
      };
    });
  if (!options.length && submit.matches(SELECT.inline_allow)) {
    actions.push({ text: labelOf(submit) || "Allow", role: "once", press: submit });
  } else if (!isPermission && note && !options.some((option) => option.writeIn)) {
    actions.push({ text: "Other", role: "write_in", takes_note: true, press: submit });
  }
  const answerable = actions.length > 0 || !options.length;
  const deny = first(card, SELECT.deny);
  if (deny) actions.push({ text: labelOf(deny) || "Deny", role: "reject", press: deny });
  const skip = cardButton(card, SELECT.skip, SKIP_LABELS);
  if (skip)
    actions.push({ text: labelOf(skip) || "Skip", role: isPermission ? "other" : "reject", press: skip });

  // Submit may wait for a choice or a note. Disabled for any other reason, the card is busy.
  const chosen = options.some(({ input, writeIn }) => !writeIn && isSelected(input));
  const awaitsInput = !chosen && (options.length > 0 || !isPermission);
  const ready =
    answerable && !isLoading(submit) && !card.matches(SELECT.loading) && (isEnabled(submit) || awaitsInput);
  if (isPermission) {
    return {
      key: submit,
      card,
      ready,
      facts: permissionFacts(card, heading),
      variant: heading,
      actions,
      note,
    };
  }
  const page = textOf(first(card, SELECT.progress));
  const multi_select = options.some(({ input }) => input.matches('[type="checkbox"],[role="checkbox"]'));
  const facts = { kind: "question", label: labelOf(submit), heading, subject: heading, page, multi_select };
  const variant = [page, ...options.filter((option) => !option.writeIn).map((option) => option.text)].join(
    "\n",
  );
  return { key: submit, card, ready, facts, variant, actions, note };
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

/** @param {Element} element @returns {Prompt | null} */
function readMarked(element) {
  if (enclosing(element, SELECT.closed_card)) return null;
  const forPerson = enclosing(element, SELECT.person_only);
  if (forPerson) {
    const card = forPerson.matches(CONTROL) ? nearestCard(forPerson)?.element : forPerson;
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
