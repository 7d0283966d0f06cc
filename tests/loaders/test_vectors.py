import gzip
import pickle
import zipfile

import numpy as np
import pytest

from graphdsm.loaders import InputError, read_vectors, vector_words


def as_dict(path):
    words, matrix, _ = read_vectors(path)
    assert matrix.dtype == np.float32
    return {word: [round(value, 6) for value in row] for word, row in zip(words, matrix.tolist())}


def encode(form, words, matrix):
    header = b"%d %d\n" % matrix.shape
    if form.startswith("binary"):
        end = b"\n" if form == "binary" else b""
        return header + b"".join(word.encode() + b" " + row.tobytes() + end for word, row in zip(words, matrix))
    between, end = {"fastText": (" ", " \n"), "tabs": ("\t", "\r\n"), "aligned": ("  ", "\n\n")}.get(form, (" ", "\n"))
    text = "".join(between.join([word, *map(repr, row.tolist())]) + end for word, row in zip(words, matrix))
    return (header if form in ("word2vec", "fastText") else b"") + text.encode()


@pytest.mark.parametrize("form", ["word2vec", "fastText", "GloVe", "tabs", "aligned", "binary", "binary, no newlines"])
@pytest.mark.parametrize("dimensions", [2, 3, 50])
def test_every_form_gives_the_same_vectors(write, form, dimensions):
    words = ["7", "Größe", '"', "#", "nan", "語", *(f"w{i}" for i in range(40))]
    matrix = np.random.default_rng(dimensions).normal(size=(len(words), dimensions)).astype("<f4")
    found = read_vectors(write("v.gz", gzip.compress(encode(form, words, matrix), 1)))
    assert found.words == words
    np.testing.assert_array_equal(found.matrix, matrix)


@pytest.mark.parametrize("form", ["word2vec", "binary"])
def test_a_file_of_several_blocks(write, form):
    words = [f"w{i}" for i in range(9000)]
    matrix = np.random.default_rng(0).integers(1, 99, size=(len(words), 500)).astype("<f4")
    found = read_vectors(write("v", encode(form, words, matrix)))
    assert found.words == words
    np.testing.assert_array_equal(found.matrix, matrix)


def test_words_with_spaces(inputs):
    vectors = as_dict(inputs / "spaces.vec")
    assert list(vectors) == ["otter", "sea otter", "river\xa0bank", "route 66"]
    assert vectors["route 66"] == [0, 0.6, 0.8]
    assert list(read_vectors(inputs / "spaces.vec").skipped) == ["\xa0"]


def test_a_number_can_be_the_first_word(inputs):
    assert as_dict(inputs / "no-header.txt") == {"7": [0.6, 0.8], "plum": [1, 0], "pear": [0.8, 0.6]}


def test_control_characters_stay_in_words(inputs):
    assert list(as_dict(inputs / "control-chars.vec")) == ["page\fbreak", "pagebreak", "esc\x1bape", "R&D<x>"]


def test_the_first_of_a_repeated_word_wins(inputs):
    with pytest.warns(UserWarning, match="'moss' at line 4"):
        assert as_dict(inputs / "duplicate.vec") == {"moss": [1, 0], "fern": [0.8, 0.6], "reed": [0.6, 0.8]}


def test_unusable_vectors_are_reported(inputs):
    assert as_dict(inputs / "zero-nan.vec") == {"kiln": [1, 0], "oven": [0.8, 0.6], "stove": [0.6, 0.8]}
    assert list(read_vectors(inputs / "zero-nan.vec").skipped) == ["void", "smudge", "huge"]


def test_a_cut_off_download(inputs):
    with pytest.raises(InputError, match=r"short-count\.vec: 5 words promised, 3 found"):
        read_vectors(inputs / "short-count.vec")


