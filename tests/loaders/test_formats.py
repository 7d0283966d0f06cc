"""A corpus has a format, whatever its file is called."""

import json
import random
import textwrap

import pytest

from graphdsm.loaders import InputError, read_corpus


def lines(path, **options):
    text = b"".join(chunk.text for chunk in read_corpus(path, **options)).decode()
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


def tokens(path, **options):
    """Each sentence's (form, lemma, pos)."""
    chunks = read_corpus(path, **options)
    return [part.drop("line").rows() for chunk in chunks for part in chunk.tokens.partition_by("line")]


def how(path, **options):
    formats = {}
    list(read_corpus(path, formats=formats, **options))
    return formats[str(path)]


COLLECTED = {
    "treebank.conllu": ["Otters eat fish", "Herons wait"],
    "tagged.txt": ["The otter swims. The heron waits."],
    "wiki": ["The otter eats fish.", "The heron eats frogs."],
    "wikijson": ["Der Bär läuft.", "Die Möwe fliegt.", "Der Bär schläft."],
    "film.srt": ["The otter swims across the river.", "The heron waits."],
    "leipzig-sentences.txt": ["The otter eats fish.", "The heron eats frogs.", "The fox eats hens."],
    "reviews.csv": ["The otter swims.", "The heron waits."],
}


@pytest.mark.parametrize("size", [1, 4096])
@pytest.mark.parametrize("name", COLLECTED)
def test_collected_corpora(inputs, name, size):
    assert lines(inputs / "collected" / name, chunk_bytes=size) == COLLECTED[name]


TWO_SENTENCES = {
    "Brown": "\tThe/at otter/nn swims/vbz ./.\n\n\tThe/at heron/nn waits/vbz ./.\n",
    "tags and lemmas": "The|DET|the otter|NOUN|otter swims|VERB|swim .|PUNCT|.\nThe|DET|the heron|NOUN|heron waits|VERB|wait .|PUNCT|.",  # noqa: E501
    "WebVTT": "WEBVTT\n\nNOTE by me\n\nintro\n00:01.000 --> 00:02.000 line:0\n<v Ann>The otter\n\n00:02.000 --> 00:03.000\nswims.\n\n00:03.000 --> 00:04.000\n[splash] The heron waits.\n",  # noqa: E501
    "SubRip, no empty lines": "1\n00:00:01,000 --> 00:00:02,000\n{\\an8}The otter swims.\n2\n00:00:03,000 --> 00:00:04,000\nThe heron waits.",  # noqa: E501
    "SubViewer": "0:00:01.000,0:00:02.000\nThe otter swims.\n\n0:00:03.000,0:00:04.000\nThe heron waits.\n",
    "SubStation": "[Script Info]\nTitle: x\n[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,A,,0,0,0,,{\\i1}The otter\\Nswims.\nDialogue: 0,0:00:03.00,0:00:04.00,A,,0,0,0,,The heron waits.",  # noqa: E501
    "MicroDVD": "{1}{50}The otter|swims.\n{60}{90}The heron waits.\n",
    "Tatoeba": "1\teng\tThe otter swims.\n2\teng\tThe heron waits.\n",
    "comments": "# Exported: today\n1\tThe otter swims.\n2\tThe heron waits.\n",
    "labels": "The otter swims.\tham\nThe heron waits.\tspam\n",
    "ids": "LJ001|The otter swims.\nLJ002|The heron waits.\n",
    "CSV": 'stars,review\n5,"The otter swims."\n2,The heron waits.\n',
    "numbered sentences": "sentence\tutterance\n1\tThe otter swims.\n2\tThe heron waits.\n",
    "JSON array": json.dumps([{"review": "The otter swims."}, {"review": ["The heron waits."]}], indent=1),
    "HTML": '<!DOCTYPE html><style>p {\ncolor: red}</style><!-- a > b --><p class="x">The <b>ot</b>ter&nbsp;swims.<br>The &#104;eron waits.',  # noqa: E501
    "escaped links": '<doc id="1" title="Otter">\nOtter\nThe &lt;a href="Otter"&gt;otter&lt;/a&gt; swims.\nThe heron waits.\n</doc>',  # noqa: E501
    "two books": "Title: A\n*** START OF THIS PROJECT GUTENBERG EBOOK A\nLONG TITLE ***\nThe otter swims.\nEnd of Project Gutenberg's A\n*** END OF THIS PROJECT GUTENBERG EBOOK A ***\nlicence\n***START OF THE PROJECT GUTENBERG EBOOK B***\n[Illustration]\nThe heron waits.\n",  # noqa: E501
}


@pytest.mark.parametrize("size", [1, 4096])
@pytest.mark.parametrize("form", TWO_SENTENCES)
def test_formats_give_their_text_and_nothing_else(write, form, size):
    size = 4096 if form in ("HTML", "two books") else size
    assert lines(write("c.txt", TWO_SENTENCES[form]), chunk_bytes=size) == ["The otter swims.", "The heron waits."]


