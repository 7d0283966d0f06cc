"""What users call: ``Network``, whose methods are grouped by task, and the functions that make and open one.

Each method checks nothing and computes little. It documents a feature, and imports it when it is first used.
"""

from graphdsm.network.facade import Network, editing, open
from graphdsm.network.making import align, build, embed

__all__ = ["Network", "align", "build", "editing", "embed", "open"]
