"""pandas and polars frames give what their rows give."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphdsm
from graphdsm.errors import InputError
from graphdsm.features.text.multilingual import as_parallel
from graphdsm.models.supervised import SupervisedSpace
from graphdsm.retrieval import contact_sheet
from graphdsm.retrieval.pairs import as_documents, as_images


@pytest.fixture(params=[pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def frame(request):
    return request.param


def documents_in(frame, rows):
    images, langs, texts, _, labels = map(list, zip(*rows))
    return frame({"Text": texts, "year": [2020] * len(rows), "label": labels, "lang": langs, "image": images})


def features_in(frame, names, matrix):
    return frame({f"x{place}": column for place, column in enumerate(matrix.T)} | {"image": names})


def test_align_and_search_take_frames(frame, arrays):
    documents, features = documents_in(frame, arrays.rows), features_in(frame, *arrays.images)
    names, matrix = arrays.images
    net = graphdsm.align(documents, features)
    expected = graphdsm.align(arrays.rows, arrays.images)
    assert net.search("red ball") == expected.search("red ball")
    assert net.search("ball", among=features) == net.search("ball", among=arrays.images)
    assert net.search("ball", documents=documents) == net.search("ball", documents=arrays.rows)
    assert net.search_many(images=features[:2]) == net.search_many(images=matrix[:2])
    assert net.search(image=features[:1]) == net.search(image=matrix[0])
    queries = frame({"id": [1, 2], "text": ["ball", "gift"]})
    assert net.search_many(queries) == net.search_many(queries["text"]) == net.search_many(["ball", "gift"])
    assert names[0] in contact_sheet(net, {"ball": net.search("ball", among=features, n=99)}, features)


def test_evaluate_search_takes_frames(frame, arrays):
    found = graphdsm.evaluate_search(documents_in(frame, arrays.rows), features_in(frame, *arrays.images), folds=2)
    assert found == graphdsm.evaluate_search(arrays.rows, arrays.images, folds=2)


def test_embed_takes_frames(frame, arrays):
    columns = {"id": ["s1", "s2", "s3"], "en": ["a ball", "a gift", "alone"], "DE": ["Kugel", "Geschenk", None]}
    rows = [{"en": "a ball", "de": "Kugel"}, {"en": "a gift", "de": "Geschenk"}]
    assert as_parallel(frame(columns | {"source": ["x", "y", "z"]})) == rows
    net = graphdsm.embed(frame(columns), documents_in(frame, arrays.rows), dimensions=8)
    assert net.neighbors("ball") == graphdsm.embed(rows, arrays.rows, dimensions=8).neighbors("ball")
    with pytest.raises(InputError, match="two languages"):
        as_parallel(frame({"english": ["a ball"], "german": ["Kugel"]}))


def test_documents_with_gaps_lists_or_other_column_names(frame):
    gaps = frame({"image": [7, 8], "lang": ["en", "en"], "text": ["seven", None], "name": [None, "eight"]})
    assert as_documents(gaps) == [("7", "en", "seven", "7#en1", None), ("8", "en", "", "eight", None)]
    lists = frame({"file": ["p"], "language": ["en"], "captions": [["one", "two"]]})
    assert as_documents(lists) == as_documents([("p", "en", "one"), ("p", "en", "two")])
    with pytest.raises(InputError, match="these have: text, file, language"):
        as_documents(frame({"text": ["one"], "file": ["p"], "language": ["en"]}))
    with pytest.raises(InputError, match="Row 2 of the documents has no lang"):
        as_documents(frame({"image": ["p", "q"], "lang": ["en", None], "text": ["one", "two"]}))


def test_features_as_lists_under_numeric_names_or_in_an_index(frame):
    for given in (frame({"id": [7, 8], "vector": [[1, 2], [3, 4]]}), pd.DataFrame([[1, 2], [3, 4]], index=["7", "8"])):
        names, matrix = as_images(given)
        assert (names, matrix.tolist()) == (["7", "8"], [[1, 2], [3, 4]])
    with pytest.raises(InputError, match="gaps"):
        graphdsm.align([("p", "en", "one")], frame({"image": ["p", "q"], "x": [1.0, None]}))


def test_an_estimator_takes_frames_and_series(frame):
    rows = np.random.default_rng(0).normal(size=(30, 2))
    table, labels = frame({"x": rows[:, 0], "y": rows[:, 1]}), np.where(rows[:, 0] > 0, "right", "left").tolist()
    space = SupervisedSpace().fit(table, table, labels=frame({"label": labels})["label"])
    expected = SupervisedSpace().fit(rows, rows, labels=labels).transform_texts(rows)
    assert space.transform_texts(table) == pytest.approx(expected, abs=1e-3)
