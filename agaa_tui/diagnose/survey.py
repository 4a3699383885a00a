"""One look at every endpoint and window, for the commands that only report."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from agaa_tui.config.schema import Config
from agaa_tui.ide.cdp_source import CdpSource
from agaa_tui.model import Endpoint, Request, Target


class Survey:
    """A listener that keeps the latest that a source has reported."""

    def __init__(self, source: CdpSource) -> None:
        self.source = source
        self.endpoints: tuple[Endpoint, ...] = ()
        self.targets: dict[str, Target] = {}
        self.requests: dict[str, tuple[Request, ...]] = {}
        self.profile_problem = ""
        self.standing_warning = ""

    def connected(self) -> list[Endpoint]:
        return [endpoint for endpoint in self.endpoints if endpoint.state == "connected"]

    def endpoints_changed(self, endpoints: tuple[Endpoint, ...]) -> None:
        self.endpoints = endpoints

    def target_changed(self, target: Target, requests: tuple[Request, ...]) -> None:
        self.targets[target.id], self.requests[target.id] = target, requests

    def target_gone(self, target_id: str) -> None:
        self.targets.pop(target_id, None)
        self.requests.pop(target_id, None)

    def problem(self, message: str) -> None:
        self.profile_problem = message

    def warning(self, message: str) -> None:
        self.standing_warning = message


@contextlib.asynccontextmanager
async def surveying(ports: tuple[int, ...], config: Config) -> AsyncIterator[Survey]:
    survey = Survey(CdpSource(ports, config))
    async with asyncio.TaskGroup() as tasks:
        running = tasks.create_task(survey.source.run(survey))
        await survey.source.settled()
        yield survey
        running.cancel()
