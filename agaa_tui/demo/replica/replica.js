// A replica of Antigravity's agent panel, scripted through `window.replica`.
//
//   mount({surface, into, conversations})  Draws the panel; the server's pages call it themselves.
//                             surface: "app", "side panel", "cascade", "manager" or "webview"
//                             With `early: true`, the sidebar and the address are those of the app 2.0 to 2.2.
//   queue(steps, id?)         Adds steps to a conversation (default: the open one). Each appears when
//                             the one before it is answered.
//   show(step, id?)           Drops what is shown and queued there, and shows this step.
//   add(step)                 Shows one more prompt beside the others in the open conversation.
//   clear(id?)                Withdraws the prompts, as if they had been answered elsewhere.
//   addConversation(id, title), open(id), current   Only the open conversation is mounted. Another
//                             that waits has an attention dot in the sidebar. The first is "main".
//   close(), split(id, step)  Leaves only the sidebar; shows this conversation and step in a second pane.
//   composer                  The open conversation's draft, to get or set.
//   working                   Set to true or false, to give the composer its Cancel or its Send button.
//   fill(turns)               Adds finished turns, decoys included, to the transcript.
//   stream(tokens, every)     Streams tokens, one each `every` ms, and resolves when done.
//   answers                   [{conversation, shape, subject, button, options, note, shown, clicked}]
//                             with `shown` and `clicked` from performance.now()
//   onAnswer, onStep          Callbacks: (answer), and (step, id) when a step's turn comes.
//   play(story)               Mounts the panel and plays the demo's story.
//   clicks, visits            The text of everything clicked; the ids of the conversations opened.
//
// A step is {shape, subject, ...}:
//   run {folder, hint}, edit {files or count}, path, tool {shadow}, site {narrow, menu}, javascript,
//   confirm, input, plan, error {detail}, quota {heading, detail}, continue,
//   bar, changes {files}, artifact {summary}   A command, an edit and a plan as they look since May 2026.
//   collapsed {step}          The inner step is mounted after Expand, which counts as an answer.
//   waiting {buttons}         "Waiting for user input" under a card that no build has had.
//   radio, inline {heading, options, selected, disabled, extra: {test, text}, submitsItself}
//                             With `plain`, a radio card does not highlight the option that is picked.
//   question, inline-question {options, multi, writeIn}; question {pages: [{subject, options, multi}]}
//   subagent, person {test, buttons}
//   attention, queued         A sub-agent that waits out of sight; a message that the user has queued.
//   say, user                 A line of chat, which waits for no answer.
// Any step takes `delay` (ms before it appears), `lasts` (ms after which it goes unanswered) and `ignore`
// (record answers, but stay). A run, radio or inline step takes `reuse`: appear in the nodes of the last.
// With `waits`, which a bar always has, the transcript shows the step above "Waiting for user input", and
// `whole` is the command that it shows there.

const SHAPES = { ...BUTTON_SHAPES, ...CARD_SHAPES };
const CHAT = { say: prose, user: (text) => el("div.user", text) };
const BELOW_TRANSCRIPT = ["radio", "question", "bar", "edit", "changes", "error", "quota", "queued"];
const REFUSALS = ["Reject", "Deny", "Skip"];

const conversations = new Map();
const view = {};

const opened = () => conversations.get(replica.current);
const conversationOf = (id) => conversations.get(id ?? replica.current);
const scrollDown = () => view.scroller.scrollTo(0, view.scroller.scrollHeight);

function pagesOf(step) {
  if (!(step.shape in SHAPES || step.shape in CHAT)) throw new Error(`No such shape: ${step.shape}`);
  const { pages, ...rest } = step;
  return (
    pages?.map((page, index) => ({ ...rest, ...page, page: index + 1, pageCount: pages.length })) ?? [step]
  );
}

function remember(conversation, element) {
  conversation.transcript.append(element);
  if (replica.follow && conversation === opened()) scrollDown();
}

function mountPrompt(conversation, prompt) {
  prompt.element = SHAPES[prompt.step.shape](prompt.step, (given) => answered(conversation, prompt, given));
  if (prompt.step.waits ?? prompt.step.shape === "bar")
    view.pending.append((prompt.waiting = waitingStep(prompt.step)));
  (BELOW_TRANSCRIPT.includes(prompt.step.shape) ? view.below : view.pending).append(prompt.element);
  prompt.shown = performance.now();
  if (replica.follow) scrollDown();
}

