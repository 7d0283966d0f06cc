"""The front end as one page, which holds its scripts and its style."""

from __future__ import annotations

import hashlib
import json
import re
from base64 import b64encode
from pathlib import Path
from typing import Any

WEB = Path(__file__).with_name("web")


def front_end(answers: dict[str, Any] | None = None) -> str:
    """The page. It asks its server for data; or, given ``answers``, has only those and makes no request at all."""
    scripts = {path.relative_to(WEB).with_suffix("").as_posix(): path for path in sorted(WEB.rglob("*.js"))}
    modules = {name: _as_address(name, path) for name, path in scripts.items()}
    slots = {
        "STYLE": "\n".join(path.read_text(encoding="utf-8") for path in sorted(WEB.rglob("*.css"))),
        "MODULES": json.dumps({"imports": modules}),
        "ANSWERS": json.dumps(answers).replace("<", "\\u003c"),
        "SERVER": "" if answers else "'self'",
    }
    # Only scripts with this value run, and no text among the answers can know it.
    slots["NONCE"] = hashlib.sha256("".join(slots.values()).encode()).hexdigest()[:32]
    return re.sub(r"/\*([A-Z]+)\*/", lambda slot: slots[slot[1]], (WEB / "page.html").read_text(encoding="utf-8"))


def _as_address(name: str, path: Path) -> str:
    return "data:text/javascript;base64," + b64encode(path.read_bytes() + f"//# sourceURL={name}.js".encode()).decode()
