import numpy as np
from calibration_games import hosts_and_parasites

from evo_blotto.experiment import Metric, experiment

PLAN = {"size": 25, "generations": 200, "effort": 0, "sample": 5, "cxpb": 0, "mutpb": 1, "elitism": 0}
METHODS = {
    "sampled": {"evaluation": "sampled"},
    "virulence 0.75": {"evaluation": "reduced-virulence", "virulence": 0.75},
    "virulence 0.5": {"evaluation": "reduced-virulence", "virulence": 0.5},
}
HOSTS = Metric("The last hosts' ones", lambda run: float(np.mean(run.populations[0])), +1)
APART = Metric("Share of generations disengaged", lambda run: run.findings()["evidence"]["disengagement"]["share"], -1)


@experiment()
def main(lab):
    """Disengagement and reduced virulence

    Can hosts keep up with parasites that evolve faster? Each player has 100 bits, and the one with more ones wins.
    Mutation alone takes hosts to 50 ones and parasites to 90. Once every parasite beats every host, all hosts have the
    same fitness, and nothing selects among them: the sides are *disengaged*. *Reduced virulence* rewards those of the
    leading side that win only some of their matches. The game follows Cartlidge and Bullock (2004), and every
    method plays the same number of matches.
    """
    results = {}
    for label, method in METHODS.items():
        results |= lab.run({label: hosts_and_parasites}, **PLAN, **method)
    hosts, apart = lab.compare(results, [HOSTS, APART], "evaluation")
    lab.answer(
        "Only with reduced virulence. With plain sampled opponents the sides are disengaged in "
        f"{apart.mean('sampled'):.0%} of the generations, and the hosts end with {hosts.mean('sampled'):.0f} ones. "
        f"They reach {hosts.mean('virulence 0.5'):.0f} with the default virulence of 0.5, "
        f"and {hosts.mean('virulence 0.75'):.0f} with 0.75.",
        given=hosts.below("sampled") and apart.above("sampled"),
    )


if __name__ == "__main__":
    main()
