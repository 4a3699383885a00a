"""What a panel says of its agent, and what it costs to know."""

from tests.cdp.markup import box, marked, prose, row, run_card


async def test_the_agent_works_waits_and_is_done(replica, seen):
    for change, activity in [
        ("0", ""),
        ("replica.working = true", "working"),
        ("replica.show({ shape: 'changes', files: ['a.py'] })", "working"),
        ("replica.show({ shape: 'bar', subject: 'ls' })", "waiting"),
        ("replica.clear()", "working"),
        ("replica.working = false", "done"),
        ("replica.composer = 'a draft'; replica.working = false", ""),
    ]:
        await replica.js(change)
        await seen.listed()
        assert seen.targets[0].activity == activity, change


async def test_a_dot_beside_a_conversations_title_counts(panel):
    rows = (
        f"<button><div>{marked(f'convo-pill-{name}', name, 'span')}</div><i></i></button>" for name in "ab"
    )
    await panel.put("".join(rows), "#outside")
    await panel.put('<span class="animate-unread-ping"></span><svg></svg>', "#outside button:last-child i")
    await panel.seen.listed()
    assert [conversation.id for conversation in panel.seen.targets[0].waiting] == ["b"]


async def calls_to_read(panel, turns):
    """How many of the watcher's functions run for a class change on the transcript, and for a new card."""
    turn = f"<div>{prose('Looking.')}{box('Browser sub-agent', row('Expand'))}</div>"
    await panel.show(turn * turns)
    await panel.tab.call("Profiler.takePreciseCoverage")
    await panel.js("steps.classList.toggle('scrolled')")
    await panel.request_for(run_card())
    scripts = (await panel.tab.call("Profiler.takePreciseCoverage"))["result"]
    return sum(function["ranges"][0]["count"] for script in scripts for function in script["functions"])


async def test_the_work_does_not_grow_with_the_conversation(panel):
    await panel.tab.call("Profiler.enable")
    await panel.tab.call("Profiler.startPreciseCoverage", callCount=True)
    short, long = await calls_to_read(panel, 100), await calls_to_read(panel, 3000)
    assert 100 < long < 1.2 * short
