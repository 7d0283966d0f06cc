"""People's word associations, as the norms are published and as graphs are exchanged."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any
from xml.etree import ElementTree

from . import limits
from .archives import Archive, is_archive
from .association_tables import Association, association, is_header, table_associations
from .errors import InputError
from .sheets import is_binary_table
from .streams import PathLike, Stream, lines, open_stream
from .tables import Record, key, parse_json, records

_HEAD_BYTES = 1 << 16
_USF_HEADER = b"CUE, TARGET, NORMED?"
_PAJEK = re.compile(rb"^\s*\*vertices\s+\d", re.IGNORECASE | re.MULTILINE)
_PAJEK_CELL = re.compile(r'"([^"]*)"|(\S+)')
_EAT_CONCISE = re.compile(rb"[^|\n]+(\|\d+)*\r?\n([^|\n]+\|\d+\|)*[^|\n]+\|\d+\|?\s*\n[^|\n]+(\|\d+)*\r?\n[^|\n]+\|\d")
_JSON_BY_CUE = re.compile(rb'\s*\{\s*"[^"]*"\s*:\s*[\[{]')
_NOT_DATA = re.compile(r"(.*/)?(read_?me|licen[cs]e|copying)[^/]*|.*\.(md|pdf)", re.IGNORECASE)


def read_associations(path: PathLike, encoding: str | None = None) -> list[Association]:
    """Read association norms, fluency lists or a graph, telling the form from the content.

    Args:
        path: A table of cue, response and strength, or with a row for each participant; SWOW's, USF's or EAT's own
            files; fluency lists; Pajek or GraphML. Or a folder or archive of such files.
        encoding: That of text with no byte-order mark. The default is UTF-8.

    Returns:
        Each ``cue``, ``response`` and ``strength`` as written. An answer with no strength counts 1, so a pair may
        come many times. An undirected edge comes both ways.

    Raises:
        InputError: The file cannot be read, has no associations, or has a strength that is no number of 0 or more.

    Examples:
        >>> from pathlib import Path
        >>> _ = Path("norms.csv").write_text("participant,cue,R1,R2\\n1,dog,cat,bone\\n2,dog,cat,NA\\n")
        >>> [(row.response, row.strength) for row in read_associations("norms.csv")]
        [('cat', 1.0), ('bone', 1.0), ('cat', 1.0)]
    """
    if not is_archive(path):
        with open_stream(path, encoding) as stream:
            return _usable(_read(stream), str(path))
    found: list[Association] = []
    with closing(Archive(path)) as archive:
        for name in (name for name in archive.sizes if not _NOT_DATA.fullmatch(name)):
            with archive.open_stream(name, encoding) as stream:
                found += _read(stream)
    return _usable(found, str(path))


def as_associations(given: Any, columns: Sequence[str] = ()) -> list[Association]:
    """Take associations from Python objects.

    Args:
        given: A networkx graph; a dict from each cue to its responses, or to a dict of their strengths; or rows.
        columns: The names of the rows' columns, which are read as a file's header would be.

    Returns:
        What ``read_associations`` gives.

    Raises:
        InputError: It holds no associations, or a strength that is no number of 0 or more.

    Examples:
        >>> as_associations([("dog", "cat", 0.5)])
        [Association(cue='dog', response='cat', strength=0.5)]
    """
    name = "The edges"
    if hasattr(given, "is_directed"):
        return _usable(_from_graph(given, name), name)
    if isinstance(given, Mapping):
        return _usable(_by_cue(given, name), name)
    if not isinstance(given, Iterable):
        raise InputError("Give edges as a file's path, a networkx graph, a frame, or rows of cue, response, strength.")
    return _usable(table_associations(_as_records(given, [key(column) for column in columns], name)), name)


def _as_records(rows: Iterable[Any], columns: list[str], name: str) -> Iterator[Record]:
    named = is_header(columns)
    for place, row in enumerate(rows, 1):
        if isinstance(row, str | Mapping) or not isinstance(row, Iterable):
            raise InputError(f"{name}, row {place}: expected a cue, a response and perhaps a strength, not {row!r}.")
        cells = ["" if cell is None else str(cell).strip() for cell in row]
        yield Record(name, f"row {place}", dict(zip(columns, cells)) if named else {}, [] if named else cells)


def _usable(found: Iterable[Association], name: str) -> list[Association]:
    if usable := [row for row in found if row.cue and row.response and row.strength > 0]:
        return usable
    raise InputError(f"{name}: there are no associations. Each row needs a cue and a response, and may add a strength.")


def _read(stream: Stream) -> Iterable[Association]:
    if is_binary_table(stream):
        return table_associations(records(stream, is_header))
    if _USF_HEADER in stream.peek(_HEAD_BYTES):
        stream.encoding = "latin-1"  # Its words are ASCII, but its sign for a missing value is not.
    elif re.search(rb"<graphml|<stimulus\s", stream.peek(_HEAD_BYTES)):
        return _xml(stream)
    stream.start_text()
    head = stream.peek(_HEAD_BYTES)
    if _PAJEK.search(head):
        return _pajek(stream)
    if _EAT_CONCISE.match(head):
        return _eat_concise(stream)
    if _JSON_BY_CUE.match(head):
        return _by_cue(parse_json(stream.name, 1, _whole(stream).decode(errors="replace")), stream.name)
    return table_associations(records(stream, is_header))


def _whole(stream: Stream) -> bytes:
    data = b""
    while block := stream.read(max(len(data), limits.MB)):
        data += block
        if len(data) > limits.JSON_BYTES:
            raise InputError(f"{stream.name} is over the limit of {limits.JSON_BYTES // limits.MB} MB. Use a table.")
    return data


def _xml(stream: Stream) -> Iterable[Association]:
    """GraphML, or EAT's <stimulus word="A"><response word="B" n="7"/></stimulus>."""
    import networkx as nx

    is_graph = b"<graphml" in stream.peek(_HEAD_BYTES)
    try:
        if is_graph:
            return _from_graph(nx.read_graphml(io.BytesIO(_whole(stream))), stream.name)
        cues = ElementTree.fromstring(_whole(stream)).iter("stimulus")
    except InputError:
        raise
    except (ElementTree.ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"{stream.name} is damaged ({error}). Export it again.") from error
    answers = {cue.get("word", ""): [{x.get("word", ""): x.get("n", 1)} for x in cue.iter("response")] for cue in cues}
    return _by_cue(answers, stream.name)


