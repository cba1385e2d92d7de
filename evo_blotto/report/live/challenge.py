"""On this page a person plays against what evolved."""

import secrets
import threading

from evo_blotto.core.challenge import Challenge, Message
from evo_blotto.report.live.server import Page


class ChallengePage(Page):
    def __init__(self, challenge: Challenge) -> None:
        self.challenge = challenge
        self.template = challenge.template
        self.actions = challenge.actions
        self.id = secrets.token_hex(8)
        self.busy = threading.Lock()

    def answer(self, action: str, values: Message) -> Message:
        with self.busy:
            if action == "state":
                return self.challenge.scene() | {"id": self.id}
            return getattr(self.challenge, action)(values)
