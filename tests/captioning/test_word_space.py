import json

import numpy as np
import pytest
from click.testing import CliRunner

import graphdsm
from graphdsm.cli import main
from graphdsm.loaders import read_vectors
from graphdsm.models.embeddings import aligned_pairs, margin_loss

WORDS = {
    "en": ["dog", "cat", "horse", "bird", "fish", "tree", "house", "river", "gift", "snow"],
    "de": ["hund", "katze", "pferd", "vogel", "fisch", "baum", "haus", "fluss", "geschenk", "gift"],
    "fr": ["chien", "chat", "cheval", "oiseau", "poisson", "arbre", "maison", "fleuve", "cadeau", "neige"],
}


def sentences(count=120):
    random = np.random.default_rng(0)
    meanings = [random.choice(10, 3, replace=False) for _ in range(count)]
    return [{lang: " ".join(words[i] for i in row) for lang, words in WORDS.items()} for row in meanings]


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.fixture
def parallel(tmp_path):
    (tmp_path / "parallel.jsonl").write_text("\n".join(map(json.dumps, sentences())))
    return tmp_path / "parallel.jsonl"


def naive_loss(left, right, groups, margin):
    def cos(a, b):
        return a @ b / np.linalg.norm(a) / np.linalg.norm(b)

    return sum(
        max(0, margin - cos(a[i], b[i]) + cos(a[i], b[j]))
        for a, b in ((left, right), (right, left))
        for i in range(len(a))
        for j in range(len(a))
        if groups[i] != groups[j]
    )


@pytest.mark.parametrize("seed", range(3))
def test_loss_and_gradients_follow_the_formula(seed):
    random = np.random.default_rng(seed)
    sides, groups = random.normal(size=(2, 7, 4)), random.integers(4, size=7)
    loss, *gradients = margin_loss(*sides, groups, 0.4)
    assert loss == pytest.approx(naive_loss(*sides, groups, 0.4))
    step = 1e-6 * random.normal(size=sides.shape)
    change = naive_loss(*(sides + step), groups, 0.4) - naive_loss(*(sides - step), groups, 0.4)
    assert change / 2 == pytest.approx(np.vdot(gradients, step), rel=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_partners_share_a_group_and_differ_in_language_where_they_can(seed):
    random = np.random.default_rng(seed)
    groups, langs = random.integers(-1, 25, size=60), random.integers(3, size=60)
    left, right = aligned_pairs(groups, langs, random)
    assert sorted(left) == [i for i, group in enumerate(groups) if group >= 0 and (groups == group).sum() > 1]
    for a, b in zip(left, right):
        assert a != b
        assert groups[a] == groups[b]
        assert (langs[a] != langs[b]) == (len(set(langs[groups == groups[a]])) > 1)


def test_translations_are_nearest_and_homographs_stay_apart():
    net = graphdsm.embed(sentences(), dimensions=16)
    for english, german, french in zip(*WORDS.values()):
        assert {row.word for row in net.neighbors(english, n=2)} == {german, french}
    assert (
        net.similarity("gift", "geschenk", lang=("en", "de")) > 0.9 > net.similarity("gift", "gift", lang=("en", "de"))
    )
    assert net.manifest.build == graphdsm.embed(sentences(), dimensions=16).manifest.build


def test_labels_alone_align_languages():
    random = np.random.default_rng(1)
    documents = [
        ("", lang, " ".join(random.choice(words[2 * label : 2 * label + 2], 3)), None, str(label))
        for lang, words in WORDS.items()
        for label in range(5)
        for _ in range(4)
    ]
    net = graphdsm.embed(documents=documents, dimensions=16)
    for place, word in enumerate(WORDS["en"]):
        scores = [net.similarity(word, other, lang=("en", "de")) for other in WORDS["de"]]
        assert np.argmax(scores) // 2 == place // 2


def test_commands_work_on_the_layer(parallel, tmp_path):
    net, ratings = tmp_path / "net", tmp_path / "ratings.tsv"
    assert run("embed", net, "--parallel", parallel, "--dimensions", 16).exit_code == 0
    assert json.loads(run("neighbors", net, "Hund", "--lang", "de", "--json").stdout)[0]["word"] in ("dog", "chien")
    assert json.loads(run("translate", net, "dog", "--to", "fr", "--json").stdout)[0]["word"] == "chien"
    ratings.write_text("dog\tHund\t9\ncat\tKatze\t9\ndog\tBaum\t1\nriver\tPferd\t1\n")
    result = json.loads(run("evaluate", net, ratings, "--langs", "en,de", "--json").stdout)
    assert result["covered"] == 4
    assert result["pearson"] > 0.9


@pytest.mark.parametrize("name", ["words.vec", "words.bin"])
def test_export_reads_back(tmp_path, name):
    net = graphdsm.embed(sentences(), dimensions=16)
    net.save(tmp_path / "net")
    assert run("embed", tmp_path / "net", "--export", tmp_path / name).exit_code == 0
    keys, vectors = net.vectors("multilingual")
    read = read_vectors(tmp_path / name)
    assert {"word:de:gift", "word:en:gift"} < set(read.words)
    np.testing.assert_allclose(read.matrix, vectors[[keys.index(word) for word in read.words]], atol=1e-6)


def test_an_existing_network_keeps_its_layers_and_a_word_space_goes_only_by_force(parallel, tmp_path):
    path = tmp_path / "net"
    built = graphdsm.build(vectors={"mine": (["dog", "wolf", "zebra"], np.array([[1, 0], [1, 0.1], [1, 2]]))})
    built.save(path)
    assert run("embed", path, "--parallel", parallel, "--dimensions", 8).exit_code == 0
    assert "--force" in run("embed", path, "--parallel", parallel).stderr
    net = graphdsm.open(path)
    assert net.neighbors("dog") == built.neighbors("dog")
    graphdsm.embed([{"en": row["en"], "de": row["de"]} for row in sentences()], network=net, dimensions=8, force=True)
    assert net.nodes.languages == ["de", "en"]
    assert net.neighbors("dog") == built.neighbors("dog")
    assert net.neighbors("dog", "multilingual")[0].word == "hund"


def test_a_network_without_english_takes_its_own_language():
    net = graphdsm.embed([{"de": row["de"], "fr": row["fr"]} for row in sentences()], dimensions=8)
    assert net.neighbors("hund")[0].word == "chien"


def test_unaligned_input_is_refused_and_leaves_no_folder(tmp_path):
    (tmp_path / "documents.tsv").write_text("image\tlang\ttext\na.jpg\ten\ta dog\nb.jpg\tde\tein Hund\n")
    assert "No texts are aligned" in run("embed", tmp_path / "net", "--documents", tmp_path / "documents.tsv").stderr
    assert "--parallel" in run("embed", tmp_path / "net").stderr
    assert not (tmp_path / "net").exists()
