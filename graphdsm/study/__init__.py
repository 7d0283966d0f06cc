"""The study of Iosif and Potamianos (2016), on any network and ratings."""

from graphdsm.study.grid import Study, study
from graphdsm.study.neighbors import ZoneEntry, zones

__all__ = ["Study", "ZoneEntry", "study", "zones"]
