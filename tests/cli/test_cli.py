from pathlib import Path

import pytest


def test_evolve_resume_compare_and_play(cli):
    said = cli("evolve --generations 3 --size 10 --victory majority")
    assert "Champion: " in said
    assert "output/runs/blotto-1/report.html" in said
    result = cli("evolve --seed 1 blotto --generations 3 --size 10 --algorithm nash-memory --json")
    assert (result["out"], result["exact"], result["shuffled"]) == ("output/runs/blotto-2", True, True)
    assert sum(entry["probability"] for entry in result["strategy"]) == pytest.approx(1)
    longer = cli("resume output/runs/blotto-1 --generations 5 --json")
    assert longer["generations"] == 5

    Path("output/runs/blotto-2").rename("<i>$x^$")
    page = Path(cli("compare output/runs/blotto-1 <i>$x^$ --json")["out"]).read_text()
    assert "&lt;i&gt;$x^$" in page
    assert "<i>" not in page
    assert "differ in their rules" in page
    assert "report.html" in cli("compare <i>$x^$ --out output/runs/blotto-1/report.html", code=2)

    assert cli("play blotto output/runs/blotto-1 even --json")["first"] == longer["champion"]
    assert "by majority" in cli("play blotto output/runs/blotto-1 even")
    assert "--victory" in cli("play blotto output/runs/blotto-1 <i>$x^$", code=2)


def test_play_tells_the_redeployed_troops(cli):
    lines = cli("play blotto 7,4,6,3 5,11,0,4 --redistribution 0.5").splitlines()
    assert lines[-3].split() == ["4", "3", "+", "2.66667", "4", "+", "1.66667", "tie"]
    assert lines[-1] == "The first side wins the war, 2 to 1."


def test_play_reads_the_rules_off_its_sides(cli):
    Path("mine.txt").write_text("\ufeff[3, 3, 0]\r\n")
    assert cli("play blotto mine.txt 2,2,1 --json")["first_wins"] == 1
    tally = cli("play blotto 5,5,5,5 Uniform --matches 100000 --seed 1 --json")
    assert tally["first_wins"] - tally["second_wins"] == pytest.approx(640 / 1771, abs=0.01)
    assert tally["first_wins"] + tally["ties"] + tally["second_wins"] == pytest.approx(1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evolve --soldiers 0", "soldiers must be a whole number from 1 to"),
        ("evolve --battles 2.5", "battles must be a whole number from 1 to 1,000"),
        ("evolve --size 1", "size must be a whole number from 2 to"),
        ("evolve --size 1000000 --battles 1000", "size must be from 2 to 50,000"),
        ("evolve --generations 1e999999999", "generations must be"),
        ("evolve --redistribution nan", "redistribution must be a number from 0 to 1"),
        ("evolve --redistribution 1.01", "redistribution must be a number from 0 to 1"),
        ("evolve --weights 1,2,3", "weights must be 4 numbers"),
        ("evolve --weights 1,2,0,1", "positive"),
        ("evolve --mutation swop", "one of move-one"),
        ("evolve --seed -1", "seed must be"),
        ("evolve --soldier 3", "--soldiers"),
        ("evolve chess", "game must be one of blotto"),
        ("solve --time-limit -1", "time_limit must be"),
        ("resume nowhere", "not a run folder"),
        ("play blotto 1,2,3 1,2", "has 2 battles"),
        ("play blotto 1,2,3 even --soldiers 20", "has 6 soldiers"),
        ("play blotto 4,-1,3 even", "a whole number from 0"),
        ("play blotto 2.5,7.5 5,5", "a whole number"),
        ("evolve --battles 101 --redistribution 0.5", "from 1 to 100"),
        ("evolve --tournament-size 3 --selection rank", "no effect"),
        ("play blotto 1,2,x even", "no strategy"),
        ("play blotto even even --matches 0", "matches must be"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(cli, line, message):
    assert message in cli(line, code=2)
    assert not [*Path().glob("*.*"), *Path().glob("output/runs/*")]
