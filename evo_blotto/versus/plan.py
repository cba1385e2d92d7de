"""The settings that every tournament has, whatever its game."""

from dataclasses import dataclass

from evo_blotto import games
from evo_blotto.settings import FLAG, SEED, Settings, setting, whole

MOST_PLAYERS = 200
#: This limit is for all pairs together.
MOST_MATCHES = 10**9


def match_rules(game: str) -> type[Settings]:
    """Return a game's rules, with any that only `play` and `tournament` take."""
    package = games.package(game)
    return getattr(package, "MatchRules", package.Rules)


@dataclass(frozen=True)
class TournamentPlan(Settings):
    matches: int | None = setting(
        None,
        "Matches for each pair where luck plays a part; as suits the game unless given.",
        whole(10, 10**7),
    )
    seed: int | None = setting(None, "Drawn at random unless given.", SEED)
    self_play: bool = setting(True, "Count a player's twin in its mean score.", FLAG)
    ecology: int | None = setting(
        None,
        "Go on for this many generations, in which players multiply by what they earn.",
        whole(1, 10_000),
    )
