"""The endings of pictures, for the corpus reader."""

from .media import PICTURE_SUFFIXES

__all__ = ["PICTURE_SUFFIXES"]
