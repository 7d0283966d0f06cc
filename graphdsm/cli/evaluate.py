"""The command that compares similarities with people's ratings."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

import graphdsm
from graphdsm._runtime.outputs import check_free
from graphdsm.cli.common import net_argument, note, show, show_json, show_record, table_options
from graphdsm.cli.words import similarity_options

if TYPE_CHECKING:
    from graphdsm.evaluation.study import Study


@click.command()
@net_argument
@click.argument("ratings")
@similarity_options
@click.option("--langs", "--lang", metavar="LANG[,LANG]", help="The language of the words, or of each column.")
@click.option("--by", metavar="PROPERTY", help="Also split the pairs by this property of their words.")
@click.option("--grid", is_flag=True, help="Run the paper's study: every select and score layer, metric and n.")
@click.option("--layer", "layers", multiple=True, metavar="LAYER", help="Keep the study to these layers.")
@click.option("--plot", metavar="FILE", help="Draw the study's fusion curves as .png, .svg or .pdf.")
@click.option("--force", is_flag=True, help="Replace the file of --plot.")
@click.option("--control", is_flag=True, help="Add random pictures and sounds in place of the real ones to the study.")
@table_options(lambda found: found.get("groups") or found.get("rows") or found)
def evaluate(
    location: str,
    ratings: str,
    langs: str | None,
    by: str | None,
    grid: bool,
    layers: tuple[str, ...],
    plot: str | None,
    force: bool,
    control: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Correlate similarities with people's ratings.

    RATINGS is a table of word, word and score. --grid, --layer, --plot and --control run the study, which compares
    methods on the pairs that all of its layers can score.
    """
    if by and (grid or plot or control or layers):
        raise click.UsageError("--by splits one score's figures. Choose that with --score, and leave the study out.")
    if plot:
        check_free(plot, force)
    with graphdsm.open(location) as net:
        if not (grid or plot or control or layers):
            _show_evaluation(asdict(net.evaluate(ratings, langs, by=by, **options)), as_json)
            return
        sizes = options["n"] and [options["n"]]
        study = net.study(ratings, layers or None, sizes, langs, control)
        if plot:
            study.plot(plot, force)
            note(f"Wrote {plot}.")
        if as_json:
            direct = {row["score"]: row for row in study.rows if row["select"] is None}
            figures = direct.get(net.manifest.layer(options["score"]).name, study.rows[0])
            show_json({"pearson": figures["pearson"], "spearman": figures["spearman"]} | asdict(study))
        else:
            _show_study(study, grid or not (plot or control))


def _show_evaluation(result: dict[str, Any], as_json: bool) -> None:
    groups, missing = result.pop("groups"), result["missing"]
    if as_json:
        show_json(result | {"groups": groups} if groups else result)
        return
    show_record(result | {"missing": [*missing[:20], "..."] if len(missing) > 20 else missing})
    if groups:
        click.echo()
        show({key.replace("_", " "): x for key, x in row.items() if not key.startswith("pearson")} for row in groups)


def _show_study(study: Study, grid: bool) -> None:
    click.echo(
        f"{study.covered:,} of {study.pairs:,} pairs are scored by every layer. Intervals are 95%, by bootstrap.\n"
    )
    keys = ("pearson", "pearson_interval", "spearman", "spearman_interval")
    show({"direct": row["score"]} | {key: row[key] for key in keys} for row in study.rows if row["select"] is None)
    if grid:
        table: dict[tuple[str, str], dict[str, str]] = {}
        for row in (row for row in study.rows if row["select"]):
            line = table.setdefault((row["select"], row["score"]), {"select": row["select"], "score": row["score"]})
            line[f"{'M' if row['metric'] == 'max' else 'R'} {row['n']}"] = _marked(row)
        click.echo("\nPearson r of M_n and R_n:\n")
        show(table.values())
        click.echo("\n+ - r is above or below the baseline's (paired bootstrap, 95%)")
        click.echo("*   the scores differ from the baseline's (the paper's paired t-test, p < 0.05)")
        click.echo("The baseline is the direct score.")
        if study.fuses:
            first, second, *_ = study.fuses
            click.echo(f"Rows in brackets fuse {' and '.join(study.fuses)}; their baseline is {second} / {first}.")
    if study.control:
        click.echo("\nThe random-vector control; gain is the real files' Spearman over the row's:\n")
        show(study.control)


def _marked(row: dict[str, Any]) -> str:
    if row["pearson"] is None:
        return "     -"
    low, high = row["gain_interval"] or (0, 0)
    direction = "+" if low > 0 else "-" if high < 0 else " "
    significant = "*" if row["p"] < 0.05 else ""
    return f"{row['pearson']: .3f}{direction}{significant}"
