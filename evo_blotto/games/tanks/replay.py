"""One game is recorded tick by tick, and replayed as moving shapes."""

from typing import NamedTuple

import numpy as np

from evo_blotto.games.tanks import kernel, terrain
from evo_blotto.games.tanks import rules as r
from evo_blotto.games.tanks.match import BASES, TANKS, play, starts
from evo_blotto.games.tanks.rules import COLOURS, Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Outline, Replay, Sprite, box

PAINTS = ("#56B4E9", "#F0683C")
ROCK = "#77705f"
WRECK = "#454b52"
FIRE = "#F0E442"
WHITE = "#ffffff"
GREEN = "#2FD49B"
DEGREES = 360 / r.HEADINGS
#: The ticks for which a shot stays in the picture.
TRAIL_TICKS = 5

#: A sprite and its pose at each tick.
Actor = tuple[Sprite, Array]


class Recording(NamedTuple):
    rocks: Array
    #: frames[tick, body], in the kernel's columns. Tick 0 is the start.
    frames: Array
    ending: int
    winner: int

    def result(self) -> str:
        blue, red = COLOURS
        winner = red if self.winner < 0 else blue
        loser = blue if self.winner < 0 else red
        how = {
            kernel.BOTH_BASES: "both bases are destroyed",
            kernel.ONE_BASE: f"the {loser} base is destroyed",
            kernel.BOTH_TEAMS: "no tank is left",
            kernel.ONE_TEAM: f"{loser} has no tank left",
            kernel.TIME: "time is up",
        }[self.ending]
        if self.ending in (kernel.BOTH_TEAMS, kernel.TIME):
            if self.winner:
                how += ", and its base is the healthier"
            else:
                how += ", and the bases are equally healthy"
        verdict = f"{winner.capitalize()} wins" if self.winner else "A draw"
        return f"{verdict} after {len(self.frames) - 1:,} ticks: {how}."


def record_game(rules: Rules, blue: Array, red: Array, seed: int, takes: int = 1) -> Recording:
    """Play `takes` games between two teams, and return the one in which most health was lost."""
    start = starts(rules, takes, seed)
    games = play(rules, blue, red, start, 1, kernel.COLUMNS)
    take = games.bodies[:, :, kernel.HEALTH].sum(axis=1).argmin()
    ending, winner, ticks = games.outcomes[take].tolist()
    rocks = terrain.mountains(int(start.maps[take]), rules.mountains)
    return Recording(rocks, games.film[take, : ticks + 1], ending, winner)


def replay(film: Recording, names: tuple[str, ...] = COLOURS) -> Replay:
    frames = film.frames.astype(float)
    actors = _actors(film.rocks, frames)
    sprites = [sprite for sprite, _ in actors]
    poses = np.stack([poses for _, poses in actors], axis=1)
    size = (int(2 * r.HALF_WIDTH), int(2 * r.HALF_HEIGHT))
    about = f"{film.result()} Sight goes on beyond the cones, which end at the range of the guns."
    return Replay("Tanks", about, size, 40, sprites, poses, _captions(frames, names))


def _actors(rocks: Array, frames: Array) -> list[Actor]:
    """Return everything in the picture, from the bottom layer up."""
    tanks = []
    bases = []
    for side, paint in enumerate(PAINTS):
        tanks += [(frames[:, body], paint) for body in TANKS[side]]
        bases.append((frames[:, BASES[side]], paint))
    disc = _disc(r.BASE_RADIUS)
    hull = box(20, 16)
    barrel = [(x + 8, y) for x, y in box(18, 3)]

    actors = [_cone(rocks, tank, paint) for tank, paint in tanks]
    actors += [_mountain(rock, len(frames)) for rock in rocks]
    for base, _ in bases:
        actors.append((Sprite(disc, WRECK), _poses(base, shown=1)))
    for base, paint in bases:
        actors.append((Sprite(disc, paint), _poses(base)))
    for tank, _ in tanks:
        destroyed = tank[:, kernel.HEALTH] == 0
        actors.append((Sprite(hull, WRECK), _poses(tank, shown=destroyed)))
    for tank, paint in tanks:
        actors.append((Sprite(hull, paint), _poses(tank)))
        actors.append((Sprite(barrel, WHITE), _poses(tank)))
    for base, _ in bases:
        actors += _health_bar(base, r.BASE_RADIUS)
    for tank, _ in tanks:
        actors += _health_bar(tank, r.TANK_RADIUS + 3)
    for tank, _ in tanks:
        actors += _shell(tank)
    return actors


