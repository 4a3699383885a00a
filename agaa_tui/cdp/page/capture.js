// Writes a document's structure as HTML. Nothing is copied unless it is known to be part of the interface.
// Not part of the watcher: `capture` evaluates this one function with the profile.

(profile) => {
  const MASK = "xxx";
  const MOST_WORDS = 12;
  const MOST_CHILDREN = 300;
  const DEEPEST = 400;

  // With the profile's labels, these are the only words that a capture can hold.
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
  const KNOWN = new Set(wordsOf([INTERFACE_WORDS, ...Object.values(profile.labels).flat()].join(" ")));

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
  const VOID = /^(area|br|col|embed|hr|img|input|source|track|wbr)$/;
  const FLAGS = /^(disabled|hidden|open|inert|readonly)$/;
  const NAMES =
    /^(id|for|name|role|type|slot|contenteditable|aria-haspopup|data-(test-?id|test|qa|cy|action|slot|component))$/;
  const TEXTS = /^(title|placeholder|aria-label)$/;

  /** @param {string[]} selectors */
  function anyOf(selectors) {
    const valid = selectors.filter((selector) => CSS.supports(`selector(${selector})`));
    return valid.join(",") || ":not(*)";
  }
  const { selectors } = profile;
  const ROOT = anyOf([...profile.roots.map((root) => root.selector), ...selectors.root]);
  const PROSE = anyOf(selectors.prose);
  const PRIVATE = anyOf([
    ...[selectors.prose, selectors.command, selectors.subject, selectors.conversation_row].flat(),
    ...["code", "textarea", '[contenteditable="true"]'],
  ]);

  /** Keeps what tells a path from a host or a question, and no letter or length. @param {string} text */
  function masked(text) {
    const shape = text.replace(/[^\s/\\.:?？$…]+/g, MASK);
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

  /** @param {string} name @param {string} value @param {boolean} isPrivate @param {boolean} inProse */
  function attributeValue(name, value, isPrivate, inProse) {
    if (FLAGS.test(name)) return "";
    if (TEXTS.test(name)) return redacted(value, isPrivate && !/^Edit permission target$/.test(value));
    if (name === "class") {
      return value
        .split(/\s+/)
        .filter((each) => each.length < 80 && identifier(each) === each)
        .join(" ");
    }
    if (NAMES.test(name)) return inProse && /^(id|name)$/.test(name) ? alias(value) : identifier(value);
    if (name === "href")
      return value.startsWith("/c/") ? `/c/${alias(value.slice(3).split(/[?#]/)[0])}` : "#";
    if (name === "value") return value === "__write_in__" ? value : MASK;
    if (/^(data|aria)-[a-z-]{1,40}$/.test(name) || name === "node") {
      return /^[a-z]*$/.test(value) && isInterface(value) ? value : alias(value);
    }
    return null;
  }

  /** @param {string} text */
  const escaped = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

  /** @param {Element} element @param {boolean} isPrivate @param {boolean} inProse @param {boolean} parentHidden */
  function attributesOf(element, isPrivate, inProse, parentHidden) {
    let written = "";
    for (const { name, value } of element.attributes) {
      const kept = attributeValue(name, value, isPrivate, inProse);
      if (kept !== null) written += ` ${name}="${escaped(kept ?? "")}"`;
    }
    if (element instanceof HTMLInputElement && element.checked) written += " checked";
    // No style sheet is saved, so what it hides is written out.
    const { display, visibility } = getComputedStyle(element);
    if (display === "none") written += ' style="display:none"';
    else if ((visibility === "hidden") !== parentHidden) written += ` style="visibility:${visibility}"`;
    return written;
  }

  /** @typedef {{isPrivate: boolean, inProse: boolean, inRoot: boolean, hidden: boolean, depth: number}} Within */

  /** The newest steps of a long transcript are the ones that ask. @param {Node} parent @param {Within} within */
  function childrenOf(parent, within) {
    const children = [...parent.childNodes];
    if (children.length > MOST_CHILDREN) children.splice(20, children.length - MOST_CHILDREN);
    return children.map((child) => written(child, within)).join("");
  }

  /** @param {Node} node @param {Within} outer @returns {string} */
  function written(node, outer) {
    if (node instanceof Text) return escaped(redacted(node.data, outer.isPrivate));
    if (!(node instanceof Element) || node.matches(DROPPED) || outer.depth > DEEPEST) return "";
    const within = {
      isPrivate: outer.isPrivate || node.matches(PRIVATE),
      inProse: outer.inProse || node.matches(PROSE),
      inRoot: outer.inRoot || node.matches(ROOT),
      hidden: getComputedStyle(node).visibility === "hidden",
      depth: outer.depth + 1,
    };
    const tag = /^[a-z][a-z\d-]{0,40}$/.test(node.localName) ? node.localName : "span";
    // The file is for reading too. A line break inside a tag changes no text.
    const start = `<${tag}${attributesOf(node, within.isPrivate, outer.inProse, outer.hidden)}\n>`;
    if (VOID.test(tag)) return start;
    let content = "";
    if (node instanceof HTMLTextAreaElement) content = escaped(masked(node.value));
    else if (!node.matches(HOLLOW) && (within.inRoot || !node.matches(EDITOR_PARTS))) {
      const shadow = node.shadowRoot && childrenOf(node.shadowRoot, within);
      content =
        (shadow ? `<template shadowrootmode="open">${shadow}</template>` : "") + childrenOf(node, within);
    }
    return `${start}${content}</${tag}>`;
  }

  const top = { isPrivate: false, inProse: false, inRoot: false, hidden: false, depth: 0 };
  return {
    html: document.body ? written(document.body, top) : "",
    has_controls: document.querySelector(anyOf([...selectors.button, "input", "textarea"])) !== null,
    in_webview: self.origin.startsWith("vscode-webview:"),
  };
};
