"""A network's method that compares slices of its corpus, or two of its layers."""

from __future__ import annotations

from typing import TYPE_CHECKING, overload

from graphdsm.errors import InputError
from graphdsm.store.base import BaseNetwork
from graphdsm.store.lookup import require_words

if TYPE_CHECKING:
    from graphdsm.analysis.comparing.ranking import Change
    from graphdsm.analysis.comparing.word import WordChange


class ComparingMethods(BaseNetwork):
    @overload
    def compare(self, a: str, b: str, word: None = None, n: int | None = None, *, seed: int = 0) -> list[Change]: ...

    @overload
    def compare(self, a: str, b: str, word: str, n: int | None = None, *, seed: int = 0) -> WordChange: ...

    def compare(
        self, a: str, b: str, word: str | None = None, n: int | None = None, *, seed: int = 0
    ) -> list[Change] | WordChange:
        """How words differ between two slices of the corpus, against what shuffling whole documents gives.

        Two layers that are not slices, such as ``latent`` and ``visual``, are compared by their lists, with no test.

        Args:
            a: A slice, by its value in the column of ``by``, or a layer.
            b: Another.
            word: Look at this word alone.
            n: How many words, by default all that can be tested. With ``word``, how many neighbours, by default 10.
            seed: Fixes the shuffles.

        Returns:
            Rows of ``word``, ``change``, ``significant``, ``q``, ``frequency_a`` and ``frequency_b``, the most changed
            first. At most 5% of the significant ones are expected to be chance. With ``word``, a dict of the neighbours
            ``lost``, ``kept`` and ``gained``, the two ``sides`` with sentences, and the ``course`` over all slices.

        Raises:
            InputError: There is no such slice or layer, or the slices are too small.
            UnknownWordError: The word is not in the network, or is too rare on one side.

        Examples:
            >>> change = graphdsm.demo.toy().compare("text", "visual", "dog", n=1)
            >>> change["word"], [side["name"] for side in change["sides"]]
            ('dog', ['text', 'visual'])
        """
        from graphdsm.analysis.comparing.ranking import ranked_changes
        from graphdsm.analysis.comparing.word import word_change

        def compare() -> list[Change] | WordChange:
            first, second = self.manifest.sides([a, b])
            if (n is not None and n < 1) or seed < 0:
                raise InputError("n must be at least 1, and the seed 0 or more.")
            if word is None:
                return ranked_changes(self, first, second, seed)[:n]
            return word_change(self, first, second, int(require_words(self.store, [word])[0]), n or 10)

        return self.store.consistent(compare)
