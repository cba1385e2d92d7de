"""A person fights wars against a saved allocation or mixture."""

from collections import Counter, deque
from typing import Any

import numpy as np

from evo_blotto.core import challenge
from evo_blotto.core.challenge import Message
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Player
from evo_blotto.core.referee import Story
from evo_blotto.core.seeds import seeded
from evo_blotto.games.blotto.game import Blotto, ShuffledBlotto, can_shuffle
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.referee import Referee
from evo_blotto.games.blotto.replies.allocations import over_a_cap
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, checked, plainly, whole
from evo_blotto.wording import counted, signed

#: The ranges of luck come from this many imagined series.
SERIES = 20_000
#: Sums of fractions that differ by less than this are equal.
ROUNDING = 1e-9
#: The wars of one click, and those that the page lists.
MOST_AT_ONCE = 100
LISTED = 10
#: What random soldiers earn is estimated from this many battles, and never more wars.
SAMPLED_BATTLES = 400_000
SAMPLED_WARS = 20_000


class Tally:
    def __init__(
        self, at_random: Array, is_even: bool, is_mixed: bool, rng: np.random.Generator
    ) -> None:
        """`at_random` has the payoffs of random allocations against this opponent."""
        self.at_random = at_random
        #: Whether both sides have as many soldiers.
        self.is_even = is_even
        #: Whether the opponent draws its allocation. Otherwise a war has no luck in it.
        self.is_mixed = is_mixed
        self.rng = rng
        self.last_payoff = 0.0
        #: How many wars were won (1), tied (0) and lost (-1).
        self.results: Counter[int] = Counter()
        self.total = 0.0
        #: The total that the person's allocations earn on average over the opponent's draws.
        self.expected = 0.0
        #: Each imagined series' total: if a coin chose each war's winner, and for random soldiers.
        self.tossed = np.zeros(SERIES)
        self.scattered = np.zeros(SERIES)

    def add(self, payoff: float, expected: float) -> None:
        self.results[int(np.sign(payoff))] += 1
        self.last_payoff = payoff
        self.total += payoff
        self.expected += expected
        self.tossed += self.rng.choice([payoff, -payoff], SERIES)
        self.scattered += self.rng.choice(self.at_random, SERIES)

    @property
    def coin_range(self) -> float:
        """In 19 series of 20, the coin's total is no further from 0 than this."""
        return float(np.quantile(abs(self.tossed), 0.95, method="inverted_cdf"))

    @property
    def random_range(self) -> list[float]:
        return np.quantile(self.scattered, [0.025, 0.975], method="inverted_cdf").tolist()

    def rows(self) -> list[tuple[str, str]]:
        if not self.results:
            return []
        rows = [("Your total payoff", payoff_text(self.total))]
        if self.is_mixed:
            rows.append(("The same soldiers, averaged over its draws", payoff_text(self.expected)))
        if self.is_mixed and self.is_even:
            spread = _span(-self.coin_range, self.coin_range)
            rows.append(("Luck alone: a coin picks each winner", spread))
        rows.append(("Luck alone: your soldiers go at random", _span(*self.random_range)))
        return rows

    def verdict(self) -> str:
        if not self.results:
            return ""
        if not self.is_mixed:
            result = {1: "wins", 0: "ties", -1: "loses"}[int(np.sign(self.last_payoff))]
            return f"The opponent never varies, so this always {result}."
        if self.is_even:
            if abs(self.total) <= self.coin_range + ROUNDING:
                return "Neither side leads by more than luck."
            leader = "You lead" if self.total > 0 else "The opponent leads"
            return f"{leader} by more than luck usually gives."
        low, high = self.random_range
        if low - ROUNDING <= self.total <= high + ROUNDING:
            return "Soldiers placed at random could have this total too."
        how = "better" if self.total > high else "worse"
        return f"You do {how} than soldiers placed at random usually do."


def payoff_text(payoff: float) -> str:
    is_whole = abs(payoff - round(payoff)) < ROUNDING
    return signed(payoff, ",.0f" if is_whole else ",.2f")


def _span(low: float, high: float) -> str:
    return f"{payoff_text(low)} to {payoff_text(high)}"


