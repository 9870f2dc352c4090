"""The kinds of rule: how each is found in a result, and counted in any database."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from patterns.analysis import rule_sides
from patterns.analysis.two_bounds import count_followed
from patterns.core.constraints import Constraints
from patterns.core.database import SequenceDatabase
from patterns.core.horizons import horizons
from patterns.core.occurrences import Occurrences, find_occurrences
from patterns.core.pattern import is_collection
from patterns.core.store import Store
from patterns.core.times import Duration
from patterns.core.tree import PatternTree
from patterns.engine.kernel import Array
from patterns.engine.progress import Progress
from patterns.errors import PatternsError, unknown
from patterns.mining.episode_question import EpisodeQuestion
from patterns.mining.question import Question

KINDS = ("prefix", "winepi", "minepi")


class Rules(NamedTuple):
    """Antecedents and wholes are nodes of `tree`. A confidence is a support over its cases."""

    tree: PatternTree
    consequent_tree: PatternTree
    antecedents: Array
    wholes: Array
    consequents: Array
    supports: Array
    cases: Array
    lifts: Array  # not a number where the kind has none

    @property
    def confidences(self) -> Array:
        return np.asarray(self.supports / self.cases)

    def take(self, positions: Array | slice) -> Self:
        return type(self)(*self[:2], *(column[positions] for column in self[2:]))


@dataclass(frozen=True)
class RuleKind(ABC):
    question: Question

    @abstractmethod
    def find(self, store: Store, min_confidence: float) -> Rules:
        """The rules of the results that are confident enough."""

    def count(
        self,
        db: SequenceDatabase,
        tree: PatternTree,
        antecedents: Array,
        wholes: Array,
        known: PatternTree | None = None,
    ) -> tuple[Array, Array]:
        """The support of each rule, and its cases."""
        both = self.question.supports_of(db, tree, np.append(wholes, antecedents), known)
        return both[: len(wholes)], both[len(wholes) :]

    @property
    def scope(self) -> str:
        """What was counted, for a summary."""
        return self.question.scope


class PrefixRules(RuleKind):
    def find(self, store: Store, min_confidence: float) -> Rules:
        question, tree = self.question, rule_sides.as_tree(store)
        cases, prefixes = np.zeros(len(tree.steps), np.int64), rule_sides.prefixes_of(tree)
        cases[prefixes] = question.supports_of(question.db, tree, prefixes, tree)
        batches, n_rules, n_items = [], 0, 0
        for batch in map(np.array, rule_sides.splits(tree)):
            batch = batch[:, tree.supports[batch[1]] / cases[batch[0]] >= min_confidence]
            batches.append(batch)
            n_rules, n_items = n_rules + batch.shape[1], n_items + tree.lengths_of(batch[1]).sum()
            rule_sides.check_size(n_rules, n_items)
        prefixes, wholes = np.concatenate(batches, axis=1)
        postfix_tree, postfixes = rule_sides.postfixes(tree, prefixes, wholes)
        supports, cases = tree.supports[wholes], cases[prefixes]
        lifts = supports / cases / question.chances_of(postfix_tree, postfixes, tree)
        return Rules(tree, postfix_tree, prefixes, wholes, postfixes, supports, cases, lifts)


@dataclass(frozen=True)
class WinepiRules(RuleKind):
    """From a sub-episode to its episode. The question counts windows."""

    question: EpisodeQuestion
    was_mined_so: bool

    def find(self, store: Store, min_confidence: float) -> Rules:
        tree, parts, wholes = rule_sides.sub_episodes(store, self.question.limits.has_max_gap)
        known = rule_sides.as_tree(store) if self.was_mined_so else None
        supports, cases = self.count(self.question.db, tree, parts, wholes, known)
        rules = Rules(
            tree, tree, parts, wholes, wholes, supports, cases, np.full(len(parts), np.nan)
        )
        rules = rules.take(supports > 0)
        return rules.take(rules.confidences >= min_confidence)


@dataclass(frozen=True)
class MinepiRules(WinepiRules):
    bounds: tuple[Duration, Duration]

    def count(
        self,
        db: SequenceDatabase,
        tree: PatternTree,
        antecedents: Array,
        wholes: Array,
        known: PatternTree | None = None,
    ) -> tuple[Array, Array]:
        question, events = self.question, self.question.in_own_codes(db)
        gaps = Constraints.of(events.times, *question.durations)
        first, second = (
            gaps.within(bound, events.times, "bounds", not question.is_ordered)
            for bound in self.bounds
        )
        with Progress("counting", question.progress) as bar:

            def occurrences(nodes: Array, limits: Constraints) -> Iterator[Occurrences]:
                steps, offsets = tree.flatten(nodes)
                return find_occurrences(events, steps, offsets, limits, True, question.threads, bar)

            causes, antecedents = np.unique(antecedents, return_inverse=True)
            effects, wholes = np.unique(wholes, return_inverse=True)
            return count_followed(
                antecedents,
                wholes,
                occurrences(causes, first),
                occurrences(effects, second),
                horizons(events, question.window_of(second) - 1),
            )

    @property
    def scope(self) -> str:
        return "with the bounds {} and {}".format(*self.bounds)


def rule_kind(
    question: Question, name: str | None, bounds: tuple[Duration, Duration] | None
) -> RuleKind:
    is_episode = isinstance(question, EpisodeQuestion)
    if name is None and bounds is not None:
        name = "minepi"
    elif name is None and is_episode and not question.is_ordered:
        name = "winepi" if question.count == "windows" else "minepi"
    elif name not in (None, *KINDS):
        raise unknown("`kind` of rule", name, KINDS)
    if bounds is not None and name != "minepi":
        raise PatternsError("`bounds` belong to the `kind` minepi")
    if name in (None, "prefix"):
        if not question.is_ordered:
            remedy = "set `kind` to winepi or minepi" if is_episode else "mine substrings instead"
            raise PatternsError(f"these patterns have no direction, and so no prefix; {remedy}")
        return PrefixRules(question)
    if not isinstance(question, EpisodeQuestion):
        raise PatternsError(f"{name} rules are for episodes; mine with a `window`")
    if name == "winepi":
        in_windows = replace(question, options={**question.options, "count": "windows"})
        return WinepiRules(in_windows, question.count == "windows")
    if bounds is None and "window" in question.options:
        bounds = question.options["window"], question.options["window"]
    if bounds is None or not is_collection(bounds) or len(bounds) != 2:
        raise PatternsError("`bounds` are two durations: one for each side of a rule")
    return MinepiRules(question, False, bounds)
