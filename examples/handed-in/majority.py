"""Does what the opponent has done most often."""


def move(mine, theirs):
    return "D" if theirs.count("D") > theirs.count("C") else "C"
