"""Writing users' text into files so that it stays text, and reads back the same."""

import re

from patterns.errors import PatternsError

# What a spreadsheet would run as a formula, and the same behind apostrophes of its own.
GUARDED = r"'*[-=+@]"
_NEGATIVE = re.compile(r"-[\d.:]+")


def csv_cell(text: str, separator: str) -> str:
    if re.match(GUARDED, text) and not _NEGATIVE.fullmatch(text):
        text = "'" + text
    if separator in text or re.search(r'["\r\n;\t]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def unpadded(text: str, format: str) -> str:
    """Readers drop the spaces round a cell, so text that has them would come back changed."""
    if text != text.strip() or "\0" in text:
        raise PatternsError(f"the format {format!r} cannot keep {text!r}; write JSON or Parquet")
    return text


def one_line(text: str, format: str) -> str:
    if re.search("[\r\n]", unpadded(text, format)):
        raise PatternsError(f"the format {format!r} cannot keep {text!r}; write JSON or Parquet")
    return text
