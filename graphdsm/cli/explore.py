"""Commands that show what lies behind a network's edges."""

from __future__ import annotations

import shutil
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

import graphdsm
from graphdsm.cli.common import (
    COUNT,
    cell,
    lang_option,
    net_argument,
    note,
    show,
    show_json,
    table_options,
)

if TYPE_CHECKING:
    from graphdsm.analysis.evidence.quoting import Sentence
    from graphdsm.analysis.evidence.why import Why

CONTEXTS_SHOWN = 5


@click.command()
@net_argument
@click.argument("word", required=False)
@lang_option
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option("--port", type=click.IntRange(0, 65535), help="[default: 7475, or any free one if that is taken]")
def explore(location: str, no_browser: bool, **options: Any) -> None:
    """Walk through a network in your web browser.

    It shows neighbours, senses and themes, and the sentences and pictures behind each edge. Only this machine can reach
    it. It runs until you press Ctrl+C.
    """
    with graphdsm.open(location) as net, net.explore(browser=False, **options) as explorer:
        click.echo(f"The explorer is at {explorer.url}")
        note("Press Ctrl+C to stop it.")
        with suppress(KeyboardInterrupt):
            if not no_browser:
                import webbrowser

                webbrowser.open(explorer.url)
            explorer.wait()


@click.command()
@net_argument
@click.argument("word")
@click.argument("other", required=False)
@click.option("--layer", metavar="LAYER", help="Explain this layer, with only its kind of evidence.")
@click.option("-n", type=COUNT, default=10, help="How many sentences, pictures and sounds.")
@lang_option
@table_options(lambda found: [{"text": x["text"], "source": x["source"], **x["columns"]} for x in found["sentences"]])
def why(location: str, as_json: bool, **options: Any) -> None:
    """Show the sentences, pictures, sounds and associations that link two words.

    With one word, it is a concordance: an even sample of the word's sentences. They come from the file NET.sentences.
    """
    with graphdsm.open(location) as net:
        found = net.why(**options)
        has_text = "text" in net.manifest.report
    if as_json:
        show_json(found)
        return
    names = " and ".join(map(cell, found["words"]))
    is_pair = len(found["words"]) == 2
    count = f"{found['count']:,} sentence{'' if found['count'] == 1 else 's'}"
    click.echo(
        f"{names} {'meet' if is_pair else 'stands'} in {count}." if has_text else f"{names}: there is no corpus."
    )
    if found["sentences"]:
        click.echo()
    for sentence in found["sentences"]:
        click.echo(quoted(sentence) if is_pair else _concordance_line(sentence))
    _show_contexts(found)
    _show_associations(found)
    for noun, layer, files in (("picture", "visual", found["pictures"]), ("sound", "audio", found["sounds"])):
        if files and is_pair:
            click.echo(f"\n{noun.capitalize()}s that add most to the {layer} score")
            show({noun: x["name"], "tagged": x["words"], "adds": x["weight"]} for x in files)
        elif files:
            click.echo(f"\nTypical {noun}s")
            show({noun: x["name"]} for x in files)
    if found["layers"]:
        fused = any(row["part"] is not None for row in found["layers"])
        click.echo(f"\nScores, and each layer's part in {found['layer']}" if fused else "\nScores")
        left_out = () if fused else ("z", "part")
        show({key.replace("_", " "): x for key, x in row.items() if key not in left_out} for row in found["layers"])


def _show_associations(found: Why) -> None:
    for row in found["associations"]:
        first, second = map(cell, found["words"])
        click.echo(f"\nAssociations in {row['layer']}")
        for cue, response, strength in ((first, second, row["forward"]), (second, first, row["backward"])):
            click.echo(f"  {cue} → {response}: {'not given' if strength is None else format(strength, '.4g')}")
        if row["shared"]:
            click.echo(f"  Both lead to: {', '.join(map(cell, row['shared']))}")


def _show_contexts(found: Why) -> None:
    if not found["contexts"]:
        return
    if len(found["words"]) == 1:
        click.echo(
            "\nIt stands with: " + ", ".join(f"{cell(x['word'])} ({x['counts'][0]:,})" for x in found["contexts"])
        )
        return
    click.echo("\nContexts that they share")
    for context in found["contexts"][:CONTEXTS_SHOWN]:
        counts = ", ".join(f"{count:,} with {cell(word)}" for count, word in zip(context["counts"], found["words"]))
        click.echo(f"  {cell(context['word'])} ({counts})")
        for example in context["examples"]:
            click.echo(f"  {quoted(example)}")


def quoted(sentence: Sentence) -> str:
    """A sentence on one line, with its words in bold and its source."""
    text, pieces, done = sentence["text"], [], 0
    for start, stop, _ in sentence["marks"]:
        pieces += [cell(text[done:start]), click.style(cell(text[start:stop]), bold=True)]
        done = stop
    return f"  {''.join(pieces)}{cell(text[done:])}  {_source(sentence)}"


def _concordance_line(sentence: Sentence) -> str:
    """The word in the middle of the line, with as much of its sentence as fits on each side."""
    text, (start, stop, _) = sentence["text"], [*sentence["marks"], [0, 0, 0]][0]
    side = max((shutil.get_terminal_size((160, 24)).columns - 40) // 2, 30)
    left, word, right = cell(text[:start]), cell(text[start:stop]), cell(text[stop:])
    left = left if len(left) <= side else "…" + left[1 - side :]
    right = right if len(right) <= side else right[: side - 1] + "…"
    return f"{left:>{side}}{click.style(word, bold=True)}{right:<{side}}  {_source(sentence)}"


def _source(sentence: Sentence) -> str:
    return click.style(f"[{cell(sentence['source'])}]", dim=True)
