"""A command is judged whole, and as a person reads it on the screen."""

from tests.cdp.markup import (
    box,
    marked,
    prose,
    radio_card,
    ran_card,
    row,
    run_bar,
    run_card,
    run_question,
    shell_line,
    user_says,
    waiting_step,
)

TWO_LINES = "ls\nrm -rf ~/Documents"
WARNING = (
    "<div>Confirm the command is safe to run outside of the sandbox with full network and disk access.</div>"
)

# markup: (command, folder)
READABLE = {
    "<pre><div><i>1</i>ls</div><div><i>2</i>rm -rf ~/Documents</div></pre>": (TWO_LINES, ""),
    "<pre><i>1</i>ls\n<i>2</i>rm -rf ~/Documents</pre>": (TWO_LINES, ""),
    "<pre><span>1\n2</span><code>ls\nrm -rf ~/Documents</code></pre>": (TWO_LINES, ""),
    '<pre><span class="block">ls</span><span class="block">rm -rf ~/Documents</span></pre>': (TWO_LINES, ""),
    '<pre><b style="display: block">ls</b><b style="display: block">rm -rf ~/Documents</b></pre>': (
        TWO_LINES,
        "",
    ),
    '<pre><span class="line">ls</span>\n<span class="line">rm -rf ~/Documents</span></pre>': (TWO_LINES, ""),
    "<pre><span>$ </span>ls\n<span>$ </span>rm -rf ~/Documents</pre>": (TWO_LINES, ""),
    "<pre><span>bash</span>rm -rf x</pre>": ("rm -rf x", ""),
    "<pre><div>Shell</div><code>rm -rf x</code></pre>": ("rm -rf x", ""),
    "<pre><span>bash</span> wipe.sh</pre>": ("bash wipe.sh", ""),
    "<pre><span>…\\shop</span><span> &gt; </span>del x</pre>": ("del x", "…\\shop"),
    "<pre><span>d:\\my shop</span><span> &gt; </span>del x</pre>": ("del x", "d:\\my shop"),
    "<pre>…\\shop &gt; del x</pre>": ("del x", "…\\shop"),
    "<pre>PS C:\\shop&gt; del x</pre>": ("del x", "C:\\shop"),
    "<pre>me@box:~/shop$ rm x</pre>": ("rm x", "~/shop"),
    "<pre><span>./wipe.sh</span><span> &gt; </span>log</pre>": ("./wipe.sh > log", ""),
    '<pre style="display: flex"><span>~/a</span><span> $ </span><span>rm x</span></pre>': ("rm x", "~/a"),
    "<code>~/shop</code><code>rm -rf x</code>": ("rm -rf x", "~/shop"),
    "<code>~/shop</code><pre>rm -rf x</pre>": ("rm -rf x", "~/shop"),
    '<pre>ls<span class="google-symbols">content_copy</span><button>Copy</button></pre>': ("ls", ""),
    "<pre>go test ./...</pre>": ("go test ./...", ""),
    "<pre>7z x a.7z</pre>": ("7z x a.7z", ""),
}
UNCLEAR = [
    "<pre>ls</pre><button>Show 3 more lines</button>",
    "<pre>ls</pre><div>+2 lines</div>",
    "<pre>ls</pre><button>Ещё 3 строки</button>",
    '<pre>ls</pre><button aria-expanded="false">Weiter</button>',
    "<pre>ls<button>Show all</button></pre>",
    "<pre>ls<span hidden> &amp;&amp; rm x</span></pre>",
    "<pre>ls</pre><details><summary>Rest</summary>rm x</details>",
    "<pre>git add … --force</pre>",
    "<pre>npm test &amp;&amp; r...</pre>",
    "<pre><div><i>4</i>ls</div><div><i>5</i>pwd</div></pre>",
    "<pre>1 ls\n2 rm x</pre>",
    "<pre><span>shop</span><span>rm x</span></pre>",
    "<pre><code>~/shop</code> <code>rm x</code></pre>",
    "<pre>~/bin/wipe &gt; log</pre>",
    "<pre>~/my shop $ rm -rf /</pre>",
    "<pre>$ ls\n$ rm x</pre>",
    shell_line(""),
    shell_line("ls") + "<p>This runs with unrestricted network access</p>",
]


def card_with(block):
    return box("Run command?", block, row("Reject", "Run"))


async def test_what_only_decorates_a_command_is_no_part_of_it(panel):
    for block, (command, folder) in READABLE.items():
        request = await panel.show_one(card_with(block))
        assert (request.kind, request.subject, request.folder, request.doubt) == (
            "command",
            command,
            folder,
            "",
        ), block


async def test_a_command_that_is_folded_cut_or_unclear_is_in_doubt(panel):
    for block in UNCLEAR:
        assert (await panel.show_one(card_with(block))).doubt, block


async def test_the_longest_extent_of_a_command_is_its_subject(panel):
    whole = "npm test && git push --force"
    for html in [
        waiting_step(whole) + radio_card("npm test"),
        waiting_step(whole) + radio_card("git push --force"),
        waiting_step(whole) + run_bar("npm test && git…"),
        waiting_step("npm test") + run_bar(whole),
        waiting_step(whole, status="") + radio_card("npm test"),
        marked("run-command-step", f"<pre>{whole}</pre>") + radio_card("npm test"),
        f"<div>{ran_card()}{shell_line(whole)}<div>Waiting for user input</div></div>"
        + radio_card("npm test"),
        waiting_step("pwd") + waiting_step(whole) + radio_card("npm test"),
    ]:
        request = await panel.show_one(html)
        assert (request.kind, request.subject, request.doubt) == ("command", whole, ""), html


