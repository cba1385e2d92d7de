"""Tit-for-tat that lets one defection in ten pass."""

import random


def move(mine, theirs):
    if theirs and theirs[-1] == "D" and random.random() > 0.1:
        return "D"
    return "C"
