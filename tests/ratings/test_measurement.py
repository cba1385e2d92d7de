import numpy as np
import pytest
from scipy import stats

from evo_blotto.ratings.significance import Measurement


@pytest.mark.parametrize("seed", range(5))
def test_a_lead_is_judged_as_by_welchs_test(seed):
    generator = np.random.default_rng(seed)
    first, second = generator.normal(1, 2, 7), generator.normal(0, 0.5, 19)
    expected = stats.ttest_ind(first, second, equal_var=False)
    lead = Measurement.mean_of(first).minus(Measurement.mean_of(second))
    assert lead.p_value() == pytest.approx(expected.pvalue)
    assert lead.value + lead.margin_of_error() == pytest.approx(expected.confidence_interval().high)


def test_exact_figures_differ_by_anything_but_rounding():
    assert Measurement(0.31).is_ahead_of(Measurement(0.3))
    assert not Measurement(0.1 + 0.2).is_ahead_of(Measurement(0.3))
    assert not Measurement.mean_of(np.array([5.0])).is_ahead_of()


def test_a_figure_says_what_it_is():
    assert f"{Measurement(0.5)}" == "0.5"
    assert f"{Measurement(0.5, 0.1):.2f}" == "0.50 ± 0.20"
    assert f"{Measurement(0.5, is_lower_bound=True)}" == "at least 0.5"
