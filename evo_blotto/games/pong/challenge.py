"""A person plays against a saved network. The page keeps the time, and asks for ticks."""

from collections import Counter
from typing import Any

import numpy as np

from evo_blotto.core import challenge
from evo_blotto.core.challenge import Message
from evo_blotto.core.notation import Player
from evo_blotto.games.pong import kernel
from evo_blotto.games.pong.match import Controller, OngoingMatch, State
from evo_blotto.games.pong.referee import Referee
from evo_blotto.settings import InputError, checked, real, whole

MOST_AT_ONCE = 60
HEIGHT = real(-float(kernel.HALF_WIDTH), float(kernel.HALF_WIDTH))


class Challenge(challenge.Challenge):
    template = "challenge-pong.html"
    actions = ("start", "advance")

    def __init__(
        self, opponent: list[Player], rules: dict[str, Any], rng: np.random.Generator
    ) -> None:
        self.referee = Referee(opponent, rules)
        self.opponent = self.referee.players[0]
        self.rng = rng
        #: The height to which the person wants the paddle moved.
        self.goal: float | None = None
        #: How many matches were won (1), tied (0) and lost (-1).
        self.results: Counter[int] = Counter()
        #: Of the present match. A tab that names another has been overtaken.
        self.number = 0
        self.match = self._new_match()
        self.match.tick()  # Nobody plays this one. It loads the kernel, before the clock runs.

    def _new_match(self) -> OngoingMatch:
        (weights,) = self.opponent.draw(1, self.rng)
        network = Controller(weights, self.referee.game.shapes[0])
        return OngoingMatch(self, network, self.referee.rules, int(self.rng.integers(2**62)))

    def tick(self, state: State) -> float:
        """Move the person's paddle to its goal, as fast as the rules let any paddle go."""
        return 0 if self.goal is None else self.goal - state.y

    def scene(self) -> Message:
        court = [kernel.HALF_LENGTH, kernel.HALF_WIDTH, kernel.HALF_PADDLE]
        return {
            "opponent": self.opponent.label,
            "about": self.referee.describe(),
            "court": [float(half) for half in court],
            "record": self._record(),
        }

    def _record(self) -> str:
        results = self.results
        return f"Matches: {results[1]:,} won, {results[0]:,} tied, {results[-1]:,} lost"

    def start(self, _: Message) -> Message:
        self.match = self._new_match()
        self.number += 1
        return {"match": self.number}

    def advance(self, request: Message) -> Message:
        """Play some ticks, but none past the end of a rally."""
        ticks = checked("ticks", request.get("ticks"), whole(1, MOST_AT_ONCE))
        goal = request.get("goal")
        self.goal = None if goal is None else checked("goal", goal, HEIGHT)
        match = self.match
        if not self.number or request.get("match") != self.number or not match.going:
            raise InputError("this match is over, or another tab has started a new one")

        rallies = len(match.rallies)
        frames: list[list[float]] = []
        while len(frames) < ticks and len(match.rallies) == rallies:
            frames.append(match.tick())
        if len(match.rallies) == rallies:
            return {"frames": frames}
        ours, theirs = match.rallies[-1].score
        if not match.going:
            self.results[int(np.sign(ours - theirs))] += 1
        ending = {"score": [ours, theirs], "is_over": not match.going, "record": self._record()}
        return {"frames": frames, "ending": ending}
