"""One game, filmed tick by tick, as moving shapes."""

from typing import NamedTuple

import numpy as np

from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks import rules as r
from evo_blotto.games.tanks import terrain
from evo_blotto.games.tanks.match import BASES, TANKS, play, starts
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.replay import Outline, Replay, Sprite, box

PAINTS, ROCK, WRECK, FIRE, WHITE = (
    ("#56B4E9", "#F0683C"),
    "#77705f",
    "#454b52",
    "#F0E442",
    "#ffffff",
)
DEGREES = 360 / r.HEADINGS
#: The ticks for which a shot stays in the picture.
AFTERGLOW = 5

#: A sprite and its pose at each tick.
Actor = tuple[Sprite, Array]


class Take(NamedTuple):
    rocks: Array
    #: frames[tick, body], in the kernel's columns. Tick 0 is the start.
    frames: Array
    ending: int
    winner: int

    def result(self) -> str:
        ours, theirs = r.COLOURS[:: self.winner or 1]
        how = {
            k.BOTH_BASES: "both bases are destroyed",
            k.ONE_BASE: f"the {theirs} base is destroyed",
            k.BOTH_TEAMS: "no tank is left",
            k.ONE_TEAM: f"{theirs} has no tank left",
            k.TIME: "time is up",
        }[self.ending]
        if self.ending in (k.BOTH_TEAMS, k.TIME):
            how += (
                ", and its base is the healthier"
                if self.winner
                else ", and the bases are equally healthy"
            )
        return f"{f'{ours.capitalize()} wins' if self.winner else 'A draw'} after {len(self.frames) - 1:,} ticks: {how}."


def filmed(rules: r.Rules, blue: Array, red: Array, seed: int, takes: int = 1) -> Take:
    """A game between two teams. Of several takes, the one in which the most health was lost."""
    start = starts(rules, takes, seed)
    games = play(rules, blue, red, start, 1, k.COLUMNS)
    take = games.bodies[:, :, k.HEALTH].sum(axis=1).argmin()
    ending, winner, ticks = games.outcomes[take].tolist()
    rocks = terrain.mountains(int(start.maps[take]), rules.mountains)
    return Take(rocks, games.film[take, : ticks + 1], ending, winner)


def replay(film: Take, names: tuple[str, ...] = r.COLOURS) -> Replay:
    frames = film.frames.astype(float)
    length = len(film.frames)
    tanks = [(frames[:, body], PAINTS[side]) for side in (0, 1) for body in TANKS[side]]
    bases = [(frames[:, body], paint) for body, paint in zip(BASES, PAINTS)]
    actors = [_cone(film.rocks, *tank) for tank in tanks]
    for left, bottom, right, top in film.rocks.tolist():
        pose = np.tile([(left + right) / 2, (bottom + top) / 2, 0, 1], (length, 1))
        actors.append((Sprite(box(right - left, top - bottom), ROCK), pose))
    actors += [(Sprite(_disc(r.BASE_RADIUS), WRECK), _poses(base, 1)) for base, _ in bases]
    actors += [(Sprite(_disc(r.BASE_RADIUS), paint), _poses(base)) for base, paint in bases]
    actors += [
        (Sprite(box(20, 16), WRECK), _poses(tank, tank[:, k.HEALTH] == 0)) for tank, _ in tanks
    ]
    for tank, paint in tanks:
        barrel = [(x + 8, y) for x, y in box(18, 3)]
        actors += [
            (Sprite(box(20, 16), paint), _poses(tank)),
            (Sprite(barrel, WHITE), _poses(tank)),
        ]
    for bodies, radius in ((bases, r.BASE_RADIUS), (tanks, r.TANK_RADIUS + 3)):
        actors += [actor for body, _ in bodies for actor in _health_bar(body, radius)]
    actors += [actor for tank, _ in tanks for actor in _shell(tank)]
    sprites, poses = zip(*actors)
    size = (int(2 * r.HALF_WIDTH), int(2 * r.HALF_HEIGHT))
    about = f"{film.result()} Sight goes on beyond the cones, which end at the range of the guns."
    return Replay(
        "Tanks", about, size, 40, list(sprites), np.stack(poses, axis=1), _captions(frames, names)
    )


