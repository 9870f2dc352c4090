"""The subcommands."""

import contextlib
import json
import sys
from typing import Annotated, Any

import typer

import patterns as pt
from patterns.cli import screen
from patterns.cli.options import with_options_of
from patterns.engine.progress import notify
from patterns.errors import counted
from patterns.formats import catalog, files

app = typer.Typer(
    help="Find frequent sequential patterns. Try: patterns mine example:textbook --min-support 2",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Input = Annotated[
    str,
    typer.Argument(
        help="A data file, - for standard input, or one of "
        + ", ".join(f"example:{name}" for name in pt.examples() if not name.endswith("-taxonomy")),
        show_default=False,
    ),
]
OutputFormat = Annotated[
    str | None, typer.Option("--to", help="The format to write; by default, the name decides.")
]


def _examples(*lines: str) -> str:
    return "\n\n".join(["Examples:", *(f"patterns {line}" for line in lines)])


def _print_version(wanted: bool) -> None:
    if wanted:
        print(pt.__version__)
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    pass


@app.command(
    epilog=_examples(
        "mine example:textbook --min-support 2",
        "mine example:purchases -s 10% --min-length 2 --plot top.png",
        "mine example:purchases --top-k 10 --keep closed --max-gap 30D --graph graph.png",
        "mine example:books -s 2 -a gsp --win-size 7 --taxonomy example:books-taxonomy",
        "mine orders.csv -s 0.01 --id customer --time date --item product --time-unit D -o out.csv",
    )
)
@with_options_of(pt.read, "reading", "Reading")
@with_options_of(pt.mine, "mining", "Mining")
def mine(
    file: Input,
    reading: dict[str, Any],
    mining: dict[str, Any],
    output: Annotated[
        str | None,
        typer.Option(
            "--output",
            "-o",
            help="Write all the patterns to a .csv, .tsv, .xlsx, .json, .jsonl or .parquet file, "
            "or to a .txt file as SPMF does.",
        ),
    ] = None,
    to: OutputFormat = None,
    plot: Annotated[
        str | None, typer.Option(help="Draw the top patterns in a .png, .svg or .pdf.")
    ] = None,
    graph: Annotated[
        str | None, typer.Option(help="Draw how the top patterns generalise one another.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(help="NAME=VALUE, for a plug-in miner. May be repeated.")
    ] = None,
    show: Annotated[int, typer.Option(min=1, help="How many patterns to show or draw.")] = 20,
) -> None:
    """Find the frequent patterns. A terminal shows the top ones; a pipe gets all, as CSV."""
    from patterns.formats.results import result_format

    is_shown = output is None and to is None and sys.stdout.isatty()
    # Mistakes in the names should not cost a long run.
    result_format(output or "-", to)
    for target in filter(None, (output, plot, graph)):
        files.check_writable(target, file)
    for picture in filter(None, (plot, graph)):
        screen.check_picture_name(picture)

    found = pt.mine(pt.read(file, **reading), **_named_values(option or []) | mining)
    if is_shown:
        screen.show_patterns(found, show)
    else:
        found.write(output or "-", format=to)
        notify(found.summary())
    if plot is not None:
        screen.save_picture(found.plot(show), plot)
    if graph is not None:
        screen.save_picture(found.plot_graph(show), graph)


def _named_values(options: list[str]) -> dict[str, Any]:
    """Values that are JSON, such as numbers, are passed as such; others as text."""
    values = {}
    for name, _, text in (option.partition("=") for option in options):
        values[name] = text
        with contextlib.suppress(ValueError):
            values[name] = json.loads(text)
    return values


@app.command()
def miners() -> None:
    """List the miners, plug-ins too, and the options that each honours."""
    for name, miner in pt.all_miners().items():
        print(f"{name:<12} {miner.description}")
        if miner.options:
            print(f"{'':<12} Honours {', '.join(sorted(miner.options))}.")


@app.command(epilog=_examples("info example:purchases", "info log.xes.gz --json"))
@with_options_of(pt.read, "reading", "Reading")
def info(
    file: Input,
    reading: dict[str, Any],
    as_json: Annotated[bool, typer.Option("--json", help="Print the figures as JSON.")] = False,
) -> None:
    """Show how a file is read: its size, shape, commonest items and first sequences."""
    db = pt.read(file, **reading)
    if as_json:
        print(json.dumps(db.describe(), indent=2))
    else:
        screen.show_database(db)


@app.command(
    epilog=_examples(
        "convert example:purchases purchases.spmf",
        "convert log.xes log.parquet --time-unit D",
        "convert example:textbook - --to jsonl",
    )
)
@with_options_of(pt.read, "reading", "Reading")
def convert(
    file: Input,
    output: Annotated[str, typer.Argument(help="The file to write, or - for standard output.")],
    reading: dict[str, Any],
    to: OutputFormat = None,
) -> None:
    """Write the sequences in another format."""
    catalog.format_to_write(output, to)
    files.check_writable(output, file)
    db = pt.read(file, **reading)
    pt.write(db, output, format=to)
    notify(f"wrote {counted(len(db), 'sequence')}")
