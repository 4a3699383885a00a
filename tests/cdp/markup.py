"""Markup written apart from the replica, so that the page script is not fitted to one set of fixtures."""

from html import escape

# `startOver` opens an empty conversation.
# `put` appends markup, declarative shadow roots included. `clicks` lists the text of what was clicked.
PAGE = """<!doctype html><title>shop - Antigravity IDE - cart.ts</title><script>
const clicks = [];
const $ = (selector) => document.querySelector(selector);
const test = (id) => $(`[data-testid="${id}"]`);
function put(html, into) {
  const holder = document.createElement("div");
  holder.setHTMLUnsafe(html);
  $(into).append(...holder.childNodes);
}
let cases = 0;
function startOver() {
  clicks.length = 0;
  for (const part of ["#steps", "#below", "#outside"]) $(part).replaceChildren();
  $("#conversation").dataset.cascadeId = `case-${++cases}`;
  $("#conversation").dataset.testid = "conversation-view";
}
addEventListener("click", (event) => {
  const [target] = event.composedPath();
  clicks.push((target.ariaLabel ?? (target.labels?.[0] ?? target).textContent).trim());
}, true);
</script>"""
COMPOSER = """<div id="composer"><div contenteditable="true" role="textbox"></div>
<button type="button" style="display: none">Submit</button></div>"""
CHAT = f'<div id="steps"></div><div id="below"></div>{COMPOSER}'
SIDE_PANEL = f"""<div id="outside"></div>
<div class="antigravity-agent-side-panel"><div id="conversation">{CHAT}</div></div>"""
APP = f'<nav id="outside"></nav><main data-testid="conversation-view" data-cascade-id="one">{CHAT}</main>'

ONCE = "Yes, allow this time"
ALWAYS = "Yes, and always allow 'npm' in this project"
REFUSAL = "No (tell the agent what to do instead)"
LISTBOX = '<button aria-haspopup="listbox"><span>Always run</span><svg></svg></button>'


def row(*labels):
    """A label that is markup stands as it is."""
    buttons = (label if label.startswith("<") else f"<button>{label}</button>" for label in labels)
    return f"<div>{''.join(buttons)}</div>"


def box(heading, *parts):
    return f"<div><div><span>{heading}</span></div>{''.join(parts)}</div>"


def shell_line(command, folder="~/shop"):
    return f"<pre><span>{folder}</span><span> $ </span>{escape(command)}</pre>"


def run_card(command="npm test", run="Run", heading="Run command?"):
    return box(heading, shell_line(command), row(LISTBOX, "Reject", run))


def ran_card(command="git status"):
    return box("Ran command", shell_line(command), row(LISTBOX))


def run_question(command):
    return f'<div><span>Run</span><span class="font-mono">{escape(command)}</span><span>?</span></div>'


def run_bar(command="npm test"):
    more = '<button><span class="google-symbols">keyboard_arrow_up</span></button>'
    return f"<div>{run_question(command)}{row('Reject', row('Run<span>⌥Enter</span>', more))}</div>"


def waiting_step(command="npm test", status="<div>Waiting for user input</div>"):
    return (
        f'<div><div class="cursor-pointer">{run_question(command)}</div>{shell_line(command)}{status}</div>'
    )


def prose(text):
    return f"<div data-markdown-root><p>{text}</p></div>"


def user_says(text):
    return marked("user-input-step", text)


def marked(test_id, content="", tag="div"):
    return f'<{tag} data-testid="{test_id}">{content}</{tag}>'


def options(texts, selected=0, write_in=REFUSAL, kind="radio", name="q1"):
    def option(index, text, value, extra=""):
        checked = " checked" if index == selected else ""
        control = f'<input type="{kind}" name="{name}" id="ask-opt-{name}-{index}" value="{value}"{checked}>'
        label = marked("ask-question-option-text", escape(text), "span")
        badge = marked("ask-question-shortcut-badge", index + 1, "span")
        return marked("ask-question-option", control + label + badge + extra, "label")

    listed = [option(index, text, index) for index, text in enumerate(texts)]
    if write_in:
        note = marked("ask-question-writein", tag="textarea")
        listed.append(option(len(texts), write_in, "__write_in__", note))
    return f'<div role="radiogroup">{"".join(listed)}</div>'


def editor(subject):
    attributes = 'data-testid="permission-target-editor" aria-label="Edit permission target"'
    return f"<div><textarea {attributes}>{escape(subject)}</textarea><pre>{escape(subject)}</pre></div>"


def takeover(heading, *parts, submit="Submit ↵", skip="Skip"):
    buttons = row(
        marked("interaction-skip-button", skip, "button"),
        marked("interaction-continue-button", submit, "button"),
    )
    content = marked("ask-question-header-text", heading) + "".join(parts) + buttons
    return marked("interaction-takeover-card", content)


def radio_card(
    subject="npm test", heading="Allow running the tests?", texts=(ONCE, ALWAYS), extra="", **rest
):
    return takeover(heading, editor(subject), extra, options(texts, **rest))


def sidebar_row(conversation, title, badge=""):
    link = f'<a href="/c/{conversation}" onclick="return false">{title}</a>'
    return f'<div data-testid="conversation-row-sidebar" data-cascade-id="{conversation}">{link}{badge}</div>'
