"""These are the rule options of Pong, and the shape of the networks that play it."""

import re
from dataclasses import dataclass
from typing import Any

from evo_blotto.games.neural import DECIMALS
from evo_blotto.numerics.network import Network
from evo_blotto.settings import Kind, Settings, choice, real, setting, whole
from evo_blotto.wording import counted

INPUTS = 8


def _read_layers(value: Any) -> tuple[int, ...]:
    sizes = re.split(r"[-,\s]+", value.strip()) if isinstance(value, str) else value
    layers = tuple(whole(1, 64).read(size) for size in sizes)
    if not 2 <= len(layers) <= 8 or (layers[0], layers[-1]) != (INPUTS, 1):
        raise ValueError(value)
    return layers


@dataclass(frozen=True)
class Rules(Settings):
    points: int = setting(11, "The points that win a match.", whole(1, 100))
    rallies: int = setting(60, "The rallies after which a match stops.", whole(1, 200))
    rally_ticks: int = setting(
        1200, "The ticks after which a rally is nobody's point.", whole(30, 6000)
    )
    bounce_noise: float = setting(
        1 / 3, "The standard deviation that a hit adds to the ball's speed.", real(0, 10)
    )
    layers: tuple[int, ...] = setting(
        "8-8-4-2-1",
        "The neurons in each layer.",
        Kind("2 to 8 sizes of at most 64, from 8 inputs to 1 output, as in 8-4-1", _read_layers),
    )
    activation: str = setting("clip", "What a neuron does to its sum.", choice(["clip", "tanh"]))
    bound: float = setting(
        8,
        "Weights stay within plus and minus this.",
        real(0.01, 1000, lambda bound: float(round(bound, DECIMALS))),
    )

    @property
    def network(self) -> Network:
        return Network(self.layers, self.activation)

    def __str__(self) -> str:
        points = counted(self.points, "point")
        rallies = counted(self.rallies, "rally", "rallies")
        shape = "-".join(map(str, self.layers))
        return (
            f"Pong to {points}, or at most {rallies} of {self.rally_ticks:,} ticks. "
            f"Networks are {shape} with {self.activation}, weights within ±{self.bound:g}."
        )
