"""The dilemma's rules, written slowly and plainly. A strategy is a function of both players' moves so far."""

PAYOFFS = {"CC": 3, "DC": 5, "CD": 0, "DD": 1}

STRATEGIES = {
    "cooperator": lambda mine, theirs: "C",
    "defector": lambda mine, theirs: "D",
    "tit-for-tat": lambda mine, theirs: theirs[-1:] or "C",
    "grudger": lambda mine, theirs: "D" if "D" in theirs else "C",
    "win-stay-lose-shift": lambda mine, theirs: "C" if mine[-1:] == theirs[-1:] else "D",
    "tit-for-two-tats": lambda mine, theirs: "D" if theirs.endswith("DD") else "C",
    "suspicious-tit-for-tat": lambda mine, theirs: theirs[-1:] or "D",
    "alternator": lambda mine, theirs: "D" if mine.endswith("C") else "C",
}


def from_json(machine):
    def strategy(mine, theirs):
        state = machine["states"][machine["start"]]
        for move in theirs:
            state = machine["states"][state["on_cooperate" if move == "C" else "on_defect"]]
        return state["move"]

    return strategy


def as_json(genome):
    rows = zip(genome[1::3], genome[2::3], genome[3::3])
    return {"start": genome[0], "states": [{"move": "CD"[m], "on_cooperate": c, "on_defect": d} for m, c, d in rows]}


def match(first, second, games, payoffs=PAYOFFS):
    """Both sides' moves, and their scores."""
    ours = theirs = ""
    for _ in range(games):
        ours, theirs = ours + first(ours, theirs), theirs + second(theirs, ours)
    scores = [sum(payoffs[a + b] for a, b in zip(*pair)) for pair in ((ours, theirs), (theirs, ours))]
    return ours, theirs, *scores


def neighbors(player, side, radius):
    def apart(a, b):
        return min(abs(a - b), side - abs(a - b))

    return [
        other
        for other in range(side * side)
        if other != player and max(apart(player // side, other // side), apart(player % side, other % side)) <= radius
    ]


class World:
    def __init__(self, strategies):
        self.strategies = list(strategies)
        self.memory = [{} for _ in strategies]

    def turn(self, rounds):
        """Each round lists every player's opponents. Returns the payouts, and the share of moves that cooperated."""
        payouts, moves = [0] * len(self.strategies), ""
        for opponents in rounds:
            for player, row in enumerate(opponents):
                for opponent in row:
                    ours, theirs = (
                        self.memory[a].get(b, ("", "")) for a, b in ((player, opponent), (opponent, player))
                    )
                    move = STRATEGIES[self.strategies[player]](*ours)
                    reply = STRATEGIES[self.strategies[opponent]](*theirs)
                    self.memory[player][opponent] = ours[0] + move, ours[1] + reply
                    self.memory[opponent][player] = theirs[0] + reply, theirs[1] + move
                    payouts[player] += PAYOFFS[move + reply]
                    moves += move + reply
        return payouts, moves.count("C") / len(moves)

    def become(self, strategies):
        self.memory = [
            memory if old == new else {} for memory, old, new in zip(self.memory, self.strategies, strategies)
        ]
        self.strategies = list(strategies)


def models(strategies, payouts, side, radius):
    """For each player, the strategies that neighbourhood learning allows it next."""
    allowed = []
    for player, own in enumerate(strategies):
        near = neighbors(player, side, radius)
        best = max(payouts[other] for other in near)
        allowed.append({strategies[other] for other in near if payouts[other] == best > payouts[player]} or {own})
    return allowed


#: The chances of cooperating in the first game, and after CC, CD, DC and DD, as the papers give them.
MEMORY_ONE = {
    "cooperator": (1, 1, 1, 1, 1),
    "defector": (0, 0, 0, 0, 0),
    "tit-for-tat": (1, 1, 0, 1, 0),
    "random": (1 / 2, 1 / 2, 1 / 2, 1 / 2, 1 / 2),
    "generous-tit-for-tat": (1, 1, 1 / 3, 1, 1 / 3),
    "joss": (1, 0.9, 0, 0.9, 0),
    "zd-extort-2": (1, 8 / 9, 1 / 2, 1 / 3, 0),
}


def markov_scores(first, second, games, noise=0, payoffs=PAYOFFS):
    """Two memory-one strategies' expected scores, from the Markov chain of a game's four outcomes."""
    place = {"": 0, "CC": 1, "CD": 2, "DC": 3, "DD": 4}

    def chance(strategy, last, move):
        meant = strategy[place[last]] if move == "C" else 1 - strategy[place[last]]
        return meant * (1 - noise) + (1 - meant) * noise

    now, ours, theirs = {"": 1}, 0, 0
    for _ in range(games):
        now = {
            a + b: sum(p * chance(first, last, a) * chance(second, last[::-1], b) for last, p in now.items())
            for a, b in payoffs
        }
        ours += sum(p * payoffs[outcome] for outcome, p in now.items())
        theirs += sum(p * payoffs[outcome[::-1]] for outcome, p in now.items())
    return ours, theirs
