// Prompts made of buttons. A label alone is never one: it needs its card's heading or its refusing sibling.

const MOST_LEVELS_TO_A_CARD = 10;
const MOST_PARTS_OF_A_CARD = 6;

/** The smallest part of the page around an element that also says something. @param {Element} element */
function nearestCard(element) {
  /** @type {Survey | null} */
  let row = null;
  let node = parentOf(element);
  for (let level = 0; node && level < MOST_LEVELS_TO_A_CARD; level++, node = parentOf(node)) {
    /** @type {Survey | null} */
    const around = row && isBoundary(node) ? null : survey(node);
    if (!around) break;
    // Buttons that are complete without any text must not borrow a neighbour's.
    if (row && row.controls.length > 1 && (showsFinishedStep(around) || addsAnswers(row, around))) break;
    row = around;
    if (row.hasText || isBoundary(node)) break;
  }
  return row;
}

/** @param {Control} control */
const isPrimary = (control) => PRIMARY.includes(control.group);

/** Whether the outer part holds a second approval or refusal. @param {Survey} inner @param {Survey} outer */
function addsAnswers(inner, outer) {
  /** @type {((control: Control) => boolean)[]} */
  const roles = [isPrimary, (control) => control.group === "reject"];
  return roles.some((role) => {
    const count = inner.controls.filter(role).length;
    return count > 0 && outer.controls.filter(role).length > count;
  });
}

/** The next few parts around a card that add text, while they could still be the same card. @param {Survey} card */
function surroundings(card) {
  /** @type {Survey[]} */
  const rings = [];
  let inner = card;
  for (let node = parentOf(card.element); node && rings.length < 2; node = parentOf(node)) {
    if (isBoundary(card.element) || isBoundary(node) || node.childElementCount > MOST_PARTS_OF_A_CARD) break;
    if (node.childNodes.length === 1) continue;
    const outer = surveyIfUnfinished(node);
    if (!outer || addsAnswers(inner, outer)) break;
    if (outer.lines.length + outer.commands.length > inner.lines.length + inner.commands.length)
      rings.push(outer);
    inner = outer;
  }
  return rings;
}

/** The kind of a prompt without a known heading. @param {Control} control @param {Survey} card */
function kindByButtons(control, card) {
  /** @param {string} group */
  const beside = (group) =>
    card.controls.some(
      (other) => other.group === group && nearestCard(other.element)?.element === card.element,
    );
  const { group } = control;
  if (group === "proceed") return enclosing(control.element, SELECT.plan) ? "plan" : "";
  if (group === "quota") return beside("dismiss") ? "quota" : "";
  if (group === "retry") {
    if (beside("quota")) return "quota";
    if (beside("dismiss")) return "retry";
    return control.element.matches(SELECT.retry) && card.controls.length > 1 ? "unknown" : "";
  }
  if (group === "dismiss" || !beside("reject")) return "";
  if (group === "run") return "command";
  if (group === "reject") return card.controls.length > 1 ? "unknown" : "";
  if (group === "accept") return kindOfAccept(card);
  if (group !== "allow" && group !== "wider") return group === "confirm" ? "permission" : "unknown";
  if (showsShellPrompt(card)) return "command";
  const wider = card.controls.filter((other) => other.group === "wider");
  const marked = wider.some((other) => other.element.matches(SELECT.always));
  const toolRow = wider.length > 1 && control.label.toLowerCase() === "allow";
  return marked || toolRow || linesOf(card).some((line) => PATTERN.tool.test(line)) ? "mcp" : "permission";
}

/** Accept means an edit, unless its card shows a command or asks about something else. @param {Survey} card */
function kindOfAccept(card) {
  if (showsShellPrompt(withCommand(card))) return "command";
  return isAboutFiles(card) || !linesOf(card).some((line) => line.endsWith("?")) ? "edit" : "unknown";
}

/** A command can stand just above the row that asks about it. @param {Survey} card */
function withCommand(card) {
  if (card.commands.length || card.codes.length) return card;
  const [ring] = surroundings(card);
  return ring && ring.lines.length === card.lines.length && showsShellPrompt(ring) ? ring : card;
}

/** Buttons that only a person may press. @param {Control[]} controls @returns {Action[]} */
const plainActions = (controls) =>
  controls
    .filter((control) => control.label && control.group !== "quota" && isEnabled(control.element))
    .map(({ label, element, group }) => ({
      text: label,
      role: group === "reject" ? "reject" : "other",
      press: element,
    }));

