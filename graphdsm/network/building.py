"""A network's methods that add layers to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from graphdsm._runtime.paths import Location
from graphdsm.store.base import BaseNetwork

if TYPE_CHECKING:
    from graphdsm.building.request import Tags, Texts, Vectors, Words


class BuildingMethods(BaseNetwork):
    def add(
        self,
        text: Texts | None = None,
        images: Location | None = None,
        tags: Tags | None = None,
        vectors: Mapping[str, Vectors] | None = None,
        *,
        sounds: Location | None = None,
        sound_tags: Tags | None = None,
        edges: Mapping[str, Any] | None = None,
        column: str | Sequence[str] | None = None,
        encoding: str | None = None,
        text_format: str | None = None,
        lines: str | None = None,
        lexicon: Words | None = None,
        stopwords: Words | None = None,
        phrases: Words | None = None,
        by: str | None = None,
        properties: Any = None,
        min_count: int | None = None,
        lang: str | None = None,
        n: int | None = None,
        preset: str | None = None,
        image_encoder: str | None = None,
        sound_encoder: str | None = None,
        text_encoder: str | None = None,
        modalities: Mapping[str, str] | None = None,
        keep_case: bool = False,
        forms: bool = False,
        sentences: bool | None = None,
        pos: str | Sequence[str] | None = None,
        window: int | None = None,
        weighting: str | None = None,
        latent_window: int | None = None,
        dimensions: int | None = None,
        neighbor_search: str | None = None,
        scheduler: Any = None,
        scratch: Location | None = None,
    ) -> None:
        """Add any mix of text, tagged pictures and sounds, word vectors and associations, in memory until ``save``.

        The result is what one ``build`` from all the sources would give, fusions included, except that no word is
        dropped and that pictures go through the stored encoder. More text or pictures need the earlier files again.
        A setting that is left out stays as it was.

        Args:
            text: Files, folders or archives of running text; or sentences, lists of tokens, or a frame.
            images: A folder, zip or tar of pictures. Without ``tags``, the ``image_encoder`` must be a SigLIP or CLIP
                model, which tags them with the network's commonest words.
            tags: The pictures' tags or captions: a file; a folder with a caption file beside each picture, or a folder
                for each class; a dict from picture name to text; or rows or a frame of both.
            vectors: For each new layer, a file of word vectors, a pair of words and an array, or a frame.
            sounds: A folder, zip or tar of WAV, FLAC, Ogg, MP3 or M4A files.
            sound_tags: The sounds' tags or captions, in any form that ``tags`` takes.
            edges: For each new layer, people's associations: a file of cue, response and strength, fluency lists,
                Pajek or GraphML; or a networkx graph, rows or a frame.
            column: The columns of a table that hold its text, by name or by number from 1. By default, the one called
                "text" or the like, or else the only one of prose.
            encoding: That of this call's text, tags and word lists, where they have no byte-order mark; UTF-8 by
                default.
            text_format: "conllu", "vertical", "subtitles", "wiki", "table", "tagged" or "plain". By default, each
                file's content tells.
            lines: "join" joins lines up to each empty one, and "keep" ends a sentence at every line's end. By default,
                only hard-wrapped prose is joined.
            lexicon: A file or list of the only words to keep: however rare, unless ``min_count`` is given.
            stopwords: A file, a list or a language's code, for words that are context but do not become nodes.
            phrases: "auto" to find phrases in the text, which is the default; "none"; or a file or list of more.
            by: Give each slice of the corpus a layer, for ``compare``. It is a column of the text's table or of a table
                beside its files, "folder" or "file". Numbers take ranges, "year=1790-1900,1950-", or steps, "year/50".
            properties: A table of words and their norms, such as concreteness, to put on the nodes.
            min_count: How often a corpus word must occur. The default grows with the corpus.
            lang: The language's code; "en" by default.
            n: How many neighbours to store for each word in each layer; 150 by default.
            preset: "paper" for the first paper's method: word forms, its visual words, lists ranked by score alone,
                and only the words that every source knows.
            image_encoder: "sift", the default, or a pretrained model's Hugging Face name or folder.
            sound_encoder: "mfcc", the default, or a pretrained model's Hugging Face name or folder.
            text_encoder: A pretrained model that adds the layer ``pretrained``.
            modalities: The modality of a layer of ``vectors`` or ``edges``, where it is not "text" or "association".
            keep_case: Tell "Apple" from "apple". A build from vectors alone always does.
            forms: Keep "dogs" apart from "dog". A build from vectors alone always does.
            sentences: Whether to keep the text's sentences for ``why``, which is the default. ``save`` writes them to
                a file beside the folder. True reads the earlier text again if no more is given.
            pos: The parts of speech of an annotated corpus that become nodes, such as "NOUN,ADJ".
            window: The ``context`` layer's reach on each side; 1 by default.
            weighting: The ``context`` layer's entries: "binary", the default, "count" or "ppmi".
            latent_window: The ``latent`` layer's reach on each side. The default shrinks as the corpus grows.
            dimensions: The most dimensions of the ``latent`` layer. The default grows with the corpus.
            neighbor_search: "exact", "approximate", or by default "auto": exact up to 300,000 words a layer. Only
                dense vectors and their default layer are searched approximately, and the report gives the recall.
            scheduler: A Dask scheduler's address, or a ``Client``.
            scratch: A folder for temporary files, about twice the text's size. The default is the system's.

        Raises:
            InputError: A file or a setting is wrong, or an earlier source is needed and is missing or has changed.

        Examples:
            >>> net = graphdsm.build(["Dogs chase cats.", "A dog barks."])
            >>> net.add(vectors={"mine": (["dog", "wolf"], [[1.0, 0.0], [0.8, 0.6]])})
            >>> net.layers
            ['cooc', 'context', 'latent', 'mine', 'fused']
        """
        from graphdsm.building.add import add
        from graphdsm.building.request import Request

        parts_of_speech = [tag.strip() for tag in pos.split(",")] if isinstance(pos, str) else list(pos or ())
        settings = {
            "lang": lang,
            "n": n,
            "preset": preset,
            "keep_case": keep_case or None,
            "forms": forms or None,
            "sentences": sentences,
            "image_encoder": image_encoder and str(image_encoder),
            "sound_encoder": sound_encoder and str(sound_encoder),
            "text_encoder": text_encoder and str(text_encoder),
            "by": by,
            "min_count": min_count,
            "pos": parts_of_speech or None,
            "window": window,
            "weighting": weighting,
            "latent_window": latent_window,
            "dimensions": dimensions,
            "neighbor_search": neighbor_search,
        }
        request = Request(
            text=text,
            images=images,
            tags=tags,
            vectors=None if isinstance(vectors, Mapping) and not vectors else vectors,
            sounds=sounds,
            sound_tags=sound_tags,
            edges=None if isinstance(edges, Mapping) and not edges else edges,
            lexicon=lexicon,
            stopwords=stopwords,
            phrases=phrases,
            properties=properties,
            modalities=modalities or None,
            column=[column] if isinstance(column, str) else [str(name) for name in column or ()] or None,
            encoding=encoding,
            text_format=text_format,
            lines=lines,
            settings={name: value for name, value in settings.items() if value is not None},
        )
        add(self, request, scheduler, scratch)

    def fuse(
        self, layers: Sequence[str], how: str, name: str | None = None, n: int | None = None, force: bool = False
    ) -> None:
        """Add a layer that fuses others, in memory until ``save``.

        Args:
            layers: Two layers or more.
            how: By ranks, "union" or "intersection"; or by standardised scores, "add", "weighted" or "multiply".
            name: The new layer's name. The default is ``how``.
            n: How many neighbours to store. The default is as many as the deepest of the layers.
            force: Replace a layer of that name.

        Raises:
            InputError: There is no such layer or scheme, or the name is taken.

        Examples:
            >>> net = graphdsm.build(["Dogs chase cats.", "A dog barks."])
            >>> net.fuse(["cooc", "context"], "union", name="either")
            >>> net.manifest.layer("either").parts
            ('cooc', 'context')
        """
        from graphdsm.building.fuse import fuse

        fuse(self, layers, how, name, n, force)
