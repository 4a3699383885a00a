"""Builds the sources and the optional parts, and hands them to an engine."""

from collections.abc import Callable, Sequence

from agaa_tui.alerts.attach import attach_alerts
from agaa_tui.api import Options
from agaa_tui.bridge.link import Bridge
from agaa_tui.config.schema import Config
from agaa_tui.engine.core import Engine
from agaa_tui.hook.source import HookSource
from agaa_tui.ide.cdp_source import CdpSource
from agaa_tui.source import Source
from agaa_tui.store.paths import Paths


def usual_sources(paths: Paths, config: Config, options: Options) -> list[Source]:
    pages = CdpSource(options.ports, config)
    # To the hook, a dry run is no instance at all.
    return [pages] if options.dry_run else [pages, HookSource(paths, config, ask_all=options.ask_all)]


def assemble(
    paths: Paths,
    config: Config,
    options: Options,
    sources: Sequence[Source] = (),
    check_config: Callable[[Config], object] | None = None,
) -> Engine:
    """Call it in an event loop. `sources` stand in for the usual ones."""
    engine = Engine(paths, config, options, sources or usual_sources(paths, config, options), check_config)
    attach_alerts(engine)
    Bridge(engine, paths.runtime).attach()
    return engine
