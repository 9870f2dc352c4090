"""Which miner answers a question."""

from patterns.core.constraints import Constraints
from patterns.core.events import MAX_ITEMS, Events
from patterns.errors import PatternsError, listing
from patterns.miners.registry import Miner, all_miners, get_miner
from patterns.mining.question import Question


def choose_miner(question: Question, events: Events) -> Miner:
    name = question.algorithm
    if name == "auto":
        can_use_bitmaps = set(question.needs) <= {"taxonomy"} and not can_prune(
            question, get_miner("prefixspan")
        )
        name = (
            "spam"
            if can_use_bitmaps and _is_dense(events, len(question.alphabet), question.min_count)
            else "prefixspan"
        )
    chosen = get_miner(name)
    if refused := [option for option in question.needs if option not in chosen.options]:
        raise _refusal(chosen, refused[0], question.needs)
    return chosen


def can_prune(question: Question, miner: Miner) -> bool:
    """Whether the miner can apply `keep` as it searches. Limits make closedness harder to see."""
    has_limits = question.limits != Constraints() or question.max_length < MAX_ITEMS
    return question.keep in miner.prunes_for and not has_limits


def _is_dense(events: Events, n_items: int, min_count: int) -> bool:
    return False


def _refusal(chosen: Miner, option: str, needs: list[str]) -> PatternsError:
    miners = all_miners().values()
    able = [miner.name for miner in miners if miner.options >= set(needs)]
    remedy = (
        f"set `algorithm` to one of {listing(able)}" if able else "no miner takes all these options"
    )
    return PatternsError(f"{chosen.name} cannot honour `{option}`; {remedy}")
