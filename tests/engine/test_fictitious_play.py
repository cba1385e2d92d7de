"""The history of fictitious play."""

import numpy as np
import pytest

from evo_blotto.engine.fictitious_play import History


@pytest.mark.parametrize(("strategies", "recent", "optimism"), [(30, 1, 150), (14_100, 4, 75)])
def test_the_recent_winners_count_extra_in_training(strategies, recent, optimism):
    history = History(np.arange(strategies)[:, None], np.full(strategies, 1e4), np.zeros(1, int), 0)
    for number in range(20):
        history = history.joined(np.array([[number]]))
    weights = np.full(strategies, 1e4)
    weights[:20] += range(1, 21)
    weights[20 - recent : 20] += optimism * 20
    assert history.opponents(10**6).probabilities == pytest.approx(weights / weights.sum(), rel=1e-9, abs=0)
