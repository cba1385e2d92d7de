import click

from evo_blotto.experiment import experiment


def test_a_scripts_own_option_is_no_setting_of_its_runs():
    seen = {}

    @experiment(click.option("--time-limit", default="600"))
    def main(lab, time_limit):
        seen.update(time_limit=time_limit, plan=lab.plan)

    main(generations=3)
    assert seen["time_limit"] == "600"
    assert list(seen["plan"]) == ["generations"]
