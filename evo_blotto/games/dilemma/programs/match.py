"""One match is played here in plain Python, in a process that ends with it.

Both sides share that process, which is quick. One side can then upset the other, as by closing
`sys.stdout`, so a match with a fault is played again with a process for each side.
"""

import importlib.util
import os
import random
import reprlib
import sys
import tempfile
import traceback
from collections.abc import Callable
from functools import partial
from multiprocessing.connection import Pipe
from types import ModuleType
from typing import Any, NamedTuple

from evo_blotto.games.dilemma import genome
from evo_blotto.games.dilemma.programs.program import (
    MatchAttributes,
    Move,
    NoMoveError,
    Program,
    WrapperError,
)
from evo_blotto.user_code import is_users_file

LETTERS = ("C", "D")
#: The game's number while a side is being started.
STARTING = 0
LONGEST_MESSAGE = 200
ENDED = "ended the process that it ran in"


class Match(NamedTuple):
    sides: tuple[Program | genome.Machine, ...]
    terms: MatchAttributes
    games: int
    seed: int


class Fault(NamedTuple):
    seat: int
    #: Counted from 1, or STARTING.
    game: int
    #: As in "returned None".
    description: str
    is_the_wrappers: bool = False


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


class Environment:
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


class _FaultError(Exception):
    """It brings the fault of a side that has a process of its own."""


def play(match: Match, progress: memoryview, is_isolated: bool) -> Outcome:
    """Play the match, and keep the running side's seat and game in `progress` for the host."""
    rng = random.Random(match.seed)
    random.seed(rng.getrandbits(64))  # Libraries draw from this one.
    seats = [Environment(seat, rng.getrandbits(64)) for seat in (0, 1)]
    result: bytes | Fault
    try:
        players = []
        for seat, side in enumerate(match.sides):
            progress[0] = seat
            if isinstance(side, Program):
                start = partial(_program, side, match.terms, seats[seat])
                players.append(_in_its_own_process(start, progress) if is_isolated else start())
            else:
                players.append(_machine(side, rng))
        result = _moves(match, players, rng, progress)
    except BaseException as error:  # Even sys.exit() is only that side's fault.
        result = _fault(error, progress)
    return Outcome(result, seats[0].libraries + seats[1].libraries)


def _program(program: Program, terms: MatchAttributes, environment: Environment) -> Move:
    with environment:
        its_move = program.start(terms, environment.modules)

    def move(mine: list[str], theirs: list[str]) -> str:
        with environment:  # It gets copies, which it is free to change.
            letter = its_move(mine.copy(), theirs.copy())
        if not isinstance(letter, str) or letter not in LETTERS:
            raise _IllegalMoveError(reprlib.repr(letter))
        return LETTERS[LETTERS.index(letter)]

    return move


def _in_its_own_process(start: Callable[[], Move], progress: memoryview) -> Move:
    """Fork, start the side there in an empty folder, and return what asks it for its moves."""
    ours, its_end = Pipe()
    if not os.fork():
        try:
            ours.close()
            os.chdir(tempfile.mkdtemp())
            its_move = start()
            its_end.send("started")
            while True:
                its_end.send(its_move(*map(list, its_end.recv())))
        except BaseException as error:
            its_end.send(_fault(error, progress))
        finally:
            os._exit(0)
    its_end.close()

    def answer() -> str:
        try:
            received = ours.recv()
        except (EOFError, ConnectionError):
            received = Fault(progress[0], progress[1], ENDED)
        if isinstance(received, Fault):
            raise _FaultError(received)
        return received

    def move(mine: list[str], theirs: list[str]) -> str:
        ours.send(("".join(mine), "".join(theirs)))
        return answer()

    answer()
    return move


def _moves(match: Match, players: list[Move], rng: random.Random, progress: memoryview) -> bytes:
    noise = match.terms.noise
    histories: list[list[str]] = [[], []]
    games = bytearray()
    moves = [genome.C, genome.C]
    for game in range(1, match.games + 1):
        progress[1] = game
        for seat in (0, 1):
            progress[0] = seat
            letter = players[seat](histories[seat], histories[1 - seat])
            moves[seat] = LETTERS.index(letter)
            if noise and rng.random() < noise:
                moves[seat] = 1 - moves[seat]
        histories[0].append(LETTERS[moves[0]])
        histories[1].append(LETTERS[moves[1]])
        games.append(2 * moves[0] + moves[1])
    return bytes(games)


def _machine(machine: genome.Machine, rng: random.Random) -> Move:
    states = genome.states(machine)
    state = states[genome.start_of(machine)]

    def move(mine: list[str], theirs: list[str]) -> str:
        nonlocal state
        if mine:
            last_game = 2 * LETTERS.index(mine[-1]) + LETTERS.index(theirs[-1])
            state = states[state.successors[last_game]]
        return "D" if rng.random() < state.move else "C"

    return move


def _fault(error: BaseException, progress: memoryview) -> Fault:
    if isinstance(error, _FaultError):
        return error.args[0]
    if isinstance(error, WrapperError) and error.__cause__:
        return Fault(progress[0], progress[1], _description(error.__cause__), is_the_wrappers=True)
    return Fault(progress[0], progress[1], _description(error))


def _description(error: BaseException) -> str:
    if isinstance(error, NoMoveError):
        return f"has no function {error}"
    if isinstance(error, _IllegalMoveError):
        return f'returned {error} in place of "C" or "D"'
    if isinstance(error, SyntaxError):  # Its text has the file and the line.
        return f"raised {type(error).__name__}: {error}"
    message = " ".join(str(error)[:LONGEST_MESSAGE].split())
    description = f"raised {type(error).__name__}" + (f": {message}" if message else "")
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if is_users_file(frame.filename):
            return f"{description} ({os.path.basename(frame.filename)}, line {frame.lineno})"
    return description
