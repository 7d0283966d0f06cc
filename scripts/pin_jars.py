"""Write a list of jars with their SHA-256 sums, as `graphdsm db start` and the tests read it. Needs Maven.

python scripts/pin_jars.py org.neo4j:neo4j:5.26.30 org.neo4j.client:neo4j-browser:5.24.0 \\
    > graphdsm/database/server/jars.txt
python scripts/pin_jars.py org.neo4j:neo4j:2026.08.1 \\
    > tests/database/current-jars.txt
"""

from __future__ import annotations

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>graphdsm</groupId><artifactId>server</artifactId><version>0</version>
  <dependencies>{}</dependencies>
</project>"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
LISTED = re.compile(r"([\w.-]+):([\w.-]+):jar:(?:([\w.-]+):)?([\w.-]+):(?:compile|runtime):(.+?\.jar)\b(?!\S*\.jar)")


def runtime_closure(roots: list[str]) -> list[str]:
    """One line a jar: its sum, then group:artifact:version and its classifier, if it has one."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pom.xml").write_text(POM.format("".join(DEPENDENCY.format(*r.split(":")) for r in roots)))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename=true", "-DoutputFile=list.txt"]
        subprocess.run(["mvn", "-B", "-q", "dependency:list", *options], cwd=folder, stdout=sys.stderr, check=True)
        listed = sorted(LISTED.findall(Path(folder, "list.txt").read_text()))
    return [
        f"{hashlib.sha256(Path(file).read_bytes()).hexdigest()} {group}:{artifact}:{version}:{classifier}".rstrip(":")
        for group, artifact, classifier, version, file in listed
    ]


if __name__ == "__main__":
    print("\n".join(runtime_closure(sys.argv[1:])))