def _from_graph(graph: Any, name: str) -> Iterator[Association]:
    """A node is called by its name or label, if it has one."""
    words = {node: str(data.get("name", data.get("label", node))) for node, data in graph.nodes(data=True)}
    for source, target, data in graph.edges(data=True):
        cue, response = words[source], words[target]
        place = Record(name, f"the edge from {cue!r} to {response!r}", {}, [])
        edge = association(place, cue, response, str(data.get("weight", data.get("strength", 1))))
        yield edge
        if not graph.is_directed():
            yield Association(response, cue, edge.strength)


def _by_cue(answers: Mapping[Any, Any], name: str) -> Iterator[Association]:
    """A cue has a dict of strengths, or a list of words or of such dicts, as EAT has in JSON."""
    for cue, given in answers.items():
        place = Record(name, f"the cue {cue!r}", {}, [])
        for entry in given if isinstance(given, list | tuple | set) else [given]:
            if not isinstance(entry, str | Mapping):
                raise place.error("expected its responses, or each response with its strength.")
            for response, strength in ({entry: 1} if isinstance(entry, str) else entry).items():
                yield association(place, str(cue), str(response), str(strength))


def _eat_concise(stream: Stream) -> Iterator[Association]:
    """A line with the cue, then one of RESPONSE|count|RESPONSE|count."""
    filled = (line for line in lines(stream) if line[1].strip())
    for (_, cue), (line, text) in zip(filled, filled):
        cells, place = text.split("|"), Record(stream.name, f"line {line}", {}, [])
        for response, count in zip(cells[::2], cells[1::2]):
            yield association(place, cue.partition("|")[0].strip(), response.strip(), count)


def _pajek(stream: Stream) -> Iterator[Association]:
    """networkx's reader takes neither lists of arcs, nor arcs and edges in one file."""
    section, labels = "", {}
    for line, text in lines(stream):
        cells = [quoted or plain for quoted, plain in _PAJEK_CELL.findall(text)]
        place = Record(stream.name, f"line {line}", {}, [])
        if not cells or cells[0].startswith("%"):
            continue
        if cells[0].startswith("*"):
            section = cells[0][1:].lower()
            if section == "matrix":
                raise place.error("a *Matrix is not read. Save the network with *Arcs or *Edges.")
        elif section == "vertices":
            labels[cells[0]] = cells[1] if len(cells) > 1 else cells[0]
        elif section in ("arcs", "edges", "arcslist", "edgeslist"):
            is_list = section.endswith("list")
            cue, *responses = (labels.get(cell, cell) for cell in (cells if is_list else cells[:2]))
            weight = cells[2] if len(cells) > 2 and not is_list and not cells[2].isalpha() else "1"
            for response in responses:
                yield association(place, cue, response, weight)
                if section.startswith("edges"):
                    yield association(place, response, cue, weight)
