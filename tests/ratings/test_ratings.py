"""Elo, the maximum-entropy Nash mixture and the ecological rounds, on tables alone."""

from fractions import Fraction
from itertools import combinations, product

import numpy as np
import pytest
from scipy import optimize, special, stats

from evo_blotto.numerics.max_entropy import max_entropy_equilibrium
from evo_blotto.ratings.crosstable import Pairing, Results
from evo_blotto.ratings.ecology import ecology
from evo_blotto.ratings.ratings import elo, interval

CYCLE = np.array([[0, 1, -1], [-1, 0, 1], [1, -1, 0]], float)


def antisymmetric(upper):
    return np.triu(upper, 1) - np.triu(upper, 1).T


def degenerate_game(seed):
    """Few distinct payoffs, many ties, and some rows twice: such games have many equilibria."""
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 10)
    payoffs = antisymmetric(rng.integers(-2, 3, (size, size)) * (rng.random((size, size)) < rng.random()))
    rows = np.append(np.arange(size), rng.integers(size, size=rng.integers(4)))
    return payoffs[np.ix_(rows, rows)].astype(float)


def best_equilibrium_for(gains, payoffs):
    count = len(payoffs)
    return -optimize.linprog(-gains, payoffs, np.zeros(count), np.ones((1, count)), [1]).fun


def check_certificate(payoffs, mixture):
    """Entropy is concave, so an equilibrium is its top if no other equilibrium lies uphill."""
    assert mixture.sum() == pytest.approx(1)
    assert (payoffs @ mixture).max() < 1e-8
    assert best_equilibrium_for(1.0 * (mixture == 0), payoffs) < 1e-8
    slope = -np.log(np.where(mixture > 0, mixture, 1))
    assert best_equilibrium_for(slope, payoffs) - slope @ mixture < 1e-5


def test_no_equilibrium_has_more_entropy():
    for seed in range(80):
        payoffs = degenerate_game(seed)
        check_certificate(payoffs, max_entropy_equilibrium(payoffs))


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
@pytest.mark.parametrize(
    ("payoffs", "expected"),
    [
        # Example 1 of Balduzzi et al. 2018, without and with a copy.
        (4.6 * CYCLE, [1 / 3] * 3),
        (4.6 * CYCLE[np.ix_([0, 1, 2, 2], [0, 1, 2, 2])], [1 / 3, 1 / 3, 1 / 6, 1 / 6]),
        # In a cycle, each is played in proportion to the stake between the other two.
        (antisymmetric([[0, 1, -2], [0, 0, 3], [0, 0, 0]]), [3 / 6, 2 / 6, 1 / 6]),
        (antisymmetric([[0, 1e-6, -1], [0, 0, 1], [0, 0, 0]]), np.array([1, 1, 1e-6]) / (2 + 1e-6)),
        (np.zeros((4, 4)), [1 / 4] * 4),
        # The first two tie, and the third gains unless the first is played 3 times as often.
        (antisymmetric([[0, 0, 1], [0, 0, -3], [0, 0, 0]]), [3 / 4, 1 / 4, 0]),
        # Here the even split lies just on the edge of the equilibria.
        (antisymmetric([[0, 0, 1], [0, 0, -1], [0, 0, 0]]), [1 / 2, 1 / 2, 0]),
    ],
)
def test_known_mixtures(payoffs, expected, scale):
    assert max_entropy_equilibrium(scale * payoffs) == pytest.approx(expected, abs=2e-7)


def test_elo_gives_back_the_ratings_that_made_the_results():
    true = np.array([-150, -50, 0, 200])
    shares = 1 / (1 + 10 ** ((true - true[:, None]) / 400))
    assert elo(shares) == pytest.approx(true, abs=0.5)


def test_elo_is_the_top_of_the_likelihood():
    shares = 0.5 + antisymmetric(np.random.choice([-0.5, -0.2, 0, 0.4, 0.5], (7, 7)))
    wins = 1000 * shares + 0.5
    top = optimize.minimize(lambda x: -(wins * special.log_expit(x[:, None] - x)).sum() / 1000, np.zeros(7)).x
    assert elo(shares) == pytest.approx((top - top.mean()) * 400 / np.log(10), abs=0.05)


