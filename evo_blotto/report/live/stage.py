"""The stage has all the state of the live page. Every tab is a view of it."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from evo_blotto.report.live.server import Page
from evo_blotto.report.templating import deflated
from evo_blotto.settings import InputError
from evo_blotto.views.live import Recipe, Watchable

#: In seconds: a turn while it plays, and a tab's wait for news.
PACE = 0.1
PATIENCE = 1
#: It pauses when no tab has asked for news for this many seconds.
DESERTED = 5

State = dict[str, Any]
#: Writes a run to a new folder of its own choice, and returns that.
Save = Callable[[Recipe], Path]


class Stage(Page):
    template = "live.html"
    actions = (
        "adjust",
        "turn",
        "play",
        "pause",
        "reset",
        "restore",
        "seek",
        "paint",
        "save",
        "gif",
    )

    def __init__(self, show: Watchable, save: Save) -> None:
        self.show = show
        self.write = save
        self.id = secrets.token_hex(8)
        self.state: State = {"version": 0}
        self.last_asked = time.monotonic()
        self.paused = threading.Event()
        self.paused.set()
        self.busy = threading.Lock()
        self.saving = threading.Lock()
        # A lock of its own, so that tabs get answers while a slow turn is played.
        self.news = threading.Condition()
        self._publish()

    def answer(self, action: str, values: dict[str, Any]) -> State | bytes:
        if action == "state":
            return self.newer_than(values)
        if action == "gif":
            return self.gif()
        getattr(self, action)(values)
        return self.state

    def close(self) -> None:
        self.paused.set()

    def newer_than(self, seen: dict[str, Any]) -> State:
        """Return the state once it differs from what a tab has seen, or nothing after a while."""

        def is_new() -> bool:
            return (seen.get("id"), seen.get("version")) != (self.id, self.state["version"])

        self.last_asked = time.monotonic()
        with self.news:
            return self.state if self.news.wait_for(is_new, PATIENCE) else {}

    @contextmanager
    def _acting(self, pause: bool = False) -> Iterator[None]:
        """Run one action at a time, and tell all tabs of it. A mistake pauses the play."""
        if pause:
            self.paused.set()
        with self.busy:
            try:
                yield
            except Exception:
                self.paused.set()
                raise
            finally:
                self._publish()

    def _publish(self, notice: str = "") -> None:
        scene = self.show.scene()
        state = scene._asdict() | {
            "id": self.id,
            "version": self.state["version"] + 1,
            "squares": deflated(scene.squares, 1),
            "side": len(scene.squares),
            "keys": self.show.keys,
            "controls": self.show.controls,
            "playing": not self.paused.is_set(),
            "notice": notice,
        }
        with self.news:
            self.state = state
            self.news.notify_all()

    # The actions. The first five take the values that were typed and have not been sent yet.

    def adjust(self, values: dict[str, Any]) -> None:
        with self._acting():
            self.show.adjust(values)

    def turn(self, values: dict[str, Any]) -> None:
        with self._acting(pause=True):
            self.show.adjust(values)
            self.show.step()

    def play(self, values: dict[str, Any]) -> None:
        with self._acting():
            self.show.adjust(values)
            if self.paused.is_set():
                self.last_asked = time.monotonic()
                self.paused = threading.Event()
                threading.Thread(target=self._play, args=[self.paused], daemon=True).start()

    def pause(self, values: dict[str, Any]) -> None:
        with self._acting(pause=True):
            self.show.adjust(values)

    def reset(self, values: dict[str, Any]) -> None:
        with self._acting(pause=True):
            self.show.adjust(values)
            self.show.reset()

    def restore(self, request: dict[str, Any]) -> None:
        with self._acting(pause=True):
            self.show.restore(request.get("run"))

    def seek(self, request: dict[str, Any]) -> None:
        with self._acting(pause=True):
            self.show.go_to(request.get("turn"))

    def paint(self, request: dict[str, Any]) -> None:
        with self._acting(pause=True):
            self.show.paint(request.get("name"), request.get("squares"), request.get("width", 1))

    def save(self, _: dict[str, Any]) -> None:
        """Nothing in the request is read, so a page has no say in where the folder goes."""
        with self._acting(pause=True):
            recipe = self.show.recipe()
        with self.saving:
            self._announce("Saving the run…")
            try:
                folder = self.write(recipe)
            except (InputError, OSError) as error:
                self._announce("")
                raise InputError(f"the run was not saved: {_in_words(error)}") from None
            self._announce(f"Saved up to turn {recipe.generations:,} in {folder}")

    def gif(self) -> bytes:
        from evo_blotto.report.drawing.film_gif import gif  # It loads matplotlib, for the font.

        with self._acting(pause=True):
            film = self.show.film()
        return gif(film)

    def _announce(self, notice: str) -> None:
        with self.busy:
            self._publish(notice)

    def _play(self, paused: threading.Event) -> None:
        took = 0.0
        # Even after a slow turn it rests a little, so that an action gets the lock.
        while not paused.wait(max(PACE - took, PACE / 10)):
            started = time.monotonic()
            try:
                with self._acting():
                    if started > self.last_asked + DESERTED:
                        paused.set()
                    if not paused.is_set():
                        self.show.step()
            except InputError as error:
                self._announce(f"Paused, since {error}.")
            took = time.monotonic() - started


def _in_words(error: Exception) -> str:
    """Describe the error without the system's number for it."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    return f"{error.filename or 'its folder'} can't be written ({error.strerror.lower()})"
