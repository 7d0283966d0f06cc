"""Everything that touches Neo4j: the local server, loading, reading and the shipped queries.

``uri`` is always optional: it defaults to NEO4J_URI, then to the running local server. Where ``connection`` is taken,
``username``, ``password`` and ``database`` override NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE.
"""

from graphdsm.database.reading import browser_files, open_database, open_network, query_text, run_query
from graphdsm.database.serving import Served, environment, start, status, stop
from graphdsm.database.writing import drop, index_vectors, to_neo4j, write_properties

__all__ = [
    "Served",
    "browser_files",
    "drop",
    "environment",
    "index_vectors",
    "open_database",
    "open_network",
    "query_text",
    "run_query",
    "start",
    "status",
    "stop",
    "to_neo4j",
    "write_properties",
]