class Challenge(challenge.Challenge):
    template = "challenge-blotto.html"
    actions = ("fight", "reply", "scatter", "restart", "swap")

    def __init__(
        self, opponent: list[Player], rules: dict[str, Any], rng: np.random.Generator
    ) -> None:
        self.referee = Referee(opponent, rules)
        self.rules = self.referee.rules
        if opponent[0].shuffled and not can_shuffle(self.rules):
            raise InputError(
                f"{opponent[0].label} plays its allocations in a random order, "
                "and under these rules the order matters"
            )
        self.game = ShuffledBlotto(self.rules) if opponent[0].shuffled else Blotto(self.rules)
        # Apart, so that a seed gives the opponent the same draws whatever else is clicked.
        self.draws, self.rng = rng.spawn(2)
        self._sit(side=self.game.sides - 1)

    def _sit(self, side: int) -> None:
        """The person takes that side. A run's own result is the first side's."""
        opponent = self.referee.players[self.game.rival(side)]
        count = min(SAMPLED_WARS, SAMPLED_BATTLES // self.rules.battles)
        scattered = self._random_allocations(side, count)
        self.at_random = wars.paired(self.rules, scattered, opponent.draw(count, self.rng))
        self.side = side
        self.opponent = opponent
        self._clear()

    def _clear(self) -> None:
        self.tally = Tally(self.at_random, self.game.sides == 1, self.is_mixed, self.rng)
        self.latest: deque[list[str]] = deque(maxlen=LISTED)
        self.war: Message | None = None

    def _random_allocations(self, side: int, count: int) -> Array:
        with seeded("challenge", int(self.rng.integers(2**62))):
            return np.array([self.game.random_genome(side) for _ in range(count)])

    @property
    def mixture(self) -> Mixture:
        assert self.opponent.mixture
        return self.opponent.mixture.support()

    @property
    def is_mixed(self) -> bool:
        return len(self.mixture.genomes) > 1 or self.opponent.shuffled

    def scene(self) -> Message:
        """It holds no allocation of the opponent's but those that have been played."""
        rules = self.rules
        soldiers = rules.budgets[self.side]
        is_weighted = max(rules.worth) > 1 and not rules.own
        results = self.tally.results
        return {
            "opponent": self.opponent.label,
            "about": f"{rules} {self._about_the_sides()}",
            "side": self.side,
            "can_swap": self.game.sides == 2,
            "soldiers": soldiers,
            "most": [min(most, soldiers) for most in rules.most_troops],
            "worth": [str(plainly(each)) for each in rules.typed_weights] if is_weighted else None,
            "war": self.war,
            "score": f"{results[1]:,} won, {results[0]:,} tied, {results[-1]:,} lost",
            "luck": self.tally.rows(),
            "verdict": self.tally.verdict(),
            "latest": list(self.latest),
        }

    def _about_the_sides(self) -> str:
        yours = f"You have {counted(self.rules.budgets[self.side], 'soldier')}."
        if not self.is_mixed:
            return f"{yours} The opponent plays the same allocation in every war."
        how = f"draws from {counted(len(self.mixture.genomes), 'allocation')}"
        if self.opponent.shuffled:
            how += " and shuffles the battles"
        return f"{yours} For each war the opponent {how}, without seeing yours."

    def fight(self, request: Message) -> Message:
        mine = self._checked(request.get("allocation"))
        count = checked("wars", request.get("wars", 1), whole(1, MOST_AT_ONCE))
        theirs = self.opponent.draw(count, self.draws)
        payoffs = wars.paired(self.rules, np.tile(mine, (count, 1)), theirs).tolist()
        expected = float(self.game.payoffs.expected(self.side, mine[None], self.mixture)[0])
        # A war is the same from either seat, so the person is always told as the first.
        story = self.referee.tell(mine, theirs[-1], seed=0)

        show = self.game.view.show
        for allocation, payoff in zip(theirs.tolist(), payoffs):
            self.tally.add(payoff, expected)
            number = f"{self.tally.results.total():,}"
            sent = [show(mine.tolist(), self.side), show(allocation, self.game.rival(self.side))]
            self.latest.appendleft([number, *sent, payoff_text(payoff)])
        self.war = self._told(story) | {"sent": [mine.tolist(), theirs[-1].tolist()]}
        return self.scene()

    def _checked(self, typed: Any) -> Array:
        battles = self.rules.battles
        soldiers = self.rules.budgets[self.side]
        if not isinstance(typed, list) or len(typed) != battles:
            raise InputError(f"an allocation needs {counted(battles, 'number')}, one a battle")
        allocation = [
            checked(f"the soldiers in battle {battle}", troops, whole(0, soldiers))
            for battle, troops in enumerate(typed, 1)
        ]
        fault = over_a_cap(allocation, self.rules.caps)
        if fault:
            raise InputError(f"you have {fault}")
        if sum(allocation) != soldiers:
            raise InputError(f"you have placed {sum(allocation):,} of your {soldiers:,} soldiers")
        return np.array(allocation)

    def _told(self, story: Story) -> Message:
        outcome = dict(zip(self.referee.keys, story.outcome.tolist()))
        result = {1: "you win", 0: "a tie", -1: "you lose"}[int(np.sign(outcome["payoff"]))]
        score = f"{outcome['first_score']:z.12g} to {outcome['second_score']:z.12g}"
        return {
            "columns": [_to_the_person(column) for column in story.columns],
            "rows": [[_to_the_person(cell) for cell in row] for row in story.rows],
            "ending": f"War {self.tally.results.total():,}: {result}, {score}.",
        }

    def reply(self, _: Message) -> Message:
        reply = self.game.replies.best_reply(self.side, self.mixture, seed=0, effort=1)
        name = "The best reply" if reply.exact else "The best reply that a search found"
        earned = signed(reply.payoff, ".3g" if abs(reply.payoff) > 1e-6 else ".0f")
        text = f"{name} is now in place. It earns {earned} a war"
        if self.is_mixed:
            text += " on average"
        if not reply.exact:
            text += ", and a better one may exist"
        elif self.game.sides == 1 and reply.payoff <= 1e-6:
            text += ", so nothing beats this opponent in the long run"
        return {"allocation": reply.genome, "text": f"{text}."}

    def scatter(self, _: Message) -> Message:
        return {"allocation": self._random_allocations(self.side, 1)[0].tolist(), "text": ""}

    def restart(self, _: Message) -> Message:
        self._clear()
        return self.scene()

    def swap(self, _: Message) -> Message:
        self._sit(self.game.rival(self.side))
        return self.scene()


def _to_the_person(cell: str) -> str:
    return cell.replace("first", "you").replace("second", "opponent").replace("its run", "a run")