def test_tables_and_zip_files(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "v.zip", "w") as archive:
        archive.writestr("wiki.vec", "1 2\noak 1 0.5\n")
    tables = [write("v.csv", "word,x,y\noak,1,0.5\n"), write("v.tsv", "word\tx\ty\noak\t1\t0.5\n")]
    for path in [tmp_path / "v.zip", *tables]:
        assert as_dict(path) == {"oak": [1, 0.5]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"2 2\noak 1 0\nelm 1\n", "line 3: expected a word and 2 numbers"),
        (b"2 2\noak 1 0\nelm 0,8 0,6\n", "line 3: expected a word and 2 numbers"),
        (b"2 2\noak 1 0\nelm 0.1234 0.5 0.6\n", "line 3: expected a word and 2 numbers"),
        (b"2 2\noak 1 0 0\nelm 0 1 0\n", "expected a word and 2 numbers"),
        (b"".join(b"\xe9%d 0 1\n" % i for i in range(11)), "line 1: this and 10 more words are not UTF-8"),
        (encode("binary", ["oak", "elm"], np.eye(2, dtype="<f4"))[:-4], "2 words promised, 1 found"),
        (b"0.1\t0.9\t0.3\n0.8\t0.6\t0.1\n", "has numbers but no words"),
        (b"\x10\0\0\0\0\0\0\0{}", "is binary, but not in word2vec's format"),
        (b"just some prose\n", "line 1: expected a word and its numbers"),
        (pickle.dumps({}), "pickle"),
        (b"", "no usable vectors"),
    ],
)
def test_mistakes_are_named_with_their_place(write, content, message):
    with pytest.raises(InputError, match=rf"v\.vec.*{message}"):
        read_vectors(write("v.vec", content))


def test_words_cut_inside_a_character_are_skipped(inputs, write):
    binary = encode("binary", ["cake", "café", "park"], np.array([[1, 0], [1, 1], [0.8, 0.6]], "<f4"))
    for path in (inputs / "collected/cut-word.vec", write("v.bin", binary.replace(b"\xc3\xa9", b"\xc3"))):
        assert as_dict(path) == {"cake": [1, 0], "park": [0.8, 0.6]}
        assert list(read_vectors(path).skipped) == ["caf\\xc3"]


@pytest.mark.parametrize(
    "content",
    [
        "word\t0\t1\ncake\t1.0\t0.0\npark\t0.8\t0.6\n",
        "\t0\t1\ncake\t1.0\t0.0\npark\t0.8\t0.6\n",
        "\tword\t0\t1\n0\tcake\t1.0\t0.0\n1\tpark\t0.8\t0.6\n",
        ",0,1\ncake,1.0,0.0\npark,0.8,0.6\n",
        '"V1" "V2"\n"cake" 1 0\n"park" 0.8 0.6\n',
        '"cake" 1 0\n"park" 0.8 0.6\n',
        '"";"V1";"V2"\n"cake";1;0\n"park";0,8;0,6\n',
        "x\ty\tword\n1\t0\tcake\n0.8\t0.6\tpark\n",
        "2 2\r\ncake 1 0\r\npark 0.8 0.6\r\n".encode("utf-16"),
    ],
)
def test_vectors_as_pandas_r_and_windows_write_them(write, content):
    assert as_dict(write("v.txt", content)) == {"cake": [1, 0], "park": [0.8, 0.6]}


@pytest.mark.parametrize("name", ["tensor.tsv", "spacy-vectors"])
def test_vectors_with_no_words(inputs, name):
    with pytest.raises(InputError, match="has numbers but no words"):
        read_vectors(inputs / "collected" / name)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (["/c/en/cake", "/c/en/ice_cream/n", "/c/de/kuchen"], ["cake", "ice_cream", None]),
        (["en:cake", "de:kuchen"], ["cake", None]),
        (["cake_NOUN", "New::York_PROPN", "eat_VERB"], ["cake", "New_York", "eat"]),
        (["cake|NOUN", "ice_cream|NOUN"], ["cake", "ice_cream"]),
        (["cake-n", "eat-v", "red-j"], ["cake", "eat", "red"]),
        (["ice_cream", "t-shirt", "hot_dog"], ["ice_cream", "t-shirt", "hot_dog"]),
        (["en_route", "vitamin-a", "cake"], ["en_route", "vitamin-a", "cake"]),
    ],
)
def test_keys_lose_their_language_and_part_of_speech(keys, words):
    assert vector_words(keys, "en-gb") == words
