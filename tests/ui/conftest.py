import asyncio
import contextlib
from functools import partial

import pytest
from textual.app import active_app

from agaa_tui.cli import assembly
from agaa_tui.config.validate import read_config
from agaa_tui.ui import key_guard, typing_guard
from agaa_tui.ui.app import AgaaApp
from agaa_tui.ui.settings import check_interface_settings
from tests.support.memory import PORT, MemorySource
from tests.support.product import running_engine, write_config
from tests.support.waiting import until
from tests.ui.stage import Stage


@pytest.fixture
async def open_app(paths, monkeypatch):
    """`await open_app(size, settings, **options)`. The guard's pause is short, unless a test lengthens it."""
    monkeypatch.setattr(key_guard, "SETTLE", 0.005)
    for name in ("FAST", "SLOW", "QUIET", "LOOK_AHEAD"):  # Tests press keys faster than anyone types.
        monkeypatch.setattr(typing_guard, name, 0)
    checked = partial(assembly.assemble, check_config=lambda config: check_interface_settings(config, paths))
    monkeypatch.setattr(assembly, "assemble", checked)
    done, tasks = asyncio.Event(), []

    async def run(app, source, size, started):
        # In a task of its own, since Textual must leave the context that it entered.
        async with app.run_test(size=size) as pilot:
            started.set_result(Stage(app, pilot, source))
            await done.wait()

    async def start(size=(40, 20), settings=None, source=None, note="", guide=None, **options):
        write_config(**{"shell": "bash"} | (settings or {}))
        source, started = source or MemorySource(), asyncio.get_running_loop().create_future()
        engine = await engines.enter_async_context(running_engine(source, ports=(PORT,), **options))
        app = AgaaApp(paths, read_config(paths), lambda: engine, note, guide)
        tasks.append(asyncio.create_task(run(app, source, size, started)))
        await asyncio.wait((started, tasks[-1]), return_when=asyncio.FIRST_COMPLETED)
        active_app.set(app)  # Pilot lays the screen out from the test's task, too.
        await until(lambda: app.main.view or app.return_value)
        return started.result()

    async with contextlib.AsyncExitStack() as engines:
        yield start
        done.set()
        await asyncio.gather(*tasks)


@pytest.fixture
async def ui(open_app):
    stage = await open_app()
    yield stage
    assert stage.app.return_value is None


@pytest.fixture
async def wide(open_app):
    return await open_app((120, 35))