@pytest.mark.parametrize(
    "content",
    [
        "The car costs 1,000 dollars.\nThe van costs 2,000 dollars.\n",
        "1,000 people came to see it.\n2,000 people went home again.\n",
        "Yes, the otter swims.\nNo, the heron waits.\n",
        "\tThe otter swims.\n\tThe heron waits.\n",
        "otter,river,bank\nheron,pond,reed\n",
        "vitamin A\nvitamin B\nplan B\n",
        "ice_cream hot_dog\nnew_york and/or\n",
        "otter\nheron\n",
        "if a <b and c> d then AT&T; wins\n",
        "[1] The otter swims.\n{a} The heron waits.\n",
        "I like Project Gutenberg.\nEnd of Project Gutenberg is far.\n",
    ],
)
def test_plain_text_stays_as_it_is(write, content):
    assert lines(write("c.txt", content)) == [line.strip() for line in content.splitlines()]


SWIM = [("Otters", "otter", "NNS"), ("swim", "swim", "VVP"), (".", ".", "SENT")]
VERTICAL = {
    "CWB": '<text id="t">\n<s>\nOtters\tNNS\totter\nswim\tVVP\tswim\n<g/>\n.\tSENT\t.\n</s>\n</text>\n',
    "lemma second": "Otters\totter\tNNS\nswim\tswim\tVVP\n.\t.\tSENT\n\n",
    "TreeTagger": "Otters\tNNS\totter\nswim\tVVP\tswim\n.\tSENT\t.\n",
    "Sketch Engine": '<doc url="u">\n<s>\nOtters\tNNS\totter-n\nswim\tVVP\tswim-v\n.\tSENT\t.-x\n</s>\n</doc>\n',
    "numbered": "1\tOtters\totter\tNNS\n2\tswim\tswim\tVVP\n3\t.\t.\tSENT\n\n",
    "header": "word\tpos\tlemma\nOtters\tNNS\totter\nswim\tVVP\tswim\n.\tSENT\t.\n",
    "CoNLL-X": "".join(f"{i}\t{a}\t{b}\t_\t{c}\t_\t0\tx\t_\t_\n" for i, (a, b, c) in enumerate(SWIM, 1)),
}


@pytest.mark.parametrize("size", [1, 4096])
@pytest.mark.parametrize("form", VERTICAL)
def test_annotated_corpora_bring_lemmas_and_parts_of_speech(write, form, size):
    path = write("c", VERTICAL[form] * 3)
    assert tokens(path, chunk_bytes=size) == [SWIM] * 3
    assert lines(path, chunk_bytes=size) == ["Otters swim."] * 3


def test_tokens_between_spaces_and_alone(write):
    conll2003 = "-DOCSTART- -X- -X- O\n\nOtters NNS B-NP O\nswim VBP B-VP O\n\nGo VB B-VP O\n"
    assert tokens(write("c", conll2003)) == [[("Otters", None, "NNS"), ("swim", None, "VBP")], [("Go", None, "VB")]]
    assert lines(write("c", "<s>\nOtters\nswim\n</s>\n<s>\nR&amp;D\n</s>\n")) == ["Otters swim", "R&D"]


@pytest.mark.parametrize(
    "tags", ["DA NCS VMI SP AQ Fp", "Art(bep) N(soort,ev) V(ott,3) Prep(voor) Adj(attr) Punc(punt)"]
)
def test_any_tag_set(write, tags):
    line = " ".join(map("/".join, zip(["El", "gato", "duerme", "en", "paz", "."], tags.split())))
    assert lines(write("c.txt", f"{line}\n" * 5)) == ["El gato duerme en paz."] * 5


def test_conllu_documents_and_multiword_tokens(write):
    rows = ["1-2 im _ _", "1 in in ADP", "2 dem der DET", "2.1 war sein AUX", "3 # _ SYM"]
    sentence = "".join("\t".join(row.split() + ["_"] * 6) + "\n" for row in rows) + "\n"
    path = write(
        "c.txt", f"# newdoc id = d1\n# meta::year = 1990\n# sent_id = 1\n# text = im #\n{sentence}# newdoc\n{sentence}"
    )
    (chunk,) = read_corpus(path)
    assert chunk.text == b"im #\nin dem #\n"
    assert [(x.start, x.name, x.columns) for x in chunk.passages] == [
        (0, "d1", {"id": "d1", "year": "1990"}),
        (5, "", {}),
    ]
    assert tokens(path) == [[("in", "in", "ADP"), ("dem", "der", "DET"), ("#", None, "SYM")]] * 2
    with pytest.raises(InputError, match="line 7: expected a token's number"):
        lines(write("c.conllu", sentence + "1 in in ADP\n"))


