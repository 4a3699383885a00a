// What a prompt is about, where that is no command: files, a tool, a path or a site.

/** What a subject must look like, since a heading that the model wrote can claim anything.
 * @type {Record<string, RegExp>} */
const SHAPE_OF = {
  path: /^(?![^]*(?:[\n;|<>`]|&&|\$\(|\s[-/~]\S))(?:[~/.\\]|[A-Za-z]:|%\w+%|[^\s]+$|[^\s]*[\\/])/,
  url: /^(?!\.*[~/\\])[^\s;|`]+$/,
  // The user names a server, perhaps in several words, as in `Figma Dev Mode/get_code`.
  mcp: /^(?:[\w.:@*-]+|[A-Z]\w*(?: [A-Z]\w*)+(?= ?\/))(?: ?\/ ?[\w.:@*-]+)*$/,
};

/** A card's lines and blocks, in the form in which the user can teach them. @param {Survey} card @returns {CardText[]} */
function textsOf(card) {
  const lines = card.lines.map(({ text, parts }) => ({
    text,
    parts:
      parts.length > 1
        ? parts
            .slice(1)
            .map(tidy)
            .filter((part) => part.length > 1)
        : [],
    doubt: asWritten(
      text,
      parts.some((part) => part.trim().includes("\n")) ? "its line breaks are not clear" : "",
    ).doubt,
  }));
  const codes = card.codes.filter((code) => !lines.some((line) => line.text.includes(textOf(code))));
  const boxes = card.boxes.filter((box) => !box.matches(SELECT.note) && !box.placeholder);
  const blocks = new Map(
    [...boxes, ...codes, ...card.commands].map(readBlock).map((each) => [each.text, each]),
  );
  blocks.delete("");
  return [...lines, ...[...blocks.values()].map(({ text, doubt }) => ({ text, is_block: true, doubt }))];
}

/** All that a card says, for the prompts that a person must read. @param {Survey} card */
const cardText = (card) =>
  textsOf(card)
    .map(({ text }) => text)
    .join("\n");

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
const captionsOf = (card) =>
  card.controls.filter(({ group }) => !group || group === "idle").map(({ label }) => label);

/** Each file once: a row may give a file's name and then its path, or its folder. @param {Survey} card */
function fileNamesOf(card) {
  const texts = [...card.fragments, ...card.codes.map(textOf), ...captionsOf(card)];
  /** @type {string[]} */
  const names = [];
  for (let index = 0; index < texts.length; index++) {
    const [text, next = ""] = [texts[index], texts[index + 1]];
    const isName = !/[\\/]/.test(text) && !LINE_COUNTS.test(text);
    const isFolderOfIt =
      /^[^\s]*[\\/][^\s.]*$/.test(next) && !EXTENSIONLESS_FILE.test(next.split(/[\\/]/).pop() ?? "");
    if (isName && `/${next.replaceAll("\\", "/")}`.endsWith(`/${text}`)) names.push(texts[++index]);
    else if (isName && fileNamesIn(text)[0] === text && isFolderOfIt) {
      names.push(texts[++index].replace(/[\\/]?$/, next.includes("\\") ? "\\" : "/") + text);
    } else if (text.length < 500) names.push(...fileNamesIn(text));
  }
  return [...new Set(names)];
}

/** @param {Survey} card */
const isAboutFiles = (card) =>
  fileNamesOf(card).length > 0 || linesOf(card).some((line) => PATTERN.edit.test(line));

/** @param {string} text */
const isFileRow = (text) => LINE_COUNTS.test(text) || fileNamesIn(text)[0] === text;

/** The list of files can stand beside the bar that counts them. Chat that names a file is no such list.
 * @param {Survey} bar */
function withFileList(bar) {
  const [ring] = fileNamesOf(bar).length ? [] : surroundings(bar.element);
  const added = ring?.fragments.filter((text) => !bar.fragments.includes(text));
  return added?.length && added.every(isFileRow) ? ring : bar;
}

/** @param {Survey} card @returns {Partial<Facts>} */
function filesOf(card) {
  const count = PATTERN.file_count.exec([...linesOf(card), ...captionsOf(card)].join("\n"))?.[1];
  const shown = fileNamesOf(card);
  const paths = shown.filter(
    (name) => !shown.some((path) => path.replaceAll("\\", "/").endsWith(`/${name}`)),
  );
  const names = paths.length === Number(count) ? paths : shown;
  if (!names.length)
    return { subject: count ? `${count} ${count === "1" ? "file" : "files"}` : cardText(card) };
  let doubt = names.length < Number(count) ? "the card counts more files than it names" : "";
  if (names.some((name) => name.includes("…"))) doubt = CUT_SHORT;
  return { subject: names.join("\n"), doubt };
}

/** @param {Survey} card */
function toolOf(card) {
  const marked = [...card.codes, ...card.commands].map(textOf).find((text) => /^[\w.:/-]+$/.test(text));
  const words = [...linesOf(card), ...card.fragments]
    .flatMap((text) => text.replace(/ ?\/ ?/, "/").split(" "))
    .map((word) => word.replace(/^\W+|\W{1,3}$/g, ""));
  const named = words.find((word) => /^[\w.-]+\/[\w.-]+$/.test(word));
  return (
    (marked?.includes("/") ? marked : (named ?? marked)) ??
    words.find((word) => /^[\w.-]+_[\w.-]+$/.test(word))
  );
}

/** What a tool would be given: all that its card and its waiting step show beside its name.
 * @param {Survey} card @param {string[]} known The card's heading and subject. */
function argumentsOf(card, known) {
  const texts = [card, ...waitingSteps(card.element).map((step) => step.part)].flatMap(textsOf);
  const rest = texts.filter(({ text }) => !known.includes(text) && !saysWaiting(text));
  const blocks = rest.filter((text) => text.is_block);
  return [...new Set((blocks.length ? blocks : rest).map(({ text }) => text))].join("\n");
}

/** Why a path, a site or a tool may not be what the card is really about. @param {string} kind @param {string} subject */
function doubtAbout(kind, subject) {
  if (!subject) return "the card does not show what it is about";
  if (/…|\.\.\.$/.test(subject)) return CUT_SHORT;
  return SHAPE_OF[kind].test(subject) ? "" : "the text does not fit the card's heading";
}

/** @param {string} kind @param {Survey} card @param {string} heading @param {string} captured From the heading.
 * @returns {Partial<Facts>} */
function subjectOf(kind, card, heading, captured) {
  if (kind === "edit") return filesOf(card);
  if (!(kind in SHAPE_OF)) return { subject: cardText(card) };
  // Where the heading breaks off, the subject stands in an element of its own.
  const rest = textsOf(card).filter(({ text }) => text !== heading && text !== "?" && !saysWaiting(text));
  const named = kind === "mcp" ? toolOf(card) : rest.map(({ text }) => text).join("\n");
  const subject = (/^this (?:path|file)$/i.test(captured) ? "" : captured) || named || "";
  return { subject: subject || cardText(card), doubt: doubtAbout(kind, subject) };
}
