import unicodedata

import numpy as np
import pytest
from scipy.sparse import csr_array

import graphdsm
from graphdsm._runtime.simd import sparse_product
from graphdsm.core.spelling import Spelling
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.counts import window_counts
from graphdsm.features.text.factorisation import eigenpairs, to_ppmi
from graphdsm.features.text.layers import default_min_count
from graphdsm.features.text.phrases import STOP
from graphdsm.features.text.tokenizer import Tokenizer
from graphdsm.features.text.tokens import tokenize
from graphdsm.loaders import Chunk, Passages
from tests.core import naive


def chunk(text):
    return Chunk(text.encode(), Passages([0], [0], ["text"], [""]))


def sentences(text):
    words, _, ids, _ = Tokenizer().encode(chunk(text))
    return [[words[id] for id in part if id >= 0] for part in np.split(ids, np.flatnonzero(ids == STOP) + 1)[:-1]]


@pytest.fixture(scope="module")
def random_text():
    random = np.random.default_rng(0)
    return [[f"w{min(i, 60)}" for i in random.zipf(1.3, random.integers(1, 12))] for _ in range(400)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Dogs bark. Cats purr! Do fish?", "dogs bark|cats purr|do fish"),
        ("dogs bark. cats purr.\nfish swim", "dogs bark|cats purr|fish swim"),
        ("Dr. J. Smith paid 3.50 in the U.S. Army. He left.", "dr j smith paid 3 50 in the u s army|he left"),
        ('"Stop!" she said. Figs, etc. are fruit.\nthey grow', "stop she said|figs etc are fruit|they grow"),
        ("The dog’s bowl isn’t well-made", "the dog bowl isn't well made"),
        ("猫喝牛奶。狗喝水。", "猫 喝 牛奶|狗 喝水"),
        ("بحر؟ نهر", "بحر|نهر"),
        ("می\u200cروم soft\xadware", "می\u200cروم software"),
        (" \n\n... \n", ""),
    ],
)
def test_sentences_and_words(text, expected):
    assert "|".join(map(" ".join, sentences(text))) == expected


def test_hindi_keeps_its_vowel_signs(inputs):
    net = graphdsm.build(text=inputs / "hindi.txt")
    assert [net.manifest.report["text"][key] for key in ("sentences", "tokens", "distinct")] == [2, 8, 7]
    assert "बिल्ली" in net.nodes.names


@pytest.mark.parametrize(("lang", "word"), [("en", "CAFÉ"), ("el", "ΟΔΟΣ"), ("tr", "IŞIK"), ("tr", "İz"), ("en", "İz")])
def test_queries_are_spelled_as_the_corpus_is(lang, word):
    decomposed = unicodedata.normalize("NFD", word)
    assert tokenize([word, decomposed], lang) == [[Spelling()(decomposed, lang)]] * 2


def test_interning_changes_no_token():
    random = np.random.default_rng(0)
    pieces = ["".join(random.choice(list("abéß猫'-,. \n\t"), random.integers(1, 20))) for _ in range(9000)]
    text = " ".join(pieces)
    assert [word for sentence in sentences(text) for word in sentence] == [
        w for ws in tokenize(text.split()) for w in ws
    ]


def test_phrases_take_the_longest_match_and_stop_at_punctuation():
    phrases, text = (
        ["ice cream", "ice cream cone", "t-shirt", "ice"],
        "Ice cream cone ice cream van; ice, cream, a T-shirt",
    )
    expected = ["ice cream cone", "ice cream", "van", "ice", "cream", "a", "t-shirt"]
    assert Tokenizer().with_phrases(phrases).lists([text]) == [expected]
    net = graphdsm.build([text], phrases=phrases)
    assert dict(zip(net.nodes.names, net.nodes.columns["frequency"])) == dict.fromkeys(expected, 1)


