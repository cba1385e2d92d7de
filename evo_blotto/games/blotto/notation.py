"""An allocation is typed as its numbers of soldiers."""

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Notation
from evo_blotto.games.blotto.rules import split_list
from evo_blotto.settings import checked, exactly, plainly, whole


class BlottoNotation(Notation):
    def typed(self, text: str) -> Mixture:
        numbers = [exactly(troops) for troops in split_list(text)]
        what = f"each number in {text.strip():.60}"
        allocation = [checked(what, plainly(number), whole(0, 10**9)) for number in numbers]
        return Mixture.of([allocation])


NOTATION = BlottoNotation(["uniform", "even", "focused"])
