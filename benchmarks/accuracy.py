"""Agreement with human ratings, under default settings and under the paper's.

    python benchmarks/accuracy.py DATA WORK [BUILD...]

DATA holds wikipedia-text/*.xz, mirflickr/ and ratings/. Networks are built in WORK, unless they are there already.
"""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path
from typing import Any

import graphdsm
from graphdsm.cli.common import show
from graphdsm.loaders import read_ratings, read_words


def builds(data: Path) -> dict[str, dict[str, Any]]:
    text = {"text": sorted((data / "wikipedia-text").glob("*.xz"))}
    both = text | {"images": data / "mirflickr/images.zip", "tags": data / "mirflickr/tags.tsv"}
    listed = both | {"lexicon": data / "mirflickr/lexicon.txt"}
    encoders = {"image_encoder": "facebook/dinov2-small", "text_encoder": "sentence-transformers/all-MiniLM-L6-v2"}
    return {
        "paper": listed | {"preset": "paper"},
        "lexicon": listed,
        "pretrained": listed | encoders,
        "text": text,
        "all": both,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("builds", nargs="*", default=list(builds(Path())), help=", ".join(builds(Path())))
    options = parser.parse_args()
    files = {name: options.data / f"ratings/en-{name}.tsv" for name in ("men3000", "ws353", "simlex999", "rg65")}
    lexicon = set(read_words(options.data / "mirflickr/lexicon.txt"))
    for name in options.builds:
        folder, settings = options.work / f"{name}.dsm", builds(options.data)[name]
        if not folder.exists():
            graphdsm.build(**settings).save(folder)
        print(f"\n# {name}\n", flush=True)
        if name == "paper":
            layers = [f"--layer={layer}" for layer in ("cooc", "context", "visual")]
            subprocess.run([sys.executable, "-m", "graphdsm", "evaluate", folder, files["men3000"], "--grid", *layers])
            continue
        net, men = graphdsm.open(folder), read_ratings(files["men3000"])
        sets = {"MEN": men, "MEN odd rows": men[::2], "MEN even rows": men[1::2]}
        if "lexicon" not in settings:
            sets["MEN within the lexicon"] = [row for row in men if {row.word1, row.word2} <= lexicon]
            sets |= {other: read_ratings(path) for other, path in files.items() if other != "men3000"}
        scores = {layer: {"score": layer} for layer in net.layers if layer != "visual" or "lexicon" in settings}
        scores |= {f"fused {metric}": {"metric": metric} for metric in ("max", "correlation", "sum")}
        show(
            {"Spearman": label, "covered": net.evaluate(rows).covered}
            | {title: net.evaluate(rows, **how).spearman for title, how in scores.items()}
            for label, rows in sets.items()
        )
        if "images" in settings:
            print()
            show(net.study(men, ["fused"], [10], control=True).control)
        if "images" in settings and "lexicon" not in settings:
            print("\nWithin the lexicon:")
            show(net.study(sets["MEN within the lexicon"], ["fused"], [10], control=True).control)


if __name__ == "__main__":
    main()
