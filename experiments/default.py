from evo_blotto.experiment import EXPLOITABILITY, PROGRESS, Metric, clearly_positive, experiment
from evo_blotto.games import blotto

AT_THE_START = [
    Metric("First champion against uniform", lambda run: run.logbook[0]["vs_uniform"]),
    Metric("First population's exploitability", lambda run: run.logbook[0]["population_exploitability"]),
]


@experiment()
def main(lab):
    """The default run

    Does a plain GA make progress at Blotto? It starts from random allocations, plays a full round
    robin, keeps the best 10%, and breeds the rest from tournament winners.

    Fitness can't answer that, because it is earned against a population that keeps changing. So each
    champion also meets *uniform*, which is every possible allocation once, for a payoff between −1 and +1.
    *Exploitability* is what the best reply earns: 0 against optimal play, 1 when it wins every war.
    The figures are means over the last quarter of each run.
    """
    results = lab.run({"default": blotto.toolbox})
    example = results["default"][0]
    payoff, _, exploitability = lab.compare(results, [PROGRESS, *EXPLOITABILITY], "set-up")
    first_payoff, first_exploitability = lab.score(results, AT_THE_START)
    lab.answer(
        "No, it ends worse than it began. The champions' payoff against `uniform` falls from "
        f"{first_payoff.mean('default'):.2f} to {payoff.mean('default'):.2f}, and what the best reply earns against "
        f"the population rises from {first_exploitability.mean('default'):.2f} to "
        f"{exploitability.mean('default'):.2f}.",
        given=clearly_positive(first_payoff["default"] - payoff["default"])
        and clearly_positive(exploitability["default"] - first_exploitability["default"]),
    )
    lab.curves(results, "vs_uniform", "Champion against uniform", main=True)
    lab.say("## Over time", "Progress would show as a fall in this plot.")
    lab.curves(results, "population_exploitability", "Population exploitability")
    lab.say("## One run: seed 1")
    lab.figure(example.pictures()["fitness"])
    lab.figure(example.pictures()["champion-against-champion"])


if __name__ == "__main__":
    main()
