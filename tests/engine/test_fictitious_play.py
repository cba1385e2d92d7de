"""Fictitious play late in a long run."""

import numpy as np
import pytest

from evo_blotto import evolve
from evo_blotto.engine import fictitious_play
from evo_blotto.engine.fictitious_play import LATE, History
from evo_blotto.games import blotto
from evo_blotto.runs import upgrade


def test_the_recent_winners_count_extra_in_training():
    history = History(np.array([[0]]), np.array([10.0**6]), np.zeros(1, int), 0)
    for number in range(1, 21):
        history = history.joined(np.array([[number]]), recent=LATE.recent)
    weights = np.array([10**6, *range(1, 21)], float)
    weights[5:] += 40 * 20
    assert history.opponents(100, LATE).probabilities == pytest.approx(weights / weights.sum())


def test_a_run_changes_only_once_it_is_long_and_goes_on_as_an_unbroken_one(monkeypatch):
    def champions(generations, **more):
        toolbox = blotto.toolbox(algorithm="fictitious-play")
        return evolve(toolbox, 20, generations, 1, effort=0, report=False, **more).champions

    usual = champions(40)
    monkeypatch.setattr(fictitious_play, "LATE_FROM", 10)
    late = champions(40)
    assert late[:10] == usual[:10]
    assert late != usual
    champions(20, out="run")
    assert champions(40, out="run") == late


@pytest.mark.parametrize(("version", "generations", "differs"), [("0.4.0", 16_000, 0), ("0.5.0", 20_000, 1)])
def test_only_an_earlier_releases_long_run_may_go_on_differently(version, generations, differs):
    setup = {"game": "blotto", "method": {"evaluation": "fictitious-play", "winners": 1}}
    assert upgrade.may_breed_otherwise(setup, version, generations) == differs
    assert not upgrade.may_breed_otherwise(setup, "0.6.0", generations)
