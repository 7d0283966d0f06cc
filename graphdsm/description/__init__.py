"""Describe pictures in several languages: a multilingual word space, a captioner, and checks on its captions."""

from graphdsm.description.describing import Description, describe
from graphdsm.description.learning import train_captioner
from graphdsm.description.recording import add_captions
from graphdsm.description.word_space import embed, write_word2vec

__all__ = ["Description", "add_captions", "describe", "embed", "train_captioner", "write_word2vec"]
