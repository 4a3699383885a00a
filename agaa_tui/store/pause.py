"""The mark that makes pause outlast a restart."""

from agaa_tui.store.paths import Paths, private_file


def is_marked(paths: Paths) -> bool:
    return paths.pause_marker.exists()


def mark(paths: Paths, paused: bool) -> str:
    """What went wrong, if anything did."""
    try:
        if paused:
            private_file(paths.pause_marker)
        else:
            paths.pause_marker.unlink(missing_ok=True)
    except OSError as error:
        return f"This will not outlast a restart: {paths.pause_marker}: {error.strerror}."
    return ""
