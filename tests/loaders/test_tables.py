import csv
import gzip
import io
import json
import random

import numpy as np
import pytest

from graphdsm.loaders import (
    Document,
    InputError,
    Triple,
    read_array,
    read_documents,
    read_lines,
    read_parallel,
    read_ratings,
    read_tags,
    read_triples,
    read_words,
)

RATINGS = {
    "no header": "sun\tmoon\t7.5\ncar\tcafé\t1\n",
    "MEN": "sun-n moon-n 7.500000\ncar-n café-n 1.000000\n",
    "SimLex": "word1\tword2\tPOS\tSimLex999\tconc(w1)\nsun\tmoon\tN\t7.5\t4.8\ncar\tcafé\tN\t1\t4.9\n",
    "SimVerb": "sun\tmoon\tV\t7.5\tNONE\ncar\tcafé\tV\t1\tNONE\n",
    "WordSim raters": "Word 1,Word 2,Human (mean),1,2\nsun,moon,7.5,7,8\ncar,café,1,1,1\n",
    "WordSim relations": "#i = identical\n# t = topic\nt\tsun\tmoon\t7.5\nS\tcar\tcafé\t1\n",
    "gensim": "# The collection, 2002\n# Word 1\tWord 2\tHuman (mean)\nsun\tmoon\t7.5\ncar\tcafé\t1\n",
    "own names": "left,right,raters,rating\nsun,moon,12,7.5\ncar,café,11,1\n",
    "pandas": ",word1,word2,similarity\n0,sun,moon,7.5\n1,car,café,1\n",
    "German Excel": "\ufeffsep=;\r\nWort A;Wort B;Wert\r\nsun;moon;7,5\r\ncar;café;1\r\n;;\r\n",
    "decimal commas": "sun moon 7,5\ncar café 1,0\n",
    "titled and turned": 'My study\n\n"Score","Word2","Word1",\n7.5, moon ,sun,\n1,cafe\u0301,car,',
    "JSON": '[{"word1": "sun", "word2": "moon", "score": 7.5},\n{"word1": "car", "word2": "café", "score": 1}]',
}


@pytest.mark.parametrize("form", RATINGS)
def test_ratings_as_published(write, form):
    assert read_ratings(write("r.txt", RATINGS[form])) == [("sun", "moon", 7.5), ("car", "café", 1)]


def test_words_that_look_like_missing_values_are_words(inputs):
    assert [pair.word1 for pair in read_ratings(inputs / "na-words.tsv")] == ["null", "nan", "NA", "None", "007"]


def test_ratings_saved_on_windows(inputs):
    ratings = read_ratings(inputs / "city-ratings.tsv")
    assert (len(ratings), ratings[0]) == (6, ("Paris", "city", 8))


def test_a_lone_suffix_is_part_of_the_word(write):
    assert read_ratings(write("r", "vitamin-a\tice cream\t2\nsun\tmoon\t3\n"))[0] == ("vitamin-a", "ice cream", 2)


def test_a_pair_with_no_score_is_reported(write):
    with pytest.warns(UserWarning, match="line 1"):
        assert len(read_ratings(write("r.csv", "a,b,n/a\nsun,moon,3\ncar,bus,4\n"))) == 2


COCO = {
    "images": [{"id": 7, "file_name": "a.jpg"}, {"id": 8, "file_name": "b.jpg"}],
    "categories": [{"id": 1, "name": "cat"}],
    "annotations": [{"image_id": 7, "caption": "dog, grass"}, {"image_id": 8, "category_id": 1}],
}
TAGS = {
    "tabs": "a.jpg\tdog, grass\nb.jpg\tcat\n",
    "turned": "Holiday\ndog, grass\ta.jpg\ncat\tb.jpg\n",
    "unquoted commas": "image,caption\na.jpg,dog, grass\nb.jpg,cat\n",
    "more columns": 'Owner;Tags;File name\nme;"dog, grass";a.jpg\nme;cat;b.jpg\n',
    "Flickr8k": "a.jpg#0\tdog, grass\nb.jpg#4\tcat\n",
    "Flickr30k": "image_name| comment_number| comment\na.jpg| 0| dog, grass\nb.jpg| 0| cat\n",
    "no header, more columns": "7\ta.jpg\tdog, grass\t2020-03-14T09:30Z\thttps://x.org/1\n8\tb.jpg\tcat\t3/4/21\thttp://x\n",
    "JSON Lines": '{"image": "a.jpg", "text": "dog, grass"}\n\n{"file_name": "b.jpg", "tags": ["cat"]}\n',
    "mapping": '{"a.jpg": "dog, grass", "b.jpg": ["cat"]}',
    "COCO": json.dumps(COCO),
    "COCO, indented": json.dumps(COCO, indent=2),
}


