"""One match in plain Python. It runs in a process that ends with it."""

import importlib.util
import os
import random
import reprlib
import sys
import traceback
from types import ModuleType
from typing import Any, NamedTuple

from evo_blotto.games.dilemma import genome
from evo_blotto.games.dilemma.programs.program import Move, NoMoveError, Program, Terms
from evo_blotto.user_code import is_users_file

LETTERS = ("C", "D")
#: The game's number while a side is being started.
STARTING = 0
LONGEST_MESSAGE = 200


class Match(NamedTuple):
    sides: tuple[Program | genome.Machine, ...]
    terms: Terms
    games: int
    seed: int


class Fault(NamedTuple):
    seat: int
    #: Counted from 1, or STARTING.
    game: int
    #: As in "returned None".
    deed: str


class Outcome(NamedTuple):
    #: For each game, 2 × the first side's move + the second's. Or why the match broke off.
    result: bytes | Fault
    #: The libraries that the sides had to import.
    libraries: list[str]


def _another_random() -> ModuleType:
    assert random.__spec__ and random.__spec__.loader
    module = importlib.util.module_from_spec(random.__spec__)
    random.__spec__.loader.exec_module(module)
    return module


#: One for each seat, so that a side which calls random.seed doesn't settle the other's luck.
RANDOMS = [_another_random(), _another_random()]


class Surroundings:
    """Within a `with` block, imports get one side's own modules and random generators."""

    def __init__(self, seat: int, seed: int) -> None:
        RANDOMS[seat].seed(seed)
        self.modules: dict[str, Any] = {"random": RANDOMS[seat]}
        self.libraries: list[str] = []
        self.path = list(sys.path)
        self.numpy = sys.modules.get("numpy.random")
        self.generator = self.numpy.MT19937(seed) if self.numpy else None

    def __enter__(self) -> None:
        sys.path = self.path
        sys.modules.update(self.modules)
        self.imported = len(sys.modules)
        if self.numpy:
            self.numpy.set_bit_generator(self.generator)

    def __exit__(self, *_: object) -> None:
        if len(sys.modules) > self.imported:
            self._sort_new_modules()
        for name in self.modules:
            sys.modules.pop(name, None)

    def _sort_new_modules(self) -> None:
        for name in list(sys.modules)[self.imported :]:
            module = sys.modules[name]
            file = getattr(module, "__dict__", {}).get("__file__")
            if name in self.modules or not isinstance(file, str):
                continue
            if is_users_file(file):
                self.modules[name] = module
            else:
                self.libraries.append(name)


class _IllegalMoveError(Exception):
    pass


def play(match: Match, now: memoryview) -> Outcome:
    """`now` is kept at the seat and the game of the side that is running, for the host to see."""
    luck = random.Random(match.seed)
    random.seed(luck.getrandbits(64))  # Libraries draw from this one.
    seats = [Surroundings(seat, luck.getrandbits(64)) for seat in (0, 1)]
    result: bytes | Fault
    try:
        result = _moves(match, seats, luck, now)
    except BaseException as error:  # Even sys.exit() is only that side's fault.
        result = Fault(now[0], now[1], _deed(error))
    return Outcome(result, seats[0].libraries + seats[1].libraries)


def _moves(match: Match, seats: list[Surroundings], luck: random.Random, now: memoryview) -> bytes:
    players = []
    for seat, side in enumerate(match.sides):
        now[0] = seat
        with seats[seat]:
            if isinstance(side, Program):
                players.append(side.start(match.terms, seats[seat].modules))
            else:
                players.append(_machine(side, luck))

    noise = match.terms.noise
    histories: list[list[str]] = [[], []]
    games = bytearray()
    moves = [genome.C, genome.C]
    for game in range(1, match.games + 1):
        now[1] = game
        for seat in (0, 1):
            now[0] = seat
            with seats[seat]:  # It gets copies, which it is free to change.
                letter = players[seat](histories[seat].copy(), histories[1 - seat].copy())
            if not isinstance(letter, str) or letter not in LETTERS:
                raise _IllegalMoveError(reprlib.repr(letter))
            moves[seat] = LETTERS.index(letter)
            if noise and luck.random() < noise:
                moves[seat] = 1 - moves[seat]
        histories[0].append(LETTERS[moves[0]])
        histories[1].append(LETTERS[moves[1]])
        games.append(2 * moves[0] + moves[1])
    return bytes(games)


def _machine(machine: genome.Machine, luck: random.Random) -> Move:
    states = genome.states(machine)
    state = states[genome.start_of(machine)]

    def move(mine: list[str], theirs: list[str]) -> str:
        nonlocal state
        if mine:
            last_game = 2 * LETTERS.index(mine[-1]) + LETTERS.index(theirs[-1])
            state = states[state.successors[last_game]]
        return "D" if luck.random() < state.move else "C"

    return move


def _deed(error: BaseException) -> str:
    if isinstance(error, NoMoveError):
        return "has no function move(mine, theirs)"
    if isinstance(error, _IllegalMoveError):
        return f'returned {error} in place of "C" or "D"'
    if isinstance(error, SyntaxError):  # Its text has the file and the line.
        return f"raised {type(error).__name__}: {error}"
    message = str(error)[:LONGEST_MESSAGE]
    deed = f"raised {type(error).__name__}" + (f": {message}" if message else "")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if is_users_file(frame.filename):
            return f"{deed} ({os.path.basename(frame.filename)}, line {frame.lineno})"
    return deed
