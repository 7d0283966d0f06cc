"""Describe pictures in several languages: a multilingual word space, a captioner, and checks on its captions."""

from graphdsm.description.describing import Description, describe
from graphdsm.description.learning import train_captioner
from graphdsm.description.word_space import embed

__all__ = ["Description", "describe", "embed", "train_captioner"]
