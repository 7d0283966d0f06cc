"""Time the corpus readers in CPU seconds, with CoNLL-U beside the conllu package, and check that both read the same.

python benchmarks/corpus_reading.py DATA [--copies 40] [--rows 1000000]
"""

import argparse
import csv
import lzma
import tempfile
import textwrap
import time
from collections.abc import Callable
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import conllu

from graphdsm.loaders import read_corpus

CHUNK_BYTES = 1 << 25


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def read(path: Path) -> None:
    for _ in read_corpus(path, CHUNK_BYTES):
        pass


def forms_by_conllu(path: Path) -> list[str]:
    with path.open(encoding="utf-8") as file:
        return [token["form"] for sentence in conllu.parse_incr(file) for token in sentence if type(token["id"]) is int]


def time_treebank(data: Path, path: Path, copies: int) -> None:
    path.write_bytes(lzma.decompress(next((data / "treebank").glob("*.conllu.xz")).read_bytes()) * copies)
    forms = [form for chunk in read_corpus(path) if chunk.tokens is not None for form in chunk.tokens["form"]]
    own, start = cpu_seconds(partial(read, path)), time.process_time()
    assert forms == forms_by_conllu(path)
    peer = time.process_time() - start
    print(f"CoNLL-U, {len(forms):,} tokens: graphdsm {own:.2f} s, conllu {peer:.2f} s, {peer / own:.1f}x")


def time_text(data: Path, folder: Path, rows: int) -> None:
    text = lzma.decompress(min((data / "wikipedia-text").glob("*.xz")).read_bytes()).decode()
    sentences = text.split("\n")
    (folder / "lines.txt").write_text(text, encoding="utf-8")
    paragraphs = (textwrap.fill(" ".join(sentences[start : start + 8])) for start in range(0, 40_000, 8))
    (folder / "wrapped.txt").write_text("\n\n".join(paragraphs), encoding="utf-8")
    with (folder / "table.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(islice(cycle(sentences), rows))])
    for name in ("lines.txt", "wrapped.txt", "table.csv"):
        seconds = cpu_seconds(partial(read, folder / name), repeats=1 if name == "table.csv" else 3)
        print(f"{name}, {(folder / name).stat().st_size / 1e6:.0f} MB: {seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="A folder with treebank/ and wikipedia-text/.")
    parser.add_argument("--copies", type=int, default=40, help="How often the treebank is repeated.")
    parser.add_argument("--rows", type=int, default=1_000_000, help="The table's length.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        time_treebank(options.data, Path(folder, "treebank.conllu"), options.copies)
        time_text(options.data, Path(folder), options.rows)


if __name__ == "__main__":
    main()
