"""Runs the race for a row, and prints it in Markdown."""

from collections.abc import Callable, Sequence

from harness import Contender, Result, race

# For `compare`.
TARGET_COLUMNS = (
    *("Work", "Input", "recsep", "Threads", "Beside", "Its threads", "Its time"),
    *("Turns", "Speed ratio", "Target"),
)
# For `compare_threads`.
THREAD_COLUMNS = (
    *("Work", "Input", "1 thread", "2 threads", "Fastest peer", "Its threads", "Its time"),
    *("Turns", "Ratio, 1 thread", "Ratio, 2 threads"),
)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def heading(title: str, columns: Sequence[str] = TARGET_COLUMNS) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |", flush=True)


def verdict(target: str, met: bool) -> str:
    return target if met else f"{target}, **missed**"


def ratio_cells(ratio: float, target: float | None) -> tuple[str, str]:
    return f"{ratio:.2f}", verdict(f"{target:.2g}", ratio >= target) if target else ""


def peer_cells(peer: Result) -> tuple[object, ...]:
    one = peer.contender
    name = f"{one.name} ({one.lesser_work})" if one.lesser_work else one.name
    return name, one.threads, duration(peer.seconds), peer.turns


def fastest(results: Sequence[Result]) -> Result:
    return min(results, key=lambda one: one.seconds)


def compare(
    work: str, label: str, ours: Contender, peers: Sequence[Contender], target: float | None
) -> float:
    """Prints and returns our speed over that of the fastest peer."""
    own, *others = race(f"{work}, {label}", [ours, *peers])
    peer = fastest(others)
    ratio = peer.seconds / own.seconds
    cells = duration(own.seconds), ours.threads, *peer_cells(peer), *ratio_cells(ratio, target)
    row(work, label, *cells)
    return ratio


def compare_threads(
    work: str,
    label: str,
    ours: Callable[[int], Contender],
    peers: Sequence[Contender],
    *more: Contender,
) -> tuple[float, tuple[object, ...]]:
    """Prints recsep on one and two threads beside the fastest peer, and then the times of `more`.

    Returns the speed ratio on two threads, which is 1 if there is no peer, and the cells.
    """
    one, two, *others = race(f"{work}, {label}", [ours(1), ours(2), *peers, *more])
    cells: tuple[object, ...] = work, label, duration(one.seconds), duration(two.seconds)
    if peers:
        peer = fastest(others[: len(peers)])
        ratios = [peer.seconds / own.seconds for own in (one, two)]
        cells += *peer_cells(peer), *(f"{ratio:.2f}" for ratio in ratios)
    else:
        ratios = [1]
        cells += "", "", "", two.turns, "", ""
    cells += tuple(duration(other.seconds) for other in others[len(peers) :])
    row(*cells)
    return ratios[-1], cells
