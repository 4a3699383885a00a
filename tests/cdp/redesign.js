// Changes a prompt of the replica in the ways that redesigns do. The same seed gives the same changes.

const WORDS = {
  en: ["Go ahead", "Hold off", "Use it", "Leave it", "Trust it", "Later", "Carry on"],
  de: ["Ausführen", "Verwerfen", "Zulassen", "Später", "Merken", "Weiter", "Absenden"],
  ja: ["実行する", "やめる", "許可する", "あとで", "記憶する", "次へ", "送信する"],
};
const HEADINGS = ["Is this all right?", "Darf der Agent das?", "続行しますか？", "Genehmigung erforderlich"];
const ANSWERS = "button:not([aria-haspopup]):not(.chevron), .actions > span";

function retag(element, tag) {
  const other = document.createElement(tag);
  for (const { name, value } of element.attributes) other.setAttribute(name, value);
  other.append(...element.childNodes);
  element.replaceWith(other);
  return other;
}

function textsIn(element) {
  const [walker, texts] = [document.createTreeWalker(element, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) texts.push(walker.currentNode);
  return texts;
}

/** Each takes all the elements of the card, a random number generator, and the card's known parts. */
const CHANGES = {
  ids(elements, random) {
    const share = random() < 0.5 ? 1 : 0.5;
    for (const element of elements.filter(() => random() < share)) {
      if (element.dataset.testid) element.dataset.testid = `t${Math.floor(random() * 1e6)}`;
      element.removeAttribute("id");
    }
  },
  classes(elements, random) {
    // What can be clicked still has to look it.
    for (const element of elements) {
      element.className = element.matches(".cursor-pointer")
        ? "cursor-pointer"
        : `c${Math.floor(random() * 1e6)}`;
    }
  },
  roles(elements) {
    for (const element of elements) {
      for (const name of ["aria-label", "aria-haspopup", "aria-hidden", "draggable"])
        element.removeAttribute(name);
      if (element.role !== "button") element.removeAttribute("role");
    }
  },
  labels(_, random, { labels }) {
    const words = Object.values(WORDS)[Math.floor(random() * 3)];
    const share = random() < 0.5 ? 1 : 0.5;
    labels.forEach((label, index) => random() < share && (label.data = words[index % words.length]));
  },
  heading(_, random, { heading }) {
    if (heading) heading.data = HEADINGS[Math.floor(random() * HEADINGS.length)];
  },
  wrappers(elements, random) {
    for (const element of elements.filter(
      (each) => random() < 0.3 && !each.parentElement.closest("pre, .asks"),
    )) {
      const wrapper = document.createElement(element.matches("span, bdi, input, code") ? "span" : "div");
      element.replaceWith(wrapper);
      wrapper.append(element);
    }
  },
  flatter(elements, random) {
    const plain = elements.filter((each) => each.matches("div:not([data-testid], .cursor-pointer)"));
    for (const element of plain
      .slice(1)
      .filter((each) => random() < 0.4 && each.firstChild?.nodeName === "DIV")) {
      element.replaceWith(...element.childNodes);
    }
  },
  tags(elements, random) {
    const pick = (...tags) => tags[Math.floor(random() * tags.length)];
    const button = pick("button", "div", "a", "x-button");
    for (const element of elements.filter(() => random() < 0.7)) {
      if (element.matches("button")) retag(element, button).role = "button";
      else if (element.matches("div:not([role=button])"))
        retag(element, pick("section", "div", "header", "li"));
      else if (element.matches("pre")) retag(element, pick("pre", "div", "code"));
    }
  },
  order(elements, random) {
    for (const element of elements.filter(
      (each) => random() < 0.4 && !each.closest("pre, .asks, button, [role=button]"),
    )) {
      if (element.childNodes.length === element.childElementCount)
        element.append(...[...element.children].reverse());
    }
  },
};

/** Shows a changed copy of a step in a conversation of its own, and gives the names of the changes. */
function redesign(step, once, seed) {
  let state = seed * 7919 + 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  document.querySelector("#redesigned")?.remove();
  replica.show(step);
  const original = [...document.querySelectorAll(".panel .card")].pop();
  const [holder, place] = [document.createElement("div"), original.parentElement];
  holder.id = "redesigned";
  holder.append(original.cloneNode(true));
  replica.clear();
  document.querySelector("main").dataset.cascadeId = `seed-${seed}`;

  const labels = [...holder.querySelectorAll(`${ANSWERS}, [data-testid$=option-text]`)].flatMap(
    (element) => textsIn(element)[0] ?? [],
  );
  const heading = textsIn(holder).find((text) => text.parentElement.closest("div.heading"));
  const onceLabel = labels.find((label) => label.data === once);
  const names = Object.keys(CHANGES).filter(() => random() < 0.35);
  for (const name of names)
    CHANGES[name]([...holder.querySelectorAll(":not(svg)")], random, { labels, heading });
  place.append(holder);

  // True once the choice that approves once has been pressed, or was selected when a button was.
  window.approvedOnce = false;
  holder.onclick = ({ target }) => {
    const selected = holder.querySelector("input:checked")?.closest("label");
    approvedOnce = (selected ?? target).textContent.includes(onceLabel?.data ?? once);
  };
  return names;
}
