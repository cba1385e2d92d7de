"""A tournament of a game for many, or of one in which all cooperate: every lineup is played."""

from itertools import islice
from typing import Any

import numpy as np

from evo_blotto.numerics.arrays import Array, Lineups
from evo_blotto.ratings.crosstable import sampling_errors
from evo_blotto.ratings.lineups import LineupRatings, Profiles, count_profiles
from evo_blotto.settings import InputError
from evo_blotto.versus.roster import Roster, Watch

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


def rated(roster: Roster, matches: int | None, seed: int, watch: Watch) -> dict[str, Any]:
    """Return the fields of `LineupStandings` that come from playing."""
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
    earned, covariances = _played(roster, profiles.lineups, matches, rng, watch)
    payoffs = profiles.payoffs(earned)
    shares = profiles.alpha_rank(payoffs)
    draws = []
    if game.has_luck:
        for errors in islice(sampling_errors(covariances, matches, rng), DRAWS):
            draws.append(_plausible_ratings(profiles, earned + errors))
    prevailing = []
    for profile in np.argsort(-shares, kind="stable")[:MOST_PREVAILING]:
        lineup = profiles.examples[:, profile]
        by_seat = payoffs[np.ravel_multi_index(tuple(lineup), profiles.shape)]
        if shares[profile] >= LEAST_SHARE:
            prevailing.append((float(shares[profile]), lineup.tolist(), by_seat.tolist()))
    return {
        "payoffs": earned.reshape(*profiles.shape, -1),
        "ratings": LineupRatings(profiles.by_player(shares), profiles.mean_scores(earned)),
        "rated_by": LineupRatings._fields,
        "draws": draws,
        "seats": game.seats,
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
    """Return an array for each seat, with a row for each player."""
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
    roster: Roster, lineups: Lineups, matches: int, rng: np.random.Generator, watch: Watch
) -> tuple[Array, Array]:
    """Return, by lineup, the mean and the covariance of what the seats earn in a match."""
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
    return first + means, spread * matches / max(1, matches - 1)


def _plausible_ratings(profiles: Profiles, earned: Array) -> LineupRatings:
    """Rate a plausible table. The alpha-ranks are NaN where they would take too long."""
    alpha_ranks = np.full(profiles.players, np.nan)
    if profiles.examples.shape[1] <= MOST_WITH_INTERVALS:
        alpha_ranks = profiles.by_player(profiles.alpha_rank(profiles.payoffs(earned)))
    return LineupRatings(alpha_ranks, profiles.mean_scores(earned))