def test_clean_sweeps_have_finite_ratings():
    # 1,000 wins and a tie are odds of 2,001 to 1.
    assert np.ptp(elo(np.array([[0.5, 1], [0, 0.5]]))) == pytest.approx(400 * np.log10(2001))
    ladder = elo(0.5 + antisymmetric(np.full((200, 200), 0.5)))
    assert np.isfinite(ladder).all()
    assert (np.diff(ladder) < 0).all()


def zero_sum(earned):
    return np.array([earned, -earned])


def plausible_payoffs(earned):
    """These are the payoffs of a player that earned the same in both matches of each round."""
    results = Results(2, {(0, 1): Pairing.sampled(zero_sum(earned), zero_sum(earned))}, True)
    return [table.payoffs[0, 1] for table in results.plausible_tables(4000, np.random.default_rng(1))]


def test_an_exact_pairing_is_the_sum_over_every_two_matches():
    rng = np.random.default_rng(1)
    home, away = rng.integers(5, size=(2, 9)) / 10, rng.integers(5, size=(2, 6)) / 10
    home_chances, away_chances = rng.dirichlet(np.ones(9)), rng.dirichlet(np.ones(6))
    share = 0
    for i, j in product(range(9), range(6)):
        ours, theirs = (10 * (home[:, i] + away[:, j])).round()
        share += home_chances[i] * away_chances[j] * (1 + np.sign(ours - theirs)) / 2
    table = Results(2, {(0, 1): Pairing.exact(home, away, home_chances, away_chances)}, False).table()
    assert table.shares[0, 1] == pytest.approx(share)
    assert table.payoffs[1, 0] == pytest.approx((home[1] @ home_chances + away[1] @ away_chances) / 2)


@pytest.mark.slow
@pytest.mark.parametrize(("true", "rounds"), [([-150, -50, 0, 200], 100), ([-600, -200, 200, 600], 10)])
def test_elo_intervals_hold_the_true_ratings(true, rounds):
    rng = np.random.default_rng(1)
    held = []
    for _ in range(100):
        pairings = {}
        for i, j in combinations(range(4), 2):
            wins = rng.random((2, rounds)) < 1 / (1 + 10 ** ((true[j] - true[i]) / 400))
            pairings[i, j] = Pairing.sampled(*map(zero_sum, 2.0 * wins - 1))
        results = Results(4, pairings, True)
        found = elo(results.table().shares)
        low, high = interval(found, [elo(each.shares) for each in results.plausible_tables(100, rng)])
        assert ((low < found) & (found < high)).all()
        held.append((low <= true) & (true <= high))
    assert 0.92 <= np.mean(held) <= 0.99


@pytest.mark.parametrize("wins", [14, 20])
def test_wins_and_losses_get_jeffreys_interval(wins):
    payoffs = plausible_payoffs(np.repeat([1.0, -1.0], [wins, 20 - wins]))
    expected = 2 * stats.beta.ppf([0.025, 0.975], wins + 0.5, 20.5 - wins) - 1
    assert np.quantile(payoffs, [0.025, 0.975]) == pytest.approx(expected, abs=0.025)


def test_other_payoffs_get_students_interval():
    earned = np.random.normal(3, 2, 8)
    expected = stats.ttest_1samp(earned, 0).confidence_interval()
    assert np.quantile(plausible_payoffs(earned), [0.025, 0.975]) == pytest.approx(expected, abs=0.12)


def test_ecology_is_axelrods_rule():
    payoffs = [[600, 0, 600], [1000, 200, 204], [600, 199, 600]]
    shares = [Fraction(1, 3)] * 3
    for _ in range(6):
        offspring = [share * np.dot(row, shares) for share, row in zip(shares, payoffs)]
        shares = [each / sum(offspring) for each in offspring]
    assert ecology(np.array(payoffs), 6)[-1] == pytest.approx(list(map(float, shares)))
    assert ecology(np.array(payoffs) - 1000, 6)[-1] == pytest.approx(list(map(float, shares)))


@pytest.mark.parametrize("payoffs", [[[0, 0], [0, 0]], [[-1, -1], [-1, -1]], [[0, 1], [0, 0]], [[0, 0], [5, 0]]])
def test_ecology_survives_players_that_earn_nothing(payoffs):
    assert ecology(np.array(payoffs, float), 2000).sum(axis=1) == pytest.approx(1)
