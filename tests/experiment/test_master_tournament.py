from functools import partial
from pathlib import Path

import numpy as np
import pytest
from plain_games import bits

from evo_blotto import InputError
from evo_blotto.experiment import Lab
from evo_blotto.games import blotto, dilemma
from evo_blotto.report.study.master_tournament import master_curves

PLAN = {"size": 6, "effort": 0, "report": False}


def test_each_champion_gets_its_mean_payoff_against_those_of_the_other_runs():
    lab = Lab("masters", "Masters", Path("out"), 3, {})
    results = lab.run({"evolving": partial(bits, length=30)}, generations=18, **PLAN)
    results |= lab.run({"still": partial(bits, length=30)}, generations=18, cxpb=0, mutpb=0, **PLAN)
    scores = lab.master_tournament(results)

    ones = np.array([[sum(each.strategy) for each in run.champions[::2]] for runs in results.values() for run in runs])
    expected = np.array([row - np.delete(ones, run, axis=0).mean() for run, row in enumerate(ones)])
    curves = [curve for of_a_variant in master_curves(results, 0).values() for curve in of_a_variant]
    assert [payoffs for _, payoffs in curves] == pytest.approx(expected)
    assert [*scores["evolving"], *scores["still"]] == pytest.approx(expected[:, -1])
    evolving, _ = lab.write_up().figure().axes[0].get_lines()
    assert evolving.get_xydata() == pytest.approx(np.column_stack([range(0, 19, 2), expected[:3].mean(axis=0)]))


def test_a_grid_is_refused():
    lab = Lab("masters", "Masters", Path("out"), 2, {})
    with pytest.raises(InputError, match="a grid"):
        lab.master_tournament(lab.run({"grid": dilemma.toolbox}, generations=1, report=False))


def test_runs_under_other_rules_are_refused():
    lab = Lab("masters", "Masters", Path("out"), 1, {})
    variants = {str(soldiers): partial(blotto.toolbox, blotto.Rules(soldiers)) for soldiers in (10, 20)}
    with pytest.raises(InputError, match="same rules"):
        lab.master_tournament(lab.run(variants, generations=1, **PLAN))
