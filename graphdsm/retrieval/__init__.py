"""Find pictures from text in any language, and the reverse, in a network that ``graphdsm.align`` has aligned."""

from graphdsm.retrieval.index import Hit, Index
from graphdsm.retrieval.sheet import contact_sheet

__all__ = ["Hit", "Index", "contact_sheet"]
