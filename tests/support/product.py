"""The product as tests run it: a command, a running `watch`, or an engine in the test's own loop."""

import asyncio
import contextlib
import json
import subprocess
import sys
import threading

import pytest
import tomlkit

from agaa_tui.store.paths import Paths
from tests.support.waiting import until

PROGRAM = (sys.executable, "-m", "agaa_tui")


def write_config(path=None, **settings):
    """A config that probes nothing and notifies nobody, with `settings` on top."""
    path = path or Paths.for_user().config
    path.parent.mkdir(parents=True, exist_ok=True)
    notify = {"desktop": False} | settings.get("notify", {})
    draft = path.with_suffix(".draft")
    draft.write_text(tomlkit.dumps({"ports": [], "discover": False} | settings | {"notify": notify}), "utf-8")
    draft.replace(path)


def run(*arguments, code=0, **options):
    """Runs one command to its end, and checks its exit code unless `code` is None."""
    command = [*PROGRAM, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=150, **options)
    assert "Traceback" not in result.stderr, result.stderr
    assert code in (None, result.returncode), (result.returncode, result.stdout, result.stderr)
    return result


def run_json(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]


class Watch:
    """`agaa-tui watch --json` in a process of its own."""

    def __init__(self, arguments, **options):
        self.events, self.stray = [], []
        self.process = subprocess.Popen(
            [*PROGRAM, "watch", "--json", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            **options,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                if line.startswith("{") and line.endswith("\n"):
                    self.events.append(json.loads(line))
                else:
                    self.stray.append(line)

    def find(self, event, containing="", **fields):
        return [
            each
            for each in list(self.events)
            if each["event"] == event and containing in each["message"] and fields.items() <= each.items()
        ]

    async def sees(self, event, containing="", **fields):
        try:
            return (await until(lambda: self.find(event, containing, **fields)))[-1]
        except AssertionError:
            seen = [(each["event"], each["message"]) for each in self.events[-30:]]
            raise AssertionError(f"no {event} {containing} {fields} in {seen} {self.stray}") from None

    def stop(self):
        self.process.terminate()
        try:
            return self.process.wait(30)
        finally:
            self.process.kill()
            self._reader.join()


@pytest.fixture
def watch():
    """`watch("--port", port, "--auto")` starts one. None may print anything but its events."""
    started = []

    def start(*arguments, **options):
        started.append(Watch(arguments, **options))
        return started[-1]

    yield start
    for each in started:
        each.stop()
    assert not [line for each in started for line in each.stray]


@contextlib.asynccontextmanager
async def running_engine(*sources, **options):
    """An engine on the scratch home's config; `options` are those of Options. It keeps its `events`."""
    from agaa_tui.api import Options
    from agaa_tui.cli.assembly import assemble, usual_sources
    from agaa_tui.config.validate import read_config

    paths, options = Paths.for_user(), Options(**options)
    config = read_config(paths)
    sources = sources or usual_sources(paths, config, options)
    engine = assemble(paths, config, options, sources)
    engine.source = sources[0]
    engine.events = []
    engine.on_event(engine.events.append)
    task = asyncio.create_task(engine.run())
    try:
        await asyncio.sleep(0)
        yield engine
    finally:
        task.cancel()
        with contextlib.suppress(asyncio.CancelledError):
            await task


@pytest.fixture
async def start_engine():
    """`await start_engine(ports=(browser.port,), mode="auto")` runs one until the test ends."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_async_context(running_engine(*arguments, **options))
