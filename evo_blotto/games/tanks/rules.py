"""These are the measurements and rule options of tanks, and the shape of their networks."""

from dataclasses import dataclass, replace
from typing import Any

from evo_blotto.numerics.network import Network
from evo_blotto.settings import FLAG, Kind, Settings, real, setting, whole
from evo_blotto.wording import counted

HALF_WIDTH = 480.0
HALF_HEIGHT = 360.0
TANK_RADIUS = 10.0
BASE_RADIUS = 25.0
HEALTH = 100
#: A turret points in one of this many directions, counted counter-clockwise from east.
#: It turns by one a tick.
HEADINGS = 120
#: The cone of sight, in degrees.
CONE = 36
RANGE = 350.0
RELOAD = 10
#: By quarter of the range, nearest first.
TANK_DAMAGE = (25, 20, 15, 10)
BASE_DAMAGE = (5, 4, 3, 2)
TEAM = 4
INPUTS = 17
#: The further inputs of a tank with bearings.
BEARINGS = 2
MOST_HIDDEN = 32
#: The distance that a ray reports as 1.
RAY_UNIT = 500.0
#: Weights stay within plus and minus this.
BOUND = 1.0
COLOURS = ("blue", "red")
#: The value of `map` that asks for a new one each time.
NEW = "new"
USUAL_MAP = 4
LAST_MAP = 10**9


def _read_map(value: Any) -> int | str:
    return NEW if str(value).lower() == NEW else whole(0, LAST_MAP).read(value)


def _read_mountains(value: Any) -> int:
    count = whole(0, 10).read(value)
    if count % 2:
        raise ValueError(value)
    return count


@dataclass(frozen=True)
class Rules(Settings):
    map: int | str | None = setting(
        None,
        f"The map's seed: {USUAL_MAP} unless given, or new for roaming teams.",
        Kind(
            f"a whole number from 0 to {LAST_MAP:,}, or new for another map every time", _read_map
        ),
    )
    mountains: int = setting(
        6, "Mountains on the map.", Kind("an even number from 0 to 10", _read_mountains)
    )
    ticks: int = setting(700, "The ticks after which the healthier base wins.", whole(1, 5000))
    speed: float = setting(3, "Pixels that a tank drives in a tick.", real(0.1, 10))
    hidden: int = setting(
        12, "Hidden neurons in each of a tank's two networks.", whole(1, MOST_HIDDEN)
    )
    bearings: bool | None = setting(
        None,
        "Whether a tank senses to which side of its turret an enemy in sight is. "
        "Only sparring and self-play have that unless given.",
        FLAG,
    )

    @property
    def inputs(self) -> int:
        return INPUTS + BEARINGS if self.bearings else INPUTS

    @property
    def networks(self) -> list[Network]:
        """Return the movement net and the turret net."""
        return [Network([self.inputs, self.hidden, outputs], "clip") for outputs in (1, 3)]

    def on(self, map: int | str) -> "Rules":
        return replace(self, map=map)

    def __str__(self) -> str:
        if self.map == NEW:
            where = "ever new maps"
        elif self.map is None:
            where = f"map {USUAL_MAP}"
        else:
            where = f"map {self.map}"
        return (
            f"Four tanks and a base a team, on {where} with {self.mountains} mountains, "
            f"for at most {counted(self.ticks, 'tick')} at {self.speed:g} px a tick."
        )