def test_a_book_is_what_lies_between_its_start_and_end(inputs):
    (paragraph,) = lines(inputs / "collected/gutenberg.txt")
    assert paragraph.startswith("The miller walked")
    assert paragraph.endswith("So the miller went home and ground his corn.")


@pytest.mark.parametrize("restyle", [str, str.lower, str.title, lambda title: title.replace("oz. ", "size. New ")])
def test_items_with_full_stops_are_not_joined(inputs, write, restyle):
    titles = restyle((inputs / "collected/titles.txt").read_text())
    assert lines(write("c.txt", titles)) == titles.splitlines()


@pytest.mark.parametrize("restyle", [str, str.lower])
@pytest.mark.parametrize("seed", range(5))
def test_prose_is_joined_in_files_and_in_cells(write, restyle, seed):
    rng = random.Random(seed)
    words = ["the", "otter", "swims", "across", "a", "wide", "river", "London", "and", "finds", "nothing"]
    prose = restyle(" ".join(" ".join(rng.choices(words, k=rng.randint(5, 25))).capitalize() + "." for _ in range(60)))
    wrapped = textwrap.fill(prose, rng.randint(45, 100))
    assert lines(write("c.txt", wrapped)) == lines(write("c.jsonl", json.dumps({"text": wrapped}))) == [prose]


def test_options_override_the_guesses(inputs, write):
    assert len(lines(inputs / "collected/titles.txt", lines="join")) == 1
    assert len(lines(inputs / "collected/hyphenated.txt", lines="keep")) == 5
    assert lines(inputs / "collected/reviews.csv", text_format="plain")[0] == "review,sentiment"
    assert lines(write("c.txt", "1;Dog\n2;Cat\n"), text_format="table", columns="2") == ["Dog", "Cat"]


@pytest.mark.parametrize("size", [1, 4096])
def test_broken_words_are_mended(inputs, size):
    (paragraph,) = lines(inputs / "collected/hyphenated.txt", chunk_bytes=size)
    assert (paragraph.count("information"), paragraph.count("government")) == (2, 2)


def test_compounds_keep_their_hyphen(write):
    text = "A well-\nknown sea-\notter saw an anti-\nAmerican otter at sea, pre-\nand post-war, with soft\xad\nware.\n"
    expected = "A well-known sea-otter saw an anti-American otter at sea, pre- and post-war, with software."
    assert lines(write("c.txt", text)) == [expected]


def test_several_columns_of_prose_need_a_choice(write):
    path = write("c.csv", "question,answer\nDo otters swim?,They swim well.\nDo herons wait?,They wait long.\n")
    with pytest.raises(InputError, match=r"several columns: 'question', 'answer'. Choose with --column"):
        lines(path)
    assert lines(path, columns=["Answer", "question"])[:2] == ["They swim well.", "Do otters swim?"]
    assert how(path, columns="answer") == "a table, text from 'answer' and not from 'question' (--column chooses)"
    with pytest.raises(InputError, match=r"no column 'reply'. Choose --column from 'question', 'answer'"):
        lines(path, columns="reply")
    with pytest.raises(InputError, match="No table in the text has the column 'reply'"):
        lines(write("c.txt", "Otters swim."), columns="reply")


def test_in_a_folder_titles_and_indexes_are_not_text(write, tmp_path):
    write("c/metadata.tsv", "file\ttitle\na\tThe Mill on the Floss\nb\tA Tale of Two Cities\n")
    write("c/pages.tsv", "page_id\ttitle\tpart\n" + "".join(f"{i}\tOtter{i}\t0\n" for i in range(9)))
    write("c/dataset_info.json", '{"description": "Reviews of otters.", "citation": "Cite us, please."}')
    write("c/words.txt", "1\tthe\t200\n2\totter\t20\n")
    write("c/reviews.csv", "review,stars\nThe otter swims.,5\n")
    assert lines(tmp_path / "c") == ["The otter swims."]


def test_long_cells_do_not_hide_the_separator(write):
    path = write("c.csv", 'id;text\n1;"' + "Otters swim, dive, and eat\n" * 9 + '"\n')
    assert lines(path) == ["Otters swim, dive, and eat"] * 9


def test_a_first_row_is_a_header_only_if_it_looks_like_one(write):
    rows = ["the otter swims far", "the heron waits long"]
    assert lines(write("c.txt", f"s1\t{rows[0]}\ns2\t{rows[1]}\n")) == rows
    assert lines(write("c.csv", "\n".join(rows))) == rows
    assert lines(write("c.csv", f"2019,How old were you when you first saw one?,text\n1,9,{rows[0]}\n")) == rows[:1]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_folders_file_with_any_byte_order_mark_is_text(write, encoding):
    path = write("letters/first", "\ufeffThe otter swims.\n".encode(encoding))
    assert lines(path.parent) == ["The otter swims."]
