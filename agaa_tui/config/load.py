"""Reads config.toml."""

from pathlib import Path

from agaa_tui.config.errors import ConfigError, config_error, syntax_error
from agaa_tui.config.schema import Config
from agaa_tui.files import text_of

__all__ = ["ConfigError", "config_error", "load_config"]

MAX_BYTES = 1_000_000


def load_config(path: Path) -> Config:
    """The defaults where there is no file. Raises ConfigError."""
    return parse_config(path, read_source(path))


def read_source(path: Path) -> str:
    """The text with its own line ends, or nothing if there is no file."""
    try:
        if not path.exists() and not path.is_symlink():
            return ""
        if not path.is_file():
            raise config_error(path, "", "this is not a file, or is a link to one that is missing")
        if path.stat().st_size > MAX_BYTES:
            raise config_error(path, "", "the file is larger than the limit of 1 MB")
        return text_of(path.read_bytes())
    except UnicodeDecodeError:
        problem = "the file is not UTF-8 text. Save it again with the encoding UTF-8, not ANSI"
        raise config_error(path, "", problem) from None
    except OSError as error:
        raise config_error(path, "", f"cannot be read: {error.strerror}") from None


def parse_config(path: Path, source: str) -> Config:
    if not source:
        return Config()
    import tomllib

    from agaa_tui.config.values import checked_config

    try:
        data = tomllib.loads(source)
    except tomllib.TOMLDecodeError as error:
        raise syntax_error(path, source, str(error)) from None
    except (RecursionError, ValueError):
        raise config_error(path, "", "a value is nested too deeply, or a number is too long") from None
    return checked_config(path, data)
