// Copies a document's structure, as a tree of tags and text. Nothing is copied unless it is known to be part of the interface.
// Not part of the watcher: `capture` evaluates this one function with the profile.

(profile) => {
  const MASK = "xxx";
  const MOST_WORDS = 12;
  const MOST_CHILDREN = 300;
  const DEEPEST = 200;

  // With those of the profile, these are the only words that a capture can hold.
  const INTERFACE_WORDS = `a abort accept access act action actions administrator again agent ahead ai all allow
    allowed always an and answer anyway apply approval approve ask at authorise authorize back baseline block
    browser cancel canceled cancelled change changes close code collapse command commands configure confirm
    confirmation continue conversation copy credits debug decline deny directory disallow discard dismiss do don
    done download downloads due edit elevation enable error every exceeded execute executing execution exit expand
    file files for from go grant in info input instead insufficient is it javascript keep launch later limit mcp
    model more needs never new next no not now of ok okay on once one only open options other outside path
    permission permit plan proceed project quota ran reached read reading refuse reject rejected request require
    required requires resume retry review rule run running s sandbox save script send sending session shell skip
    start step steps stop submit t target task tell terminal terminated the this time to tool trust try uac undo
    unsandboxed url use user using waiting what when with workflow workspace write yes your
    alt ctrl cmd shift option meta enter esc true false on off pending answered superseded expired closed`;
  /** @param {string} text */
  const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{M}]+|\p{N}+/gu) ?? [];
  const { programs, ...labels } = profile.labels; // A program's name is part of the user's command.
  const patterns = [...Object.values(profile.patterns), ...profile.headings.map(({ pattern }) => pattern)];
  const profileTexts = [
    ...Object.values(labels).flat(),
    ...patterns.map((pattern) => pattern.replace(/\\\w/g, " ")),
    ...profile.cards.flatMap(({ texts, once, reject }) => [...texts, once, reject]),
  ];
  const KNOWN = new Set(wordsOf([INTERFACE_WORDS, ...profileTexts].join(" ")));

  // Interface texts that go on with something of the user's. The start is kept.
  const OPENINGS = new RegExp(
    String.raw`^\s*(?:Allow (?:(?:directory|file|read|write) access to)?|Run(?=.*\?$)|Save rule(?: to always allow)?` +
      String.raw`|Agent needs permission to (?:act|execute JavaScript) on|Sending input to|Waiting for approval` +
      String.raw`|Yes,(?: and)?(?: always)? (?:allow|save rule)|No\b|(?:Baseline )?model quota reached` +
      String.raw`|是，|否|(?:是否)?允许|예,|아니)`,
    "i",
  );
  const SHORTCUT = new RegExp(profile.patterns.shortcut, "i");

  const DROPPED = "script,style,link,meta,base,noscript,template,title,xmp,plaintext,noembed,noframes";
  const HOLLOW = "svg,math,canvas,video,audio,iframe,object,select,.xterm";
  const EDITOR_PARTS = ".monaco-editor,.monaco-list,.monaco-breadcrumbs,.tabs-container";
  const FLAGS = /^(disabled|hidden|open|inert|readonly|onclick)$/;
  const NAMES =
    /^(id|for|name|role|type|slot|tabindex|draggable|contenteditable|aria-haspopup|data-(test-?id|test|qa|cy|action|slot|component))$/;
  const TEXTS = /^(title|placeholder|aria-label)$/;
  // Classes that only set a size, a colour or the like. They would be most of the file.
  const STYLING = new RegExp(
    String.raw`:|^-?(?:[mp][xytrbl]?|[wh]|z|min|max|size|gap|space|inset|top|right|bottom|left|flex|grid|col|grow` +
      String.raw`|shrink|items|justify|self|text|font|leading|tracking|bg|from|to|via|border|rounded|shadow|outline` +
      String.raw`|ring|opacity|overflow|whitespace|break|transition|duration|ease|translate|scale|origin|box)(?:-|$)` +
      String.raw`|^(?:relative|absolute|group|inline-flex|appearance-none)$`,
  );
  // A line number or a prompt sign, which a reader must tell from the command beside it.
  const BESIDE_CODE = /^\s*(?:\d\d?|[>%#❯➜›»])\s*$/;

  /** @param {string[]} selectors */
  function anyOf(selectors) {
    const valid = selectors.filter((selector) => CSS.supports(`selector(${selector})`));
    return valid.join(",") || ":not(*)";
  }
  const { selectors } = profile;
  const ROOT = anyOf([...profile.roots.map((root) => root.selector), ...selectors.root]);
  /** @param {string[]} names */
  const selectorsOf = (...names) => names.flatMap((name) => selectors[name] ?? []);
  const prose = selectorsOf("prose", "thought", "user_message");
  const PROSE = anyOf(prose);
  const CODE = anyOf(selectorsOf("command"));
  const PRIVATE = anyOf([
    ...[...prose, ...selectorsOf("command", "subject", "conversation_row")],
    ...["code", "textarea", '[contenteditable="true"]'],
  ]);

  // Whatever the profile looks for is kept, or a replay would read the page in another way.
  const allSelectors = [ROOT, ...Object.values(selectors).flat()].join(" ");
  /** @param {RegExp} pattern */
  const inSelectors = (pattern) => [...allSelectors.matchAll(pattern)].map((match) => match[1]);
  const SOUGHT_VALUES = new Set(inSelectors(/=["']([^"']+)["']/g));
  const SOUGHT_CLASSES = new Set(inSelectors(/\.([\w-]+)/g));
  const SOUGHT_IN_CLASSES = inSelectors(/class[*^$~|]?=["']([^"']+)["']/g);

  // Under a free-form heading, only a known program shows that a subject is a command. One stands in for all.
  const hasSubjectField = document.querySelector(anyOf(selectorsOf("subject"))) !== null;
  const PROGRAMS = new Set(hasSubjectField ? programs.flatMap((line) => line.split(" ")) : []);

  /** Keeps what tells a command from a path, a host or a question, and no letter or length.
   * @param {string} text */
  function masked(text) {
    const shape = text.replace(/[^\s/\\.:?？$…]+/g, (word, at) => {
      if (!/^\s?$/.test(text[at - 1] ?? "")) return MASK;
      if (at === text.search(/\S/) && PROGRAMS.has(word) && !text[at + word.length]?.trim()) return "cmd";
      return /^(?:&&|\|\|?)$/.test(word) ? word : (/^--?/.exec(word)?.[0] ?? "") + MASK;
    });
    const words = shape.split(/(?<=\s)(?=\S)/).map((word) => word.slice(-60));
    if (words.length > MOST_WORDS) words.splice(MOST_WORDS - 1, words.length - MOST_WORDS);
    return words.join("");
  }

  /** @param {string} text */
  function isInterface(text) {
    if (text.length > 120 || /[/\\@=_~]|\S\.\w/.test(text)) return false;
    const words = wordsOf(text.trim().replace(SHORTCUT, ""));
    const numbers = words.filter((word) => /^\d\d?$/.test(word));
    return numbers.length < 3 && words.every((word) => KNOWN.has(word) || numbers.includes(word));
  }

  /** @param {string} text @param {boolean} isPrivate */
  function redacted(text, isPrivate) {
    if (isPrivate) return masked(text);
    if (isInterface(text)) return text;
    const opening = OPENINGS.exec(text.slice(0, 1000))?.[0] ?? "";
    return opening + masked(text.slice(opening.length));
  }

  /** @type {Map<string, string>} */
  const aliases = new Map();
  /** The same for the same value, so that a label still names its input. @param {string} value */
  function alias(value) {
    if (!aliases.has(value)) aliases.set(value, `x${aliases.size + 1}`);
    return aliases.get(value);
  }

  /** A name that a programmer wrote stays. One with an id, a title or a file in it does not. @param {string} name */
  function identifier(name) {
    const prefix = /^(convo-pill-|ask-opt-)/.exec(name)?.[0];
    if (prefix) return prefix + alias(name);
    const generated = /[\da-f]{8}-|[a-z]{25}|(?=[a-z]*\d)[a-z\d]{10}|\d{5}|-(name|ext)-\w+-icon$/i;
    return /^[\w:-]{0,80}$/.test(name) && !generated.test(name) ? name : alias(name);
  }

  /** @param {string} name @param {boolean} inCode */
  function keepsClass(name, inCode) {
    if (SOUGHT_CLASSES.has(name) || SOUGHT_VALUES.has(name)) return true;
    if (!name || identifier(name) !== name) return false;
    return inCode || !STYLING.test(name) || SOUGHT_IN_CLASSES.some((part) => name.includes(part));
  }

  /** Null leaves the attribute out. @param {string} name @param {string} value @param {Within} within */
  function attributeValue(name, value, { isPrivate, inProse, inCode }) {
    if (FLAGS.test(name)) return "";
    if (name === "class") {
      const kept = value.split(/\s+/).filter((each) => keepsClass(each, inCode));
      return kept.join(" ") || null;
    }
    if (name !== "style" && SOUGHT_VALUES.has(value)) return value;
    if (TEXTS.test(name)) return redacted(value, isPrivate);
    if (NAMES.test(name)) return inProse && /^(id|name)$/.test(name) ? alias(value) : identifier(value);
    if (name === "href")
      return value.startsWith("/c/") ? `/c/${alias(value.slice(3).split(/[?#]/)[0])}` : "#";
    if (name === "value") return MASK;
    if (/^(data|aria)-[a-z-]{1,40}$/.test(name) || name === "node") {
      return /^[a-z]*$/.test(value) && isInterface(value) ? value : alias(value);
    }
    return null;
  }

  /** No style sheet is saved, so what one hides, and how it lays out code, is written out.
   * @param {Element} element @param {Within} within @param {Within} outer */
  function styleOf(element, within, outer) {
    const { display, visibility, flexDirection } = getComputedStyle(element);
    if (display === "none") return "display:none";
    const rules = within.hidden === outer.hidden ? [] : [`visibility:${visibility}`];
    if (within.inCode && display !== "inline") rules.push(`display:${display}`);
    if (within.inCode && flexDirection !== "row") rules.push(`flex-direction:${flexDirection}`);
    return rules.join(";");
  }

  /** @param {Element} element @param {Within} within @param {Within} outer */
  function attributesOf(element, within, outer) {
    /** @type {Record<string, string>} */
    const kept = {};
    for (const { name, value } of element.attributes) {
      const written = attributeValue(name, value, { ...within, inProse: outer.inProse });
      if (written !== null) kept[name] = written ?? "";
    }
    if (element instanceof HTMLInputElement) {
      if (element.checked) kept.checked = "";
      if (/^(button|submit)$/.test(element.type)) kept.value = redacted(element.value, within.isPrivate);
    }
    const style = styleOf(element, within, outer);
    return style ? { ...kept, style } : kept;
  }

  /** @typedef {Record<"isPrivate" | "inProse" | "inCode" | "inRoot" | "hidden", boolean> & {depth: number}} Within */
  /** @typedef {string | {tag: string, attributes: Record<string, string>, children: Copy[]}} Copy */

  /** The newest steps of a long transcript are the ones that ask. @param {Node} parent @param {Within} within */
  function childrenOf(parent, within) {
    const children = [...parent.childNodes];
    if (children.length > MOST_CHILDREN) children.splice(20, children.length - MOST_CHILDREN);
    return children.map((child) => copyOf(child, within)).filter(Boolean);
  }

  /** @param {Node} node @param {Within} outer @returns {Copy} */
  function copyOf(node, outer) {
    if (node instanceof Text) {
      return outer.inCode && BESIDE_CODE.test(node.data) ? node.data : redacted(node.data, outer.isPrivate);
    }
    if (!(node instanceof Element) || node.matches(DROPPED) || outer.depth > DEEPEST) return "";
    const within = {
      isPrivate: outer.isPrivate || node.matches(PRIVATE),
      inProse: outer.inProse || node.matches(PROSE),
      inCode: !outer.inProse && (outer.inCode || node.matches(CODE)),
      inRoot: outer.inRoot || node.matches(ROOT),
      hidden: getComputedStyle(node).visibility === "hidden",
      depth: outer.depth + 1,
    };
    /** @type {Copy[]} */
    const children = [];
    if (node instanceof HTMLTextAreaElement) children.push(masked(node.value));
    else if (!node.matches(HOLLOW) && (within.inRoot || !node.matches(EDITOR_PARTS))) {
      if (node.shadowRoot) {
        const attributes = { shadowrootmode: "open" };
        children.push({ tag: "template", attributes, children: childrenOf(node.shadowRoot, within) });
      }
      children.push(...childrenOf(node, within));
    }
    const tag = /^[a-z][a-z\d-]{0,40}$/.test(node.localName) ? node.localName : "span";
    return { tag, attributes: attributesOf(node, within, outer), children };
  }

  const top = { isPrivate: false, inProse: false, inCode: false, inRoot: false, hidden: false, depth: 0 };
  return {
    // As text, since the debug protocol refuses a value that is nested this deeply.
    body: JSON.stringify(document.body ? copyOf(document.body, top) : ""),
    has_controls: document.querySelector(anyOf([...selectorsOf("button"), "input", "textarea"])) !== null,
    in_webview: self.origin.startsWith("vscode-webview:"),
  };
};
