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


async def calls_of(panel, name=None):
    scripts = (await panel.tab.call("Profiler.takePreciseCoverage"))["result"]
    functions = [function for script in scripts for function in script["functions"]]
    return sum(each["ranges"][0]["count"] for each in functions if name in (None, each["functionName"]))


async def calls_to_read(panel, turns):
    """How many of the watcher's functions run for a class change on the transcript, and for a new card."""
    turn = f"<div>{prose('Looking.')}{box('Browser sub-agent', row('Expand'))}</div>"
    await panel.show(turn * turns)
    await panel.tab.call("Profiler.takePreciseCoverage")
    await panel.js("steps.classList.toggle('scrolled')")
    await panel.request_for(run_card())
    return await calls_of(panel)


async def test_one_answer_does_not_describe_the_other_prompts_again(panel):
    await panel.tab.call("Profiler.enable")
    await panel.tab.call("Profiler.startPreciseCoverage", callCount=True)
    listed = await panel.show("".join(run_card(f"echo {number}") for number in range(100)))
    await calls_of(panel)
    await panel.seen.answer(listed[0])
    await panel.js("steps.firstChild.remove()")
    assert len(await panel.seen.listed()) == 99
    assert 0 < await calls_of(panel, "withinLimits") < 200


async def test_the_work_does_not_grow_with_the_conversation(panel):
    await panel.tab.call("Profiler.enable")
    await panel.tab.call("Profiler.startPreciseCoverage", callCount=True)
    short, long = await calls_to_read(panel, 100), await calls_to_read(panel, 3000)
    assert 100 < long < 1.2 * short
