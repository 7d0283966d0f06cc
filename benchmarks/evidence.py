"""Time `why` and the explorer's answers on a network, and the sentence index beside SQLite's FTS5.

    python benchmarks/evidence.py NET
    python benchmarks/evidence.py --index TEXT...

Questions are about random words of the commonest 20,000, each with one of its ten nearest neighbours. The first
question of each kind, which reads and checks files, is timed apart.
"""

import argparse
import http.client
import json
import sqlite3
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np

import graphdsm
from graphdsm.building.sentences import write_sentences
from graphdsm.features.text.corpus import Corpus
from graphdsm.features.text.layers import default_min_count, vocabulary
from graphdsm.features.text.tokenizer import Tokenizer
from graphdsm.features.text.words import WordRules, in_words
from graphdsm.loaders import read_corpus

QUESTIONS = 40


def timed(work):
    """Its result, and the milliseconds that it took on the clock and of CPU."""
    clock, cpu = time.perf_counter(), time.process_time()
    result = work()
    return result, 1000 * (time.perf_counter() - clock), 1000 * (time.process_time() - cpu)


def report(name, ask, questions):
    first, *others = (timed(lambda question=question: ask(*question))[1:] for question in questions)
    (clock, cpu), (_, slow) = np.percentile(others, [50, 95], axis=0)
    print(f"{name:<22} median {clock:7.2f} ms; CPU {cpu:7.2f} ms, 95th percentile {slow:7.2f}; first {first[1]:6.0f}")


def answers(location):
    net, random = graphdsm.open(location), np.random.default_rng(0)
    ids = net.nodes.ids("word", net.manifest.lang)
    common = [net.nodes.names[id] for id in ids[np.argsort(-net.nodes.frequencies(ids))[:20_000]]]
    words = random.choice(common, QUESTIONS + 1).tolist()
    pairs = [(word, net.neighbors(word)[random.integers(10)].word) for word in words]
    report("why, two words", net.why, pairs)
    report("why, one word", net.why, [(word,) for word in words])
    report("why, commonest words", net.why, list(pairwise(common[:21])))
    with net.explore(browser=False, port=0) as explorer:
        explorer._preparing.join()
        connection = http.client.HTTPConnection(urlsplit(explorer.url).netloc)

        def get(route, question):
            connection.request("GET", f"/api/{route}?{urlencode(question)}")
            assert "error" not in json.load(connection.getresponse())

        near, far = ([{"w": a, "with": b} for a, b in x] for x in (pairs, pairwise(words)))
        asked = {route: [{"w": word} for word in words] for route in ("around", "details", "senses")}
        asked |= {"suggestions": [{"q": word[:2]} for word in words], "why": near, "shared": near, "path": far}
        asked |= {"themes": [{}] * 5, "theme": [{"id": id} for id in range(5)]}
        for route, questions in asked.items():
            report(f"explorer: {route}", get, [(route, question) for question in questions])


def index(paths, scratch):
    """Both start from the corpus cut into sentences. FTS5 must tokenise them, which a build has done anyway."""
    tokenizer = Tokenizer()
    corpus, _, reading = timed(lambda: Corpus.read(read_corpus(paths, 1 << 25, {}), tokenizer, scratch, keep_text=True))
    corpus, _ = in_words(corpus, tokenizer, WordRules(lemmas=False))
    words = vocabulary(corpus, default_min_count(int(corpus.counts.sum())))
    (file, digest), clock, cpu = timed(lambda: write_sentences(corpus, words, scratch))
    with file.opened() as content:
        print(f"graphdsm: {clock:,.0f} ms, CPU {cpu:,.0f} ms, {content.seek(0, 2) / 1e6:.0f} MB")
    print(f"  after reading and tokenising: CPU {reading:,.0f} ms")

    database, times = sqlite3.connect(scratch / "fts5"), np.zeros(2)
    database.executescript(
        "PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; CREATE VIRTUAL TABLE s USING fts5(text, detail=none)"
    )
    for part in corpus.parts:
        written = part.written()
        rows = [(written[start:stop].decode(),) for start, stop in part.spans().tolist()]
        times += timed(lambda rows=rows: database.executemany("INSERT INTO s VALUES (?)", rows))[1:]
    times += timed(database.commit)[1:]
    print(f"FTS5: {times[0]:,.0f} ms, CPU {times[1]:,.0f} ms, {(scratch / 'fts5').stat().st_size / 1e6:.0f} MB")

    def theirs(a, b):
        query = (f'"{a}" AND "{b}"',)
        count = database.execute("SELECT count(*) FROM s WHERE s MATCH ?", query).fetchone()
        return count, database.execute("SELECT text FROM s WHERE s MATCH ? LIMIT 10", query).fetchall()

    def ours(a, b):
        with file.reading(digest) as sentences:
            found = sentences.having(a, b)
            return len(found), [sentences.text(number) for number in found[:10]]

    random, ids = np.random.default_rng(0), corpus.parts[0].ids()
    for name, ranks in {"common": words[50:2000], "any": words[50:]}.items():
        # Words that stand side by side somewhere, drawn as often as they do.
        known = np.isin(ids, [id for id in ranks.tolist() if corpus.words[id].isalpha()])
        places = random.choice(np.flatnonzero(known[:-1] & known[1:]), 500).tolist()
        pairs = [(corpus.words[ids[place]], corpus.words[ids[place + 1]]) for place in places]
        report(f"graphdsm, {name} pair", ours, pairs)
        report(f"FTS5, {name} pair", theirs, pairs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+")
    parser.add_argument("--index", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        index(arguments.paths, Path(folder)) if arguments.index else answers(arguments.paths[0])
