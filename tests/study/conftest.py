import csv

import numpy as np
import pytest

import graphdsm
from tests.core.conftest import run  # noqa: F401

TOPICS = {
    "farm": "dog cat horse cow sheep barn hay tractor goat pig hen plough",
    "river": "river water boat fish shore bridge reed flood stream oar eel ferry",
    "money": "money loan credit cash debt coin price wage tax rent profit fee",
}


def speeches(seed=0):
    """40 documents. After 1900 "bank" moves from rivers to money, and "goose" only gets more common."""
    random, rows = np.random.default_rng(seed), []
    for number in range(40):
        late, lines = number >= 20, []
        for topic in random.choice(list(TOPICS), 90):
            words = random.choice(TOPICS[topic].split(), 5, replace=False).tolist()
            words += ["bank"] * (topic == ("money" if late else "river") and random.random() < 0.4)
            words += ["goose"] * (topic == "farm" and random.random() < (0.5 if late else 0.1))
            lines.append(" ".join(random.permutation(words)).capitalize() + ".")
        rows.append({"id": f"s{number}", "year": 1800 + 5 * number, "party": ["Whig", "Tory"][number % 2]})
        rows[-1]["text"] = " ".join(lines)
    return rows


def write_table(path, rows, delimiter=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("study") / "speeches.csv", speeches())


@pytest.fixture(scope="session")
def folder(corpus):
    graphdsm.build(corpus, by="year/100", phrases="none", n=30).save(corpus.with_name("periods.dsm"))
    return corpus.with_name("periods.dsm")


@pytest.fixture
def net(folder):
    with graphdsm.open(folder) as net:
        yield net
