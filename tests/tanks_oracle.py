"""Tanks in plain Python, written from the rules: the tests' oracle and the benchmark's baseline."""

import math

WIDTH, HEIGHT = 960, 720


class Body:
    def __init__(self, x, y, radius, degrees=0, nets=None):
        self.x, self.y, self.radius, self.degrees, self.nets = x, y, radius, degrees, nets
        self.health, self.wait, self.bumped, self.closest = 100, 0, False, math.inf

    def distance(self, other):
        return math.hypot(other.x - self.x, other.y - self.y)

    def bearing(self, other):
        """Degrees from the turret to the other body, within ±180."""
        return (math.degrees(math.atan2(other.y - self.y, other.x - self.x)) - self.degrees + 180) % 360 - 180


def nets(weights, hidden):
    """The movement net and the turret net, each as layers of neurons, each as its weights and then its bias."""
    stream = iter(weights)
    return [
        [[[next(stream) for _ in range(inputs + 1)] for _ in range(count)] for inputs, count in layers]
        for layers in ([(17, hidden), (hidden, 1)], [(17, hidden), (hidden, 3)])
    ]


def think(net, inputs):
    hidden = [max(-1, min(1, sum(w * x for w, x in zip(neuron, inputs)) + neuron[-1])) for neuron in net[0]]
    return [1 / (1 + math.exp(-sum(w * x for w, x in zip(neuron, hidden)) - neuron[-1])) for neuron in net[1]]


def view(mountains, x, y, degrees):
    """The distance to the first mountain or edge."""
    dx, dy = math.cos(math.radians(degrees)) or 1e-30, math.sin(math.radians(degrees)) or 1e-30
    nearest = min((math.copysign(WIDTH / 2, dx) - x) / dx, (math.copysign(HEIGHT / 2, dy) - y) / dy)
    for left, bottom, right, top in mountains:
        along = ((left if dx > 0 else right) - x) / dx
        if 0 <= along < nearest and bottom <= y + along * dy <= top:
            nearest = along
        along = ((bottom if dy > 0 else top) - y) / dy
        if 0 <= along < nearest and left <= x + along * dx <= right:
            nearest = along
    return nearest


def sees(mountains, tank, other):
    if other.health <= 0 or abs(bearing := tank.bearing(other)) > 17.999999:
        return False
    return 0 < tank.distance(other) < view(mountains, tank.x, tank.y, tank.degrees + bearing)


def senses(mountains, tank, ours, theirs):
    rays = [view(mountains, tank.x, tank.y, tank.degrees + 45 * ray) / 500 for ray in range(8)]
    return rays + [float(sees(mountains, tank, other)) for other in ours + theirs if other is not tank]


def drive(mountains, tank, bases, speed):
    x = tank.x + speed * math.cos(math.radians(tank.degrees))
    y = tank.y + speed * math.sin(math.radians(tank.degrees))
    if abs(x) + 10 > WIDTH / 2 or abs(y) + 10 > HEIGHT / 2:
        return
    if any(left - 10 < x < right + 10 and bottom - 10 < y < top + 10 for left, bottom, right, top in mountains):
        tank.bumped = True
    elif all(math.hypot(base.x - x, base.y - y) >= 35 for base in bases):
        tank.x, tank.y = x, y


def shot(mountains, tank, theirs):
    """Whom the tank hits now and how hard, if anyone."""
    in_line = []
    for other in theirs:
        distance, bearing = tank.distance(other), math.radians(tank.bearing(other))
        aside = distance * math.sin(bearing)
        if other.health > 0 and abs(bearing) < math.pi / 2 and abs(aside) <= other.radius:
            in_line.append((max(0, distance * math.cos(bearing) - math.sqrt(other.radius**2 - aside**2)), other))
    if not in_line:
        return None
    distance, other = min(in_line, key=lambda pair: pair[0])
    if distance > min(350, view(mountains, tank.x, tank.y, tank.degrees)):
        return None
    return other, ((5, 4, 3, 2) if other is theirs[-1] else (25, 20, 15, 10))[min(3, int(distance / 87.5))]


def result(teams, late):
    """The ending and the winner, or None."""
    blue, red = (team[-1].health for team in teams)
    healthier = (blue > red) - (red > blue)
    alive = [any(tank.health for tank in team[:-1]) for team in teams]
    if not blue and not red:
        return "both_bases", 0
    if not blue or not red:
        return "one_base", healthier
    if not any(alive):
        return "both_teams", healthier
    if not all(alive):
        return "one_team", 1 if alive[0] else -1
    return ("time", healthier) if late else None


def team(weights, degrees, sign, hidden):
    """Four tanks, and then their base. `sign` is 1 for blue and -1 for red."""
    size = len(weights) // 4
    crew = [nets(weights[i * size : (i + 1) * size], hidden) for i in range(4)]
    places = zip((-150, -50, 50, 150), degrees, crew)
    tanks = [Body(-330 * sign, y * sign, 10, angle + 180 * (sign < 0), brain) for y, angle, brain in places]
    return [*tanks, Body(-400 * sign, 0, 25)]


def game(mountains, blue, red, degrees, ticks, speed, hidden):
    """The ending, the winner, the ticks played, and the ten bodies."""
    teams = [team(blue, degrees, 1, hidden), team(red, degrees, -1, hidden)]
    bases = [each[-1] for each in teams]
    tanks = [(tank, ours, theirs) for ours, theirs in (teams, teams[::-1]) for tank in ours[:-1]]
    for tank, _, theirs in tanks:
        tank.closest = tank.distance(theirs[-1]) - 35
    for tick in range(1, ticks + 1):
        tanks = [each for each in tanks if each[0].health]
        seen = [senses(mountains, *each) for each in tanks]
        for (tank, _, theirs), inputs in zip(tanks, seen):
            turns = think(tank.nets[1], inputs)
            tank.degrees = (tank.degrees + 3 * (turns.index(max(turns)) - 1)) % 360
            if think(tank.nets[0], inputs)[0] > 0.5:
                drive(mountains, tank, bases, speed)
                tank.closest = min(tank.closest, tank.distance(theirs[-1]) - 35)
        hits = []
        for tank, _, theirs in tanks:
            tank.wait = max(0, tank.wait - 1)
            if not tank.wait and (hit := shot(mountains, tank, theirs)):
                hits.append(hit)
                tank.wait = 10
        for other, damage in hits:
            other.health = max(0, other.health - damage)
        if end := result(teams, tick == ticks):
            return *end, tick, teams[0] + teams[1]
