"""The `patterns` command."""

import os
import signal
import sys
import warnings
from typing import Any

from patterns.cli import (
    cluster_commands,
    data_commands,
    mining_commands,
    motif_commands,
    serve_command,
    study_commands,
)
from patterns.cli.app import app
from patterns.cli.options import in_shell_spelling
from patterns.errors import PatternsError, PatternsWarning

__all__ = [
    "cluster_commands",
    "data_commands",
    "main",
    "mining_commands",
    "motif_commands",
    "serve_command",
    "study_commands",
]


def main() -> None:
    """Run the command, and turn whatever a user can mend into one line on standard error."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))  # so that unfinished files are removed
    with warnings.catch_warnings():
        warnings.simplefilter("always", PatternsWarning)
        warnings.showwarning = _show_warning
        try:
            app(prog_name="patterns")
        except (PatternsError, OSError) as error:
            sys.exit(f"error: {in_shell_spelling(str(error))}")
        except MemoryError:
            sys.exit("error: out of memory")
        except SystemExit as exit:
            if exit.code in (130, 143):  # Ctrl-C must not wait for a thread that is compiling
                os._exit(exit.code)
            raise


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"warning: {in_shell_spelling(str(message))}", file=sys.stderr)
