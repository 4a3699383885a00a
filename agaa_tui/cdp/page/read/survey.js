// What a part of the page holds, sorted into lines of text, blocks of code, options and buttons.

const LONGEST_HINT = 20;
const LONGEST_HEADING = 20000;
const MOST_NODES_IN_A_CARD = 5000;
const LONGEST_LIST_IN_A_CARD = 200;
const SET_APART = anyOf([NOT_A_CONTROL, SELECT.composer, SELECT.hidden, SELECT.option, SELECT.icon, "label"]);
/** A line's first word, as in `<span>Run</span><span>ls</span>`, which only a margin keeps from the next. */
const OPENING_WORDS = /^\P{Ll}[\p{L} ]*[\p{L}:]$/u;

/** What an element holds, or null if it is too large to be a card. */
const survey = remembered((element) => takeSurvey(element));

/** The same, but null at the first sign of a finished step, so that it never walks a transcript. */
const surveyIfUnfinished = remembered((element) => takeSurvey(element, true));

/** @param {Line} line */
const isFinishedLine = ({ text, parts }) =>
  PATTERN.finished.test(text) || (parts.length > 1 && PATTERN.finished.test(tidy(parts[0])));

/** @param {Survey} card */
const linesOf = (card) => card.lines.map((line) => line.text);

/** Whether a button is the heading of a step that folds. @param {Control} control */
function isHeadingToggle({ element, group, isPlain }) {
  const text = group && group !== "idle" ? "" : tidy(visibleText(element));
  if (!text || text.length > LONGEST_HEADING) return false;
  if (QUESTION.test(text) || PATTERN.finished.test(text)) return true;
  return HEADINGS.some(
    ({ kind, pattern }) =>
      [...(isPlain ? ["plan"] : []), "permission", "url", "edit"].includes(kind) &&
      pattern.exec(text)?.index === 0,
  );
}

/** @param {Element} element */
const isOption = (element) =>
  element.matches(SELECT.option) ||
  (element instanceof HTMLLabelElement && Boolean(element.control?.matches(SELECT.option)));

/** @param {Element} element @param {boolean} [onlyUnfinished] @param {Element[]} [before] Read as if they began it.
 * @returns {Survey | null} */
function takeSurvey(element, onlyUnfinished = false, before = []) {
  /** @type {Survey} */
  const found = {
    element,
    controls: [],
    lines: [],
    fragments: [],
    commands: [],
    codes: [],
    boxes: [],
    options: [],
    prose: [],
    hasText: false,
    hasComposer: false,
  };
  let budget = MOST_NODES_IN_A_CARD;
  /** The texts of the line so far, one for each element. @type {string[]} */
  let parts = [];
  /** @type {Node | null} */
  let holder = null;
  let onlyCode = true;

  /** @param {string} text @param {Node} owner */
  function addText(text, owner) {
    if (parts.length && (owner === holder || !text.trim())) parts[parts.length - 1] += text;
    else if (text.trim()) parts.push(text);
    holder = text.trim() ? owner : holder;
  }

  /** @param {Element} block */
  function endLine(block) {
    if (!parts.length) return;
    const gap = parts.length > 1 && OPENING_WORDS.test(parts[0]) && !/^[?？:,]/.test(parts[1]) ? " " : "";
    const line = { text: tidy(parts[0] + gap + parts.slice(1).join("")), parts, block };
    if (!onlyCode && line.text) found.lines.push(line);
    if (!onlyCode && onlyUnfinished && isFinishedLine(line)) budget = 0;
    [parts, holder, onlyCode] = [[], null, true];
  }

  /** Returns whether that is all there is to say of it. @param {Element} child */
  function setApart(child) {
    if (child.matches(SELECT.composer)) return (found.hasComposer = true);
    if (child.matches(SELECT.ignore) || child.matches(SELECT.icon)) return true;
    if (child.matches(SELECT.hidden)) {
      // A list of files or a part of a command is no less real for being folded away.
      const inner = child.matches(SELECT.command) ? { commands: [child], fragments: [] } : survey(child);
      found.commands.push(...(inner?.commands ?? []));
      found.fragments.push(...(inner?.fragments ?? []));
      return true;
    }
    if (child.matches(SELECT.command)) found.commands.push(child);
    else if (child.matches(CODE)) {
      found.codes.push(child);
      addText(exactText(child.childNodes), child);
    } else if (isOption(child)) found.options.push(child);
    else if (child.matches(SELECT.prose)) found.prose.push(child);
    else if (!child.matches(SELECT.user_message)) return false;
    return (found.hasText = true);
  }

  /** @param {Element} child @param {Element} block */
  function visitElement(child, block) {
    if (child.matches(SET_APART) && setApart(child)) return;
    if (child.nodeName === "TEXTAREA" || (child.nodeName === "INPUT" && child.matches(TEXT_BOX))) {
      found.boxes.push(/** @type {HTMLTextAreaElement} */ (child));
    }
    if (TEXTLESS.has(child.nodeName)) return;
    const control = asControl(child);
    const heads = control !== null && isHeadingToggle(control);
    // A word in a sentence can be clickable without being a button.
    const inSentence = control?.isPlain && !control.group && parts.length > 0 && /\s$/.test(parts.join(""));
    if (control && !heads && !inSentence && !child.matches('[draggable="true"]')) {
      if (child.ariaHidden !== "true" && isDrawn(child)) found.controls.push(control);
      if (!first(child, SELECT.command)) return;
    }
    const isBlock = heads || BLOCKS.has(child.nodeName);
    if (isBlock) endLine(block);
    visit(child, isBlock ? child : block);
    if (isBlock) endLine(child);
  }

  /** @param {Element | ShadowRoot} parent @param {Element} block */
  function visit(parent, block) {
    if (parent.childElementCount > LONGEST_LIST_IN_A_CARD) budget = 0;
    if (parent instanceof Element && parent.shadowRoot) visit(parent.shadowRoot, block);
    for (let child = parent.firstChild; child && --budget > 0; child = child.nextSibling) {
      if (child instanceof Element) visitElement(child, block);
      else if (child instanceof Text) {
        addText(child.data, parent);
        const fragment = tidy(child.data);
        if (!fragment) continue;
        found.fragments.push(fragment);
        // A shortcut hint beside a button says nothing about the card.
        found.hasText ||= fragment.length > LONGEST_HINT || withoutShortcut(fragment) !== "";
        onlyCode = false;
      }
    }
  }

  for (const sibling of before) {
    visitElement(sibling, sibling);
    endLine(sibling);
  }
  visit(element, element);
  endLine(element);
  return budget > 0 ? found : null;
}