@pytest.mark.parametrize("form", TAGS)
def test_tags_in_every_form(write, form):
    path = write("tags.gz", gzip.compress(TAGS[form].encode()))
    assert read_tags(path) == {"a.jpg": ["dog, grass"], "b.jpg": ["cat"]}


def test_with_no_header_a_number_may_be_the_tag_and_a_cell_may_be_one_of_many(write):
    assert read_tags(write("t", "a.jpg,7\nb.jpg,1984\n")) == {"a.jpg": ["7"], "b.jpg": ["1984"]}
    assert read_tags(write("t", "a.jpg,dog,1984\nb.jpg,cat,sofa\n")) == {"a.jpg": ["dog 1984"], "b.jpg": ["cat sofa"]}
    with pytest.warns(UserWarning, match="several columns of text and no header"):
        read_tags(write("t", "a.jpg\tdog grass\tcheck this\nb.jpg\tcat\t\n"))


@pytest.mark.filterwarnings("ignore:.*is read as")
@pytest.mark.parametrize(
    ("read", "rows", "total"),
    [
        (read_words, "word,count\ndog,12\ncat,30\n", "Total,42\n"),
        (read_words, "dog 1.5\ncat 3\nemu 1\n", "SUM 5.5\n"),
        (read_words, "Hund;0,5\nKatze;0,25\nEmu;1\n", "Summe;1,75;\n"),
        (read_ratings, "word1,word2,score\na,b,7\nc,d,1.5\n", "Total,,8.5\n"),
        (lambda path: read_array(path).names, "name,x,y\na,0.1,2\nb,0.2,-2\n", "Grand Total,0.3,0\n"),
    ],
)
def test_a_row_of_totals_is_left_out(write, read, rows, total):
    assert read(write("a", rows + total)) == read(write("b", rows))


def test_total_is_a_word_unless_it_holds_the_sums(write):
    assert read_words(write("w.csv", "word,count\ndog,12\ncat,30\ntotal,42\n")) == ["dog", "cat"]
    assert read_words(write("w.csv", "dog,12\ncat,30\ntotal,7\n")) == ["dog", "cat", "total"]
    assert read_words(write("w.csv", "dog,1\ncat,1\nemu,2\n")) == ["dog", "cat", "emu"]
    assert read_array(write("a.csv", "a,1,2\nb,3,4\nsum,4,5\n")).names == ["a", "b", "sum"]


def test_of_tags_in_several_languages_one_is_read(write):
    path = write("t.csv", "Image,Language,Caption\na.jpg,EN,dog\na.jpg,de_AT,Hund\nb.jpg,,taxi\n")
    with pytest.warns(UserWarning, match="left out 1 rows that are not in 'de'"):
        assert read_tags(path, "de") == {"a.jpg": ["Hund"], "b.jpg": ["taxi"]}
    with pytest.raises(InputError, match=r"has texts in de, en\. Choose one with --lang"):
        read_tags(path, "fr")
    assert read_tags(write("t.csv", "image,lang,text\na.jpg,de,Hund\n"), "en") == {"a.jpg": ["Hund"]}


def test_a_list_under_the_key_language_is_no_language_code(write):
    assert read_tags(write("t.json", '{"language": ["book", "pen"]}'), "en") == {"language": ["book", "pen"]}


def test_stray_quotes_in_tab_separated_text_swallow_no_rows(write):
    tags = read_tags(write("t.tsv", 'a.jpg\t"Hello" he said\nb.jpg\t"open\nc.jpg\tplain\nd.jpg\ta 12"\n'))
    assert tags == {"a.jpg": ['"Hello" he said'], "b.jpg": ['"open'], "c.jpg": ["plain"], "d.jpg": ['a 12"']}


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("seed", range(10))
def test_whatever_the_csv_module_writes_is_read_back(write, separator, seed):
    rng = random.Random(seed)
    texts = ["x" + "".join(rng.choices(',;|"\n é', k=rng.randrange(9))) + "y" for _ in range(rng.randrange(1, 30))]
    documents = [Document(f"{i}.jpg", "de", text.replace(" \n", "\n")) for i, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("image", "lang", "text"), *(row[:3] for row in documents)])
    assert read_documents(write("d.csv", file.getvalue())) == documents


