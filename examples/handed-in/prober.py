"""Defects once, and goes on defecting if that is not punished."""


def move(mine, theirs):
    if len(mine) < 3:
        return "DCC"[len(mine)]
    if theirs[1:3] == ["C", "C"]:
        return "D"
    return theirs[-1]
