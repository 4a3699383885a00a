// A block of code as a person reads it: without its line numbers, language label, folder and prompt sign.

const CUT_SHORT = "the card cuts the text short";
const FOLDED = "a part of the text is folded away";
const UNCLEAR_START = "it is not clear where the command begins";

const ELLIPSIS = /[…⋯]|(?:^|\s)[[(]?\.\.\.[\])]?(?:\s|$)|[^/\\.]\.\.\.$|[[(]truncated[\])]/;
const NUMBERS = /^\s*(?:\d+[.:|]?\s*)+$/;
const SIGN = /^\s*(?:PS ?)?[$%>#❯➜›»]\s*$/;
const FOLDER = /^(?:PS )?(?:[~…/]|\.\.\.|[A-Za-z]:|\\\\|[\w.-]+@[\w.-]+[: ])[^\n;&|<>$`]*$/;
/** A folder that no command could start with, so that a `>` after it is no redirection. */
const SURELY_A_FOLDER = /^(?:PS |…|\.\.\.[\\/]|~?[\\/]…|[\w.-]+@[\w.-]+[: ])/;
const WINDOWS_FOLDER = /^(?:[A-Za-z]:|~\\|\\\\)/;
const WRITTEN_PROMPT =
  /^(?:(?:((?:…|~[\\/]…)[\w.\\/-]*) ?[$%>]|PS ([A-Za-z]:[^\n;&|<>$`]*)>|[\w.-]+@[\w.-]+:([~/][\w./-]*)[$#])|[$❯]) /;
const MAY_BE_A_PROMPT =
  /^(?:[~/.…]|[A-Za-z]:)[^\n$]*\$ |^(?:[~/]|[A-Za-z]:)[^\n>%#]*(?<!\.\w+ ?| \d)[>%#]|^[>%#➜›»] /;

/** @param {string} text */
const isFolder = (text) => FOLDER.test(text) && !/\s-|\w\.(?:sh|exe|bat|cmd|ps1|py|js)\b/i.test(text);

/** @param {Element} element */
function startsALine(element) {
  const parent = /** @type {Element} */ (element.parentElement);
  const { display, flexDirection } = getComputedStyle(parent);
  // The items of a row are blocks to CSS, but they stand side by side.
  if (display.endsWith("flex") && flexDirection.startsWith("row")) return false;
  if (BLOCKS.has(element.nodeName) || element.matches(SELECT.command_line)) return true;
  return /^(?:block|flex|grid|list-item|table-row)$/.test(getComputedStyle(element).display);
}

/** The block's text in lines of pieces. A piece has an `owner` if an element holds it and nothing else.
 * @param {Element} block */
function piecesOf(block) {
  /** @type {Piece[][]} */
  const lines = [[]];
  let [isFolded, breakIsDue] = [false, false];

  /** @param {string} text @param {Element | null} owner */
  function add(text, owner) {
    if (breakIsDue && !text.startsWith("\n") && lines.at(-1)?.length) lines.push([]);
    breakIsDue = false;
    text.split("\n").forEach((part, index) => {
      if (index) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, owner });
    });
  }

  /** @param {Element} parent */
  function visit(parent) {
    const isLeaf = parent !== block && !parent.firstElementChild;
    if (isLeaf && parent.textContent) return add(parent.textContent, parent);
    for (const child of parent.childNodes) {
      if (child instanceof Text) add(child.data, null);
      else if (child.nodeName === "BR") add("\n", null);
      else if (child instanceof Element && !isPicture(child)) visitElement(child);
    }
  }

  /** @param {Element} child */
  function visitElement(child) {
    if (child.matches(BUTTON)) return void (isFolded ||= mayHideText(child));
    const isHidden = child.matches(SELECT.hidden) || getComputedStyle(child).display === "none";
    isFolded ||=
      (isHidden && textOf(child) !== "") || PATTERN.fold.test(child.firstElementChild ? "" : textOf(child));
    isFolded ||=
      child.matches(SELECT.clickable) && /^\W{0,3}(?:[…⋯]|\.\.\.(?![\\/]))(?![\\/])/.test(textOf(child));
    const isLine = startsALine(child);
    breakIsDue ||= isLine;
    visit(child);
    breakIsDue ||= isLine;
  }

  visit(block);
  return { lines, isFolded };
}

/** Whether a button with this label shows more of a text. Any count will do, in any language. @param {string} label */
const unfolds = (label) => PATTERN.fold.test(label) || /\d/.test(label);

/** Whether a button inside a block may stand for a part of its text. Copy or a plain icon does not.
 * @param {Element} button */
function mayHideText(button) {
  const text = tidy(visibleText(button));
  const names = [text, button.ariaLabel ?? "", button.getAttribute("title") ?? ""];
  const isOnlyALabel = !text || COULD_BE_A_LABEL.test(text);
  return !isOnlyALabel || names.some(unfolds) || isClosedFold(button) || isPlainlyACommand(text);
}

/** @param {Piece[]} pieces */
const joined = (pieces) => pieces.map((piece) => piece.text).join("");

/** Drops a language label such as `bash`, unless it could be the command's first word. @param {Piece[][]} lines */
function dropLanguageLabel(lines) {
  const [label, next] = lines.flat().filter((piece) => piece.text.trim());
  if (!label?.owner || !next || !PATTERN.language.test(tidy(label.owner.textContent ?? ""))) return;
  const line = /** @type {Piece[]} */ (lines.find((each) => each.includes(label)));
  const rest = joined(line.slice(line.indexOf(label) + 1));
  const code = next.owner?.closest("code");
  const isGlued = /^\S/.test(rest) && /\S$/.test(label.text);
  const isLikeALine =
    next.owner?.nodeName === label.owner.nodeName && next.owner.className === label.owner.className;
  if (isGlued || (code && !code.contains(label.owner)) || (!rest.trim() && !isLikeALine)) {
    line.splice(line.indexOf(label), 1);
  }
}

