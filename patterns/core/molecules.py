"""DNA, RNA and protein: their letters, how to tell them apart, and complements."""

import string
from collections.abc import Callable

import numpy as np

from patterns.core.alphabet import Alphabet
from patterns.core.arrays import offsets_of
from patterns.core.events import Events
from patterns.engine.kernel import Array
from patterns.errors import PatternsError, listing, unknown

LETTERS = {"dna": "ACGT", "rna": "ACGU", "protein": "ACDEFGHIKLMNPQRSTVWY"}
_NUCLEOTIDE_CODES = b"ACGTURYSWKMBDHVNX"
_SINGLE_LETTERS = set(string.ascii_letters)
_CAPITALS = string.ascii_uppercase.encode()
# A stop within a protein is a break, as an unknown residue is.
_TO_CAPITALS = bytes.maketrans(string.ascii_lowercase.encode() + b"*", _CAPITALS + b"X")
_LAYOUT = (string.whitespace + string.digits + "-.").encode()


def read_molecules(
    records: list[bytes], molecule: str | None, locate: Callable[[int, bytes], str]
) -> tuple[Alphabet, Events]:
    """Sequences as biologists write them: in any case, with spaces, numbers and alignment gaps.

    `locate` names the place of a letter in a record, for messages.
    """
    cleaned = [record.rstrip().rstrip(b"*").translate(_TO_CAPITALS, _LAYOUT) for record in records]
    letters = b"".join(cleaned)
    unusual = letters.translate(None, b"ACGTUN")
    molecule = _guess(letters, unusual) if molecule is None else str(molecule).lower()
    if molecule not in LETTERS:
        raise unknown("`molecule`", molecule, LETTERS)
    allowed = _CAPITALS if molecule == "protein" else _NUCLEOTIDE_CODES
    if stray := unusual.translate(None, allowed)[:1]:
        record = next(number for number, text in enumerate(cleaned) if stray in text)
        remedy = "; for protein, set `molecule`" if stray.isalpha() else ""
        raise PatternsError(
            f"{locate(record, stray)}: {stray.decode(errors='replace')!r} is no letter of "
            f"{molecule if molecule == 'protein' else molecule.upper()}{remedy}"
        )
    if molecule != "protein":
        letters = letters.replace(*((b"U", b"T") if molecule == "dna" else (b"T", b"U")))
    present = bytes(letter for letter in _CAPITALS if letter in letters)
    codes = letters.translate(bytes.maketrans(present, bytes(range(len(present)))))
    offsets = offsets_of(list(map(len, cleaned)))
    events = Events(np.frombuffer(codes, np.uint8).astype(np.int32), None, offsets)
    return Alphabet(present.decode(), molecule), events


def _guess(letters: bytes, unusual: bytes) -> str:
    """About a quarter of a protein's residues are A, C, G, T or N."""
    most_unusual = 0.1 if unusual.translate(None, _NUCLEOTIDE_CODES) else 0.5
    n_masked = unusual.count(b"X")
    if len(unusual) - n_masked > most_unusual * (len(letters) - n_masked):
        return "protein"
    return "rna" if b"U" in letters and b"T" not in letters else "dna"


def letters_of(alphabet: Alphabet, events: Events, purpose: str) -> bytes:
    """All the items, one after another. Each must be a letter."""
    if events.has_itemsets:
        raise PatternsError(f"{purpose} needs one letter an event, and some events have several")
    if others := [item for item in alphabet if item not in _SINGLE_LETTERS]:
        raise PatternsError(f"{purpose} needs sequences of letters, not {listing(others, 3)}")
    return np.frombuffer("".join(map(str, alphabet)).encode(), np.uint8)[events.codes].tobytes()


def molecule_of(alphabet: Alphabet, events: Events, purpose: str) -> str:
    if alphabet.molecule is not None:
        return alphabet.molecule
    letters = letters_of(alphabet, events, purpose).upper()
    unusual = letters.translate(None, b"ACGTUN")
    return "protein" if unusual.translate(None, _NUCLEOTIDE_CODES) else _guess(letters, unusual)


def as_nucleotides(alphabet: Alphabet, events: Events) -> tuple[Alphabet, Events]:
    """The same sequences, over an alphabet that has all four bases."""
    molecule = molecule_of(alphabet, events, "`complement`")
    letters = "".join(map(str, alphabet))
    if molecule == "protein":
        others = [item for item in letters if item.upper() not in "ACGTUN"]
        raise PatternsError(
            "`complement` needs DNA or RNA, but this is protein or other text"
            + (f": it has {listing(others, 5)}" if others else "")
        )
    if letters not in (letters.upper(), letters.lower()) or {"T", "U"} <= set(letters.upper()):
        raise PatternsError(
            "`complement` needs one spelling for each base; give `molecule` to `from_strings`, "
            "which then takes 'a' for 'A' and 'U' for 'T'"
        )
    bases = LETTERS[molecule].lower() if letters.islower() else LETTERS[molecule]
    whole = Alphabet(sorted({*letters, *bases}), molecule)
    return whole, events if whole == alphabet else events.recode(whole.codes_of(alphabet))


def mirror_of(alphabet: Alphabet, complement: bool) -> Array:
    """Each item's code when a sequence is read backwards: its own, or that of its complement."""
    mirror = np.arange(len(alphabet), dtype=np.int32)
    if complement:
        bases = np.flatnonzero(~alphabet.is_wildcard)
        mirror[bases] = bases[::-1]
    return mirror
