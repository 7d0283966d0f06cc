import bz2
import gzip
import lzma
import random
import shutil
import textwrap

import pytest

from graphdsm.loaders import InputError, corpus_files, read_corpus

PROSE = (
    "The otter came down to the river before the sun was up. It slid into the water without a sound, and the "
    "fish scattered. Nobody on the bank saw it go, for the mist lay thick over the reeds. By noon it had "
    "travelled three miles and eaten twice."
)


def text(*paths, **options):
    return b"".join(chunk.text for chunk in read_corpus(paths, **options)).decode()


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_compression_is_told_from_the_content(write, pack):
    assert text(write("corpus", pack("\ufeffGrüße\r\nzwei\rdrei".encode()))) == "Grüße\nzwei\ndrei\n"


@pytest.mark.parametrize("size", [1, 2, 7, 64, 4096])
def test_chunks_hold_whole_lines_whatever_their_size(write, size):
    rng = random.Random(size)
    lines = ["".join(rng.choices("aé 語🐕", k=rng.randrange(12))) for _ in range(200)]
    chunks = [chunk.text for chunk in read_corpus(write("c.txt", "\r\n".join(lines) + "\r\n"), chunk_bytes=size)]
    assert all(chunk.decode().endswith("\n") for chunk in chunks)
    assert b"".join(chunks).decode() == "\n".join(lines) + "\n"


@pytest.mark.parametrize("size", [50, 300, 1 << 20])
@pytest.mark.parametrize("width", [40, 72, 100])
def test_hard_wrapped_prose_is_unwrapped(write, size, width):
    wrapped = "Chapter One\n" + "\n \n".join([textwrap.fill(PROSE, width, initial_indent="   ")] * 5)
    assert text(write("c.txt", wrapped), chunk_bytes=size) == "Chapter One\n" + "\n\n".join([PROSE] * 5) + "\n"


@pytest.mark.parametrize(
    "line",
    ["the quick brown fox jumps over the lazy dog again", "Dr. Fox and Mrs. Dog met at St. Mary's church today."],
)
def test_lines_of_equal_length_are_not_taken_for_wrapped_prose(write, line):
    assert text(write("c.txt", f"{line}\n" * 30)) == f"{line}\n" * 30


def test_a_corpus_on_one_line_is_streamed_with_its_words_whole(write):
    words = [f"wörd{i}" for i in range(500_000)]
    chunks = [chunk.text for chunk in read_corpus(write("text8", " ".join(words)), chunk_bytes=1 << 19)]
    assert len(chunks) > 2
    assert [word for chunk in chunks for word in chunk.decode().split()] == words


@pytest.mark.parametrize("form", ["folder", "zip", "gztar"])
def test_a_folder_gives_its_text_and_reports_the_rest(write, tmp_path, form):
    write("c/b/two.en.gz", gzip.compress(b"two"))
    write("c/a.txt", "one")
    write("c/posts.jsonl", '{"id": 1, "text": "three"}\n')
    for name in ("index.tsv", "README.md", "photo.jpg", ".DS_Store", "page.html"):
        write(f"c/{name}", "page\ttitle\n1\tnot corpus\n")
    path = tmp_path / "c" if form == "folder" else shutil.make_archive(tmp_path / "packed", form, tmp_path / "c")
    skipped = {}
    assert text(path, skipped=skipped) == "one\ntwo\nthree\n"
    assert sorted(name.rpartition("/")[2] for name in skipped) == ["README.md", "index.tsv", "page.html", "photo.jpg"]


def test_a_table_gives_its_text_column(write):
    assert text(write("c.csv", 'id,Text,\n1,"Yes, a dog",\n2,No,\n')) == "Yes, a dog\nNo\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", b"one\ntwo\ncaf\xe9\n", r"c\.txt, line 3: byte 0xe9 is not UTF-8"),
        ("c.txt", "a dog".encode("utf-16-le"), "UTF-16 with no byte-order mark.*--encoding utf-16-le"),
        ("c.txt", b" \n", "holds no text"),
        ("c.gz", gzip.compress(PROSE.encode())[:-20], r"c\.gz is damaged or cut off"),
        ("c.pdf", b"%PDF-1.7", "is a PDF"),
        ("c.csv", b"a,b\n1,2\n", "no text column"),
    ],
)
def test_unusable_files_are_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        text(write(name, content), chunk_bytes=4)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt does not exist"):
        text(tmp_path / "absent.txt")


