"""A host process forks for each match, and stops one that hangs. It runs no strategy itself."""

import gc
import mmap
import os
import signal
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe, wait
from typing import NamedTuple, NoReturn

from evo_blotto.games.dilemma.programs.match import ENDED, STARTING, Fault, Match, Outcome, play
from evo_blotto.games.dilemma.programs.program import Program, PythonFile, compiled
from evo_blotto.user_code import is_users_file

#: The seconds between two looks at a match that is still running.
TICK = 0.1


class Job(NamedTuple):
    matches: list[Match]
    #: The seconds that a side may take for one move, and for its start and all moves of a match.
    seconds_a_move: float
    seconds_a_match: float
    #: Whether what the strategies print goes to standard error, and not nowhere.
    shows_output: bool


class Host:
    def __init__(self, client: Connection) -> None:
        self.client = client
        self.libraries: set[str] = set()
        is_users_file(os.devnull)  # Its first call is slow, and so is not left to each match.

    def serve(self) -> NoReturn:
        while True:
            self.client.send(self._results(self.client.recv()))

    def _results(self, job: Job) -> list[bytes] | Fault:
        results = []
        for match in job.matches:
            for side in match.sides:
                self._prepare(side)
            outcome = self._forked(match, job, is_isolated=False)
            # A library is imported here once, and not by each match. The match is then played
            # again, so that its luck doesn't depend on whether it was the first to need it.
            while self._import(outcome.libraries):
                outcome = self._forked(match, job, is_isolated=False)
            if job.shows_output or isinstance(outcome.result, Fault):
                outcome = self._forked(match, job, is_isolated=True)
            if isinstance(outcome.result, Fault):
                return outcome.result
            results.append(outcome.result)
        return results

    def _prepare(self, side: object) -> None:
        if isinstance(side, Program):
            self._import(side.libraries())
        if isinstance(side, PythonFile):
            with suppress(Exception):  # The match meets the same error, and reports it.
                compiled(side.source, side.path)
            self._prepare(side.wrapper)

    def _import(self, libraries: list[str]) -> bool:
        """Import the libraries, and return whether any was new."""
        new = [name for name in libraries if name not in self.libraries]
        self.libraries.update(new)
        for name in new:
            with suppress(Exception):
                import_module(name)
        return bool(new)

    def _forked(self, match: Match, job: Job, is_isolated: bool) -> Outcome:
        progress = memoryview(mmap.mmap(-1, 16)).cast("q")
        reader, writer = Pipe(duplex=False)
        gc.freeze()  # Or the match's collector would touch, and so copy, all that is held here.
        with reader, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            child = os.fork()
            if not child:
                try:
                    self.client.close()
                    os.setpgid(0, 0)
                    _enter_folder(folder, shows_output=job.shows_output and is_isolated)
                    writer.send(play(match, progress, is_isolated))
                finally:
                    os._exit(0)
            writer.close()
            try:
                return self._watched(reader, progress, job)
            finally:
                os.kill(child, signal.SIGKILL)
                with suppress(OSError):  # Its group has the sides, and whatever they started.
                    os.killpg(child, signal.SIGKILL)
                os.waitpid(child, 0)

    def _watched(self, reader: Connection, progress: memoryview, job: Job) -> Outcome:
        """Time is counted in ticks, so that a pause of the whole program is nobody's fault."""
        ticks_by_seat = [0, 0]
        ticks_of_move = 0
        before = None
        while not (ready := wait([reader, self.client], TICK)):
            seat, game = progress
            ticks_by_seat[seat] += 1
            ticks_of_move = ticks_of_move + 1 if (seat, game) == before else 0
            before = seat, game
            if game != STARTING and ticks_of_move * TICK >= job.seconds_a_move:
                return _fault(progress, f"took more than {job.seconds_a_move:g} seconds for a move")
            if ticks_by_seat[seat] * TICK >= job.seconds_a_match:
                return _fault(
                    progress, f"took more than {job.seconds_a_match:g} seconds for a match"
                )
        if self.client in ready:  # It says nothing during a job, so it has gone.
            raise EOFError
        try:
            return reader.recv()
        except EOFError:
            return _fault(progress, ENDED)


def _fault(progress: memoryview, description: str) -> Outcome:
    return Outcome(Fault(progress[0], progress[1], description), [])


def _enter_folder(folder: str, shows_output: bool) -> None:
    """Work in an empty folder, so that no match finds the files that another wrote."""
    os.chdir(folder)
    tempfile.tempdir = folder
    if shows_output:
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # Its group is not the terminal's.
        sys.stdout = sys.stderr
    else:
        os.dup2(sys.stdout.fileno(), sys.stderr.fileno())  # A host's output goes nowhere.


def main() -> None:
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        Host(Connection(int(sys.argv.pop()))).serve()
