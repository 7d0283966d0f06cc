"""A network's methods about people's associations and about sounds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from graphdsm._runtime.paths import Location
from graphdsm.core.edges import Neighbor
from graphdsm.store.base import BaseNetwork, Names

if TYPE_CHECKING:
    from graphdsm.evaluation.norms import NormsEvaluation


class ModalityMethods(BaseNetwork):
    def evaluate_norms(
        self, norms: Any, layers: Names = None, n: int = 10, lang: str | None = None, encoding: str | None = None
    ) -> NormsEvaluation:
        """How well each layer's lists of neighbours foresee the words that people give to a cue.

        Args:
            norms: Association norms, in any form that ``edges`` takes in ``add``.
            layers: A layer or several. By default all that list words for some of the cues.
            n: The length of a list.
            lang: The norms' language. By default the network's own.
            encoding: That of the file, where it has no byte-order mark. UTF-8 by default.

        Returns:
            How many ``cues`` there are, how many are ``covered`` by all the layers, and ``rows`` with each layer's
            means over those and their 95% intervals: ``associates`` is the share of a list that someone gave,
            ``strength`` the share of people's responses that it holds, and ``first`` whether it has the strongest.

        Raises:
            InputError: The norms cannot be read, there is no such layer, or no cue has neighbours in all the layers.

        Examples:
            >>> norms = [("dog", "cat", 6), ("dog", "bone", 2)]
            >>> (row,) = graphdsm.demo.toy().evaluate_norms(norms, "text", n=2).rows
            >>> row["associates"], row["strength"], row["first"]
            (0.5, 0.75, 1.0)
        """
        from graphdsm.evaluation.norms import evaluate_norms

        return evaluate_norms(self, norms, layers, n, lang, encoding)

    def sounds_like(self, sound: Location | bytes, n: int = 10) -> list[Neighbor]:
        """The words that a recording sounds like, in a network that was built with ``sounds``.

        Args:
            sound: A WAV, FLAC, Ogg, MP3 or M4A file, or its bytes.
            n: How many words.

        Returns:
            Each ``word``, best first, with its ``rank`` and as its ``weight`` the cosine of the two vectors.

        Raises:
            InputError: The network has no sounds, n is below 1, or the file is missing, damaged or silent.

        Examples:
            >>> from pathlib import Path
            >>> from scipy.io import wavfile
            >>> Path("clips").mkdir()
            >>> for name, step in [("clips/hum", 0.1), ("clips/beep", 2.0), ("new", 0.11)]:
            ...     wavfile.write(f"{name}.wav", 8000, np.sin(step * np.arange(8000)))
            >>> net = graphdsm.build(sounds="clips", sound_tags={"hum.wav": "hum", "beep.wav": "beep"})
            >>> net.sounds_like("new.wav")[0].word
            'hum'
        """
        from graphdsm.analysis.listening import sounds_like

        return sounds_like(self, sound, n)
