"""The local Neo4j server: its jars and its process."""
