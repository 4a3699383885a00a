// The button prompts. Each shape takes its step and a function to answer with, and gives an element.

const commandLine = ({ folder = "…/project", subject }) =>
  el("div", el("pre", el("span.hint", folder), el("span.hint", " $ "), subject));
const runQuestion = (command) => el("div.asks", el("span", "Run"), el("span.file", command), el("span", "?"));
const runPolicy = () => el("button", { "aria-haspopup": "listbox" }, el("span", "Always run"), icon());
const chevron = () => el("button.chevron", { type: "button" }, icon());

/** As in the real panel, the menu is mounted at the end of the body, far from its card. */
function moreActions(labels, answer) {
  let menu;
  const close = () => {
    menu?.remove();
    menu = undefined;
    trigger.setAttribute("aria-expanded", "false");
  };
  const item = (label) => {
    const onclick = () => {
      close();
      answer({ button: label });
    };
    return el("div", { role: "menuitem", onclick }, label);
  };
  const onclick = () => {
    if (menu) return close();
    const onkeydown = (event) => event.key === "Escape" && close();
    menu = el("div.menu", { role: "menu", onkeydown }, labels.map(item));
    trigger.ownerDocument.body.append(menu);
    trigger.setAttribute("aria-expanded", "true");
  };
  const attributes = { "aria-label": "More actions", "aria-haspopup": "menu", "aria-expanded": "false" };
  const trigger = el("button.chevron", { ...attributes, onclick }, icon());
  return trigger;
}

const BUTTON_SHAPES = {
  run: (step, answer) =>
    card(
      "Run command?",
      commandLine(step),
      actions(
        runPolicy(),
        button("Reject", answer),
        el("div.split", button("Run", answer, { hint: step.hint ?? "⌥⏎" }), chevron()),
      ),
    ),

  edit({ files = [], count = files.length }, answer) {
    const span = (label) => el("span.cursor-pointer", { onclick: () => answer({ button: label }) }, label);
    return el(
      "div.card",
      el(
        "div",
        files.map((file) => el("div.file", el("span", file))),
      ),
      el(
        "div.bar",
        el("span", `${count} File${count === 1 ? "" : "s"} With Changes`),
        actions(span("Reject all"), span("Accept all")),
      ),
    );
  },

  bar: ({ subject }, answer) =>
    el(
      "div.card.bar",
      runQuestion(subject),
      actions(
        button("Reject", answer),
        el(
          "div.split",
          button("Run", answer, { hint: "⌥Enter" }),
          el("button.chevron", symbol("keyboard_arrow_up")),
        ),
      ),
    ),

  changes({ files }, answer) {
    const span = (label) => el("span.cursor-pointer", { onclick: () => answer({ button: label }) }, label);
    const row = (path) =>
      el(
        "div.file.bar.cursor-pointer",
        el("span", "+1"),
        el("span", path.split("/").pop()),
        el("bdi.hint", path),
      );
    return el(
      "div.card",
      el("div", el("span", `${files.length} File${files.length === 1 ? "" : "s"} With Changes`)),
      actions(span("Reject all"), span("Accept all")),
      el("div", files.map(row)),
    );
  },

  artifact: ({ subject = "Implementation Plan", summary = "Add a limit to the cart." }, answer) =>
    el(
      "div.card",
      el("span.heading.cursor-pointer", { draggable: "true" }, icon(), el("span", subject)),
      el("span.summary", summary),
      actions(button("Proceed", answer), el("button", "Open")),
    ),

  path: ({ subject }, answer) =>
    card(
      `Allow directory access to ${subject}?`,
      buttons(["Deny", "Allow Once", "Allow This Conversation"], answer),
    ),

  tool({ subject, shadow }, answer) {
    const labels = ["Always Allow", "Allow this conversation", "Allow", "Deny"];
    const content = card("Allow using this MCP tool?", el("code", subject), buttons(labels, answer));
    if (!shadow) return content;
    const host = el("div");
    host.attachShadow({ mode: "open" }).append(content);
    return host;
  },

  site: ({ subject, narrow, menu = ["Allow Once", "Configure"] }, answer) =>
    card(
      `Agent needs permission to act on ${subject}`,
      narrow
        ? actions(button("Deny", answer), button("Always Allow", answer), moreActions(menu, answer))
        : buttons(["Configure", "Deny", "Always Allow", "Allow Once"], answer),
    ),

  javascript: ({ subject }, answer) =>
    card(`Agent needs permission to execute JavaScript on ${subject}`, buttons(["Deny", "Allow"], answer)),

  confirm: (step, answer) =>
    card(
      "Confirmation required to execute this step",
      actions(
        button("Deny", answer),
        button("Confirm", answer, { "aria-label": "Confirm Browser Interaction" }),
      ),
    ),

  input: ({ subject }, answer) =>
    card("Send command input?", subject && el("pre", subject), buttons(["Reject", "Accept"], answer)),

  plan: ({ subject = "Implementation Plan" }, answer) =>
    el(
      "div.card.notify-user-container",
      el("div.heading", subject),
      actions(el("button", "Open"), button("Proceed", answer, { class: "proceed-button" })),
    ),

  error: ({ detail = "You can prompt the model to try again or start a new conversation." }, answer) =>
    card(
      "Agent terminated due to error",
      el("div", detail),
      actions(button("Dismiss", answer), el("button", "Copy debug info"), button("Retry", answer)),
    ),

  quota: (
    { heading = "Model quota reached", detail = "Your quota will refresh on 1/5/2027, 3:00 PM." },
    answer,
  ) => card(heading, el("div", detail), buttons(["Dismiss", "See Plans", "Enable Overages"], answer)),

  continue: (step, answer) =>
    card("The agent reached its limit of steps for one turn.", buttons(["Continue"], answer)),

  collapsed: (step, answer) =>
    el("div.card.bar", el("span", "1 Step Requires Input"), button("Expand", answer)),

  waiting: ({ subject, buttons: labels = [] }, answer) =>
    el("div", subject && card(subject, buttons(labels, answer)), el("div.hint", "Waiting for user input")),
};

/** What the transcript shows while a prompt waits by the composer. */
const waitingStep = ({ whole, ...step }) =>
  el(
    "div",
    isCommand(step) && [
      el("div.bar.cursor-pointer", runQuestion(whole ?? step.subject), symbol("chevron_right")),
      commandLine({ ...step, subject: whole ?? step.subject }),
    ],
    el("div.hint", "Waiting for user input"),
  );

const isCommand = ({ shape, heading, whole }) =>
  ["run", "bar"].includes(shape) || (["radio", "inline"].includes(shape) && (!heading || Boolean(whole)));

/** What stays in the transcript of a command that was answered. */
const finishedCommand = (step, ran) =>
  card(
    ran ? "Ran command" : "Rejected command",
    commandLine(step),
    step.shape === "run" && actions(runPolicy()),
  );
