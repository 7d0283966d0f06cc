"""Mutated files are either read or refused with our own error. FUZZ_ROUNDS=100000 makes a long run."""

import gzip
import io
import lzma
import os
import random
import tarfile
import zipfile
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from PIL import Image

from graphdsm import loaders

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "300"))
PIECES = [bytes([byte]) for byte in b'\0\t\n\r ",;|#[]{}:.-0e\xff\xc3\\']
PIECES += [
    b"nan",
    b"1e999",
    b"9" * 30,
    b"null",
    b"[]",
    b"{}",
    b'""',
    b"\xef\xbb\xbf",
    b"\\ud800",
    b"\n\n",
    "²".encode(),
]


def written(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def zipped(file):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("a.jpg", "é/b.png"):
            archive.writestr(zipfile.ZipInfo(name), b"picture" * 9, zipfile.ZIP_DEFLATED)


def tarred(file):
    with tarfile.open(fileobj=file, mode="w") as archive:
        member = tarfile.TarInfo("é.jpg")
        member.size = 3
        archive.addfile(member, io.BytesIO(b"abc"))
    file.truncate(2560)


def workbook(file):
    """With a fixed date, so that every run mutates the same bytes."""
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2020, 1, 1)})
        TABLE.write_excel(book)


def read_pictures(path):
    with loaders.Pictures(path) as pictures:
        return [pictures.read(pictures.find(name)) for name in pictures.names]


def read_chunks(path):
    """Whatever is read keeps the promises of ``Chunk``."""
    for text, passages, tokens in loaders.read_corpus(path, 64):
        assert text.decode().endswith("\n")
        assert passages.starts == sorted(passages.starts)
        assert passages.starts[0] == 0
        assert all(text[start - 1] == ord("\n") for start in passages.starts)
        assert tokens is None or tokens["line"].unique().sort().to_list() == list(range(text.count(b"\n")))
        yield text


PROSE = b"The otter came down to the river before\nthe sun was up. It slid in the water with\nno sound.\n\nIt left.\n"
PICTURE = Image.fromarray(np.arange(192, dtype=np.uint8).reshape(8, 8, 3))
COLLECTED = Path(__file__).parents[1] / "inputs/collected"
CORPORA = ["treebank.conllu", "tagged.txt", "wiki/AA/wiki_00", "wikijson/AA/wiki_00", "film.srt", "tweets.csv"]
CORPORA += ["gutenberg.txt", "leipzig-sentences.txt", "hyphenated.txt", "reviews.csv"]
VERTICAL = b'<text id="a">\n<s>\nOtters\tNNS\totter\nswim\tVVP\tswim\n.\tSENT\t.\n</s>\n</text>\n'
TABLE = pl.DataFrame({"text": ["An otter swims.", "A heron waits."], "year": [1990, None]})
SEEDS = {
    "corpus": [PROSE, b"id,text\n1,a dog\n", gzip.compress(PROSE, mtime=0), lzma.compress(PROSE)],
    "formats": [(COLLECTED / name).read_bytes() for name in CORPORA] + [VERTICAL, "a b".encode("utf-16")],
    "sheets": [written(workbook)],  # Not Parquet: a damaged size in it can make polars abort the process.
    "words": [b"dog\nice cream\n", b'["a", "b"]', b"a 1\nb 2\nc 3\n", b"word\tcount\ndog\t3\ncat\t4\n"],
    "tags": [
        b'image,tags\na.jpg,"dog, cat"\nb.jpg,cow\n',
        b"a.jpg#0\tA dog .\n",
        b"image,otter,fox\na,1,0\nb,0,1\n",
        b"image,label,confidence\na,otter,1\nb,fox,0\n",
        b'{"image": "a", "tags": ["b", 1]}\n{"a.jpg": "b"}\n',
        b'{"images": [{"id": 1, "file_name": "a"}],\n"annotations": [{"image_id": 1, "caption": "b"}]}',
    ],
    "ratings": [
        b"word1;word2;score\na;b;1,5\nc;d;2\n",
        b"a-n b-n 1.0\nc-n d-n 2.0\n",
        b'{"word1": "a", "word2": "b", "score": 1}\n{"word1": "c", "word2": "d", "score": 2}',
    ],
    "documents": [b'{"image": "a", "lang": "en", "text": "b"}\n', b"a.jpg\tde\tHund\n", b"label,lang,text\n1,en,b\n"],
    "parallel": [b"en\tde\na\tb\n", b'{"translation": {"en": "a", "de": "b"}, "id": 1}'],
    "triples": [b'/a/x\t/r/IsA\t/c/en/a/n\t/c/en/b\t{"weight": 1.0}\n', b"head,relation,tail\na,b,c\n"],
    "vectors": [
        b"2 2\na b 1 0\nc 0.5 1e-3\n",
        b"a 1 0\nb 0 1\n",
        b"word\t0\t1\na\t1\t0\n",
        b"2 1\na \0\0\x80?\nb \0\0\0@\n",
    ],
    "array": [
        b"name,x,y\na,1,2\nb,3,4\n",
        b'{"name": "a", "v": [1, 2]}\n',
        written(lambda file: np.save(file, np.eye(2))),
        written(lambda file: np.savez(file, names=["a", "b"], rows=np.eye(2))),
    ],
    "archive": [written(zipped), written(tarred), gzip.compress(written(tarred), mtime=0)],
    "picture": [written(lambda file, form=form: PICTURE.save(file, form)) for form in ("PNG", "JPEG", "GIF", "BMP")],
}
READERS = {"archive": read_pictures, "picture": lambda path: loaders.decode_picture(path.read_bytes(), str(path), 16)}
READERS |= dict.fromkeys(["corpus", "formats", "sheets"], read_chunks)


def mutate(data, rng):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 3, 6])):
        at, other = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([rng.choice(PIECES), rng.choice(PIECES), rng.randbytes(1), b"", data[other : other + 12]])
        data[at : at + rng.choice([0, 1, len(piece), len(piece), 8, 40])] = piece
    return data


@pytest.mark.filterwarnings("ignore::UserWarning", "ignore:invalid escape")
@pytest.mark.parametrize("kind", SEEDS)
def test_only_our_error_escapes_and_it_names_the_file(tmp_path, kind):
    read = READERS.get(kind) or getattr(loaders, f"read_{kind}")
    rng, refused = random.Random(kind), 0
    for _ in range(ROUNDS):
        path = tmp_path / rng.choice(["mutant", "mutant", "mutant", "mutant.csv", "mutant.json", "mutant.jsonl"])
        path.write_bytes(mutate(rng.choice(SEEDS[kind]), rng))
        try:
            list(read(path))
        except loaders.InputError as error:
            assert str(path) in str(error)
            refused += 1
    assert 0 < refused < ROUNDS