/** Drops the line numbers. Returns false if they do not count up from 1, for then lines are missing.
 * @param {Piece[][]} lines */
function dropLineNumbers(lines) {
  /** @type {[Piece[], Piece][]} */
  const numbers = [];
  for (const line of lines) {
    for (const piece of line) {
      if (piece.owner && NUMBERS.test(piece.owner.textContent ?? "")) numbers.push([line, piece]);
      else if (piece.text.trim()) break;
    }
  }
  const [opening] = lines.flat().filter((piece) => piece.text.trim());
  if (numbers[0]?.[1] !== opening) return true;
  const counted = numbers.flatMap(([, piece]) => piece.text.match(/\d+/g) ?? []);
  if (counted.some((number, index) => Number(number) !== index + 1)) return false;
  for (const [line, piece] of numbers) line.splice(line.indexOf(piece), 1);
  return counted.length <= lines.length;
}

/** Whether a text before a prompt sign can only be a folder, and no start of a command.
 * @param {string} text @param {string} sign As written, with its spaces. */
function couldPrecede(text, sign) {
  if (!isFolder(text)) return sign === " $ " && !/\s/.test(text);
  return !sign.trimEnd().endsWith(">") || SURELY_A_FOLDER.test(text) || WINDOWS_FOLDER.test(text);
}

/** Takes the folder and the sign from the start of a line, where they stand in elements of their own.
 * @param {Piece[]} line @returns {string | null} The folder, or null if there is no such prompt. */
function takePrompt(line) {
  const [one, two] = line.filter((piece) => piece.text.trim());
  if (!one?.owner || one.text !== one.owner.textContent) return null;
  const isSign = (/** @type {Piece | undefined} */ piece) => Boolean(piece?.owner && SIGN.test(piece.text));
  const whole = /^(.*?) ?([$%>#❯])$/.exec(tidy(one.text));
  const [last, folder, sign] = isSign(two)
    ? [two, tidy(one.text), tidy(two.text)]
    : [one, whole?.[1], whole?.[2]];
  if (folder === undefined && !isSign(one)) return null;
  // A highlighter splits `$HOME` and `./tool > log` in the same way.
  if (sign === "$" && !/\s$/.test(last.text) && !/^\s/.test(line[line.indexOf(last) + 1]?.text ?? " ")) {
    if (!folder || !isFolder(folder)) return null;
  }
  const isMarked = last === two && /^ \S+ $/.test(two.text) && one.owner.matches(SELECT.folder);
  if (folder && !isMarked && !couldPrecede(folder, last.text)) return null;
  line.splice(0, line.indexOf(last) + 1);
  return folder?.replace(/^PS /, "") ?? "";
}

/** Whether the first piece may be a caption or a folder that only a style sheet keeps from the command.
 * @param {Piece[]} line */
function runsIntoCaption(line) {
  const [one, two, three] = line.filter((piece) => piece.text.trim());
  if (!one?.owner || !two) return false;
  // A highlighter would go on to colour what follows the sign.
  const isSigned = two.owner && /^ [$%>] $/.test(two.text) && three && !three.owner;
  if (isSigned && !isPlainlyACommand(one.text)) return true;
  const isGlued =
    /[\p{L}\p{N}:]$/u.test(one.text) && /^[\p{L}\p{N}.~]/u.test(line[line.indexOf(one) + 1].text);
  return isGlued || isFolder(tidy(one.text)) || /:$/.test(one.text.trim());
}

/** @param {string} text @param {string} [doubt] @returns {Reading} */
const asWritten = (text, doubt = "") => ({
  text,
  folder: "",
  prompted: false,
  doubt: doubt || (ELLIPSIS.test(text) ? CUT_SHORT : ""),
});

/** @type {(block: Element) => Reading} */
const readBlock = remembered((block) => {
  if ("value" in block && block.matches(TEXT_BOX)) return asWritten(trimBlanks(String(block.value)));
  const { lines, isFolded } = piecesOf(block);
  dropLanguageLabel(lines);
  let doubt = dropLineNumbers(lines) && !isFolded ? "" : FOLDED;
  const [opening = [], ...later] = lines.filter((line) => joined(line).trim());
  let folder = takePrompt(opening);
  if (folder !== null) for (const line of later) if (SIGN.test(line[0].text)) takePrompt(line);
  const isCaptioned =
    folder === null && (runsIntoCaption(opening) || (later[0] && isFolder(tidy(joined(opening)))));

  let text = trimBlanks(lines.map(joined).join("\n"));
  const prompt = folder === null ? WRITTEN_PROMPT.exec(text) : null;
  if (prompt)
    [folder, text] = [prompt[1] ?? prompt[2] ?? prompt[3] ?? "", trimBlanks(text.slice(prompt[0].length))];
  const isUnclear =
    folder === null ? isCaptioned || MAY_BE_A_PROMPT.test(text) : prompt && /\n[$❯] /.test(text);
  if (isUnclear || /^1\D|^\d+[\s:|.]|^\$ /.test(text)) doubt ||= UNCLEAR_START;
  if (text.split("\n").some((line) => PATTERN.fold.test(line.trim()) && /\d/.test(line))) doubt ||= FOLDED;
  return { ...asWritten(text, doubt), folder: folder ?? "", prompted: folder !== null };
});