def _mountain(rock: Array, ticks: int) -> Actor:
    left, bottom, right, top = rock.tolist()
    pose = [(left + right) / 2, (bottom + top) / 2, 0, 1]
    return Sprite(box(right - left, top - bottom), ROCK), np.tile(pose, (ticks, 1))


def _disc(radius: float, corners: int = 24) -> Outline:
    quarter_turns = 4 * np.arange(corners) / corners
    points = radius * 1j**quarter_turns  # In the complex plane, times i is a quarter turn.
    return [(round(point.real, 2), round(point.imag, 2)) for point in points.tolist()]


def _poses(body: Array, shown: Array | int | None = None) -> Array:
    """Return where a body is. It is shown while it lives, unless `shown` says otherwise."""
    if shown is None:
        shown = body[:, kernel.HEALTH] > 0
    scale = np.broadcast_to(shown, len(body))
    angle = body[:, kernel.HEADING] * DEGREES
    return np.column_stack([body[:, kernel.X], body[:, kernel.Y], angle, scale])


def _cone(rocks: Array, tank: Array, paint: str) -> Actor:
    """Draw the cone as a fan of the kernel's own rays, so that mountains cut it short."""
    half = round(r.CONE / 2 / DEGREES)
    x = tank[:, kernel.X].copy()
    y = tank[:, kernel.Y].copy()
    headings = tank[:, kernel.HEADING].astype(int)
    fan = np.zeros((len(tank), 2 * half + 2, 2))
    for corner, turn in enumerate(range(-half, half + 1), 1):
        reach = np.minimum(r.RANGE, terrain.views(rocks, x, y, headings + turn))
        fan[:, corner] = np.outer(reach, (terrain.COS[turn], terrain.SIN[turn]))
    return Sprite(fan.round(), paint, 0.13), _poses(tank)


def _health_bar(body: Array, radius: float) -> list[Actor]:
    poses = _poses(body)
    poses[:, 1] = np.minimum(poses[:, 1] + radius + 7, r.HALF_HEIGHT - 3)  # Above it, on the field.
    poses[:, 2] = 0  # It doesn't turn with the body.
    whole = box(2 * radius, 4)
    remaining = np.tile(whole, (len(body), 1, 1))
    right_edge = radius * (2 * body[:, [kernel.HEALTH]] / r.HEALTH - 1)
    remaining[:, 1:3, 0] = right_edge
    return [(Sprite(whole, WRECK), poses), (Sprite(remaining, GREEN), poses)]


def _shell(tank: Array) -> list[Actor]:
    """A shell lands in the tick that it is fired. Its trail then draws in toward the burst."""
    ticks = np.arange(len(tank))
    fires = tank[:, kernel.TARGET] >= 0
    last_fired = np.maximum.accumulate(np.where(fires, ticks, -TRAIL_TICKS))
    # For each tick, the tank as it was at its latest shot.
    shot = tank[np.maximum(0, last_fired)]
    glow = np.maximum(0, 1 - (ticks - last_fired) / TRAIL_TICKS)

    headings = shot[:, kernel.HEADING].astype(int)
    directions = np.column_stack([terrain.COS[headings], terrain.SIN[headings]])
    poses = _poses(shot, shown=glow > 0)
    poses[:, :2] += shot[:, [kernel.SHOT]] * directions
    trail = np.tile([(0, -1.5), (0, 1.5), (0, 0)], (len(tank), 1, 1))
    trail[:, 2, 0] = -shot[:, kernel.SHOT] * glow
    shrinking = np.column_stack([poses[:, :3], glow])
    star = _disc(11, corners=12)
    star[1::2] = [(x / 2, y / 2) for x, y in star[1::2]]
    return [(Sprite(trail, FIRE), poses), (Sprite(star, FIRE), shrinking)]


def standing(frame: Array, side: int) -> tuple[int, int]:
    """Return a side's tanks that are left, and its base's health."""
    tanks = np.count_nonzero(frame[TANKS[side], kernel.HEALTH])
    base = frame[BASES[side], kernel.HEALTH]
    return int(tanks), int(base)


def _captions(frames: Array, names: tuple[str, ...]) -> list[tuple[int, str]]:
    """Return a line at the start, and a new one whenever a body is hurt."""
    health = frames[:, :, kernel.HEALTH]
    hurt = np.diff(health, axis=0).any(axis=1)
    changes = 1 + np.flatnonzero(hurt)
    captions = []
    for tick in [0, *changes.tolist()]:
        halves = []
        for side in (0, 1):
            tanks, base = standing(frames[tick], side)
            halves.append(f"{names[side]}: tanks {tanks}, base {base}")
        captions.append((tick, "  |  ".join(halves)))
    return captions
