// The radio card and the inline cards, in their forms for a permission and for a question.

const REFUSAL = "No (tell the agent what to do instead)";
const WRITE_IN = "__write_in__";
const GRANTS = ["Yes, allow this time", "Yes, allow for this task", "Yes, always allow in this project"];
let questionCount = 0;

function optionList({ options, selected, multi, disabled = [] }, writeIn, onchange) {
  const name = `q${++questionCount}`;
  const option = (text, index, value, ...extra) =>
    el(
      "label",
      { test: "ask-question-option" },
      el("input", {
        type: multi ? "checkbox" : "radio",
        id: `ask-opt-${name}-${index}`,
        name,
        value,
        checked: index === selected,
        disabled: disabled.includes(index),
        onchange,
      }),
      el("span.badge", { test: "ask-question-shortcut-badge" }, String(index + 1)),
      el("span", { test: "ask-question-option-text" }, text),
      ...extra,
    );
  return el(
    "div",
    { role: multi ? "group" : "radiogroup" },
    options.map((text, index) => option(text, index, String(index))),
    writeIn &&
      option(writeIn, options.length, WRITE_IN, el("textarea", { test: "ask-question-writein", rows: 1 })),
  );
}

function highlight(input) {
  for (const label of input.closest("div").children) label.classList.toggle("picked", label.control.checked);
}

/** What is picked and written in a card. */
function picked(element) {
  const inputs = [...element.querySelectorAll("input:checked")];
  const options = inputs.map((input) => input.closest("label").querySelector("span:not(.badge)").textContent);
  const wrote = inputs.some((input) => input.value === WRITE_IN);
  return { options, note: wrote ? byTest(element, "ask-question-writein").value : "" };
}

function subjectEditor(subject) {
  const editor = el("textarea", { test: "permission-target-editor", "aria-label": "Edit permission target" });
  editor.value = subject;
  return el("div.editor", el("pre", { "aria-hidden": "true" }, subject), editor);
}

function takeover(step, answer, { heading, body, writeIn, submit = "Submit" }) {
  const send = () => answer({ button: submit, ...picked(element) });
  const element = el(
    "div.card",
    { test: "interaction-takeover-card" },
    el("div.heading", { test: "ask-question-header-text" }, heading),
    body,
    optionList(step, writeIn, ({ target }) => {
      if (!step.plain) highlight(target);
      if (step.submitsItself) send();
    }),
    actions(
      button("Skip", answer, { test: "interaction-skip-button" }),
      button(submit, send, { test: "interaction-continue-button", hint: submit === "Submit" && " ↵" }),
    ),
  );
  return element;
}

const CARD_SHAPES = {
  attention: ({ subject }, answer) =>
    el(
      "button",
      { onclick: () => answer({ button: "Open" }) },
      pingingIcon(),
      el("b", subject),
      el("i", "Needs Attention"),
    ),
  queued: ({ subject }) =>
    el(
      "div.card",
      { test: "queued-messages-card" },
      el("div", subject),
      actions(["Send Now", "Edit", "Delete"].map((name) => el("button", { "aria-label": name }, icon()))),
    ),
  radio: ({ heading = "Allow running this command?", subject, extra, ...step }, answer) =>
    takeover({ options: GRANTS, selected: 0, ...step }, answer, {
      heading: el("span", { test: "permission-title" }, heading),
      body: [subjectEditor(subject), extra && el("div", { test: extra.test }, extra.text)],
      writeIn: REFUSAL,
    }),

  question: ({ subject, page, pageCount, writeIn = "Other", ...step }, answer) =>
    takeover(step, answer, {
      heading: subject,
      body: page && el("div.hint", { test: "ask-question-progress" }, `${page} of ${pageCount}`),
      writeIn,
      submit: page < pageCount ? "Continue" : "Submit",
    }),

  inline(
    { heading = "Allow running this command?", subject, options = GRANTS, selected = 1, extra },
    answer,
  ) {
    const name = `scope${++questionCount}`;
    const scope = (text, index) =>
      el(
        "label",
        el("input", {
          type: "radio",
          name,
          test: `inline-permission-scope-${index}`,
          checked: index === selected,
        }),
        el("span", text),
      );
    const allow = () => answer({ button: "Allow", ...picked(element) });
    const element = el(
      "div.card",
      { test: "inline-permission-card" },
      el("div.heading", { test: "permission-title" }, heading),
      subjectEditor(subject),
      extra && el("div", { test: extra.test }, extra.text),
      el("div", { role: "radiogroup" }, options.map(scope)),
      actions(
        button("Deny", answer, { test: "inline-permission-deny" }),
        button("Allow", allow, { test: "inline-permission-allow" }),
      ),
    );
    return element;
  },

  "inline-question"({ subject, writeIn = "Other", ...step }, answer) {
    const send = () => answer({ button: "Submit", ...picked(element) });
    const element = el(
      "div.card",
      { test: "inline-card", "data-inline-card-state": "pending" },
      el("div.heading", subject),
      optionList(step, writeIn),
      actions(
        button("Skip", answer, { test: "inline-card-skip" }),
        button("Submit", send, { test: "inline-card-submit" }),
      ),
    );
    return element;
  },

  subagent: ({ subject }, answer) =>
    card(
      subject,
      actions(
        button("Deny", answer, { test: "subagent-deny" }),
        button("Approve", answer, { test: "subagent-approve" }),
      ),
    ),

  person: ({ test = "computer-permissions-card", subject, buttons: labels = ["Cancel", "Allow"] }, answer) =>
    el("div.card", { test }, el("div.heading", subject), buttons(labels, answer)),
};

/** Puts the next request into the nodes of the last one, as React does when their keys match. */
function refill(element, { subject, heading }) {
  element.querySelector("pre").lastChild.data = subject;
  const editor = byTest(element, "permission-target-editor");
  if (editor) editor.value = subject;
  if (heading) byTest(element, "permission-title").firstChild.data = heading;
}
