"""What a knowledge base says about some words."""

from __future__ import annotations

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from pathlib import Path

from graphdsm._runtime.paths import Location
from graphdsm._runtime.progress import progress
from graphdsm.core.spelling import Spelling
from graphdsm.errors import InputError
from graphdsm.loaders import Triple, read_triples
from graphdsm.wordnet import WordNet

_SAME = {"synonym", "formof"}
_IMPLYING = _SAME | {"isa", "instanceof", "mannerof", "entails", "hypernym"}
_NEUTRAL = {"antonym", "distinctfrom", "notdesires"}
_SENSES = 2
"""How many of a word's meanings in WordNet count, the commonest first, for each part of speech."""


@dataclass(frozen=True)
class Knowledge:
    """Facts among a set of words. ``related`` has a key for every word that the knowledge base mentions."""

    related: dict[str, set[str]]
    implied_by: dict[str, set[str]]
    denied_of: dict[str, set[str]]

    @classmethod
    def of(cls, triples: Iterable[Triple], words: Set[str], lang: str) -> Knowledge:
        """Keep what the triples say about the words, so that a large knowledge base takes little memory."""
        related, implied_by, denied_of = (defaultdict[str, set[str]](set) for _ in range(3))
        spell = Spelling()
        for triple in triples:
            head, tail = spell(triple.head, lang), spell(triple.tail, lang)
            relation = re.sub(r"[\W_]", "", triple.relation.lower())
            if relation in _NEUTRAL:
                continue
            if relation.startswith("not") or triple.weight < 0:
                if head in words and tail in words:
                    denied_of[tail].add(head)
                continue
            for word, other in ((head, tail), (tail, head)):
                if word in words:
                    related[word] |= {other} & words
            if head in words and tail in words and relation in _IMPLYING:
                implied_by[tail].add(head)
                if relation in _SAME:
                    implied_by[head].add(tail)
        return cls(dict(related), dict(implied_by), dict(denied_of))


def read_knowledge(source: Location, words: Set[str], lang: str) -> Knowledge:
    """From a file of triples, a WordNet database's folder, or "wordnet" for WordNet 3.0, which is downloaded once."""
    path = Path(source).expanduser()
    if path.is_dir() or path.name in ("data.noun", "index.noun") or (source == "wordnet" and not path.exists()):
        if lang.partition("-")[0] != "en":
            raise InputError(f"WordNet is English, and cannot check captions in {lang!r}. Give ConceptNet's CSV file.")
        folder = path.parent if path.is_file() else path
        triples = _wordnet_triples(folder if path.exists() else None, words)
    else:
        triples = progress(read_triples(path, lang), "Knowledge", unit=" facts")
    knowledge = Knowledge.of(triples, words, lang)
    if not knowledge.related and not knowledge.denied_of:
        warnings.warn(f"{source} says nothing in {lang!r} about these captions' words.", stacklevel=2)
    return knowledge


def _wordnet_triples(folder: Path | None, words: Set[str]) -> Iterator[Triple]:
    """Facts about the words as they are inflected: what each is a kind of, and which words its definitions use."""
    wordnet = WordNet(folder)
    forms = defaultdict(list)
    for word in words:
        forms[wordnet.base_form(word)].append(word)
    for base, inflected in forms.items():
        meanings = [(part, key) for part, senses in wordnet.senses.items() for key in senses.get(base, ())[:_SENSES]]
        near = [wordnet.synsets[key] for key in meanings]
        near += [wordnet.synsets[parent] for synset in near for parent in synset.parents]
        defining = " ".join(word for synset in near for word in [*synset.lemmas, synset.gloss]).lower()
        facts = {("RelatedTo", wordnet.base_form(word)) for word in re.findall(r"[a-z]+", defining)}
        for first in meanings[:1]:
            above = wordnet.lineage(first) if first[0] in ("noun", "verb") else [first]
            facts |= {("IsA", lemma.lower()) for key in above for lemma in wordnet.synsets[key].lemmas}
        for relation, other in facts:
            yield from (Triple(head, relation, tail) for head in inflected for tail in forms.get(other, ()))