function unmountPrompt(prompt) {
  prompt.element?.remove();
  prompt.waiting?.remove();
}

function present(conversation, step, queued) {
  const prompt = { step, queued };
  conversation.prompts.add(prompt);
  if (step.lasts)
    setTimeout(() => conversation.prompts.has(prompt) && retire(conversation, prompt), step.lasts);
  if (conversation === opened()) mountPrompt(conversation, prompt);
  markAttention(conversation);
}

function advance(conversation) {
  while (conversation.steps.length && !conversation.timer) {
    if ([...conversation.prompts].some((prompt) => prompt.queued)) return;
    const { delay, ...step } = conversation.steps.shift();
    if (delay) {
      conversation.steps.unshift(step);
      conversation.timer = setTimeout(() => {
        conversation.timer = 0;
        advance(conversation);
      }, delay);
      return;
    }
    replica.onStep?.(step, conversation.id);
    if (step.shape in CHAT) remember(conversation, CHAT[step.shape](step.subject));
    else present(conversation, step, true);
  }
}

function answered(conversation, prompt, given) {
  const { step, shown, element } = prompt;
  const subject = step.subject ?? step.files?.join("\n") ?? "";
  const answer = {
    conversation: conversation.id,
    shape: step.shape,
    subject,
    options: [],
    note: "",
    ...given,
  };
  replica.answers.push(Object.assign(answer, { shown, clicked: performance.now() }));
  if (!step.ignore && conversation.prompts.has(prompt)) {
    if (prompt.queued && conversation.steps[0]?.reuse) {
      prompt.step = conversation.steps.shift();
      refill(element, prompt.step);
      prompt.shown = performance.now();
    } else retire(conversation, prompt, answer);
  }
  replica.onAnswer?.(answer);
}

function retire(conversation, prompt, answer = { button: "Skip" }) {
  const { step, element } = prompt;
  conversation.prompts.delete(prompt);
  unmountPrompt(prompt);
  const refused = REFUSALS.includes(answer.button) || answer.options.includes(REFUSAL);
  if (isCommand(step)) remember(conversation, finishedCommand(step, !refused));
  else if (["radio", "inline", "path", "tool", "site"].includes(step.shape)) {
    remember(conversation, el("div.hint", `${refused ? "Denied" : "Allowed"} ${step.subject}`));
  } else if (step.shape === "inline-question") {
    element.dataset.inlineCardState = "answered";
    remember(conversation, element);
  } else if (step.shape === "error") {
    remember(conversation, el("button.history", "Error Agent execution terminated due to error."));
  } else if (step.step) present(conversation, step.step, prompt.queued);
  advance(conversation);
  markAttention(conversation);
}

function markAttention(conversation) {
  const waits = conversation.prompts.size > 0 && conversation !== opened();
  const badge = view.early ? pingingIcon() : el("span.dot", { test: "attention-dot" });
  // In the early app, a plain dot says that the agent has finished.
  const otherwise = view.early && conversation !== opened() ? [el("i.dot.animate-unread-ping")] : [];
  conversation.row.lastChild.replaceChildren(...(waits ? [badge] : otherwise));
}

