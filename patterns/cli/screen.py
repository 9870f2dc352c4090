"""What the command shows to a person: short tables and pictures."""

from typing import TYPE_CHECKING, Any

import patterns as pt
from patterns.core import notation, views
from patterns.formats import files

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PICTURE_SUFFIXES = (".png", ".svg", ".pdf")


def show_patterns(found: pt.PatternSet, count: int) -> None:
    from rich import box, console, table

    shown = table.Table(box=box.SIMPLE_HEAD, show_edge=False)
    shown.add_column("support", justify="right", no_wrap=True)
    shown.add_column("share", justify="right", no_wrap=True)
    shown.add_column("pattern", overflow="fold")
    for pattern, support in found.most_common(count):
        shown.add_row(
            f"{support:,}",
            views.percentage(support, found.total),
            views.shortened(str(pattern), 300),
        )
    screen = console.Console(markup=False, emoji=False, highlight=False)
    screen.print(found.summary())
    if found:
        screen.print(shown)
    if len(found) > count:
        screen.print(f"... and {len(found) - count:,} more; -o FILE writes them all")


def show_database(db: pt.SequenceDatabase) -> None:
    print(db, end="\n\n")
    for name, value in db.describe().items():
        if value or value == 0:
            print(f"{name:<20} {_spelled(value)}")


def _spelled(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{notation.quote(key)} {number:,}" for key, number in value.items())
    if isinstance(value, list):
        return ", ".join(map(notation.quote, value))
    return value if isinstance(value, str) else f"{value:,}"


def check_picture_name(name: str) -> None:
    if files.suffix_of(name) not in _PICTURE_SUFFIXES:
        raise pt.PatternsError(f"{name}: a picture's name ends with {', '.join(_PICTURE_SUFFIXES)}")


def save_picture(axes: "Axes", name: str) -> None:
    figure: Any = axes.figure
    with files.output(name) as stream:
        figure.savefig(stream, format=files.suffix_of(name)[1:], dpi=150)
