import numpy as np
import pytest

import graphdsm
from graphdsm.captioning.consensus import centralities
from graphdsm.captioning.gallery import Gallery
from graphdsm.captioning.knowledge import read_knowledge
from graphdsm.captioning.verification import Candidate, best_supported, supports, widened

NEIGHBOURHOOD = {"a": 1.0, "dog": 0.8, "grass": 0.5, "runs": 0.3, "ball": 0.05, "piano": 0.05, "stick": 0.05}
FUNCTION_WORDS = {"a", "with"}


def candidate(text, score):
    return Candidate(text, text.split(), score)


def test_an_unsupported_word_costs_a_close_rank_but_not_a_clear_one():
    close = [candidate("a dog with a cat", -1.0), candidate("a dog with a ball", -1.1)]
    best, unsupported = best_supported(close, NEIGHBOURHOOD, FUNCTION_WORDS)
    assert (best.text, unsupported) == ("a dog with a ball", [])
    assert best.score == pytest.approx(-1.1 - 0.3 * 0.5)
    best, unsupported = best_supported([close[0], candidate("a dog", -2.0)], NEIGHBOURHOOD, FUNCTION_WORDS)
    assert (best.text, unsupported) == ("a dog with a cat", ["cat"])


def test_conceptnet_confirms_implies_and_denies(tmp_path):
    facts = [
        ("en/dog/n", "Desires", "en/ball"),
        ("en/piano", "IsA", "en/musical_instrument"),
        ("en/dog", "Antonym", "en/piano"),
        ("de/dog", "RelatedTo", "de/piano"),
        ("en/dog", "IsA", "en/animal"),
        ("en/poodle", "IsA", "en/dog"),
        ("en/grass", "NotCapableOf", "en/runs"),
    ]
    rows = (f'/a/[x]\t/r/{relation}\t/c/{head}\t/c/{tail}\t{{"weight": 1.0}}\n' for head, relation, tail in facts)
    (tmp_path / "assertions.csv").write_text("".join(rows))
    words = ["dog", "runs", "ball", "piano", "stick", "animal", "poodle"]
    knowledge = read_knowledge(tmp_path / "assertions.csv", {*words, *NEIGHBOURHOOD}, "en")
    expected = {"dog": 0.8, "runs": 0.3, "ball": 0.05, "piano": 0, "stick": 0.05, "animal": 0.1, "poodle": 0}
    assert supports(words, NEIGHBOURHOOD, FUNCTION_WORDS, knowledge) == expected
    assert supports(["grass", "runs"], NEIGHBOURHOOD, FUNCTION_WORDS, knowledge) == {"grass": 0.5, "runs": 0}
    with pytest.warns(UserWarning, match="says nothing in 'fr'"):
        read_knowledge(tmp_path / "assertions.csv", set(words), "fr")


def test_wordnet_knows_inflected_words():
    neighbourhood = {"dogs": 0.8, "puppy": 0.05, "pianos": 0.05}
    words = ["animals", "puppy", "pianos"]
    knowledge = read_knowledge("wordnet", {*words, *neighbourhood}, "en")
    assert supports(words, neighbourhood, set(), knowledge) == {"animals": 0.1, "puppy": 0.05, "pianos": 0}
    with pytest.raises(graphdsm.InputError, match="WordNet is English"):
        read_knowledge("wordnet", set(words), "de")


def test_a_network_of_words_widens_the_neighbourhood():
    vectors = np.array([[1, 0, 0], [1, 0.1, 0], [0, 1, 0], [0, 0, 1], [0, 0, 2]])
    net = graphdsm.build(vectors={"mine": (["dog", "puppy", "cat", "a", "the"], vectors)})
    assert widened(NEIGHBOURHOOD, FUNCTION_WORDS, net, "en") == NEIGHBOURHOOD | {"puppy": pytest.approx(0.08)}


def test_the_gallery_finds_neighbours_words_and_function_words():
    random = np.random.default_rng(0)
    kinds = np.arange(60) % 3
    vectors = np.eye(8)[kinds] + 5 + random.normal(0, 0.05, (60, 8))
    owners = np.repeat(np.arange(54), 2)
    texts = [["a", "a", ("dog", "cat", "cow")[kinds[row]], *["with"] * (text % 2)] for text, row in enumerate(owners)]
    gallery = Gallery.of(vectors, owners, texts)
    assert gallery.neighbourhood(vectors[58]) == pytest.approx({"a": 1, "cat": 1, "with": 0.5})
    assert gallery.function_words == {"a", "with"}


@pytest.mark.parametrize("seed", range(3))
def test_centrality_follows_the_formula(seed):
    random = np.random.default_rng(seed)
    captions = [random.choice(list("abc"), random.integers(1, 8)).tolist() for _ in range(9)]

    def agreement(i, j, n):
        a, b = ({tuple(words[k : k + n]) for k in range(len(words) - n + 1)} for words in (captions[i], captions[j]))
        return 1 if i == j else 2 * len(a & b) / max(len(a) + len(b), 1)

    expected = [np.mean([agreement(i, j, n) for j in range(9) for n in range(1, 5)]) for i in range(9)]
    assert centralities(captions) == pytest.approx(expected)
