"""A strategy is a state machine, and its genome is that machine as a flat list of numbers.

The genome has the start state, and then three numbers for each state: its move, the next state if
the opponent cooperates, and the next if it defects. A move is the chance of defecting, so 0
cooperates and 1 defects.

A machine that also reacts to its own move has a longer form. That opens with LONG_FORM, and gives
each state four next states: after CC, CD, DC and DD, where its own move comes first.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

Machine = tuple[Any, ...]

C = 0
D = 1
#: No start state has this number, so it tells the two forms apart.
LONG_FORM = -1


class State(NamedTuple):
    #: The chance of defecting.
    move: float
    #: The next state, at 2 × own move + the opponent's.
    successors: tuple[int, ...]

    @property
    def depends_on_own_move(self) -> bool:
        return self.successors[:2] != self.successors[2:]


def opposite(chance: float) -> float:
    """Return the chance of the other move, rounded so that 0.7 gives exactly 0.3."""
    return round(1 - chance, 12)


def start_of(machine: Sequence[Any]) -> int:
    return int(machine[1] if machine[0] == LONG_FORM else machine[0])


def states(machine: Sequence[Any]) -> list[State]:
    is_long = machine[0] == LONG_FORM
    first, width = (2, 5) if is_long else (1, 3)
    found = []
    for place in range(first, len(machine), width):
        successors = tuple(int(gene) for gene in machine[place + 1 : place + width])
        found.append(State(machine[place], successors if is_long else successors * 2))
    return found


def genome_of(start: int, rows: Sequence[State]) -> Machine:
    """Return the machine's genome, in the short form if that can express it."""
    is_long = any(state.depends_on_own_move for state in rows)
    genes: list[float] = [LONG_FORM, start] if is_long else [start]
    for move, successors in rows:
        genes.append(int(move) if move in (C, D) else float(move))
        genes += successors if is_long else successors[:2]
    return tuple(genes)


def memory_one(after: Sequence[float], first: float = 1) -> Machine:
    """Return the machine with these chances of cooperating after CC, CD, DC, DD, and at first."""
    by_outcome = (1, 2, 3, 4)
    rows = [State(opposite(chance), by_outcome) for chance in (first, *after)]
    return minimised(genome_of(0, rows))


def has_chance(machine: Sequence[Any]) -> bool:
    return any(state.move not in (C, D) for state in states(machine))


def minimised(machine: Sequence[Any]) -> Machine:
    """Return the machine with the fewest states that plays the same.

    States that play alike are merged, and numbered in the order in which a breadth-first search
    from the start finds them. So any two machines that play the same give the same one.
    """
    rows = states(machine)
    classes = _equivalence_classes(rows)
    start = start_of(machine)
    reached = [start]
    numbers = {classes[start]: 0}
    for state in reached:  # The list grows as the search goes on.
        for successor in rows[state].successors:
            if classes[successor] not in numbers:
                numbers[classes[successor]] = len(reached)
                reached.append(successor)

    kept = []
    for state in reached:
        move, successors = rows[state]
        kept.append(State(move, tuple(numbers[classes[each]] for each in successors)))
    return genome_of(0, kept)


def canonical_form(machine: Sequence[Any], noise: float) -> Machine:
    """Return a form that two machines share just if they play alike, with noise or without.

    Without noise a sure move is always made, so what would follow the other move doesn't matter.
    """
    rows = states(machine)
    for place, (move, successors) in enumerate(rows):
        if move in (C, D) and not noise:
            rows[place] = State(move, (successors[2:] if move == D else successors[:2]) * 2)
    return minimised(genome_of(start_of(machine), rows))


def _equivalence_classes(rows: list[State]) -> list[float]:
    """Number the states so that equivalent ones are equal, by Moore's partition refinement.

    States stay of one class for as long as their moves and their successors' classes agree.
    """
    classes = [state.move for state in rows]
    while True:
        numbers: dict[tuple[float, ...], int] = {}
        refined: list[float] = []
        for move, successors in rows:
            signature = (move, *(classes[each] for each in successors))
            refined.append(numbers.setdefault(signature, len(numbers)))
        if len(numbers) == len(set(classes)):
            return refined
        classes = refined