/** @param {string} kind @param {Control} lead @param {Survey} card @returns {Action[]} */
function buttonActions(kind, lead, card) {
  if (kind === "quota") return [];
  if (kind === "unknown") return plainActions(card.controls);
  /** @type {Action[]} */
  const actions = [];
  const menu = card.controls.find((control) => control.group === "menu");
  if (isPrimary(lead))
    actions.push({ text: lead.label || defaultLabel(lead), role: "once", press: lead.element });
  else if (menu) actions.push({ text: "Allow Once", role: "once", open: menu.element });
  for (const { label, group, element } of card.controls) {
    if (!isReady(element)) continue;
    if (group === "wider") actions.push({ text: label || "Always Allow", role: "wider", press: element });
    if (["reject", "dismiss", "cancel"].includes(group))
      actions.push({ text: label, role: "reject", press: element });
  }
  return actions;
}

/** @param {Control} control */
const defaultLabel = (control) => profile.labels[control.group][0];

/** The control that speaks for a card, so that each card is read once. @param {Control[]} controls */
function leadOf(controls) {
  const once = controls.find((control) => control.group === "allow" && / once$/i.test(control.label));
  const ranked = [...PRIMARY, "wider", "quota", "reject", "dismiss"];
  return once ?? ranked.map((group) => controls.find((control) => control.group === group)).find(Boolean);
}

/** @param {Element} element @returns {Prompt | null} */
function readButtonPrompt(element) {
  if (enclosing(element, NOT_A_CONTROL) || belongsToMarkedCard(element)) return null;
  const near = nearestCard(element);
  const lead = near && leadOf(near.controls);
  if (!near || !lead || lead.element !== element) return null;
  const primaries = near.controls.filter(isPrimary);
  // A stray label beside a real card must not take that card's heading.
  if (primaries.some((other) => nearestCard(other.element)?.element !== near.element)) return null;
  if (
    !isPrimary(lead) &&
    surroundings(near)
      .slice(0, 1)
      .some((ring) => isPartOfLarger(near, ring))
  )
    return null;
  if (lead.group === "expand" && element.closest('[aria-expanded="true"]')) return null;

  const onlyInMenu = lead.group === "reject" && near.controls.some((control) => control.group === "menu");
  const found = findHeading(near, onlyInMenu ? "allow" : lead.group);
  let kind = found?.shape.kind ?? kindByButtons(lead, near);
  if (!kind) return null;
  const rivals = primaries.filter((other) => other !== lead && other.label === lead.label);
  if (rivals.length) kind = "unknown";

  let card = found?.card ?? near;
  if (kind === "command") card = withCommand(card);
  // Accept speaks of files, and only what is around it of a command: either reading could skip a check.
  const borrowed = card !== near && found?.card !== near;
  if (kind === "command" && lead.group === "accept" && borrowed && isAboutFiles(near)) kind = "unknown";
  if (kind === "edit") card = withFileList(card);
  if (kind === "plan") card = survey(enclosing(element, SELECT.plan) ?? card.element) ?? card;
  const actions = buttonActions(kind, lead, kind === "plan" ? near : card);
  const heading = found?.heading ?? linesOf(kind === "edit" ? near : card)[0] ?? "";
  const label = actions[0]?.role === "once" ? actions[0].text : kind === "quota" ? "" : lead.label;
  const facts = { kind, label, heading, subject: "", ...subjectOf(kind, card, found?.captured ?? "") };
  const rest = linesOf(card).filter((line) => line !== heading);
  if (kind === "quota") facts.subject = [heading, ...rest].join("\n");
  if (kind === "retry") facts.subject = heading || label;
  facts.detail = rest.filter((line) => !facts.subject.includes(line)).join("\n");
  // The once button can come and go with the panel's width and its menu; the refusal stays.
  const steady = kind === "url" ? card.controls.find((control) => control.group === "reject") : null;
  const key = (steady ?? lead).element;
  return { key, card: card.element, scope: found?.scope, ready: isReady(element), facts, actions };
}

/** Whether some lesser buttons belong to a prompt whose approval stands just outside them.
 * @param {Survey} part @param {Survey} ring */
const isPartOfLarger = (part, ring) =>
  ring.controls.some(
    (control) =>
      isPrimary(control) && holds(nearestCard(control.element)?.element ?? control.element, part.element),
  );
