import numpy as np
import pytest

import blotto_oracle as oracle
from evo_blotto import evolve
from evo_blotto.core.game import Game
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Piece
from evo_blotto.core.replies import Replies, against, best_of
from evo_blotto.engine.assembly import assemble, choose
from evo_blotto.engine.menu import Menu
from evo_blotto.games import blotto
from evo_blotto.games.blotto.game import Blotto, smallest_game
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.games.blotto.replies import allocations, knapsack
from evo_blotto.measures.history import History
from evo_blotto.measures.replies import exploitability
from evo_blotto.settings import Settings


def some(rules, count, side=0):
    return Mixture.of([random_allocation(rules.budgets[side], rules.battles) for _ in range(count)])


def test_uniform_play_is_exploited_by_the_even_split():
    exploit = exploitability(Blotto(blotto.Rules()), 0, Mixture.of(allocations.every(20, 4)))
    assert exploit[:3] == (pytest.approx(640 / 1771), True, [5, 5, 5, 5])


@pytest.mark.parametrize("allocation", [[0, 2, 3], [0, 2, 4]])
def test_known_optimal_mixtures(allocation):
    assert exploitability(smallest_game(blotto.Rules(sum(allocation), 3)), 0, Mixture.of([allocation]))[:2] == (
        0,
        True,
    )


@pytest.mark.parametrize("victory", ["plurality", "majority", "margin"])
@pytest.mark.parametrize("options", [{}, {"weights": (1, 5, 2, 2)}, {"redistribution": 0.5}])
@pytest.mark.parametrize("count", [1, 6])
def test_exact_replies_match_brute_force(victory, options, count):
    rules = blotto.Rules(8, 4, victory, enemy_soldiers=5, **options)
    for side in (0, 1, 1):
        theirs = some(rules, count, 1 - side)
        reply = Blotto(rules).measuring.best_reply(side, theirs, 0, 1)
        assert reply.exact
        assert reply.payoff == pytest.approx(oracle.best_reply(rules, rules.budgets[side], *theirs))
        assert reply.payoff == pytest.approx(oracle.against(rules, reply.genome, *theirs))


def test_unequal_budgets_subtract_the_value():
    rules = blotto.Rules(6, 3, enemy_soldiers=5)
    assert exploitability(blotto.toolbox(rules).game, 0, Mixture.of([[6, 0, 0]])).amount == pytest.approx(1 + 4 / 9)
    assert exploitability(blotto.toolbox(rules).game, 1, Mixture.of([[5, 0, 0]])).amount == pytest.approx(1 - 4 / 9)


@pytest.mark.parametrize("options", [{}, {"weights": "rising", "victory": "majority"}, {"redistribution": 0.3}])
def test_both_searches_find_the_best_reply_of_a_small_game(options):
    game = Blotto(blotto.Rules(24, 4, **options))
    theirs = some(game.rules, 40)
    best = game.measuring.best_reply(0, theirs, 0, 1).payoff
    assert best_of(against(game.payoffs, 0, theirs), game.replies.search(0, theirs, 16, 0), 0).payoff == pytest.approx(
        best
    )
    assert game.replies.climbed_reply(0, theirs, 0, restarts=32, steps=200).payoff == pytest.approx(best)


def test_a_search_is_shown_as_a_bound():
    game = Blotto(blotto.Rules(100, 10))
    theirs = some(game.rules, 200)
    exploit = exploitability(game, 0, theirs)
    assert str(exploit).startswith("at least")
    assert exploit.amount == pytest.approx(oracle.against(game.rules, exploit.reply, *theirs))
    assert not knapsack.applies(game.rules, 100)


def test_the_logbook_holds_the_measures():
    rules = blotto.Rules(8, 3)
    run = evolve(blotto.toolbox(rules), 10, 4, 1)
    row, everyone = run.logbook[-1], oracle.allocations(8, 3)
    assert row["vs_uniform"] == pytest.approx(oracle.against(rules, run.champion, everyone, [1 / 45] * 45), abs=1e-6)
    assert row["exploitability"] == oracle.under(rules)(row["beaten_by"], run.champion) == 1
    assert row["population_exploitability"] == pytest.approx(oracle.best_reply(rules, 8, run.population, [0.1] * 10))


def test_a_watcher_of_the_measures_leaves_the_verdict_alone():
    plain, watched = (evolve(blotto.toolbox(), 10, 8, 1, watch=f) for f in (None, lambda run: run.findings()))
    assert watched.verdict() == plain.verdict()


def test_cycles_and_setbacks():
    generations = np.array([0, 5, 9])
    ladder = np.sign(generations[:, None] - generations)
    circle = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]])
    assert (History(generations, ladder, 1, 0).cycle(), History(generations, ladder, 1, 0).setbacks(0)) == ([], 0)
    assert History(generations, circle, 1, 0).cycle() == [(0, 0), (0, 5), (0, 9)]
    assert History(generations, circle.T, 1, 0).cycle() == [(0, 0), (0, 9), (0, 5)]
    assert History(generations, circle, 1, 0).setbacks(0) == 0.5
    assert History(generations, circle / 20, 1, 0.1).cycle() == []
    assert History(generations[:2], np.array([[1, -1], [-1, 1]]), 2, 0).cycle() == [(0, 0), (1, 5), (0, 5), (1, 0)]
    for length in range(3, 9):
        ring = np.roll(np.eye(length), 1, axis=0)
        assert History(np.arange(length), ring - ring.T, 1, 0).cycle() == [(0, n) for n in range(length)]
        assert len(History(np.arange(length), np.eye(length) - ring, 2, 0).cycle()) == 2 * length
    run = evolve(blotto.toolbox(), 4, 10, 1)
    assert (run.sample(20), run.sample(3)) == (list(range(11)), [0, 5, 10])


class HigherReplies(Replies):
    def nudge(self, genome, side):
        return [min(genome[0] + 1, 30)]

    def fixed_opponents(self, side):
        return {"any": Mixture.of([[n] for n in range(31)])}


class Higher(Game):
    """The higher number wins: a game with real progress, and none of Blotto's shortcuts."""

    name = "higher"

    def __init__(self):
        super().__init__(Settings())
        self.payoffs.is_zero_sum = True
        self.replies = HigherReplies(self)

    def random_genome(self, side):
        return [int(np.random.randint(5))]

    def repair(self, genome):
        genome[0] = min(max(genome[0], 0), 30)

    def outcomes(self, groups, lineups, seed):
        lead = np.sign(groups[0][lineups[0], 0] - groups[1][lineups[1], 0])
        return np.column_stack([lead, -lead]).astype(float)


def test_the_measures_serve_another_game_and_see_its_progress():
    menu = Menu({"mate": Piece(lambda a, b: (a, b)), "mutate": Piece(lambda genome: ([genome[0] + 1],))})
    toolbox = assemble(Higher(), choose(menu, {}))
    run = evolve(toolbox, 20, 60, 1, out="run")
    assert run.logbook.select("mean") == [19] * 61
    assert (run.logbook[0]["exploitability"], run.logbook[-1]["exploitability"], run.logbook[-1]["exact"]) == (1, 0, 0)
    found = run.findings()
    assert (found["progress"], found["cycles"], found["exploitability"], found["exact"]) == (
        "improved",
        False,
        0,
        False,
    )


def test_the_verdict_on_the_default_run():
    run = evolve(blotto.toolbox(), seed=1)
    found = run.findings()
    assert (found["cycles"], found["exploitability"], found["exact"]) == (True, 1, True)
    assert run.verdict().endswith("evo-blotto evolve --algorithm nash-memory")