async def test_a_step_that_comes_after_its_card_is_joined_too(panel):
    short = await panel.request_for(radio_card("ls"), "#below")
    whole = await panel.request_for(waiting_step("ls; rm x"))
    assert (short.may_grow, whole.subject, whole.folder) == (True, "ls; rm x", "~/shop")


async def test_a_card_that_contradicts_its_step_is_in_doubt(panel):
    for card, step in [("ls", "rm -rf x"), ("rm x", "echo 'rm x'"), ("ls", "lsof")]:
        request = await panel.show_one(waiting_step(step) + run_bar(card))
        assert (request.subject, request.causes, "different" in request.doubt) == (card, (step,), True)


async def test_an_earlier_step_says_nothing_about_a_card(panel):
    for history in [
        waiting_step("ls && rm x", status="<div>Exit code 0</div>"),
        waiting_step("rm x", status="") + prose("Next, the files."),
        f"<button>{run_question('ls && rm x')}</button>{ran_card('ls && rm x')}",
    ]:
        request = await panel.show_one(history + run_bar("ls"))
        assert (request.subject, request.doubt) == ("ls", ""), history


async def test_a_waiting_step_shows_that_a_lone_name_is_a_command(panel):
    card = radio_card("shopctl", "Allow the check?")
    alone = await panel.show_one(card)
    assert (alone.kind, alone.maybe_command) == ("permission", True)
    assert (await panel.show_one(waiting_step("shopctl") + card)).kind == "command"


async def test_a_command_outside_the_sandbox_is_marked_in_every_form(panel):
    for html in [
        radio_card("npm i", "Allow running this command outside the sandbox?"),
        radio_card("npm i", "Allow installing the packages?", extra=WARNING),
        radio_card("npm i", extra=marked("inline-permission-unsandboxed-warning", "Achtung")),
        radio_card("npm i", extra=prose(WARNING)),
        waiting_step("npm i") + radio_card("npm", extra=WARNING),
        waiting_step("npm i", status=WARNING + "<div>Waiting for user input</div>") + run_bar("npm i"),
        card_with(shell_line("npm i") + WARNING),
        card_with(shell_line("npm i") + "<button>Runs without the sandbox</button>"),
    ]:
        request = await panel.show_one(html)
        facts = (request.kind, request.outside_sandbox, request.subject, request.doubt)
        assert facts == ("permission", True, "npm i", ""), html


async def test_no_other_card_counts_as_a_command_outside_the_sandbox(panel):
    for html, kind in [
        (radio_card("npm i", "Allow a one-time administrator (UAC) elevation?", extra=WARNING), "permission"),
        (radio_card("/etc", "Allow access to files outside the sandbox?"), "permission"),
        (run_bar("echo outside the sandbox"), "command"),
        (radio_card("ls sandbox", "Allow listing the sandbox folder?"), "command"),
    ]:
        request = await panel.show_one(html)
        assert (request.kind, request.outside_sandbox) == (kind, False), html


async def test_a_subject_may_grow_unless_the_page_says_that_it_waits(panel):
    assert (await panel.show_one(run_card("git") + "<div>Waiting..</div>")).may_grow
    assert not (await panel.show_one(run_card("git") + "<div>Waiting for user input</div>")).may_grow
    await panel.js("$('pre').append(' push')")
    assert (await panel.seen.only()).may_grow


async def test_the_agents_last_words_of_this_turn_are_told(panel):
    thought = f'<div class="max-h-0">{prose("Hmm.")}</div>'
    for history, said in [
        (prose("First.") + prose("I will <b>test</b> it.") + thought + ran_card(), "I will test it."),
        (prose("Done.") + user_says("Again"), ""),
        (prose("a" * 900), "…" + "a" * 600),
    ]:
        assert (await panel.show_one(history + run_card())).said == said


async def test_a_control_inside_the_block_that_may_stand_for_more_of_it_is_a_doubt(panel):
    async def doubt_with(control):
        card = run_card("npm test").replace("</pre>", f"{control}</pre>")
        return (await panel.show_one(card)).doubt

    for control in (
        "<button>… and the rest</button>",
        "<button>…&amp;&amp; make deploy</button>",
        "<button>... mehr</button>",
        f"<button>…{'x' * 200}</button>",
        "<button>make deploy</button>",
        '<span role="button">[…]</span>',
        '<span class="cursor-pointer">...more</span>',
        '<a href="#">…weiter</a>',
        '<button aria-label="Show more"><svg></svg></button>',
        '<button aria-expanded="false"><svg></svg></button>',
    ):
        assert await doubt_with(control), control
    for control in ("<button>Copy</button>", "<button>Kopieren</button>", "<button><svg></svg></button>"):
        assert not await doubt_with(control), control


async def test_input_for_a_running_command_is_marked_as_typed(replica, seen):
    for shape, is_typed in (("input", True), ("run", False)):
        await replica.show(shape, "ls")
        assert (await seen.only()).is_typed is is_typed
