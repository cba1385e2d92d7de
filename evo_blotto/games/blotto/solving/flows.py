"""The margin game, solved on flows.

An allocation is a path whose steps are (battle, soldiers used so far, soldiers sent), and a mixture is
a flow along such paths. Under margin only the steps matter, so a few allocations stand for every path
that can be pieced together from theirs, and the linear program stays small and sparse.
"""

import time

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.matrix_game import tidy

#: `linprog`'s status for a limit that was reached.
OUT_OF_TIME = 1


class Flows:
    """The game among the paths through each side's known steps."""

    wanted = 100

    def __init__(self, rules: Rules, start: list[Mixture]) -> None:
        self.rules, self.steps = rules, [np.zeros((0, 3), int)] * len(start)
        self.width = max(rules.budgets) + 1
        self.value = 0.0
        self._admit([mixture.genomes for mixture in start])

    def improve(
        self, replies: list[tuple[Array, Array]], gap: float, deadline: float
    ) -> list[Mixture] | None:
        """Take on each side's replies, given with their payoffs, and solve again. None if nothing is new."""
        pars = self.value, -self.value
        better = [
            found[earned >= min(par, earned.max())] for (found, earned), par in zip(replies, pars)
        ]
        return self._solve(deadline) if self._admit(better) else None

    def _admit(self, replies: list[Array]) -> bool:
        before = sum(map(len, self.steps))
        for side, sent in enumerate(replies):
            battles = np.broadcast_to(np.arange(self.rules.battles), sent.shape)
            steps = np.stack([battles, sent.cumsum(axis=1) - sent, sent], axis=2).reshape(-1, 3)
            self.steps[side] = np.unique(np.concatenate([self.steps[side], steps]), axis=0)
        return sum(map(len, self.steps)) > before

    def _solve(self, deadline: float) -> list[Mixture] | None:
        """Each side's equilibrium mixture, or None when time runs out."""
        (ours, our_cells, our_sums), (theirs, their_cells, their_sums) = map(
            self._graph, (self.steps[0], self.steps[-1])
        )
        same_battle = their_cells[:, None] // self.width == our_cells // self.width
        worth = np.array(self.rules.worth)[our_cells // self.width] / sum(self.rules.worth)
        gain = sparse.csr_array(same_battle * worth * np.sign(our_cells - their_cells[:, None]))
        # Variables: our flow, its marginals, what it gains against each of their cells, and a
        # potential on their graph: the least that they concede on the way to each node.
        matrix = sparse.block_array(
            [
                [ours, None, None, None],
                [our_sums, -sparse.eye_array(len(our_cells)), None, None],
                [None, gain, -sparse.eye_array(len(their_cells)), None],
                [None, None, -their_sums.T, theirs.T],
            ],
            format="csr",
        )
        flows = ours.shape[1]
        equalities = matrix.shape[0] - theirs.shape[1]
        supply = np.zeros(equalities)
        cost = np.zeros(matrix.shape[1])
        supply[[0, ours.shape[0] - 1]] = (-1, 1)
        cost[[-theirs.shape[0], -1]] = (1, -1)
        bounds = [(0, None)] * flows + [(None, None)] * (len(cost) - flows)
        # The presolve of SciPy 1.13 calls this program infeasible, though it never is.
        options = {"time_limit": max(0.01, deadline - time.monotonic()), "presolve": False}
        rest = np.zeros(theirs.shape[1])
        answer = linprog(
            cost,
            matrix[equalities:],
            rest,
            matrix[:equalities],
            supply,
            bounds,
            "highs-ipm",
            options=options,
        )
        if answer.status == OUT_OF_TIME:
            return None
        if not answer.success:
            raise RuntimeError(f"HiGHS failed on the program of flows: {answer.message}")
        self.value = -answer.fun
        return [
            self._paths(*each)
            for each in zip(self.steps, (answer.x[:flows], -answer.ineqlin.marginals))
        ]

    def _graph(self, steps: Array) -> tuple[Array, Array, Array]:
        """The node-by-step incidence matrix, the (battle, sent) cells in use, and the cell-by-step matrix."""
        battle, used, sent = steps.T
        ends = np.concatenate([battle * self.width + used, (battle + 1) * self.width + used + sent])
        nodes = np.unique(ends, return_inverse=True)[1]
        each = np.arange(len(steps))
        cells, cell = np.unique(battle * self.width + sent, return_inverse=True)
        incidence = sparse.csr_array(
            (np.repeat([-1.0, 1.0], len(steps)), (nodes, np.tile(each, 2)))
        )
        return incidence, cells, sparse.csr_array((np.ones(len(steps)), (cell, each)))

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
                forks.append(onward[battle, sum(path)])
                path.append(max(forks[-1], key=forks[-1].__getitem__))
            amount = min(fork[sent] for fork, sent in zip(forks, path))
            if amount < 1e-12:
                return Mixture(
                    np.array(list(found)), tidy(np.array(list(found.values())))
                ).support()
            found[tuple(path)] = amount
            for fork, sent in zip(forks, path):
                fork[sent] -= amount
