"""What sets each cluster apart: its states, its attributes and its patterns."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from patterns.clustering.selection import divergence
from patterns.clustering.states import States
from patterns.core.arrays import group_numbers
from patterns.core.database import SequenceDatabase
from patterns.engine.kernel import Array
from patterns.mining.pattern_set import PatternSet

ALL = "all"
_MOST_LEVELS = 30
_CANDIDATES_A_PATTERN = 50


def memberships(labels: Array, weights: Array, k: int) -> csr_array:
    """A row for each cluster, and one for all, with the weights of its sequences."""
    rows, columns = np.append(labels, np.full(len(labels), k)), np.tile(np.arange(len(labels)), 2)
    return csr_array((np.tile(weights, 2), (rows, columns)), (k + 1, len(labels)))


def profile_table(
    states: States, attributes: pd.DataFrame, labels: Array, weights: Array, k: int
) -> pd.DataFrame:
    """Rows are named by a variable and a value. Missing values are left out of means and shares."""
    members, rows = memberships(labels, weights, k), dict[tuple[str, str], Any]()
    totals = members.sum(axis=1)
    rows["size", "sequences"] = np.append(np.bincount(labels, minlength=k), len(labels))
    with np.errstate(divide="ignore", invalid="ignore"):
        rows["size", "share"] = totals / totals[-1]
        cells = (
            states.lengths / states.steps_a_unit,
            (group_numbers(states.offsets), states.symbols),
        )
        times = (members @ csr_array(cells, (len(states), len(states.names)))).toarray().T / totals
        rows |= {("state", name): row for name, row in zip(states.names, times, strict=True)}
        for name, column in attributes.items():
            known = members @ column.notna().to_numpy(float)
            variable = f"{name} attribute" if name in ("size", "state") else str(name)
            if column.dtype.kind in "iuf":
                rows[variable, "mean"] = members @ column.to_numpy(float, na_value=0) / known
            elif len(levels := sorted(column.dropna().unique(), key=str)) <= _MOST_LEVELS:
                for level in levels:
                    rows[variable, str(level)] = (
                        members @ column.isin([level]).to_numpy(float) / known
                    )
    index = pd.MultiIndex.from_tuples(rows, names=["variable", "value"])
    return pd.DataFrame(np.array(list(rows.values()), float), index, [*range(k), ALL])


def standardised(profile: pd.DataFrame, attributes: pd.DataFrame) -> pd.DataFrame:
    """The attributes' rows, as standard deviations from the whole."""
    rows = profile.drop(["size", "state"], level="variable", errors="ignore")
    numeric = attributes.select_dtypes("number").std().rename(str).to_dict()
    spreads = [
        numeric.get(variable.removesuffix(" attribute"), np.nan)
        if value == "mean"
        else (whole * (1 - whole)) ** 0.5
        for (variable, value), whole in zip(rows.index, rows[ALL].clip(upper=1), strict=True)
    ]
    deviations = rows.drop(columns=ALL).sub(rows[ALL], axis=0).div(spreads, axis=0)
    return deviations.replace([np.inf, -np.inf], np.nan).dropna(how="all")


def distributions(grid: Array, labels: Array, weights: Array, k: int, n_symbols: int) -> Array:
    """By cluster, moment and symbol, the share of the sequences. A negative symbol is none."""
    shares = np.zeros((k, grid.shape[1], n_symbols + 1))
    for moment, symbols in enumerate(grid.T):
        cells = labels * (n_symbols + 1) + symbols % (n_symbols + 1)
        shares[:, moment] = np.bincount(cells, weights, k * (n_symbols + 1)).reshape(k, -1)
    return np.asarray(shares[..., :-1] / np.maximum(1e-300, shares.sum(axis=2, keepdims=True)))


def telling_patterns(
    patterns: PatternSet | None, counts: Array, sizes: Array, n: int
) -> pd.DataFrame:
    """For each cluster, the patterns that say most about being in it, and their shares in all.

    A pattern is passed over if it only adds items to a better one, or only drops some.
    """
    names = [
        "cluster",
        "pattern",
        "inside",
        "outside",
        *(f"in {label}" for label in range(len(sizes))),
    ]
    if patterns is None:
        return pd.DataFrame(columns=names)
    total = sizes.sum()
    overall, rows = counts.sum(axis=0) / total, []
    for label, size in enumerate(sizes):
        inside, outside = (
            counts[label] / size,
            (counts.sum(axis=0) - counts[label]) / max(1, total - size),
        )
        scores = size * divergence(inside, overall)
        scores += (total - size) * divergence(outside, overall) if size < total else 0
        ranked = np.lexsort((patterns.lengths, -scores))
        ranked = ranked[(inside > outside)[ranked]][: n * _CANDIDATES_A_PATTERN]
        taken: list[set[Any]] = []
        for position, pattern in zip(ranked, patterns.at(ranked), strict=True):
            items = {item for element in pattern.elements for item in element}
            if len(taken) < n and not any(items <= other or other <= items for other in taken):
                taken.append(items)
                rows.append(
                    [
                        label,
                        str(pattern),
                        inside[position],
                        outside[position],
                        *counts[:, position] / sizes,
                    ]
                )
    return pd.DataFrame(rows, columns=names)
