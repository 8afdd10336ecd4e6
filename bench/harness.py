"""The one way in which anything is timed."""

import random
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

# A race has at least so many rounds, and goes on until it has taken so long or had so many.
LEAST_TURNS = 3
SECONDS = 5
MOST_TURNS = 21
# The option --turns, which takes the place of those.
exact_turns: int | None = None


class Proof(NamedTuple):
    """The same work as a contender's, with its output kept so that it can be checked."""

    run: Callable[[], object]
    answer: object


@dataclass(frozen=True)
class Contender:
    """Only `run` is timed. After each turn, `judge` of what it gave must equal `answer`.

    Where keeping the output would take longer than the work, `run` drops it, and `proof` is
    needed. That takes the untimed turn.
    """

    name: str
    threads: int
    run: Callable[[], Any]
    answer: object
    judge: Callable[[Any], object] = lambda found: found
    proof: Proof | None = None
    before: Callable[[], object] = lambda: None
    lesser_work: str = ""  # for a peer that does less than recsep, what it does

    def __post_init__(self) -> None:
        if self.answer is None and not self.proof:
            raise ValueError(f"nothing checks {self.name}")


class Result(NamedTuple):
    contender: Contender
    seconds: float
    turns: int


def check(title: str, one: Contender, found: object, answer: object) -> None:
    if found != answer:
        who = f"{one.name} (threads: {one.threads})"
        raise SystemExit(f"{title}: {who} gave {found!r:.300}, and not {answer!r:.300}")


def take_turn(title: str, one: Contender) -> float:
    one.before()
    began = time.perf_counter()
    found = one.run()
    elapsed = time.perf_counter() - began
    check(title, one, one.judge(found), one.answer)
    return elapsed


def take_untimed_turn(title: str, one: Contender) -> None:
    if one.proof:
        one.before()
        check(title, one, one.proof.run(), one.proof.answer)
    else:
        take_turn(title, one)


def is_over(turns: int, seconds: float) -> bool:
    if exact_turns:
        return turns == exact_turns
    return turns == MOST_TURNS or (turns >= LEAST_TURNS and seconds >= SECONDS)


def race(title: str, contenders: Sequence[Contender]) -> list[Result]:
    """Gives each contender's median.

    Each has one turn in every round, so a slow spell of the machine falls on all alike. The order
    is shuffled, as a short turn's time depends on what the one before left in the caches.
    """
    for one in contenders:
        take_untimed_turn(title, one)
    times: list[list[float]] = [[] for _ in contenders]
    order = list(zip(contenders, times, strict=True))
    shuffle, began = random.Random(title).shuffle, time.perf_counter()
    while not is_over(len(times[0]), time.perf_counter() - began):
        shuffle(order)
        for one, own in order:
            own.append(take_turn(title, one))
    return [
        Result(one, statistics.median(own), len(own))
        for one, own in zip(contenders, times, strict=True)
    ]


def warm_up(contenders: Sequence[Contender], turns: int) -> None:
    """Lets a JVM compile the code of each contender. No time is kept."""
    for _ in range(min(turns, exact_turns or turns)):
        for one in contenders:
            take_turn("warming up", one)
