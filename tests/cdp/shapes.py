"""Button prompts in many forms of markup."""

from tests.cdp.markup import box, row, run_card, shell_line


def span(label):
    return f'<span class="px-2 cursor-pointer">{label}</span>'


def in_shadow(html):
    return f'<div><template shadowrootmode="open">{html}</template></div>'


STATUS = "<span>Waiting for approval</span>"
TOOL_ROW = row("Always Allow", "Allow this conversation", "Allow", "Deny")
ERROR = "Agent terminated due to error"
SITE_ROW = row("Configure", "Deny", "Always Allow", "Allow Once")

# name: (markup, kind, label, subject). Approving must click the label's button and nothing else.
SHAPES = {
    "command": (run_card("ls -la"), "command", "Run", "ls -la"),
    "indented markup": (
        """<section>\n <header> Run command? </header>\n <pre><span>C:\\shop</span><span> $ </span>dir</pre>
        <footer>\n <button>\n Reject\n </button>\n <button>\n Run\n </button>\n </footer>\n</section>""",
        *("command", "Run", "dir"),
    ),
    "several lines": (run_card("cd a &&\n  echo '$ x' > b"), "command", "Run", "cd a &&\n  echo '$ x' > b"),
    "highlighted command": (
        box(
            "Run command?",
            "<pre><span>~</span><span> $ </span><b>echo</b> <span>$ </span><i>HOME</i></pre>",
            row("Reject", "Run"),
        ),
        *("command", "Run", "echo $ HOME"),
    ),
    "no folder": (box("Run command?", "<pre>make</pre>", row("Reject", "Run")), "command", "Run", "make"),
    "no heading": (f"<div>{shell_line('make')}{row('Reject', 'Run')}</div>", "command", "Run", "make"),
    "no refusal": (box("Run command?", shell_line("make"), row("Run")), "command", "Run", "make"),
    "heading in the button row": (
        f"<div>{shell_line('make')}<div><span>Run command?</span>{row('Reject', 'Accept')}</div></div>",
        *("command", "Accept", "make"),
    ),
    "a command that repeats labels": (run_card("echo Accept all"), "command", "Run", "echo Accept all"),
    "a listbox that asks": (
        run_card("make").replace("Always run", "Ask every time"),
        *("command", "Run", "make"),
    ),
    "a wrapper that repeats the text": (
        run_card("make", '<div class="cursor-pointer"><button>Run</button><button><svg/></button></div>'),
        *("command", "Run", "make"),
    ),
    "off screen": (f'<div style="margin-top: 9000px">{run_card("make")}</div>', "command", "Run", "make"),
    "command in a shadow root": (in_shadow(run_card("make")), "command", "Run", "make"),
    "a bare sign": (
        box("Run command?", "<pre><span>~</span><span>$</span> make</pre>", row("Reject", "Run")),
        *("command", "Run", "make"),
    ),
    "a warning": (
        box("Run command?", shell_line("make"), "<p>Running this command is risky</p>", row("Reject", "Run")),
        *("command", "Run", "make"),
    ),
    "a hint beside the button": (
        f"<div>{shell_line('make')}{row('Reject', row('Run', '<span>Alt+⏎</span>'))}</div>",
        *("command", "Run", "make"),
    ),
    "edit bar without a refusal": (
        box("2 Files With Changes", span("Accept all")),
        "edit",
        "Accept all",
        "2 files",
    ),
    "names on buttons": (
        box("1 File With Changes", row(".env"), row("Reject all", "Accept all")),
        *("edit", "Accept all", ".env"),
    ),
    "edit bar": (
        box("3 Files With Changes", row(span("Reject all"), span("Accept all"))),
        *("edit", "Accept all", "3 files"),
    ),
    "edit bar with names": (
        box(
            "2 Files With Changes",
            "<ul><li>src/cart.ts <i>+3</i></li><li>README.md</li></ul>",
            row(span("Reject all"), span("Accept all")),
        ),
        *("edit", "Accept all", "src/cart.ts\nREADME.md"),
    ),
    "names above the edit bar": (
        "<div><div><div>cart.ts</div><div>.env</div></div>"
        f"{box('2 Files With Changes', row(span('Reject all'), span('Accept all')))}</div>",
        *("edit", "Accept all", "cart.ts\n.env"),
    ),
    "chat above the edit bar": (
        f"<div><div>Fix main.py</div>{box('1 File With Changes', row('Reject all', 'Accept all'))}</div>",
        *("edit", "Accept all", "1 file"),
    ),
    "names without a dot": (
        box(
            "2 Files With Changes",
            "<div><div>Makefile</div><div>cart.ts</div></div>",
            row(span("Reject all"), span("Accept all")),
        ),
        *("edit", "Accept all", "Makefile\ncart.ts"),
    ),
    "names that can be clicked": (
        box("1 File With Changes", span(".git/hooks/pre-push"), row(span("Reject all"), span("Accept all"))),
        *("edit", "Accept all", ".git/hooks/pre-push"),
    ),
    "a name with a space": (
        box("Edited", "<div>/etc/my app/site.conf</div>", row("Reject", "Accept")),
        *("edit", "Accept", "/etc/my app/site.conf"),
    ),
    "single edit": (box("Edit cart.ts", row("Reject", "Accept")), "edit", "Accept", "cart.ts"),
    "an edit that asks": (
        box("Keep the changes?", row("Reject", "Accept")),
        "edit",
        "Accept",
        "Keep the changes?",
    ),
    "a status among the buttons": (
        f"<div><p>Run command?</p><pre>make</pre>{row(STATUS, 'Reject', 'Accept')}</div>",
        *("command", "Accept", "make"),
    ),
    "a status and no heading": (
        f"<div>{shell_line('make')}{row(STATUS, 'Reject', 'Accept')}</div>",
        *("command", "Accept", "make"),
    ),
    "a site with a status": (
        f"<div><p>Agent needs permission to act on a.test</p><div>{row(STATUS, 'Deny', 'Allow')}</div></div>",
        *("url", "Allow", "a.test"),
    ),
    "a heading that folds": (
        f"<div><button>Send command input?</button><div><pre>y</pre>{row('Reject', 'Accept')}</div></div>",
        *("permission", "Accept", "Send command input?\ny"),
    ),
    "a warning that folds": (
        f"<div><div role='button'>Run it outside the sandbox?</div><pre>ls</pre>{row('Reject', 'Run')}</div>",
        *("permission", "Run", "ls"),
    ),
    "path": (
        box("Allow directory access to /srv/my data?", row("Deny", "Allow Once", "Allow This Conversation")),
        *("path", "Allow Once", "/srv/my data"),
    ),
    "path in its own element": (
        box("Allow directory access to <code>C:\\work</code>?", row("Deny", "Allow", "<button></button>")),
        *("path", "Allow", "C:\\work"),
    ),
    "path with hidden grants": (
        box(
            "Allow directory access to /srv?",
            row("Deny", "Allow", f"<div hidden>{row('Allow Workspace', 'Allow Global')}</div>"),
        ),
        *("path", "Allow", "/srv"),
    ),
    "tool": (box("MCP tool: github/list_issues", TOOL_ROW), "mcp", "Allow", "github/list_issues"),
    "tool with arguments": (
        box("MCP Tool: fs / write_file", '<pre>{"path": "a/b"}</pre>', TOOL_ROW),
        *("mcp", "Allow", "fs/write_file"),
    ),
    "tool by its buttons": (box("<code>db/query</code> wants to run", TOOL_ROW), "mcp", "Allow", "db/query"),
    "tool by attribute": (
        box("Use fs/read_file?", row('<button data-action="always-allow">Trust</button>', "Allow", "Deny")),
        *("mcp", "Allow", "fs/read_file"),
    ),
    "tool in nested shadow roots": (
        in_shadow(in_shadow(box("Tool: db/query", TOOL_ROW))),
        *("mcp", "Allow", "db/query"),
    ),
    "only the buttons in a shadow root": (
        box("Tool: db/query", in_shadow(TOOL_ROW)),
        *("mcp", "Allow", "db/query"),
    ),
    "site": (box("Agent needs permission to act on a.test", SITE_ROW), "url", "Allow Once", "a.test"),
    "site with grants": (
        box(
            "Agent needs permission to act on <b>a.test:8080</b>",
            row("Allow a.test", "Allow in Conversation", "Allow Once", "Deny"),
        ),
        *("url", "Allow Once", "a.test:8080"),
    ),
    "JavaScript, in a scroller": (
        '<div style="height: 9px; overflow: auto"><div style="height: 900px"></div>'
        f"{box('Agent needs permission to execute JavaScript on a.test', row('Deny', 'Allow'))}</div>",
        *("url", "Allow", "a.test"),
    ),
    "browser confirmation": (
        box(
            "Confirmation required to execute this step",
            row('<button aria-label="Confirm Browser Interaction"><svg/></button>'),
        ),
        *("permission", "Confirm Browser Interaction", "Confirmation required to execute this step"),
    ),
    "input": (
        box("Send command input?", "<pre>yes</pre>", row("Reject", "Accept")),
        *("permission", "Accept", "Send command input?\nyes"),
    ),
    "input that is not shown": (
        f"<div><div>Sending input to</div><div>{shell_line('psql')}{row('Reject', 'Accept')}</div></div>",
        *("permission", "Accept", "Sending input to\npsql"),
    ),
    "plan": (
        f'<div class="artifact-card"><h3>Implementation Plan</h3>{row("Open", "Proceed")}</div>',
        *("plan", "Proceed", "Implementation Plan"),
    ),
    "error": (
        box(ERROR, "<p>Try again.</p>", row("Dismiss", "Copy debug info", "Retry")),
        "retry",
        "Retry",
        ERROR,
    ),
    "error by class": (box(ERROR, row('<a class="retry-button">Again</a>')), "retry", "Again", ERROR),
    "error by aria-label": (box(ERROR, row('<button aria-label="Retry"></button>')), "retry", "Retry", ERROR),
    "step limit": (box("Step limit reached", row("Continue")), "continue", "Continue", "Step limit reached"),
    "translated error": (
        box("代理因错误终止", row("关闭", '<button data-testid="retry-button">重试</button>')),
        *("retry", "重试", "代理因错误终止"),
    ),
    "step limit further out": (
        box("Step limit reached", box("Press to go on.", row("Continue"))),
        *("continue", "Continue", "Step limit reached\nPress to go on."),
    ),
    "collapsed": (box("2 Steps Require Input", row("Expand")), "expand", "Expand", "2 Steps Require Input"),
    "collapsed, in pieces": (
        "<div><span><b>1</b> Step Requires Input</span><span role='button'>Expand</span></div>",
        *("expand", "Expand", "1 Step Requires Input"),
    ),
}
