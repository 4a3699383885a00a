// Cards that the user has taught. cdp/teaching.py writes the entries, and matches them in the same way.

/** @param {string} template */
function templatePattern(template) {
  const source = literally(template).replaceAll("\\{subject\\}", "(.+)").replaceAll("\\{any\\}", "\\S+");
  return new RegExp(template === "{any}" ? "" : `^${source}$`, "s");
}

const TAUGHT = profile.cards.map((card) => ({ ...card, patterns: card.texts.map(templatePattern) }));

/** The subject, if a taught card has exactly these texts. @param {(typeof TAUGHT)[number]} taught @param {CardText[]} texts */
function taughtSubject({ patterns }, texts) {
  const matches =
    patterns.length === texts.length ? patterns.map((pattern, at) => pattern.exec(texts[at].text)) : [null];
  const subjects = new Set(matches.flatMap((match) => match?.slice(1) ?? []));
  if (matches.includes(null) || subjects.size > 1) return null;
  const holders = texts.filter((_, at) => (matches[at]?.length ?? 0) > 1);
  const [subject = texts.map(({ text }) => text).join("\n")] = subjects;
  return asWritten(subject, holders.find((text) => text.doubt)?.doubt);
}

/** @param {(typeof TAUGHT)[number]} taught @param {Reading} shown @param {Survey} card @returns {Partial<Facts>} */
function taughtFacts({ kind, access }, shown, card) {
  const words = wordsOf(card).map((text) => text.replace(shown.text, ""));
  if (matchHeading(CAUTIOUS_HEADINGS, words)) return { kind: "permission", subject: shown.text };
  if (kind === "command") {
    const block = [...card.commands, ...card.boxes].find((each) => readBlock(each).text === shown.text);
    const doubt = card.boxes.some(isBeingEdited) ? BEING_EDITED : shown.doubt;
    const reading = { ...shown, doubt, folder: block ? readBlock(block).folder : "" };
    return commandFacts(card, reading, { isProven: true, isFreeForm: false, words });
  }
  const facts = { kind, access: access ?? undefined, subject: shown.text, causes: waitingCommands(card) };
  const doubt = card.boxes.some(isBeingEdited) ? BEING_EDITED : shown.doubt;
  if (kind === "mcp") Object.assign(facts, { arguments: argumentsOf(card, [shown.text, linesOf(card)[0]]) });
  return { ...facts, doubt: doubt || (kind in SHAPE_OF ? doubtAbout(kind, shown.text) : "") };
}

/** An unrecognised prompt as an ordinary one, if the user has taught such cards. @param {Prompt} prompt @param {Survey} card
 * @returns {Prompt} */
function asTaught(prompt, card) {
  for (const taught of prompt.facts.texts ? TAUGHT : []) {
    const shown = taughtSubject(taught, prompt.facts.texts ?? []);
    if (!shown) continue;
    const [once, reject] = [taught.once, taught.reject].map((text) =>
      text.replaceAll("{subject}", () => shown.text),
    );
    const offers = (/** @type {string} */ wanted) =>
      prompt.actions.filter(({ text }) => text === wanted).length === 1;
    const isWider = PATTERN.wider.test(taught.once) || GROUP_OF.get(once.toLowerCase()) === "wider";
    if (!offers(once) || (reject && !offers(reject)) || isWider) continue;
    /** @type {Action[]} */
    const actions = prompt.actions.map((action) => ({
      ...action,
      role: action.text === once ? "once" : action.text === reject ? "reject" : action.role,
    }));
    const facts = {
      ...prompt.facts,
      label: once,
      unrecognised: "",
      texts: undefined,
      ...taughtFacts(taught, shown, card),
    };
    facts.doubt ||= prompt.facts.doubt;
    if (whatFollows(card.element) === "turn")
      facts.doubt ||= "the conversation has gone on since this was asked";
    return { ...prompt, facts, actions, shown: shown.text };
  }
  return prompt;
}
