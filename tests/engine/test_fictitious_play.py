"""The history of fictitious play."""

import numpy as np
import pytest

from evo_blotto.engine.fictitious_play import History
from evo_blotto.runs import upgrade


@pytest.mark.parametrize(("generations", "recent", "optimism"), [(20, 1, 150), (16_000, 4, 75), (64_000, 16, 37.5)])
def test_the_recent_winners_count_extra_in_training(generations, recent, optimism):
    history = History(np.array([[0]]), np.array([1e12]), np.zeros(1, int), generations - 20)
    for number in range(1, 21):
        history = history.joined(np.array([[number]]))
    weights = np.array([1e12, *range(generations - 19, generations + 1)])
    weights[-recent:] += optimism * generations
    assert history.opponents(100).probabilities == pytest.approx(weights / weights.sum(), rel=1e-9, abs=0)


@pytest.mark.parametrize(("version", "differs"), [("0.6.0", True), ("0.7.0", False)])
def test_only_an_earlier_releases_run_may_go_on_differently(version, differs):
    setup = {"registered": {}, "method": {"evaluation": "fictitious-play"}}
    assert upgrade.may_breed_otherwise(setup, version) == differs
    assert not upgrade.may_breed_otherwise(setup | {"method": {"evaluation": "round-robin"}}, version)
