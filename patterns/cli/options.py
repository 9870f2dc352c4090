"""The library's options as the command's flags."""

import functools
import inspect
import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from patterns.options import Option, options_of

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
_flags: dict[str, str] = {}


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
    first, *others = options_of(function)
    _flags.update({option.name: option.flag for option in others})
    options = [option for option in others if not (option.is_required or option.name in without)]
    added = [_as_flag(option, title) for option in options]
    if with_argument:
        options.append(first)
        added.append(_parameter(first, typer.Argument(help=first.help)))

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(**arguments: Any) -> None:
            values = {
                option.name: option.for_python(arguments.pop(option.name)) for option in options
            }
            command(**arguments, **{name: values})

        own = [p for p in inspect.signature(command).parameters.values() if p.name != name]
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own] + added
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return wrapper

    return decorate


def in_shell_spelling(message: str) -> str:
    """One line, with `time_format` as --time-format."""
    return " ".join(
        re.sub(r"`(\w+)`", lambda name: _flags.get(name[1], name[0]), message).splitlines()
    )


def _as_flag(option: Option, title: str) -> inspect.Parameter:
    flags = [option.flag, *_SHORT_FLAGS.get(option.name, "").split()]
    declaration = typer.Option(
        *([f"{option.flag}/--no-{option.flag[2:]}"] if option.kind is bool else flags),
        help=option.help + " May be repeated." * option.is_list,
        rich_help_panel=title,
        show_default=option.default is not None,
    )
    return _parameter(option, declaration)


def _parameter(option: Option, declaration: Any) -> inspect.Parameter:
    is_one_of_many = option.is_list and isinstance(option.default, str)
    return inspect.Parameter(
        option.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=[option.default] if is_one_of_many else option.default,
        annotation=Annotated[option.kind | None, declaration],
    )