def test_documents_may_have_a_label_in_place_of_a_picture(write):
    path = write("d.jsonl", '{"lang": "pt_BR", "text": "cão", "label": 0, "name": "d1"}')
    assert read_documents(path) == [Document("", "pt-br", "cão", "d1", "0")]


@pytest.mark.parametrize(
    "content",
    [
        "id\tEN\tde\n1\ta dog\tein Hund\n2\talone\t\n",
        '{"id": 1, "en": "a dog", "de": "ein Hund", "fr": null}',
        '{"translation": {"en": "a dog", "de": "ein Hund"}}',
    ],
)
def test_parallel_text(write, content):
    assert read_parallel(write("p", content)) == [{"en": "a dog", "de": "ein Hund"}]


@pytest.mark.filterwarnings("ignore:.*is read as")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("w.txt", "\ufeff# nouns\r\nIce  cream \r\n\r\nnull\r\n007\r\nnull"),
        ("w.txt", "Ice cream\t5\nnull\t3\n007\t1\n"),
        ("w.txt", "Ice cream 5\nnull 3\n007 1\n"),
        ("w.txt", "Ice cream;0,5\nnull;0,25\n007;1\n"),
        ("w.txt", "Ice cream, null, 007"),
        ("w.txt", "word count\nIce cream 5\nnull 3\n007 1\n"),
        ("w.txt", " | Snowball\nIce cream   | cold\nnull\n007\n"),
        ("w.json", '["Ice cream", "null", "007"]'),
        ("w.csv", "Ice cream,null,007\n"),
        ("w.csv", "word\nIce cream\nnull\n007\n"),
        ("w.csv", "count,word\n5,Ice cream\n3,null\n1,007\n"),
    ],
)
def test_word_lists(write, name, content):
    assert read_words(write(name, content)) == ["Ice cream", "null", "007"]


def test_a_number_may_belong_to_an_entry(inputs, write):
    assert read_words(inputs / "collected/models-lexicon.txt") == ["phone 12", "phone 13", "tablet 7"]
    with pytest.warns(UserWarning, match="'apollo 13' is read as one entry"):
        assert read_words(write("w", "apollo 13\nroute 66\narea 51\n")) == ["apollo 13", "route 66", "area 51"]
    assert read_words(write("w", "".join(f"w{i}x {i % 7}\n" for i in range(50)))) == [f"w{i}x" for i in range(50)]


def test_a_record_with_no_word_is_named(write):
    with pytest.raises(InputError, match='line 2: there is no "word" key'):
        read_words(write("w.jsonl", '{"word": "a"}\n{}\n'))


def test_queries_keep_their_repeats(write):
    assert read_lines(write("q", "a dog\r\n\r\n# 1\r\na dog")) == ["a dog", "# 1", "a dog"]


def test_conceptnet_assertions(write):
    rows = [
        '/a/[x]\t/r/IsA\t/c/en/ice_cream/n/wn\t/c/de/speise\t{"dataset": "/d/x", "weight": 2.5}',
        '/a/[y]\t/r/ExternalURL\t/c/en/dog\thttp://example.org/dog\t{"weight": 1.0}',
    ]
    assert list(read_triples(write("a.csv", "\n".join(rows)))) == [
        Triple("ice cream", "IsA", "speise", "en", "de", 2.5)
    ]


def test_one_language_of_conceptnet(write):
    langs = [("en", "en"), ("en", "de"), ("de", "de"), ("enm", "en")] * 100
    path = write("a.csv", "".join(f"/a/x\t/r/IsA\t/c/{a}/w{i}\t/c/{b}/v\t{{}}\n" for i, (a, b) in enumerate(langs)))
    assert [triple.head for triple in read_triples(path, "en-gb")] == [f"w{i}" for i in range(0, 400, 4)]


@pytest.mark.parametrize("content", ["dog\tIsA\tpet\n", "object,subject,predicate\npet,dog,IsA\n"])
def test_plain_triples(write, content):
    assert list(read_triples(write("t", content))) == [Triple("dog", "IsA", "pet")]


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("0.5\t1\n2\t3\n", None),
        (",0,1\n0,0.5,1\n1,2,3\n", None),
        ("a.jpg 0.5 1\nb.jpg 2 3\n", ["a.jpg", "b.jpg"]),
        ("Features\n\nx;y;image;note\n0,5;1;17;ok\n2;3;18;ok\n", ["17", "18"]),
        ('{"image": "a", "vector": [0.5, 1]}\n{"image": "b", "vector": [2, 3]}', ["a", "b"]),
    ],
)
def test_arrays_from_tables(write, content, names):
    rows = read_array(write("a", content))
    assert (rows.names, rows.matrix.tolist()) == (names, [[0.5, 1], [2, 3]])


