// What a prompt is about, read from its card.

const CUT_SHORT = "the card cuts the text short";

/** @param {Survey} card */
const linesOf = (card) => card.lines.map((line) => line.text);

/** All that a card says, for the prompts that a person must read. @param {Survey} card */
function cardText(card) {
  const lines = linesOf(card);
  const codes = card.codes.filter((code) => !lines.some((line) => line.includes(textOf(code))));
  const blocks = [...codes, ...card.commands].map((block) => trimBlanks(exactText(block.childNodes)));
  return [...lines, ...blocks].filter(Boolean).join("\n");
}

/** Splits `<span>folder</span><span> $ </span>command`. @param {Element} block */
function splitCommand(block) {
  let nodes = [...block.childNodes];
  /** @param {Node} node */
  const isBlank = (node) => !(node instanceof Element) && !trimBlanks(exactText([node]));
  for (
    let solid;
    (solid = nodes.filter((node) => !isBlank(node))).length === 1 && solid[0] instanceof Element;
  ) {
    nodes = [...solid[0].childNodes];
  }
  // Only the first two spans count: a `$` further on is part of the command, and nothing before it may be lost.
  const [one, two] = nodes.filter((node) => !isBlank(node));
  /** @param {Node | undefined} node */
  const isSign = (node) =>
    node instanceof Element &&
    textOf(node) === "$" &&
    /^\s*\$\s/.test(`${node.textContent}${node.nextSibling?.textContent}`);
  const sign = [one, two].find(isSign);
  if (sign && one instanceof Element) {
    const command = trimBlanks(exactText(nodes.slice(nodes.indexOf(sign) + 1)));
    return { folder: sign === one ? "" : textOf(one), command, prompted: true };
  }
  const text = trimBlanks(exactText(nodes));
  const prefix = /^(?:(…[\\/][\w.\\/-]*) )?\$ /.exec(text);
  return { folder: prefix?.[1] ?? "", command: text.slice(prefix?.[0].length), prompted: prefix !== null };
}

/** @param {Survey} card */
const showsShellPrompt = (card) => card.commands.some((block) => splitCommand(block).prompted);

/** @param {Survey} card */
const showsFinishedStep = (card) => card.lines.some((line) => PATTERN.finished.test(line.text));

/** @param {Survey} card @returns {Partial<Facts>} */
function commandOf(card) {
  const blocks = (card.commands.length ? card.commands : card.codes).filter(isShown).map(splitCommand);
  const subject = blocks.map((block) => block.command).join("\n");
  let doubt = "";
  if (blocks.length > 1) doubt = "the card shows more than one command";
  else if (showsFinishedStep(card)) doubt = "the text may belong to a step that has already run";
  else if (subject.endsWith("…")) doubt = CUT_SHORT;
  else if (!blocks[0]?.prompted && /^(?:[~/.…]|[A-Za-z]:)[^\n$]*\$ /.test(subject)) {
    doubt = "its folder cannot be told from its command";
  }
  return { subject, folder: blocks[0]?.folder ?? "", doubt };
}

const ABSOLUTE_PATH = /^(?:~?\/|[A-Za-z]:\\|\\\\)/;
const FILE_NAME = /\.\p{L}[\p{L}\p{N}]*$|^[\p{L}.~]*\/\S*\p{L}/u;
const EXTENSIONLESS_FILE = /^(?:[A-Z][a-z]+file|LICENSE|README|CODEOWNERS)$/;
const LINE_COUNTS = /^[\d\s+−-]+$/;

/** @param {string} text */
const fileNamesIn = (text) =>
  ABSOLUTE_PATH.test(text)
    ? [text.replace(/(?: [+−-]\d+)+$|\?$/, "")]
    : text
        .split(" ")
        .map((word) => word.replace(/^["'`(]+|["'`),:?]+$|\.$/g, ""))
        .filter((word) => FILE_NAME.test(word) || EXTENSIONLESS_FILE.test(word));

/** The labels of buttons that answer nothing, such as a file that opens. @param {Survey} card */
const captionsOf = (card) => card.controls.filter(({ group }) => !group).map(({ label }) => label);

/** @param {Survey} card */
function fileNamesOf(card) {
  const texts = [...card.fragments, ...card.codes.map(textOf), ...captionsOf(card)];
  return [...new Set(texts.filter((text) => text.length < 500).flatMap(fileNamesIn))];
}

/** @param {Survey} card */
const isAboutFiles = (card) =>
  fileNamesOf(card).length > 0 || linesOf(card).some((line) => PATTERN.edit.test(line));

/** The list of files can stand beside the bar that counts them. Chat that names a file is no such list.
 * @param {Survey} bar */
function withFileList(bar) {
  const [ring] = fileNamesOf(bar).length ? [] : surroundings(bar);
  const added = ring?.fragments.filter((text) => !bar.fragments.includes(text) && !LINE_COUNTS.test(text));
  return added?.length && added.every((text) => fileNamesIn(text)[0] === text) ? ring : bar;
}

/** @param {Survey} card */
function filesOf(card) {
  const names = fileNamesOf(card);
  if (names.length) return names.join("\n");
  const count = PATTERN.file_count.exec([...linesOf(card), ...captionsOf(card)].join("\n"))?.[1];
  return count ? `${count} ${count === "1" ? "file" : "files"}` : cardText(card);
}

/** @param {Survey} card */
function toolOf(card) {
  const marked = [...card.codes, ...card.commands].map(textOf).find((text) => /^[\w.:/-]+$/.test(text));
  const words = card.fragments
    .flatMap((text) => text.replace(" / ", "/").split(" "))
    .map((word) => word.replace(/^\W+|\W{1,3}$/g, ""));
  const named =
    words.find((word) => /^[\w.-]+\/[\w.-]+$/.test(word)) ??
    words.find((word) => /^[\w.-]+_[\w.-]+$/.test(word));
  return marked ?? named ?? cardText(card);
}

/** @param {string} kind @param {Survey} card @param {string} captured From the heading. @returns {Partial<Facts>} */
function subjectOf(kind, card, captured) {
  if (kind === "command") return commandOf(card);
  if (kind === "edit") return { subject: filesOf(card) };
  if (kind === "mcp") return { subject: toolOf(card) };
  if (kind === "path" || kind === "url") {
    // Where the heading breaks off, the subject stands in an element of its own.
    const rest = cardText(card)
      .split("\n")
      .slice(1)
      .filter((line) => line !== "?");
    const subject = captured || rest.join("\n");
    return { subject, doubt: subject.endsWith("…") ? CUT_SHORT : "" };
  }
  return { subject: cardText(card) };
}
