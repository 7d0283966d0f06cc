"""The commands, on a folder and on a real Neo4j."""

import pytest

import graphdsm
from graphdsm.database.connection import Database

COMMANDS = [
    ["stats"],
    ["communities", "--seed", 2],
    ["centrality", "--measure", "betweenness", "--measure", "pagerank"],
    ["senses", "bank"],
    ["activate", "a1", "b1", "--activation", 20, "--decay", 0.1, "--history"],
    ["path", "a1", "b1", "-n", 35],
]


@pytest.mark.parametrize(("name", "arguments"), [(name, arguments) for name, *arguments in COMMANDS])
def test_tables_mention_what_matters(command, themes_folder, name, arguments):
    expected = {"stats": "noise: sigma", "communities": "modularity", "centrality": "pagerank", "senses": "share"}
    assert expected.get(name, "a1") in command(name, themes_folder, *arguments).stdout


def test_json_is_the_python_result(command, themes, themes_folder):
    assert command("stats", themes_folder, "-n", 5, "--json").json == themes.stats(n=5)
    assert command("centrality", themes_folder, "--json").json == themes.centrality()
    found = command("activate", themes_folder, "a1", "b1", "--activation", 3, "--activation", 4, "--json").json
    assert found == [row._asdict() for row in themes.activate({"a1": 3, "b1": 4})]
    found = command("communities", themes_folder, "--top", 2, "--json").json
    assert found["communities"] == [group._asdict() for group in themes.communities().communities[:2]]


def test_mistakes_end_with_one_message(command, themes_folder):
    assert "There is no layer 'x'" in command("stats", themes_folder, "--layer", "x", status=1).stderr
    assert "no language 'de'" in command("senses", themes_folder, "bank", "--lang", "de", status=1).stderr
    assert "once for each" in command("activate", themes_folder, "a1", *["--activation", 1] * 2, status=2).stderr


def test_a_uri_gives_the_folder_s_answers(command, themes, themes_folder, neo4j_uri, tmp_path):
    graphdsm.to_neo4j(themes)
    for name, *arguments in COMMANDS:
        here, there = (command(name, net, *arguments, "--json").json for net in (themes_folder, neo4j_uri))
        assert here and here == there
    for ending in ("tsv", "gexf", "html"):
        command("export", themes_folder, here := tmp_path / f"here.{ending}")
        command("export", neo4j_uri, there := tmp_path / f"there.{ending}")
        assert here.read_bytes() == there.read_bytes()


def test_results_are_written_without_reloading(command, themes, themes_folder, neo4j_uri, neo4j_login):
    graphdsm.to_neo4j(themes)
    with Database(neo4j_login) as db:
        identities = "MATCH (w:Word) RETURN elementId(w) ORDER BY w.name"
        before = db.read(identities)
        command("communities", themes_folder, "--write")
        command("centrality", neo4j_uri, "--write")
        query = "MATCH (w:Word) WHERE w[$key] IS NOT NULL RETURN w.name, w[$key]"
        assert dict(db.read(query, key="community")) == themes.communities().membership
        assert dict(db.read(query, key="pagerank")) == {row["word"]: row["pagerank"] for row in themes.centrality()}
        fewer = themes.communities(n=1, edges="mutual", write=neo4j_uri).membership
        assert len(fewer) < 100
        assert dict(db.read(query, key="community")) == fewer
        assert db.read(identities) == before


def test_edits_in_the_database_count(themes, neo4j_uri, neo4j_login, tmp_path):
    graphdsm.to_neo4j(themes)
    with Database(neo4j_login) as db, graphdsm.open(neo4j_uri) as net:
        db.write("MATCH (w:Word {name: 'bank'}) DETACH DELETE w")
        figures = net.stats()["layers"]["meaning"]
        assert (figures["nodes"], figures["isolates"], figures["components"]) == (120, 0, 4)
        assert net.export(tmp_path / "net.graphml").nodes == 120


def test_results_are_not_written_to_another_network(themes, tangle, neo4j_uri):
    graphdsm.to_neo4j(themes)
    with pytest.raises(graphdsm.DatabaseError, match="holds another network"):
        tangle(0).communities(write=True)
