"""Small fields for the tests of contests."""

from fractions import Fraction

TROOPS = [
    (8, 1, 6, 5),
    (9, 1, 0, 10),
    (6, 6, 4, 4),
    (8, 1, 6, 5),
    (Fraction("2.5"), Fraction("7.5"), 5, 4),
    (0, 0, 0, 0),
]
LINES = ["8,1,6,5", "9,1,0,10", "6,6,4,4", "8,1,6,5", "2.5,7.5,5,4", "0,0,0,0"]
FIVE_TEAMS = """\
Team,C1,C2,C3,C4,C5,C6,C7,C8,C9,C10
Ash,30,30,30,2,2,2,1,1,1,1
Birch,1,1,1,1,1,27,33,33,1,1
Cedar,2,2,2,2,2,2,2,26,30,30
Elm,4,6,8,12,14,16,18,7,7,8
Fir,0,9,0,21,14,0,24,0,32,0
"""


def lines(pattern, head=""):
    return head + "".join(pattern.format(line, n=n) + "\n" for n, line in enumerate(LINES, 1))
