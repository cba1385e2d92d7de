"""A plan holds the settings that every run has, whatever its game."""

from dataclasses import dataclass

from evo_blotto.settings import FLAG, SEED, Settings, real, setting, whole

#: The generations of a run that only the clock or a budget ends.
ENDLESS = 10**7


@dataclass(frozen=True)
class Plan(Settings):
    size: int | None = setting(
        None, "Individuals in each population; a game may allow fewer.", whole(2, 10**6)
    )
    generations: int | None = setting(
        None, "Generations to breed after the random start.", whole(0, ENDLESS)
    )
    seed: int | None = setting(None, "Drawn at random unless given.", SEED)
    budget: int | None = setting(
        None, "Also stop once this many wars, battles, ticks or games are played.", whole(1, 10**18)
    )
    time_limit: float | None = setting(
        None,
        "Also stop after this many seconds; generations then have no end unless given.",
        real(0, 10**8),
    )
    measure_every: int | None = setting(
        None,
        "Generations between measurements; unless given, as few as stay cheap.",
        whole(1, 10**7),
    )
    effort: int | None = setting(
        None, "How hard to look for replies; 0 leaves exploitability out.", whole(0, 1000)
    )
    threads: int | None = setting(
        None, "Threads for large round robins; all cores unless given.", whole(1, 1024)
    )
    workers: int | None = setting(
        None, "Processes for Python code of your own, which else stays in this one.", whole(1, 1024)
    )
    keep_populations: bool | None = setting(None, "Store every generation's individuals.", FLAG)


#: These say only how the work is done, so a run folder doesn't keep them.
UNSAVED = ("threads", "workers", "time_limit")
