"""The command's options, made from the signatures and docstrings of the Python functions.

An option is declared once, so the command cannot drift from the library.
"""

import functools
import inspect
import re
import types
import typing
from collections.abc import Callable, Iterator, Sequence
from typing import Annotated, Any

import typer

Command = Callable[..., None]

_SHORT_FLAGS = {
    "min_support": "-s",
    "algorithm": "-a",
    "algorithms": "-a",
    "n_jobs": "-j",
    "top_k": "-k",
    "k": "-k",
    "n": "-n",
}
_flags = {"executor": "--scheduler"}


def with_options_of(
    function: Callable[..., Any],
    name: str,
    title: str,
    without: Sequence[str] = (),
    with_argument: bool = False,
) -> Callable[[Command], Command]:
    """Give a command the options of a function. It gets their values as the dictionary `name`.

    The first parameter is left out, unless it is to be an argument.
    """
    options = [
        option
        for option in _options_of(function, title, with_argument)
        if option.name not in without
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            values = {
                option.name: _for_python(option, arguments.pop(option.name)) for option in options
            }
            command(**arguments, **{name: values})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own + options]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def in_shell_spelling(message: str) -> str:
    """One line, with `time_format` as --time-format."""
    return " ".join(
        re.sub(r"`(\w+)`", lambda name: _flags.get(name[1], name[0]), message).splitlines()
    )


def _options_of(
    function: Callable[..., Any], title: str, with_argument: bool
) -> Iterator[inspect.Parameter]:
    described = re.findall(
        r"^(\w+)\n((?:    .*\n?)+)", inspect.getdoc(function) or "", re.MULTILINE
    )
    helps = {name: " ".join(text.split()) for name, text in described}
    first, *others = inspect.signature(function).parameters.values()
    if with_argument:
        yield first.replace(
            annotation=Annotated[first.annotation, typer.Argument(help=helps[first.name])]
        )
    for parameter in others:
        if parameter.kind is parameter.VAR_KEYWORD or parameter.default is parameter.empty:
            continue
        kind = _shell_type(parameter.annotation)
        flag = _flags.setdefault(parameter.name, f"--{parameter.name.replace('_', '-')}")
        flags = (
            [f"{flag}/--no-{flag[2:]}"]
            if kind is bool
            else [flag, *_SHORT_FLAGS.get(parameter.name, "").split()]
        )
        help = helps.get(parameter.name, "") + (
            " May be repeated." if typing.get_origin(kind) is list else ""
        )
        option = typer.Option(
            *flags, help=help, rich_help_panel=title, show_default=parameter.default is not None
        )
        is_one_of_many = typing.get_origin(kind) is list and isinstance(parameter.default, str)
        default = [parameter.default] if is_one_of_many else parameter.default
        yield parameter.replace(annotation=Annotated[kind | None, option], default=default)


def _shell_type(annotation: Any) -> Any:
    """Text, unless the type is simpler: the library reads thresholds and durations itself."""
    if any(typing.get_origin(kind) is tuple for kind in typing.get_args(annotation)):
        return tuple[str, str]
    choices = typing.get_args(annotation) if _is_union(annotation) else [annotation]
    if Sequence[int] in choices and len(choices) == 2 and type(None) in choices:
        return list[int]
    kinds = {typing.get_origin(kind) or kind for kind in choices}
    kinds.discard(type(None))
    if kinds in ({int}, {float}, {bool}):
        return kinds.pop()
    return list[str] if kinds & {list, Sequence} else str


def _is_union(annotation: Any) -> bool:
    return typing.get_origin(annotation) in (typing.Union, types.UnionType)


def _for_python(option: inspect.Parameter, value: Any) -> Any:
    if option.name in ("id", "time", "duration") and value in (
        "False",
        "false",
        ["False"],
        ["false"],
    ):
        return False
    return option.default if value in (None, []) else value
