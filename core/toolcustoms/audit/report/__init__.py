"""A trail as one self-contained HTML page."""

from toolcustoms.audit.report.page import render
from toolcustoms.audit.report.summary import Summary, summarise

__all__ = ["Summary", "render", "summarise"]
