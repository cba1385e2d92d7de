"""The margin game is solved on flows.

An allocation is a path whose steps are (battle, soldiers used so far, soldiers sent), and a mixture
is a flow along such paths. Under margin only the steps matter, so a few allocations stand for every
path that can be pieced together from theirs, and the linear program stays small and sparse.
"""

import time
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.matrix_game import tidy

#: `linprog`'s status for a limit that was reached.
OUT_OF_TIME = 1


class _Graph(NamedTuple):
    """It holds one side's steps, as the linear program needs them."""

    #: Node by step: -1 where the step starts, and 1 where it ends.
    incidence: Array
    #: Each (battle, sent) in use, as one number.
    cells: Array
    #: Cell by step: 1 where the step is in that cell.
    sums: Array


class Flows:
    """This is the restricted game among the paths through each side's known steps."""

    wanted = 100

    def __init__(self, rules: Rules, start: list[Mixture]) -> None:
        self.rules = rules
        self.steps = [np.zeros((0, 3), int) for _ in start]
        self.width = max(rules.budgets) + 1
        self.value = 0.0
        self._admit([mixture.genomes for mixture in start])

    def improve(
        self, replies: list[tuple[Array, Array]], gap: float, deadline: float
    ) -> list[Mixture] | None:
        """Add each side's replies and solve again. Return None if none is new."""
        better = []
        for (found, earned), value in zip(replies, [self.value, -self.value]):
            better.append(found[earned >= min(value, earned.max())])
        if not self._admit(better):
            return None
        return self._solve(deadline)

    def _admit(self, replies: list[Array]) -> bool:
        before = sum(map(len, self.steps))
        for side, sent in enumerate(replies):
            battles = np.broadcast_to(np.arange(self.rules.battles), sent.shape)
            used = sent.cumsum(axis=1) - sent
            steps = np.stack([battles, used, sent], axis=2).reshape(-1, 3)
            self.steps[side] = np.unique(np.concatenate([self.steps[side], steps]), axis=0)
        return sum(map(len, self.steps)) > before

    def _solve(self, deadline: float) -> list[Mixture] | None:
        """Return each side's equilibrium mixture, or None when time runs out."""
        ours = self._graph(self.steps[0])
        theirs = self._graph(self.steps[-1])
        gain = self._gain(ours.cells, theirs.cells)
        # Variables: our flow, its marginals, what it gains against each of their cells, and a
        # potential on their graph: the least that they concede on the way to each node.
        matrix = sparse.block_array(
            [
                [ours.incidence, None, None, None],
                [ours.sums, -sparse.eye_array(len(ours.cells)), None, None],
                [None, gain, -sparse.eye_array(len(theirs.cells)), None],
                [None, None, -theirs.sums.T, theirs.incidence.T],
            ],
            format="csr",
        )
        our_nodes, our_steps = ours.incidence.shape
        their_nodes, their_steps = theirs.incidence.shape
        equalities = matrix.shape[0] - their_steps
        # One unit flows from our first node to our last.
        supply = np.zeros(equalities)
        supply[0] = -1
        supply[our_nodes - 1] = 1
        # Maximise the rise in potential from their first node to their last.
        cost = np.zeros(matrix.shape[1])
        cost[-their_nodes] = 1
        cost[-1] = -1
        bounds = [(0, None)] * our_steps + [(None, None)] * (len(cost) - our_steps)
        # The presolve of SciPy 1.13 calls this program infeasible, though it never is.
        options = {"time_limit": max(0.01, deadline - time.monotonic()), "presolve": False}
        answer = linprog(
            cost,
            A_ub=matrix[equalities:],
            b_ub=np.zeros(their_steps),
            A_eq=matrix[:equalities],
            b_eq=supply,
            bounds=bounds,
            method="highs-ipm",
            options=options,
        )
        if answer.status == OUT_OF_TIME:
            return None
        if not answer.success:
            raise RuntimeError(f"HiGHS failed on the program of flows: {answer.message}")
        self.value = -answer.fun
        # Their flow is the solution of the dual program.
        flows = [answer.x[:our_steps], -answer.ineqlin.marginals]
        return [self._paths(steps, flow) for steps, flow in zip(self.steps, flows)]

    def _gain(self, our_cells: Array, their_cells: Array) -> Array:
        """Return what each of our cells, a column, earns against each of theirs, a row."""
        our_battles = our_cells // self.width
        their_battles = their_cells // self.width
        same_battle = their_battles[:, None] == our_battles
        worth = np.array(self.rules.worth)[our_battles] / sum(self.rules.worth)
        outcomes = np.sign(our_cells - their_cells[:, None])
        return sparse.csr_array(same_battle * worth * outcomes)

    def _graph(self, steps: Array) -> _Graph:
        battle, used, sent = steps.T
        each = np.arange(len(steps))
        starts = battle * self.width + used
        ends = (battle + 1) * self.width + used + sent
        _, nodes = np.unique(np.concatenate([starts, ends]), return_inverse=True)
        signs = np.repeat([-1.0, 1.0], len(steps))
        incidence = sparse.csr_array((signs, (nodes, np.tile(each, 2))))
        cells, cell = np.unique(battle * self.width + sent, return_inverse=True)
        sums = sparse.csr_array((np.ones(len(steps)), (cell, each)))
        return _Graph(incidence, cells, sums)

    def _paths(self, steps: Array, flow: Array) -> Mixture:
        """Peel a flow into allocations, always along the fullest step."""
        onward: dict[tuple[int, int], dict[int, float]] = {}
        for (battle, used, sent), amount in zip(steps.tolist(), flow.tolist()):
            onward.setdefault((battle, used), {})[sent] = amount
        found: dict[tuple[int, ...], float] = {}
        while True:
            path: list[int] = []
            forks = []
            for battle in range(self.rules.battles):
                fork = onward[battle, sum(path)]
                fullest = max(fork, key=fork.__getitem__)
                forks.append(fork)
                path.append(fullest)
            amount = min(fork[sent] for fork, sent in zip(forks, path))
            if amount < 1e-12:
                allocations = np.array(list(found))
                amounts = np.array(list(found.values()))
                return Mixture(allocations, tidy(amounts)).support()
            found[tuple(path)] = amount
            for fork, sent in zip(forks, path):
                fork[sent] -= amount
