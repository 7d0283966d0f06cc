"""A network's methods that show what lies behind its edges."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING

from graphdsm.store.base import BaseNetwork

if TYPE_CHECKING:
    from graphdsm.analysis.evidence.why import Why
    from graphdsm.explorer.server import Explorer


class ExploringMethods(BaseNetwork):
    def why(
        self, word: str, other: str | None = None, layer: str | None = None, n: int = 10, lang: str | None = None
    ) -> Why:
        """The evidence that links two words, or one word's concordance.

        Sentences come from the file beside the network's folder. Without it you get the rest, and a warning.

        Args:
            word: A word.
            other: Another word.
            layer: Explain this layer's score, with only its kind of evidence. By default the network's default layer,
                with every kind.
            n: How many sentences, pictures, sounds and contexts. There are never more than 10 contexts.
            lang: The words' language. By default the network's own.

        Returns:
            A dict of plain data. ``count`` is how many sentences have both words. ``sentences`` are the plainest of
            those, or an even sample for one word, each with its ``text``, ``source``, ``columns`` and the words'
            ``marks``. ``contexts`` go with both words, and have ``counts`` and ``examples`` for each. ``pictures`` and
            ``sounds`` add most to the visual and the audio score. ``associations`` has, for each layer of given
            edges, the ``forward`` and ``backward`` strength and the ``shared`` responses.
            ``layers`` has each layer's ``score``, ``rank``, and ``part`` in the fusion.

        Raises:
            UnknownWordError: A word is not in the network.
            InputError: There is no such layer, n is below 1, or the two words are one.

        Examples:
            >>> net = graphdsm.build(["The dog chased a cat.", "A dog drinks milk.", "Every cat drinks milk."])
            >>> found = net.why("dog", "cat")
            >>> found["count"], found["sentences"][0]["text"]
            (1, 'The dog chased a cat.')
            >>> [example["text"] for x in found["contexts"] if x["word"] == "milk" for example in x["examples"]]
            ['A dog drinks milk.', 'Every cat drinks milk.']
        """
        from graphdsm.analysis.evidence.why import why

        found = why(self, [word] if other is None else [word, other], layer, n, lang)
        if found["note"]:
            warnings.warn(found["note"], stacklevel=2)
        return found

    def explore(
        self, word: str | None = None, *, lang: str | None = None, browser: bool = True, port: int | None = None
    ) -> Explorer:
        """Serve the explorer to this machine, and return at once.

        Args:
            word: The word to open on. By default it opens on a map of the network's themes.
            lang: The word's language. By default the network's own.
            browser: Open it in the web browser too.
            port: By default 7475, or any free one if that is taken.

        Returns:
            The explorer, with its ``url``. Jupyter shows it in a frame. It serves until ``stop`` or the program's
            end, so a script should call ``wait``.

        Raises:
            UnknownWordError: The word is not in the network.
            InputError: The port is taken.

        Examples:
            >>> with graphdsm.demo.toy().explore("dog", browser=False) as explorer:
            ...     explorer.url
            'http://127.0.0.1:.../#word?w=dog'
        """
        import webbrowser

        from graphdsm.explorer.server import Explorer

        explorer = Explorer(self, word, lang, port)
        if browser:
            webbrowser.open(explorer.url)
        return explorer

    @property
    def sentences_file(self) -> Path | None:
        """The file that holds the corpus's sentences; None if there is none, or if it belongs to another build."""
        from graphdsm.analysis.evidence.quoting import sentence_file

        file = sentence_file(self)
        return (
            file.place if file and isinstance(file.place, Path) and file.digest() == self.manifest.sentences else None
        )
