"""Find pictures from text in any language, and the reverse, in a network that ``graphdsm.align`` has aligned."""

from graphdsm.retrieval.index import Hit, Index, search, search_many
from graphdsm.retrieval.sheet import contact_sheet
from graphdsm.retrieval.translation import translate

__all__ = ["Hit", "Index", "contact_sheet", "search", "search_many", "translate"]