def _disc(radius: float, corners: int = 24) -> Outline:
    return [
        (round(p.real, 2), round(p.imag, 2))
        for p in (radius * 1j ** (4 * np.arange(corners) / corners)).tolist()
    ]


def _poses(body: Array, shown: Array | int | None = None) -> Array:
    """Where a body is. It is shown while it lives, unless `shown` says otherwise."""
    scale = np.broadcast_to(body[:, k.HEALTH] > 0 if shown is None else shown, len(body))
    return np.column_stack([body[:, k.X], body[:, k.Y], body[:, k.HEADING] * DEGREES, scale])


def _cone(rocks: Array, tank: Array, paint: str) -> Actor:
    """A fan of the kernel's own rays, so mountains cut it short."""
    half = round(r.CONE / 2 / DEGREES)
    x = tank[:, k.X].copy()
    y = tank[:, k.Y].copy()
    headings = tank[:, k.HEADING].astype(int)
    fan = np.zeros((len(tank), 2 * half + 2, 2))
    for corner, turn in enumerate(range(-half, half + 1), 1):
        reach = np.minimum(r.RANGE, terrain.views(rocks, x, y, headings + turn))
        fan[:, corner] = np.outer(reach, (terrain.COS[turn], terrain.SIN[turn]))
    return Sprite(fan.round(), paint, 0.13), _poses(tank)


def _health_bar(body: Array, radius: float) -> list[Actor]:
    poses = _poses(body) * [1, 1, 0, 1]
    whole = box(2 * radius, 4)
    poses[:, 1] = np.minimum(poses[:, 1] + radius + 7, r.HALF_HEIGHT - 3)
    left = np.tile(whole, (len(body), 1, 1))
    left[:, 1:3, 0] = radius * (2 * body[:, [k.HEALTH]] / r.HEALTH - 1)
    return [(Sprite(whole, WRECK), poses), (Sprite(left, "#2FD49B"), poses)]


def _shell(tank: Array) -> list[Actor]:
    """A shell lands in the tick that it is fired. Its trail then draws in toward the burst."""
    ticks = np.arange(len(tank))
    fired = np.maximum.accumulate(np.where(tank[:, k.TARGET] >= 0, ticks, -AFTERGLOW))
    shot = tank[np.maximum(0, fired)]
    left = np.maximum(0, 1 - (ticks - fired) / AFTERGLOW)
    poses = _poses(shot, left > 0)
    headings = shot[:, k.HEADING].astype(int)
    poses[:, :2] += shot[:, [k.SHOT]] * np.column_stack(
        [terrain.COS[headings], terrain.SIN[headings]]
    )
    trail = np.tile([(0, -1.5), (0, 1.5), (0, 0)], (len(tank), 1, 1))
    trail[:, 2, 0] = -shot[:, k.SHOT] * left
    burst = [(x * (1 - i % 2 / 2), y * (1 - i % 2 / 2)) for i, (x, y) in enumerate(_disc(11, 12))]
    return [
        (Sprite(trail, FIRE), poses),
        (Sprite(burst, FIRE), np.column_stack([poses[:, :3], left])),
    ]


def standing(frame: Array, side: int) -> tuple[int, int]:
    """A side's tanks that are left, and its base's health."""
    return int(np.count_nonzero(frame[TANKS[side], k.HEALTH])), int(frame[BASES[side], k.HEALTH])


def _captions(frames: Array, names: tuple[str, ...]) -> list[tuple[int, str]]:
    changes = [
        0,
        *(1 + np.flatnonzero(np.diff(frames[:, :, k.HEALTH], axis=0).any(axis=1))).tolist(),
    ]
    return [
        (
            tick,
            "  |  ".join(
                "{}: tanks {}, base {}".format(names[side], *standing(frames[tick], side))
                for side in (0, 1)
            ),
        )
        for tick in changes
    ]
