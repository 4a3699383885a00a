// A controlled radio card with the wider grant selected. Each command gets the nodes of the one before.

const h = React.createElement;
const TEXTS = [
  "Yes, and always allow 'npm' in this project",
  "Yes, allow this time",
  "No (tell the agent what to do instead)",
];
const COMMITS = {
  now: (change) => change(),
  transition: React.startTransition,
  timer: (change) => setTimeout(change, 100),
};
const sent = [];

function Card({ commands, commit = "now", submitsItself }) {
  const [turn, setTurn] = React.useState(0);
  const [selected, setSelected] = React.useState(0);
  const [note, setNote] = React.useState("");
  if (turn === commands.length) return null;

  function submit(index) {
    sent.push([commands[turn], TEXTS[index], note]);
    setTurn(turn + 1);
    setSelected(0);
  }
  const option = (text, index) =>
    h(
      "label",
      { key: index, "data-testid": "ask-question-option" },
      h("input", {
        type: "radio",
        id: `ask-opt-q-${index}`,
        value: index === 2 ? "__write_in__" : index,
        checked: index === selected,
        onChange: () => (submitsItself ? submit(index) : COMMITS[commit](() => setSelected(index))),
      }),
      h("span", { "data-testid": "ask-question-option-text" }, text),
    );
  const onChange = (event) => setNote(event.target.value);
  return h(
    "div",
    { "data-testid": "interaction-takeover-card" },
    h("div", { "data-testid": "ask-question-header-text" }, "Allow running this command?"),
    h("textarea", { "data-testid": "permission-target-editor", value: commands[turn], readOnly: true }),
    h("div", { role: "radiogroup" }, TEXTS.map(option)),
    selected === 2 && h("textarea", { "data-testid": "ask-question-writein", value: note, onChange }),
    h(
      "button",
      { "data-testid": "interaction-continue-button", onClick: () => submit(selected) },
      "Submit ↵",
    ),
  );
}

function start(commands, options) {
  ReactDOM.createRoot(document.querySelector("main")).render(h(Card, { commands, ...options }));
}
