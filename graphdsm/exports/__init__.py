"""Networks as files for other tools, and as interactive pages. Each function is also a method of ``Network``."""

from graphdsm.exports.files import Exported, export
from graphdsm.exports.page import View, view

__all__ = ["Exported", "View", "export", "view"]