def test_a_line_longer_than_any_limit_is_read(write, monkeypatch):
    monkeypatch.setattr("loaders.limits.LINE_BYTES", 2 << 20)
    assert text(write("c.txt", "otter " * 1_500_000), chunk_bytes=2 << 20).split() == ["otter"] * 1_500_000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("size", [3, 4096])
def test_a_byte_order_mark_decides_the_encoding(write, encoding, size):
    path = write("c/a.dat", "\ufeffcafé 🦦\r\ncrêpes".encode(encoding))
    assert text(path, encoding="cp1252", chunk_bytes=size) == "café 🦦\ncrêpes\n"


def test_windows_files(inputs):
    assert text(inputs / "collected/notepad-utf16.txt") == "The café sells crêpes.\n"
    assert text(inputs / "collected/excel-1252.csv", encoding="cp1252") == "The café sells crêpes.\n"
    with pytest.raises(InputError, match=r"excel-1252.csv, line 2: .*--encoding cp1252"):
        text(inputs / "collected/excel-1252.csv")
    with pytest.raises(InputError, match="no encoding 'ansi1'"):
        text(inputs / "collected/excel-1252.csv", encoding="ansi1")


def test_every_file_that_fails_is_listed(write, tmp_path):
    for name, content in {"a.txt": b"caf\xe9", "b.txt": b"fine", "c.txt": b"\n\xea", "d.json": b"{"}.items():
        write(f"c/{name}", content)
    with pytest.raises(InputError, match=r"(?s)4 files.*a.txt, line 1.*c.txt, line 2.*d.json.*gone.*--encoding"):
        text(tmp_path / "c", tmp_path / "gone")


@pytest.mark.parametrize("size", [1, 30, 1 << 20])
def test_documents_keep_their_names_and_columns_across_chunks(write, tmp_path, size):
    write("c/a.txt", "one\ntwo\n" * 9)
    write("c/b/t.csv", 'Title,Year,text\nOtters,1990,"three\nfour"\n,,five\n')
    write("c/wiki_00", '<doc id="7" title="R &amp; D">\nR &amp; D\n\n' + "six\n" * 20 + "</doc>\n")
    documents = {}
    for chunk in read_corpus(tmp_path / "c", size):
        assert chunk.passages[0].start == 0
        for passage, end in zip(chunk.passages, [*chunk.passages.starts[1:], None]):
            documents.setdefault(passage.number, [*passage[2:], b""])[-1] += chunk.text[passage.start : end]
    assert documents == {
        0: ["a.txt", "", {}, b"one\ntwo\n" * 9],
        1: ["b/t.csv", "Otters", {"Title": "Otters", "Year": "1990"}, b"three\nfour\n"],
        2: ["b/t.csv", "2", {}, b"five\n"],
        3: ["wiki_00", "R & D", {"id": "7", "title": "R & D"}, b"six\n" * 20],
    }


def test_networks_and_exports_are_no_part_of_their_corpus(write, tmp_path):
    write("c/a.txt", "one")
    for name in ("net/manifest.json", "net/graphdsm-data/nodes.json", "net.sentences", "net.graphml", "net.vec"):
        write(f"c/{name}", '{"text": "two"}')
    write("c/net.txt", "2 2\nthree 0.5 -1e-05\nfour 1 0\n")
    write("c/net.tsv", "source\ttarget\tlayer\tmodality\tweight\nfive\tsix\tcooc\ttext\t0.5\n")
    assert text(tmp_path / "c") == "one\n"
    assert corpus_files(tmp_path / "c") == [tmp_path / "c/a.txt"]
