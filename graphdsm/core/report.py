"""A build's report in words: what was read, kept and skipped, and why."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

_SHOWN = 8


def report_lines(report: Mapping[str, Any]) -> Iterator[str]:
    for name, part in report.items():
        if not isinstance(part, Mapping):
            yield f"{name.capitalize()}: {part}"
            continue
        yield f"{name[0].upper()}{name[1:]}: {_summary(name, part)}."
        yield from map(_format_line, part.get("formats", ()))
        reasons = list(part.get("reasons", {}).items())[:_SHOWN]
        yield from (f"  Skipped {thing!r}: {reason}" for thing, reason in reasons)
        if reasons and part["skipped"] > len(reasons):
            yield f"  Skipped {part['skipped'] - len(reasons):,} more; `graphdsm info --json` lists them."


def _format_line(group: Mapping[str, Any]) -> str:
    named = group["files"][:3]
    more = f" and {group['count'] - len(named):,} more" if group["count"] > len(named) else ""
    return f"  Read {', '.join(map(repr, named))}{more} as {group['how']}"


def _summary(name: str, part: Mapping[str, Any]) -> str:
    if name == "text":
        return _text_summary(part)
    if name == "slices":
        return _slices_summary(part)
    if name == "pictures":
        return (
            "{read:,} of {found:,} read with {encoder}; {untagged:,} have no tag that is a word of the network, "
            "{featureless:,} have no keypoints or features, {skipped:,} skipped"
        ).format_map(part)
    if name == "sounds":
        return (
            "{read:,} of {found:,} read with {encoder}; {untagged:,} have no tag that is a word of the network, "
            "{skipped:,} skipped"
        ).format_map(part)
    if name == "neighbours":
        return _recall_summary(part)
    if name == "words":
        return _words_summary(part)
    plain = {key: value for key, value in part.items() if isinstance(value, str | int | float)}
    return ", ".join(f"{value:,} {key}" if isinstance(value, int) else f"{key} {value}" for key, value in plain.items())


def _text_summary(part: Mapping[str, Any]) -> str:
    notes = ["{sentences:,} sentences, {tokens:,} tokens, {distinct:,} distinct words".format_map(part)]
    if part.get("lemmas"):
        notes[0] += f" (lemmas from {part['lemmas']})"
    if part["distinct"] > part["words"]:
        pos = f" and --pos {','.join(part['pos'])}" if part.get("pos") else ""
        notes.append(f"{part['distinct'] - part['words']:,} were dropped, with --min-count {part['min_count']}{pos}")
    if part.get("phrases"):
        notes.append(f"{part['phrases']:,} phrases")
    if part.get("repeats"):
        notes.append(f"{part['repeats']:,} long sentences that repeat an earlier one word for word were not counted")
    return "; ".join(notes)


def _words_summary(part: Mapping[str, Any]) -> str:
    notes = [f"{part['kept']:,} kept"]
    if part["preset"]:
        notes[0] += ", those that every source knows"
    if part["stopped"]:
        notes.append(f"{part['stopped']:,} stop words left out")
    if part["absent"]:
        notes.append(f"{part['absent']:,} of the lexicon not found ({', '.join(part['absent_examples'][:_SHOWN])})")
    return "; ".join(notes)


def _recall_summary(part: Mapping[str, Any]) -> str:
    layers = (f"in {name}, with a recall of {x['recall']:.1%} on {x['sampled']:,} words" for name, x in part.items())
    return f"approximate {'; '.join(layers)}. For all of them, build with --neighbor-search exact"


def _slices_summary(part: Mapping[str, Any]) -> str:
    sizes = ("{name} ({documents:,} documents, {tokens:,} tokens)".format_map(one) for one in part["slices"])
    source = f" in {part['metadata']}" if part["metadata"] else ""
    left_out = f"; {part['in no slice']:,} documents are in none" if part["in no slice"] else ""
    return f"by {part['column']}{source}: {', '.join(sizes)}{left_out}"
