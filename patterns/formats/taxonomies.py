"""A taxonomy's table in a CSV file."""

import pandas as pd

from patterns.core.read_options import ReadOptions
from patterns.formats import files
from patterns.formats.delimited import parse_csv


def read_taxonomy_table(file: files.File) -> pd.DataFrame:
    sheet, _ = parse_csv(files.load(file, encoding=None), ReadOptions())
    return sheet.frame
