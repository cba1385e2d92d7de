"""A tournament of a game for many, or of one in which all cooperate: every lineup is played."""

from collections.abc import Callable
from typing import Any

import numpy as np

from evo_blotto.numerics.arrays import Array, Lineups
from evo_blotto.ratings.lineups import Profiles, count_profiles
from evo_blotto.settings import InputError
from evo_blotto.versus.roster import Roster

MOST_LINEUPS = 100_000
#: The work for alpha-rank grows with the cube of the profiles. Its intervals repeat that work.
MOST_PROFILES = 2000
MOST_WITH_INTERVALS = 300
DRAWS = 200
#: The matches of a lineup where luck plays a part. A large field gets fewer, down to the least.
USUAL_MATCHES = 1000
LEAST_MATCHES = 10
MATCHES_AT_ONCE = 100_000
MOST_PREVAILING = 10
#: A profile with less of the time is not listed.
LEAST_SHARE = 0.001


def rated(
    roster: Roster, matches: int | None, seed: int, watch: Callable[[int, int, str], None]
) -> dict[str, Any]:
    """The fields of `LineupStandings` that come from playing."""
    game = roster.game
    players = len(roster.sides)
    _check_size(game.seats, players)
    profiles = Profiles(game.seats, players)
    count = profiles.lineups.shape[1]
    if not game.has_luck:
        matches = 1
    elif matches is None:
        matches = max(LEAST_MATCHES, min(USUAL_MATCHES, 10 * roster.most_listed // count))
    roster.check_size(count * matches)

    rng = np.random.default_rng(seed)
    earned, errors = _played(roster, profiles.lineups, matches, rng, watch)
    payoffs = profiles.payoffs(earned)
    shares = profiles.alpha_rank(payoffs)
    figures = {"alpha_rank": profiles.by_player(shares), "mean_score": profiles.mean_scores(earned)}
    prevailing = []
    for profile in np.argsort(-shares, kind="stable")[:MOST_PREVAILING]:
        lineup = profiles.examples[:, profile]
        by_seat = payoffs[np.ravel_multi_index(tuple(lineup), profiles.shape)]
        if shares[profile] >= LEAST_SHARE:
            prevailing.append((float(shares[profile]), lineup.tolist(), by_seat.tolist()))
    return {
        "payoffs": earned.reshape(*profiles.shape, -1),
        "figures": figures,
        "intervals": _intervals(profiles, figures, earned, errors, rng) if game.has_luck else {},
        "prevailing": prevailing,
        "matches": matches if game.has_luck else None,
        "seed": seed if game.has_luck else None,
    }


def _check_size(seats: tuple[int, ...], players: int) -> None:
    def fits(count: int) -> bool:
        return count ** len(seats) <= MOST_LINEUPS and count_profiles(seats, count) <= MOST_PROFILES

    if not fits(players):
        most = max(filter(fits, range(1, players)))
        limit = f"at most {most} players, not {players}" if most > 1 else "no field at all"
        raise InputError(
            f"a tournament plays every lineup, so with these {len(seats)} seats it takes {limit}"
        )


def _genomes_by_seat(roster: Roster) -> list[Array]:
    """For each seat an array, with a row for each player."""
    groups = []
    for players in zip(*roster.sides):
        genomes = []
        for player in players:
            assert player.mixture
            if len(player.mixture.genomes) > 1:
                raise InputError(f"{player.label} is a mixture, which needs a game for two")
            genomes.append(player.mixture.genomes[0])
        groups.append(np.array(genomes))
    return groups


def _played(
    roster: Roster,
    lineups: Lineups,
    matches: int,
    rng: np.random.Generator,
    watch: Callable[[int, int, str], None],
) -> tuple[Array, Array]:
    """By lineup, the mean of what each seat earns, and the covariance of those means."""
    groups = _genomes_by_seat(roster)
    seats, count = lineups.shape
    totals = np.zeros((count, seats))
    products = np.zeros((count, seats, seats))
    first = np.zeros((count, seats))  # Sums are taken from a lineup's first result, for precision.
    for start in range(0, count * matches, MATCHES_AT_ONCE):
        numbers = np.arange(start, min(start + MATCHES_AT_ONCE, count * matches))
        which = numbers // matches
        earned = roster.game.outcomes(groups, lineups[:, which], int(rng.integers(2**62)))
        is_first = numbers % matches == 0
        first[which[is_first]] = earned[is_first]
        if matches > 1:
            apart = earned - first[which]
            np.add.at(totals, which, apart)
            np.add.at(products, which, apart[:, :, None] * apart[:, None, :])
        watch(int(which[-1]) + 1, count, f"{which[-1] + 1:,} of {count:,} lineups")
    means = totals / matches
    spread = products / matches - means[:, :, None] * means[:, None, :]
    return first + means, spread / max(1, matches - 1)


def _intervals(
    profiles: Profiles,
    figures: dict[str, Array],
    earned: Array,
    covariances: Array,
    rng: np.random.Generator,
) -> dict[str, tuple[Array, Array]]:
    """The middle 95% of the ratings of tables that endless matches might give."""
    variances, axes = np.linalg.eigh(covariances)
    standard_errors = np.sqrt(variances.clip(min=0))
    draws: dict[str, list[Array]] = {"mean_score": []}
    for _ in range(DRAWS):
        plausible = earned + np.einsum("lij,lj->li", axes, rng.normal(0, standard_errors))
        draws["mean_score"].append(profiles.mean_scores(plausible))
        if profiles.examples.shape[1] <= MOST_WITH_INTERVALS:
            shares = profiles.alpha_rank(profiles.payoffs(plausible))
            draws.setdefault("alpha_rank", []).append(profiles.by_player(shares))
    intervals = {}
    for figure, values in draws.items():
        low, high = np.quantile(values, [0.025, 0.975], axis=0)
        intervals[figure] = np.minimum(low, figures[figure]), np.maximum(high, figures[figure])
    return intervals
