"""The textbook's dilemma: strategies under noise, exact payoffs, and the mean without the twin."""

from itertools import product

import numpy as np
import pytest
from dilemma_serving import serving

import dilemma_oracle as oracle
from evo_blotto import InputError, evolve, tournament
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.genome import start_of, states
from evo_blotto.games.dilemma.strategies import BY_NAME, show
from evo_blotto.games.dilemma.textbook import TEXTBOOK

OPPOSITE = {"C": "D", "D": "C"}


def by_definition_tester(mine, theirs):
    if not mine:
        return "D"
    if "D" in theirs[:-1]:
        return theirs[-1]
    return "C" if theirs[-1] == "D" or len(mine) < 3 else OPPOSITE[mine[-1]]


def by_definition_slow(mine, theirs):
    if len(mine) < 2:
        return "C"
    return theirs[-1] if theirs[-1] == theirs[-2] else mine[-1]


DEFINITIONS = oracle.STRATEGIES | {
    "tester": by_definition_tester,
    "slow-tit-for-two-tats": by_definition_slow,
    "win-shift-lose-stay": lambda mine, theirs: "D" if mine[-1:] == theirs[-1:] else "C",
}


@pytest.mark.parametrize("name", DEFINITIONS)
def test_a_strategy_follows_its_definition_whatever_has_slipped(name):
    machine = (BY_NAME | TEXTBOOK)[name]
    rows = states(machine)
    for outcomes in product(range(4), repeat=5):
        state = rows[start_of(machine)]
        mine = theirs = ""
        for outcome in outcomes:
            mine += "CD"[outcome // 2]
            theirs += "CD"[outcome % 2]
            state = rows[state.successors[outcome]]
            assert "CD"[state.move] == DEFINITIONS[name](mine, theirs)


def test_win_stay_lose_shift_under_noise_has_the_known_scores(cli):
    pair = [BY_NAME["win-stay-lose-shift"]], [BY_NAME["tit-for-two-tats"]]
    exact = 200 * expected_payouts(dilemma.Rules(games=200, noise=0.05), *pair)[0, 0]
    assert exact == pytest.approx([563.8, 407.7], abs=0.05)
    line = "play dilemma win-stay-lose-shift tit-for-two-tats --noise 0.05 --games 200 --matches 20000 --seed 1 --json"
    assert [cli(line)[key] for key in ("first_score", "second_score")] == pytest.approx(exact, abs=2)


def test_a_machine_that_ignores_its_own_slips_has_the_name_only_without_noise():
    deaf = (0, 0, 0, 1, 1, 1, 0)
    assert (show(deaf), show(deaf, noise=0.05)) == ("win-stay-lose-shift", "0:C→0/1 1:D→1/0")


def cooperators(**payoffs):
    toolbox = dilemma.toolbox(dilemma.Rules(preset="nowak-may", side=30, **payoffs))
    return evolve(toolbox, generations=25, seed=1).logbook.select("cooperator")


def test_a_payoff_of_five_thirds_keeps_its_ties():
    whole = cooperators(reward=3, temptation=5)
    assert cooperators(temptation="5/3") == cooperators(temptation=5 / 3) == whole
    assert cooperators(reward="3/7", temptation="5/7") == whole
    assert cooperators(temptation=1.666667) != whole
    with pytest.raises(InputError, match="denominator"):
        dilemma.Rules(reward="1/9973", temptation="1/9967", sucker="1/9949", punishment=1000)


def test_the_live_page_keeps_them_too(page):
    grids = []
    for reward, temptation in (("3", "5"), ("1", "5/3")):
        with serving({"preset": "nowak-may", "side": 30}) as server:
            page.goto(server.url)
            for name, typed in (("reward", reward), ("temptation", temptation)):
                page.fill(f"#control-{name}", typed)
                page.keyboard.press("Enter")
                page.evaluate("async () => { while (waiting) await queue; }")
            for _ in range(25):
                server.show.step()
            grids.append(server.show.history.grid.strategies)
    assert np.array_equal(*grids)


def test_without_the_twin_the_last_can_be_first(cli):
    line = "tournament dilemma cooperator defector --games 10 --temptation 3.5 --json"
    with_twin, without = cli(line), cli(line, "--no-self-play")
    assert [(each["mean_score"], each["rank"]) for each in with_twin["players"]] == [(15, 2), (22.5, 1)]
    assert [each["mean_score"] for each in without["players"]] == [0, 35]
    players = ["tit-for-tat", "defector"]
    assert (tournament("dilemma", players).ranks, tournament("dilemma", players, self_play=False).ranks) == (
        [1, 2],
        [2, 1],
    )
    copies = tournament("dilemma", ["cooperator", "cooperator", "defector"], games=10, self_play=False)
    assert copies.ratings.mean_score.tolist() == [15, 15, 50]
