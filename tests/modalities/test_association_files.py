"""Each published form of the same associations gives the same strengths."""

import gzip
import zipfile
from collections import Counter

import networkx as nx
import pandas as pd
import polars as pl
import pytest

import graphdsm
from graphdsm.loaders import InputError, as_associations, read_associations, read_vectors

ROWS = [("dog", "cat", 2), ("dog", "hot dog", 1), ("cat", "dog", 1)]
EXPECTED = {(cue, response): strength for cue, response, strength in ROWS}
FORMS = {
    "plain.tsv": "dog\tcat\t2\ndog\thot dog\t1\ncat\tdog\t1\n",
    "pairs.csv": "dog,cat\ndog,cat\ndog,hot dog\ncat,dog\n",
    "turned.csv": "Response;Cue;Strength\ncat;dog;2,0\nhot dog;dog;1,0\ndog;cat;1,0\n",
    "german.csv": "Reiz,Antwort,Anzahl\ndog,cat,2\ndog,hot dog,1\ncat,dog,1\n",
    "gephi.csv": "Source,Target,Type,Weight\ndog,cat,Directed,2\ndog,hot dog,Directed,1\ncat,dog,Directed,1\n",
    "swow-strengths.csv": "cue\tresponse\tR1\tN\tR1.Strength\ndog\tcat\t6\t9\t2\ndog\thot dog\t3\t9\t1\n"
    "cat\tdog\t3\t3\t1\n",
    "swow-people.csv": '"","participantID","age","cue","R1","R2","R3"\n"1",7,30,"dog","cat","hot dog",NA\n'
    '"2",8,41,"dog","cat","No more responses","No more responses"\n"3",8,41,"cat","dog",NA,NA\n',
    "Cue_Target_Pairs.A-B": "<pre>\nCUE, TARGET, NORMED?, #G, #P, FSG, BSG\nDOG, CAT, YES, 9, 6, 2, \xa5\n"
    "DOG, HOT DOG, NO, 9, 3, 1, \xa5\nCAT, DOG, YES, 3, 3, 1, .5\n</pre>\n",
    "eat.xml": '<eat><stimulus word="DOG"><response word="CAT" n="2"/><response word="HOT DOG" n="1"/></stimulus>'
    '<stimulus word="CAT"><response word="DOG" n="1"/></stimulus></eat>',
    "eat.json": '{"DOG": [{"CAT": "2"}, {"HOT DOG": "1"}], "CAT": [{"DOG": "1"}]}',
    "sr_concise": "DOG\nCAT|2|HOT DOG|1\nCAT\nDOG|1\n",
    "pajek.net": '% norms\n*Vertices 3\n1 "dog"\n2 "cat"\n3 "hot dog"\n*Arcs\n1 2 1\n1 3\n*Edges\n1 2 1\n',
    "fluency.csv": "id,listnum,category,item\nA,0,pets,dog\nA,0,pets,cat\nA,0,pets,dog\nA,0,pets,hot dog\n"
    "A,1,pets,dog\nA,1,pets,cat\n",
    "lists.txt": "dog,cat,dog,hot dog\ndog,cat\n",
}


def summed(associations):
    totals = Counter()
    for cue, response, strength in associations:
        totals[cue.lower(), response.lower()] += strength
    return dict(totals)


def digraph():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(ROWS)
    return graph


@pytest.mark.parametrize("name", FORMS)
def test_each_form(tmp_path, name):
    (tmp_path / name).write_text(FORMS[name], encoding="latin-1")
    assert summed(read_associations(tmp_path / name)) == EXPECTED


@pytest.mark.parametrize("write", [nx.write_graphml, nx.write_pajek])
def test_what_networkx_writes(tmp_path, write):
    write(digraph(), tmp_path / "graph")
    assert summed(read_associations(tmp_path / "graph")) == EXPECTED


def test_compressed_files_and_archives_of_parts(tmp_path):
    (tmp_path / "a.tsv.gz").write_bytes(gzip.compress(FORMS["plain.tsv"].encode()))
    with zipfile.ZipFile(tmp_path / "parts.zip", "w") as archive:
        archive.writestr("README.txt", "Norms of two cues")
        archive.writestr("d.csv", "cue,response,n\ndog,cat,2\ndog,hot dog,1")
        archive.writestr("c.csv", "cue,response,n\ncat,dog,1")
    assert [summed(read_associations(tmp_path / name)) for name in ("a.tsv.gz", "parts.zip")] == [EXPECTED] * 2


@pytest.mark.parametrize(
    "given",
    [
        ROWS,
        digraph(),
        {"dog": {"cat": 2, "hot dog": 1}, "cat": ["dog"]},
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, columns=["cue", "response", "strength"]).iloc[:, ::-1],
        pl.DataFrame(ROWS, ["source", "target", "weight"], orient="row"),
    ],
)
def test_python_objects(given):
    graph = graphdsm.build(edges={"mine": given}).layer_graph("mine")
    assert {(a, b): weight for a, b, weight in graph.edges(data="weight")} == EXPECTED


def test_an_undirected_edge_goes_both_ways():
    assert summed(as_associations(nx.Graph([("dog", "cat")]))) == {("dog", "cat"): 1, ("cat", "dog"): 1}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dog,cat,0\n", "no associations"),
        ("cue,response,strength\ndog,cat,1\ndog,bone,many\n", "line 3.*'many' is not a number"),
        ("dog\tcat\t12\ndog\tbone\t1,400\nsun\tmoon\t9\n", "line 2.*thousands"),
        ("cue,response,n\ndog,cat,12\ndog,bone,1.400\nsun,moon,9\n", "line 3.*thousands"),
        ("dog,cat,NaN\ndog,bone,1\nsun,moon,9\n", "line 1.*not a number"),
        ("dog,cat,-1\n", "not a number of 0 or more"),
        ("dog 0.1 0.2\ncat 0.3 0.1\n", "second cell is a number"),
        ("dog,cat,pet\nsun,moon,sky\n", "unclear what the columns hold"),
        ("<graphml><graph>", "damaged"),
        ("*Vertices 2\n*Matrix\n0 1\n1 0\n", "Matrix"),
    ],
)
def test_a_file_that_cannot_be_used_says_why(tmp_path, content, message):
    (tmp_path / "norms.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        read_associations(tmp_path / "norms.txt")


@pytest.mark.parametrize("header", ["", "cue response R1 N share"])
@pytest.mark.parametrize("separator", ["\t", ",", " "])
@pytest.mark.parametrize("columns", [3, 5])
def test_norms_are_not_taken_for_vectors(tmp_path, header, separator, columns):
    rows = [f"{cue} {response} 3 9 0.3" for cue in ("dog", "sun") for response in ("cat", "hot", "bone", "moon")]
    lines = [separator.join(row.split()[:columns]) for row in [header, *rows] if row]
    (path := tmp_path / ("norms.csv" if separator == "," else "norms.txt")).write_text("\n".join(lines))
    with pytest.raises(InputError, match="--edges"):
        read_vectors(path)
