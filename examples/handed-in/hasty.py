"""Wrong on purpose: in the first game there is no last move to copy."""


def move(mine, theirs):
    return theirs[-1]
