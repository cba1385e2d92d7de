"""A contest's own scoring rule, for `--scoring examples/streaks.py`.

Battle k is worth k. The longest run of wins counts twice more, and the longest run of losses is taken off.
"""


def longest_run(winner, loser):
    longest = 0
    run = 0
    for more, fewer in zip(winner, loser):
        run = run + 1 if more > fewer else 0
        longest = max(longest, run)
    return longest


def score(mine, theirs):
    won = 0
    for battle in range(len(mine)):
        if mine[battle] > theirs[battle]:
            won += battle + 1
    return won + 2 * longest_run(mine, theirs) - longest_run(theirs, mine)
