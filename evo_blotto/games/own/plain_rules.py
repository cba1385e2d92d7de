"""These rules hold what is known of a game on a plain toolbox, mostly from a few test matches."""

from dataclasses import dataclass
from typing import Any

from evo_blotto.core.payoffs import Seats
from evo_blotto.games.own.seating import SEATS, usual_seats
from evo_blotto.settings import FLAG, Kind, Settings, real, setting, whole
from evo_blotto.wording import counted, listing


def _read_weights(sides: Any) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(map(float, weights)) for weights in sides)


def _read_opponents(sides: Any) -> list[dict[str, str]]:
    return [dict(named) for named in sides]


@dataclass(frozen=True)
class PlainRules(Settings):
    name: str = setting("a game of your own", "For the report.", Kind("text", str))
    weights: tuple[tuple[float, ...], ...] = setting(
        ((1,),), "Those of each population's fitness.", Kind("a list for each side", _read_weights)
    )
    zero_sum: bool = setting(True, "Whether play returns what the first wins.", FLAG)
    scale: float = setting(1, "About the largest payoff, as a power of ten.", real(1e-50, 1e50))
    luck: int = setting(
        0, "Matches a pairing and seat, where play draws random numbers.", whole(0, 10**6)
    )
    opponents: list[dict[str, str]] | None = setting(
        None, "The fixed opponents in each seat.", Kind("a dict for each side", _read_opponents)
    )
    evaluate_alone: bool | None = setting(None, "True if the toolbox has no play.", FLAG)
    seats: Seats | None = setting(None, "Unless it is a usual game for two.", SEATS)
    cooperative: bool | None = setting(None, "True if all share what play returns.", FLAG)

    @property
    def has_matches(self) -> bool:
        return not self.evaluate_alone

    @property
    def seating(self) -> Seats:
        return self.seats or usual_seats(self.sides)

    @property
    def sides(self) -> int:
        return len(self.weights)

    def __str__(self) -> str:
        if self.evaluate_alone:
            return "Fitness is what the script's evaluate gives."
        if self.cooperative or len(self.seating) > 2:
            return self._with_lineups()
        if self.zero_sum:
            sentences = ["The rules are a function that says what one player wins from the other."]
        else:
            sentences = ["The rules are a function that says what each player earns."]
        if self.sides == 1:
            sentences.append("Each pair plays from both seats.")
        else:
            sentences.append("Each side has its own seat.")
        if self.luck:
            times = counted(self.luck, "time")
            sentences.append(f"Luck plays a part, and a pair meets {times} in each seating.")
        return " ".join(sentences)

    def _with_lineups(self) -> str:
        players = len(self.seating)
        if self.cooperative:
            sentences = [f"The rules are a function that scores a team of {players}."]
        else:
            sentences = [f"The rules are a function that says what each of {players} earns."]
        if self.sides == 1:
            sentences.append("One population fills all the seats.")
        elif self.sides == players:
            sentences.append("Each side has its own seat.")
        else:
            counts = [self.seating.count(side) for side in range(self.sides)]
            sentences.append(f"The sides fill {listing(counts)} of the seats.")
        if self.luck:
            sentences.append(f"Luck plays a part, and a lineup plays {counted(self.luck, 'time')}.")
        return " ".join(sentences)
