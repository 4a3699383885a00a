"""What happened while the user was away, and which rules would have spared them some keys."""

from agaa_tui.summary.counts import Summary, summarise
from agaa_tui.summary.projects import Line, Project, Waiting, file_sections
from agaa_tui.summary.suggestions import Suggestion

__all__ = ["Line", "Project", "Suggestion", "Summary", "Waiting", "file_sections", "summarise"]