def test_arrays_from_numpy_and_never_from_pickles(tmp_path):
    matrix = np.asfortranarray(np.arange(6.0).reshape(2, 3))
    np.save(tmp_path / "a.npy", matrix)
    np.savez_compressed(tmp_path / "a.npz", names=["a", "b"], rows=matrix)
    np.savez(tmp_path / "pickled.npz", names=np.array(["a", "b"], object), rows=matrix)
    np.testing.assert_array_equal(read_array(tmp_path / "a.npy").matrix, matrix)
    assert read_array(tmp_path / "a.npz").names == ["a", "b"]
    with pytest.raises(InputError, match="never unpickled"):
        read_array(tmp_path / "pickled.npz")


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (read_ratings, "a,b,1\nc,d,high\ne,f,2\n", "line 2: the score 'high'"),
        (read_ratings, "word1,word2,score\na,b,7,5\n", "line 2: there are more cells"),
        (read_ratings, "word1,word2,x,y\na,b,7,5\n", "several columns"),
        (read_ratings, "word1,word2,score\na,b,7\nTotal,,7\n", "line 3: expected two words"),
        (read_ratings, "word1,word2,score\n", "no rows"),
        (read_tags, "", "is empty"),
        (read_tags, "image,tags,owner\na.jpg,dog,cat,me\n", "line 2: there are more cells"),
        (read_tags, "image,owner,subject\na.jpg,me,dog\n", "which column"),
        (read_tags, 'image,tags\na.jpg,"dog\nb.jpg,cat\n', "line 2: a quoted cell is not closed"),
        (read_tags, '{"image": "a", "text": "b"}\n{"image": }', "line 2, column 11: not valid JSON"),
        (read_tags, '{"image": "a", "text": "\\ud83d"}', "line 1: a .u escape"),
        (read_tags, '{"images": [], "annotations": [{"image_id": 1}]}', "not COCO JSON"),
        (read_documents, "image,text\na.jpg,dog\n", 'line 2: there is no "lang"'),
        (read_documents, "image,lang,text\na.jpg,German,Hund\n", "'german' is not a language code"),
        (read_parallel, "a dog\tein Hund\n", "line 1: expected a header"),
        (read_array, "a,1,2\nb,3\n", "line 2: this row has more or fewer"),
        (read_array, "a,1,2\nb,3,nan\n", "row 2: a value is NaN"),
    ],
)
def test_mistakes_are_named_with_their_place(write, read, content, message):
    with pytest.raises(InputError, match=rf"table\.txt.*{message}"):
        read(write("table.txt", content))


@pytest.mark.parametrize("lang", ["pt-br", "pt_BR"])
def test_a_triples_language_may_have_an_underscore(write, lang):
    path = write("facts.csv", "head,relation,tail,lang\ncão,IsA,animal,pt_BR\ndog,IsA,pet,en\n")
    assert list(read_triples(path, lang)) == [Triple("cão", "IsA", "animal", "pt-br", "pt-br")]


def test_indonesian_may_be_one_of_only_two_languages(write):
    assert read_parallel(write("pairs.csv", "en,id\na dog,seekor anjing\n")) == [{"en": "a dog", "id": "seekor anjing"}]
    with pytest.raises(InputError, match="no row in two languages"):
        read_parallel(write("numbered.csv", "id,en\n1,a dog\n"))


def test_the_whole_column_says_whether_id_is_indonesian(write):
    rows = read_parallel(write("pairs.csv", "en,id\na dog,seekor anjing\nRun!,Lari!\na cat,seekor kucing\n"))
    assert [row["id"] for row in rows] == ["seekor anjing", "Lari!", "seekor kucing"]
    rows = read_parallel(write("named.csv", "id,en,de\n1,dog,Hund\n2 b,cat,Katze\n3,cow,Kuh\n"))
    assert all(row.keys() == {"en", "de"} for row in rows)


def test_a_spreadsheets_error_is_a_missing_rating(write):
    with pytest.warns(UserWarning):
        rows = read_ratings(write("ratings.csv", "word1,word2,score\ndog,cat,7\ndog,bus,#N/A\ncar,bus,8\n"))
    assert [tuple(row) for row in rows] == [("dog", "cat", 7), ("car", "bus", 8)]
