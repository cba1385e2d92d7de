"""The history of fictitious play."""

import numpy as np
import pytest

from evo_blotto.engine.fictitious_play import OPTIMISM, RECENT, History
from evo_blotto.runs import upgrade


def test_the_recent_winners_count_extra_in_training():
    history = History(np.array([[0]]), np.array([10.0**6]), np.zeros(1, int), 0)
    for number in range(1, 21):
        history = history.joined(np.array([[number]]))
    weights = np.array([10**6, *range(1, 21)], float)
    weights[-RECENT:] += OPTIMISM * 20
    assert history.opponents(100).probabilities == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize(("version", "differs"), [("0.6.0", True), ("0.7.0", False)])
def test_only_an_earlier_releases_run_may_go_on_differently(version, differs):
    setup = {"registered": {}, "method": {"evaluation": "fictitious-play"}}
    assert upgrade.may_breed_otherwise(setup, version) == differs
    assert not upgrade.may_breed_otherwise(setup | {"method": {"evaluation": "round-robin"}}, version)