def test_each_sentence_knows_its_place_in_the_text():
    text = 'Dr. Müller left.  "Why?" she asked.\n\n...\nNo idea'
    spans = Tokenizer().encode(chunk(text)).spans
    assert [text.encode()[a:b].decode().strip() for a, b in spans] == [
        "Dr. Müller left.",
        '"Why?" she asked.',
        "No idea",
    ]


def test_text_without_punctuation_is_cut():
    assert [len(sentence) for sentence in sentences("word " * 450)] == [200, 200, 50]


def test_min_count_grows_with_the_corpus():
    assert [default_min_count(tokens) for tokens in (300, 1_000_000, 36_000_000)] == [1, 3, 20]


@pytest.mark.filterwarnings("ignore:--window")
@pytest.mark.parametrize(("window", "weighting"), [(1, "binary"), (3, "count"), (2, "ppmi")])
def test_cooc_and_context_equal_their_formulas(random_text, tmp_path, window, weighting):
    (tmp_path / "text.txt").write_text("\n".join(map(" ".join, random_text)))
    net = graphdsm.build(
        text=tmp_path / "text.txt", min_count=4, window=window, weighting=weighting, n=6, preset="paper"
    )
    words, counts = net.nodes.names, naive.contexts(random_text, net.nodes.names, window)
    every = sorted({word for sentence in random_text for word in sentence})
    ppmi = naive.ppmi(naive.contexts(random_text, every, window))[[every.index(word) for word in words]]
    vectors = {"binary": counts > 0, "count": counts, "ppmi": ppmi}[weighting]
    for layer, scores in [("cooc", naive.cooccurrence(random_text, words)), ("context", naive.cosine(vectors))]:
        found = net.similarities([(a, b) for a in words for b in words], score=layer).reshape(scores.shape)
        assert np.allclose(found, scores, atol=1e-6)
        for i, word in enumerate(words):
            assert [x.word for x in net.neighbors(word, layer, 6)] == [words[x] for x in naive.neighbours(found, i, 6)]


def test_soft_windows_equal_their_formula_across_batches(random_text, tmp_path, monkeypatch):
    chunks = [chunk("\n".join(map(" ".join, random_text[start::3])) + "\n") for start in range(3)]
    monkeypatch.setattr(Corpus.batches, "__defaults__", (100,))
    corpus = Corpus.read(chunks, Tokenizer(), tmp_path, keep_repeats=True)
    every, weights = np.arange(len(corpus.words)), [1, 0.6, 0.3]
    widths, expected = np.random.default_rng(0).uniform(0.2, 1, len(every)), np.zeros((len(every),) * 2)
    for sentence in random_text:
        ids = [corpus.words.index(word) for word in sentence]
        for j in range(len(ids)):
            for i in range(j):
                expected[ids[i], ids[j]] += np.interp(widths[ids[i + 1 : j]].sum(), range(4), [*weights, 0])
    found = window_counts(corpus, every, every, np.array(weights), widths)
    assert np.allclose(found.toarray(), expected + expected.T, rtol=1e-4, atol=1e-5)
    weighted = naive.ppmi(found.toarray() * np.outer(widths, widths))
    assert np.allclose(to_ppmi(found, widths).toarray(), weighted, atol=1e-4)


def test_iteration_finds_the_leading_positive_eigenvectors():
    random = np.random.default_rng(0)
    basis = np.linalg.qr(random.normal(size=(400, 400)))[0]
    matrix = csr_array((basis * (np.resize([1, 1, -1], 400) / np.arange(1, 401))) @ basis.T, dtype=np.float32)
    values, vectors = eigenpairs(matrix, 4, np.arange(matrix.shape[0]))
    assert np.allclose(values, [1, 1 / 2, 1 / 4, 1 / 5], atol=1e-4)
    assert np.allclose(abs(vectors.T @ basis[:, [0, 1, 3, 4]]), np.eye(4), atol=1e-3)
    dense = random.normal(size=(400, 128)).astype(np.float32)
    assert np.allclose(sparse_product(matrix, dense), matrix @ dense, atol=1e-5)
