"""Fitted models: arrays in, arrays out."""

from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from graphdsm.models import centroids, contrastive, kcca, supervised, topics, training

__all__ = ["centroids", "contrastive", "kcca", "supervised", "topics", "training"]

# Each is imported on first use, since ``training`` needs torch and the others do not.
__getattr__, __dir__, _ = lazy_loader.attach(__name__, submodules=__all__)
