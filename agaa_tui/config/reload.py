"""Follows config.toml while the engine runs."""

import asyncio
from collections.abc import Callable

from agaa_tui.config.load import ConfigError, config_error
from agaa_tui.config.schema import Config
from agaa_tui.config.validate import read_config
from agaa_tui.store.paths import Paths

SETTLING = 0.2  # Seconds. An editor may empty the file before it writes it, and hold rules with it.
MISSING = "the file is {}, so any hold rules in it are gone. Put it back, or restart agaa-tui"


class LiveConfig:
    """Keeps the last good config as `current`, and what is wrong with the file now as `fault`."""

    def __init__(
        self,
        paths: Paths,
        config: Config,
        check: Callable[[Config], object] | None,
        on_read: Callable[[bool], None],
    ) -> None:
        self.current = config
        self.fault = ""
        self._paths, self._check, self._on_read = paths, check, on_read
        self._read_at = self._stamp()
        self._had_text = self._has_text()

    def _stamp(self) -> tuple[int, ...]:
        try:
            status = self._paths.config.stat()
        except OSError:
            return ()
        return (status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size)

    def _has_text(self) -> bool:
        """An editor that fails to save can leave nothing, or only a line end, a byte order mark or zeros."""
        try:
            return bool(self._paths.config.read_bytes().strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"))
        except OSError:
            return bool(self._stamp())

    async def catch_up(self) -> None:
        """Returns without yielding if the file is as it was read."""
        while (stamp := self._stamp()) != self._read_at:
            await asyncio.sleep(SETTLING)
            if stamp == self._stamp() != self._read_at:
                self.read(is_news=True)

    def read(self, *, is_news: bool) -> None:
        """It is no news after an edit of our own."""
        self._read_at = self._stamp()
        has_text = self._has_text()
        try:
            if is_news and self._had_text and not has_text:
                raise config_error(
                    self._paths.config, "", MISSING.format("empty" if self._read_at else "gone")
                )
            self._had_text = has_text
            config = read_config(self._paths)
            if self._check:
                self._check(config)
        except ConfigError as error:
            self.fault = str(error)
        else:
            self.current, self.fault = config, ""
        self._on_read(is_news)
