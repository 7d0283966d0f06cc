"""The demo command."""

from __future__ import annotations

import click

from graphdsm.cli.common import note, show

WORD = "dog"
LOADED_DEPTH = 20
LAYERS = {"latent": "in text", "visual": "in pictures"}
EXAMPLES = {
    "neighbors": "guitar",
    "why": "guitar violin",
    "translate": "dog --to de",
    "search": '"una manzana roja" --lang es',
    "explore": "bank",
}


@click.command()
@click.option("--no-browser", is_flag=True, help="Print the links without opening them.")
@click.option("--force", is_flag=True, help="Build and load the demo again, losing any changes made to it.")
def demo(no_browser: bool, force: bool) -> None:
    """Build a small network and open it in the explorer and in Neo4j Browser.

    It is made from WordNet's glosses and OpenMoji's drawings, which come with the demo extra. Both go on running
    until `graphdsm db stop`.
    """
    import shlex
    import webbrowser

    from graphdsm import database, demo
    from graphdsm.cli.database import show_served
    from graphdsm.database.browser import install_style_and_guide
    from graphdsm.database.server.jars import fetching_meanwhile
    from graphdsm.database.server.process import Server
    from graphdsm.demo.explorer import start_in_background

    if force or not demo.is_built():
        note(f"Building the demo network. This is done once.\n{demo.CREDITS}\n")
        with fetching_meanwhile():
            demo.folder(force)
    folder, net = demo.folder(), demo.network()
    lists = [[neighbor.word for neighbor in net.neighbors(WORD, layer)] for layer in LAYERS]
    titles = [f"near {WORD} {where} ({layer})" for layer, where in LAYERS.items()]
    show(dict(zip(titles, row)) for row in zip(*lists))
    click.echo("\nTry also:")
    for command, arguments in EXAMPLES.items():
        click.echo(f"  graphdsm {command} {shlex.quote(str(folder))} {arguments}")
    click.echo()
    parameters = {"word": WORD, "lang": "en", **dict(zip(("first", "second"), LAYERS))}
    served = database.start(
        folder, n=LOADED_DEPTH, replace=force, force=force, query="side_by_side", parameters=parameters
    )
    show_served(served)
    address = start_in_background(folder)
    install_style_and_guide(Server(), net.store, address)
    explorer = f"{address}#word?w={WORD}"
    click.echo(f"\nThe explorer, with the pictures and sentences behind each edge: {explorer}")
    if not no_browser:
        webbrowser.open(served.link)
        webbrowser.open(explorer)
