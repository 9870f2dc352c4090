"""Sites as BED, for genome browsers."""

import re

import numpy as np
import pandas as pd

from patterns.core.database import SequenceDatabase
from patterns.formats import files
from patterns.formats.files import File

# As bedtools and samtools name what they cut from a genome.
_REGION = re.compile(r"(?:.*::)?(\S+):(\d+)-(\d+)(?:\(([-+.]?)\))?")


def is_bed(file: File, format: str | None) -> bool:
    return files.suffix_of(file) == ".bed" if format is None else format.lower() == "bed"


def write_bed(sites: pd.DataFrame, db: SequenceDatabase, file: File) -> None:
    """The score is -10 log10(p), up to BED's limit of 1000."""
    lengths = dict(zip(db.ids, np.diff(db.events.sequence_offsets).tolist(), strict=True))
    scores = np.rint(-10 * np.log10(sites["p"].to_numpy(float).clip(1e-100))).astype(int)
    with files.output(file) as stream:
        columns = (sites[name].tolist() for name in ("motif", "id", "start", "end", "strand"))
        for name, id, start, end, strand, score in zip(*columns, scores.tolist(), strict=True):
            chromosome, origin, is_reverse = _region_of(str(id), lengths[id])
            if is_reverse:
                start, end = lengths[id] - end, lengths[id] - start
                strand = "+" if strand == "-" else "-"
            cells = chromosome, origin + start, origin + end, name, score, strand
            stream.write(("\t".join("_".join(str(cell).split()) for cell in cells) + "\n").encode())


def _region_of(id: str, length: int) -> tuple[str, int, bool]:
    """The length shows whether a region's start counts from 0 or from 1."""
    region = _REGION.fullmatch(id)
    if region and int(region[3]) - int(region[2]) in (length, length - 1):
        return region[1], max(0, int(region[3]) - length), region[4] == "-"
    return id, 0, False
