"""Parquet and Excel are read wherever a table is."""

import zipfile

import polars as pl
import pytest
import xlsxwriter

from graphdsm import loaders


def corpus(path):
    return [(chunk.text, [passage[3:] for passage in chunk.passages]) for chunk in loaders.read_corpus(path)]


def vectors(path):
    words, matrix, _ = loaders.read_vectors(path)
    return words, matrix.tolist()


TABLES = [
    (corpus, {"review": ["The otter swims.", "The heron waits."], "year": [1990, None]}),
    (loaders.read_tags, {"image": ["a.jpg", "b.jpg"], "tags": ["otter, river", None]}),
    (loaders.read_tags, {"image": ["a.jpg", "b.jpg"], "otter": [True, False], "fox": [False, True]}),
    (loaders.read_ratings, {"word1": ["sun", "null"], "word2": ["moon", "007"], "score": [7.5, 1.0]}),
    (loaders.read_words, {"count": [5, 3], "word": ["ice cream", "cake"]}),
    (loaders.read_words, {"word": ["ice cream", "cake"]}),
    (loaders.read_documents, {"image": ["a.jpg"], "lang": ["de"], "text": ["ein Hund"]}),
    (loaders.read_parallel, {"en": ["a dog"], "de": ["ein Hund"]}),
    (lambda path: list(loaders.read_triples(path)), {"head": ["dog"], "relation": ["IsA"], "tail": ["pet"]}),
    (vectors, {"word": ["cake", "park"], "0": [1.0, 0.123456], "1": [0.0, 0.6]}),
]


@pytest.mark.parametrize("form", ["parquet", "excel"])
@pytest.mark.parametrize(("read", "columns"), TABLES)
def test_as_the_same_table_in_csv(tmp_path, form, read, columns):
    table, path = pl.DataFrame(columns), tmp_path / "table.data"
    table.write_csv(tmp_path / "table.csv")
    with path.open("wb") as file:
        getattr(table, f"write_{form}")(file)
    assert read(path) == read(tmp_path / "table.csv")


def test_parquet_with_lists_and_in_an_archive(inputs, tmp_path):
    pl.DataFrame({"word": ["cake"], "vector": [[1.0, 0.5]]}).write_parquet(tmp_path / "v.parquet")
    assert vectors(tmp_path / "v.parquet") == (["cake"], [[1, 0.5]])
    with zipfile.ZipFile(tmp_path / "c.zip", "w") as archive:
        archive.write(inputs / "collected/corpus.parquet", "corpus.parquet")
    assert corpus(tmp_path / "c.zip")[0][0].count(b"\n") == 2


def test_vectors_under_the_index_that_pandas_writes(tmp_path):
    pl.DataFrame({"0": [1.0], "1": [0.5], "__index_level_0__": ["cake"]}).write_parquet(tmp_path / "v.parquet")
    assert vectors(tmp_path / "v.parquet") == (["cake"], [[1, 0.5]])


@pytest.mark.parametrize("table", [pl.DataFrame(schema={"text": pl.String}), pl.DataFrame({"image": [b"x"]})])
def test_parquet_with_nothing_to_read(tmp_path, table):
    table.write_parquet(tmp_path / "c.parquet")
    with pytest.raises(loaders.InputError, match="has no rows of text or numbers"):
        corpus(tmp_path / "c.parquet")


def test_parquet_that_is_cut_off(inputs, write):
    whole = (inputs / "collected/corpus.parquet").read_bytes()
    for end in range(10, len(whole), 37):
        with pytest.raises(loaders.InputError, match=r"c\.parquet is damaged or cut off"):
            corpus(write("c.parquet", whole[:end]))


def test_the_sheet_with_a_header_is_read_and_the_others_are_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as workbook:
        workbook.add_worksheet("Notes").write("A1", "Collected in May")
        sheet = workbook.add_worksheet("Pairs")
        sheet.write_row("B3", ["word1", "word2", "score"])
        sheet.write_row("B4", ["sun", "moon", 7.5])
    with pytest.warns(UserWarning, match="read the sheet 'Pairs' and not 'Notes'"):
        assert loaders.read_ratings(tmp_path / "r.xlsx") == [("sun", "moon", 7.5)]


def test_a_stray_cell_far_away_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "word")
        sheet.write("XFD1048576", "x")
    with pytest.raises(loaders.InputError, match="reaches cell XFD1048576"):
        loaders.read_words(tmp_path / "r.xlsx")
