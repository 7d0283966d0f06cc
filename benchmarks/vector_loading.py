"""Time reading word2vec files beside gensim, and check that both read the same.

python benchmarks/vector_loading.py [--words 200000] [--dimensions 300]
"""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

from graphdsm.loaders import read_vectors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=200_000)
    parser.add_argument("--dimensions", type=int, default=300)
    options = parser.parse_args()
    vectors = KeyedVectors(options.dimensions)
    matrix = np.random.default_rng(0).standard_normal((options.words, options.dimensions), np.float32)
    vectors.add_vectors([f"word{i}" for i in range(options.words)], matrix)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "vectors")
        for form, binary in (("text", False), ("binary", True)):
            vectors.save_word2vec_format(str(path), binary=binary)
            start = time.perf_counter()
            ours = read_vectors(path)
            middle = time.perf_counter()
            theirs = KeyedVectors.load_word2vec_format(str(path), binary=binary)
            own, peer = middle - start, time.perf_counter() - middle
            assert ours.words == theirs.index_to_key and np.array_equal(ours.matrix, theirs.vectors)
            print(f"{form}: graphdsm {own:.2f} s, gensim {peer:.2f} s, {peer / own:.1f}x")


if __name__ == "__main__":
    main()
