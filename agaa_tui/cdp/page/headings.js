// Finding the heading that says what a card of buttons asks.

const CAUTIOUS_KINDS = ["permission", "quota"];
const MOST_LOOSE_PARTS = 3;

/** @param {Shape[]} shapes @param {string[]} texts */
function matchHeading(shapes, texts) {
  const short = texts.filter((text) => text.length < LONGEST_HEADING);
  for (const shape of shapes) {
    for (const text of short) {
      const match = shape.heading.exec(text);
      if (match) return { shape, heading: text, captured: match[1] ?? "" };
    }
  }
  return null;
}

/** The card's heading. One further out counts if it calls for caution, or plainly heads the card.
 * @param {Survey} card @param {string} group @returns {Heading | null} */
function findHeading(card, group) {
  const shapes = SHAPES.filter((shape) => shape.buttons.includes(group));
  const rings = surroundings(card);
  const cautious = shapes.filter((shape) => CAUTIOUS_KINDS.includes(shape.kind));
  for (const part of [card, ...rings]) {
    const match = matchHeading(cautious, [...linesOf(part), ...part.fragments]);
    if (match) return { ...match, card: part };
  }
  const near = matchHeading(shapes, [...linesOf(card), ...card.fragments]);
  if (near) return { ...near, card };
  if (linesOf(card).some((line) => line.endsWith("?"))) return null;
  const distant = shapes.filter((shape) => !shape.adjacent);
  for (const ring of rings) {
    const top = ring.lines[0];
    if (!top || top.block.matches("p,li")) continue;
    const far = matchHeading(distant, [top.text]);
    if (far) return { ...far, card: ring };
  }
  return findLooseHeading(card, distant);
}

/** A heading that stands before a card that has none, with only text and commands between them.
 * @param {Survey} card @param {Shape[]} shapes */
function findLooseHeading(card, shapes) {
  let outer = card.element;
  while (!isBoundary(outer) && outer.parentElement?.children.length === 1) outer = outer.parentElement;
  if (isBoundary(outer)) return null;
  /** @type {Element[]} */
  const before = [];
  for (let part = outer.previousElementSibling; part; part = part.previousElementSibling) {
    if (before.unshift(part) > MOST_LOOSE_PARTS || !(isPhrase(part) || part.matches(SELECT.command))) break;
    const whole = takeSurvey(card.element, PATTERN.finished, before);
    if (!whole || whole.controls.length > card.controls.length) break;
    const match = matchHeading(shapes, linesOf(whole).slice(0, 1));
    if (match) return { ...match, card: whole, scope: parentOf(outer) };
  }
  return null;
}
