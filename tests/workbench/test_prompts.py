"""The product in a real workbench that has no bridge."""

import pytest

from tests.support.waiting import until

pytestmark = [pytest.mark.workbench, pytest.mark.timeout(600)]

SIDE_BAR_TOGGLE = '.titlebar .action-label[aria-label^="Toggle Primary Side Bar"]'
EDITOR = ".editor-instance .monaco-editor"


async def is_answered(panel, command, shape="run"):
    before = len(await panel.answers())
    await panel.show(shape, command)
    assert [answer["subject"] for answer in (await panel.answered(before + 1))[before:]] == [command]


async def test_prompts_are_answered_after_a_reload_and_after_the_view_was_hidden(open_window, port, watch):
    product = watch("--port", port, "--auto")
    window = await open_window("shop")
    await is_answered(window.panel, "npm test")
    await product.sees("decision", subject="npm test", window="shop", outcome="confirmed")

    await window.tab.reload()
    await window.ready()
    assert await window.panel.answers() == []
    await is_answered(window.panel, "npm run lint", "radio")

    async def is_hidden():
        return not await window.has_panel()

    await window.click(SIDE_BAR_TOGGLE)
    await until(is_hidden)
    await window.click(SIDE_BAR_TOGGLE)
    await window.ready()
    assert await window.panel.answers() == []
    await is_answered(window.panel, "npm run build")


async def test_a_second_window_is_found_and_each_prompt_is_judged_in_its_own(open_window, port, watch):
    first = await open_window("shop")
    await first.panel.show("run", "git push --force")
    product = watch("--port", port, "--auto")
    await product.sees("pending", subject="git push --force", window="shop", verdict="hold")
    second = await open_window("blog")
    await is_answered(second.panel, "npm test")
    await product.sees("decision", subject="npm test", window="blog", outcome="confirmed")
    assert await first.panel.clicks() == []


async def test_auto_presses_no_toast_dialog_menu_or_debug_button(open_window, port, watch):
    product = watch("--port", port, "--auto")
    window = await open_window("shop")
    panels = [window.panel, await window.mount_side_panel()]
    # The mouse's own clicks are trusted; one from a script is not.
    await window.tab.js("""
        window.scripted = [];
        addEventListener("click", ({isTrusted, target}) => {
          if (!isTrusted && !target.closest(".replica")) scripted.push(target.outerHTML);
        }, true)""")

    async def leaves_alone(selector, label):
        """Prompts that are answered meanwhile show that the product is awake and has looked."""
        await until(lambda: window.tab.js(f"labels({selector!r}).some(text => text.startsWith({label!r}))"))
        for panel in panels:
            await is_answered(panel, "npm test")
        assert await window.tab.js(f"labels({selector!r}).some(text => text.startsWith({label!r}))")

    # The editor's menu is in a shadow root.
    await window.tab.js("""window.labels = (selector) =>
        [document, ...[...document.querySelectorAll(".shadow-root-host")].map((host) => host.shadowRoot)]
          .flatMap((root) => [...root.querySelectorAll(selector)])
          .map((each) => each.textContent.trim() || each.ariaLabel || "")""")
    await window.do("toast", until_shown=".notification-toast")
    await leaves_alone(".notification-toast .monaco-button", "Retry")
    await window.do("permission", until_shown=".notification-toast")
    await leaves_alone(".notification-toast .monaco-button", "Allow Once")
    await window.do("debug", until_shown=".debug-toolbar")
    await leaves_alone(".debug-toolbar .action-label", "Continue")
    await window.do("edit", until_shown=EDITOR)
    await window.open_menu(EDITOR)
    await leaves_alone(".monaco-menu .action-label", "Accept all")
    await window.do("dialog", until_shown=".monaco-dialog-box")
    await leaves_alone(".monaco-dialog-box .monaco-button", "Run")

    assert await window.tab.js("scripted") == []
    assert await window.pressed() == []
    assert {each["subject"] for each in product.events if "subject" in each} == {"npm test"}
    await window.click(".monaco-dialog-box .monaco-button:not(.secondary)")
    assert await until(window.pressed) == ["Run"]


async def test_typing_in_the_editor_is_undisturbed(open_window, port, watch):
    watch("--port", port, "--auto")
    window = await open_window("shop")
    panels = [window.panel, await window.mount_side_panel()]
    await window.do("edit", until_shown=EDITOR)
    await window.click(EDITOR)
    await window.tab.js("window.blurs = 0; document.activeElement.addEventListener('blur', () => blurs++)")
    words = ["the ", "quick ", "brown ", "fox ", "jumps ", "over ", "a ", "lazy ", "dog"]
    for count, word in enumerate(words, start=1):
        for panel in panels:
            await panel.queue(
                {"shape": ("run", "radio", "inline")[count % 3], "subject": f"ls {count}", "delay": 5}
            )
        await window.type(word)
        for panel in panels:
            await panel.answered(count)
    await until(lambda: (window.folder / "notes.txt").read_text() == "".join(words))
    assert await window.tab.js("blurs") == 0
