// The narrow site prompt, whose Allow Once is in a menu that may be mounted anywhere in the document.

/** A prompt or a dialog that arrives meanwhile has its own Allow Once, which is not ours to press.
 * @param {Element} item @param {Entry} entry */
function answersSomethingElse(item, entry) {
  const others = [...present.values()].filter((other) => other !== entry && !other.prompt.fallback);
  if (others.some((other) => holds(other.prompt.card, item))) return true;
  if (item.matches(SELECT.menu_item) || holds(entry.prompt.card, item)) return false;
  forgetReadings();
  const card = nearestCard(item);
  const refusable = card?.controls.some(({ group }) => ["reject", "cancel", "dismiss"].includes(group));
  forgetReadings();
  return Boolean(enclosing(item, SELECT.ignore) || (card?.hasText && refusable));
}

/** Opens More actions and takes the once item that this brings up.
 * @param {Entry} entry @param {Order} order @param {HTMLElement} opener @returns {Promise<Result>} */
async function answerThroughMenu(entry, order, opener) {
  const started = epoch;
  const tree = /** @type {Document | ShadowRoot} */ (opener.getRootNode());
  const shownItems = () =>
    [...new Set([tree, document])]
      .flatMap((scope) => all(scope, `${SELECT.menu_item},${CONTROL}`))
      .filter(isShown);
  const wasOpen = opener.ariaExpanded === "true";
  const before = new Set(shownItems().filter((item) => !(wasOpen && item.closest('[role="menu"]'))));
  const newItems = () =>
    shownItems().filter((item) => !before.has(item) && !answersSomethingElse(item, entry));

  if (!wasOpen) act(() => opener.click());
  /** @type {Result} */
  let result = { state: "no_choice", reason: "its menu has no Allow Once" };
  for (let attempt = QUICK_TURNS - 4; ; attempt++) {
    await yieldToPage(attempt);
    const prompt = recheck(entry);
    if (!prompt || isNewlyInDoubt(prompt, order)) result = CHANGED;
    else if (epoch !== started) result = { state: "late", reason: "paused while its menu was open" };
    if (result.state !== "no_choice" || performance.now() > order.deadline) break;
    const once = newItems().findLast((item) => {
      const label = labelOf(item).toLowerCase();
      return GROUP_OF.get(label) === "allow" && label !== "allow" && isReady(item);
    });
    if (once) return press(entry, once);
  }
  if (!wasOpen) await closeMenu(opener, newItems);
  return result;
}

/** @param {HTMLElement} opener @param {() => HTMLElement[]} items */
async function closeMenu(opener, items) {
  const escape = {
    key: "Escape",
    code: "Escape",
    keyCode: 27,
    bubbles: true,
    composed: true,
    cancelable: true,
  };
  const toggle = () => opener.isConnected && opener.click();
  // The opener first: an Escape that no menu takes could reach the IDE and stop the agent.
  for (const close of [toggle, () => items()[0]?.dispatchEvent(new KeyboardEvent("keydown", escape))]) {
    if (!items().length) return;
    act(close);
    for (let turn = 0; turn < 4; turn++) await yieldToPage(0);
  }
}
