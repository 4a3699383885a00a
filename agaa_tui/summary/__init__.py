"""What happened while the user was away, and which rules would have spared them some keys."""

from agaa_tui.summary.counts import Summary, summarise
from agaa_tui.summary.files import FileNote
from agaa_tui.summary.losses import Follower, Recent, one_for_each_file
from agaa_tui.summary.projects import Line, Project, Waiting, file_sections
from agaa_tui.summary.suggestions import Suggestion

__all__ = [
    "FileNote",
    "Follower",
    "Line",
    "Project",
    "Recent",
    "Suggestion",
    "Summary",
    "Waiting",
    "file_sections",
    "one_for_each_file",
    "summarise",
]