const replica = (window.replica = {
  answers: [],
  clicks: [],
  visits: [],
  current: "",
  follow: false, // Whether the transcript scrolls to what is new.

  mount({
    surface = "app",
    into = document.body,
    early = false,
    conversations: listed = [{ id: "main", title: "Main" }],
  } = {}) {
    view.early = early;
    view.sidebar = el("nav.sidebar");
    view.pending = el("div");
    view.scroller = el("div.scroller", el("div"), view.pending);
    view.below = el("div.below");
    view.composer = el("div", { contenteditable: "true", role: "textbox" });
    const composer = el("div.composer", view.composer, el("button", { hidden: true }, "Submit"));
    view.root = SURFACES[surface](view.sidebar, [view.scroller, view.below, composer]);
    (into === "frame" ? writtenFrame() : into).append(view.root);
    const record = (event) => {
      const [target] = event.composedPath();
      replica.clicks.push(target.ariaLabel ?? (target.closest("label") ?? target).textContent);
    };
    view.root.ownerDocument.addEventListener("click", record, true);
    for (const { id, title } of listed) replica.addConversation(id, title);
    replica.open(listed[0].id);
    replica.visits.length = 0;
  },

  addConversation(id, title = id) {
    const onclick = (event) => {
      event.preventDefault();
      replica.open(id);
    };
    const link = el("a", { href: `/c/${id}`, onclick }, el("span", title));
    const pill = el("span", { test: `convo-pill-${id}` }, title);
    const row = view.early
      ? el("div.row", { role: "button", onclick }, el("div", pill), el("button", icon()), el("div"))
      : el("div.row", { test: "conversation-row-sidebar", "data-cascade-id": id }, link, el("div"));
    view.sidebar.append(row);
    conversations.set(id, { id, row, steps: [], prompts: new Set(), transcript: el("div"), draft: "" });
    markAttention(conversations.get(id));
  },

  open(id) {
    const [left, entered] = [opened(), conversations.get(id)];
    if (left === entered) return;
    replica.current = id;
    replica.visits.push(id);
    if (left) {
      left.draft = replica.composer;
      left.row.classList.remove("open");
      for (const prompt of left.prompts) unmountPrompt(prompt);
      markAttention(left);
    }
    if (view.closed) view.sidebar.after(view.closed);
    view.closed = null;
    if (view.early) history.replaceState(null, "", `/c/${id}`);
    else byTest(view.root, "conversation-view")?.setAttribute("data-cascade-id", id);
    entered.row.classList.add("open");
    view.scroller.firstChild.replaceWith(entered.transcript);
    replica.composer = entered.draft;
    for (const prompt of entered.prompts) mountPrompt(entered, prompt);
    markAttention(entered);
  },

  close() {
    const left = opened();
    replica.current = "";
    left.prompts.forEach(unmountPrompt);
    markAttention(left);
    (view.closed = view.sidebar.nextSibling).remove();
    history.replaceState(null, "", "/");
  },

  split(id, step) {
    const record = (given) => replica.answers.push({ conversation: id, ...given }) && pane.replaceChildren();
    const marks = { test: "conversation-view", "data-cascade-id": !view.early && id };
    const pane = el("main.panel", marks, step.waits && waitingStep(step), SHAPES[step.shape](step, record));
    view.root.append(pane);
  },

  queue(steps, id) {
    conversationOf(id).steps.push(...steps.flatMap(pagesOf));
    advance(conversationOf(id));
  },

  show(step, id) {
    replica.clear(id);
    replica.queue([step], id);
  },

  add: (step) => present(opened(), step, false),

  clear(id) {
    const conversation = conversationOf(id);
    clearTimeout(conversation.timer);
    for (const prompt of conversation.prompts) unmountPrompt(prompt);
    Object.assign(conversation, { steps: [], prompts: new Set(), timer: 0 });
    markAttention(conversation);
  },

  get composer() {
    return view.composer.textContent;
  },
  set composer(text) {
    view.composer.textContent = text;
  },

  set working(isWorking) {
    view.sign?.remove();
    const id = `input-send-button-${isWorking ? "cancel" : "send"}-tooltip`;
    view.sign = el("button", { "data-tooltip-id": id, "aria-label": isWorking ? "Cancel" : "Send" }, icon());
    view.composer.after(view.sign);
  },

  fill(turns) {
    const turn = (_, index) =>
      el(
        "div",
        CHAT.user(`Fix failing test ${index}`),
        el("button.history", icon(), el("span.cursor-pointer", "Thought for 2s")),
        prose("I will run the test first. Press Run to allow it, then Accept all to keep the changes."),
        el("button.history", `Run npm test -- case-${index}?`),
        finishedCommand({ shape: "run", subject: `npm test -- case-${index}` }, true),
      );
    for (const element of Array.from({ length: turns }, turn)) opened().transcript.append(element);
  },

  stream(tokens, every = 20) {
    const paragraph = prose("");
    remember(opened(), paragraph);
    const start = performance.now();
    let sent = 0;
    return new Promise((resolve) => {
      const timer = setInterval(() => {
        // By the clock, since a page that is busy drawing skips ticks.
        const due = Math.min(tokens, (performance.now() - start) / every);
        while (sent < due) paragraph.firstChild.append(el("span.animate-markdown", `token${sent++} `));
        if (sent >= tokens) resolve(clearInterval(timer));
      }, every);
    });
  },
});
