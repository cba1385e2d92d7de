"""How many workers each host gets."""

import re
from collections import Counter

from evo_blotto import parallel
from evo_blotto.parallel import scheduler
from evo_blotto.parallel.hosts import Offer, is_local
from evo_blotto.settings import InputError, checked, whole

#: The most workers in all, and for each core of this machine.
MOST_WORKERS = 4096
MOST_A_CORE = 16


def default_offers() -> list[Offer]:
    """Offer the nodes of the scheduler's job, or else this machine."""
    nodes = scheduler.nodes() or {"localhost": parallel.cores()}
    return [Offer(_host(name), cores) for name, cores in nodes.items()]


def listed_offers(words: list[str]) -> list[Offer]:
    """A name stands for one worker. As in SCOOP, node[1-2] stands for the job's cores there."""
    offers = []
    for word in words:
        cores = dict(default_offers()) if "[" in word and scheduler.nodes() else {}
        offers += [Offer(host, cores.get(host, 1)) for host in _hosts(word)]
    return offers


def offers_in(hostfile: str) -> list[Offer]:
    """A line of its text is "HOST", "HOST 4" or "HOST slots=4", and # starts a comment."""
    lines = []
    for line in hostfile.splitlines():
        if words := line.partition("#")[0].split():
            count = " ".join(words[1:]).removeprefix("slots=")
            lines += [(host, count) for host in _hosts(words[0])]
    if not lines:
        raise InputError("the host file names no host")

    mentions = Counter(host for host, _ in lines)
    offers = []
    for host, count in lines:
        if count:
            offers.append(Offer(host, checked(f"{host}'s workers", count, whole(1, MOST_WORKERS))))
        elif mentions[host] > 1:  # As in a node file of PBS, which has a line for each core.
            offers.append(Offer(host, 1))
        else:
            offers.append(Offer(host, dict(default_offers()).get(host)))
    return offers


def _hosts(listed: str) -> list[str]:
    return [_host(name) for name in scheduler.host_names(listed)]


def _host(name: str) -> str:
    if not re.fullmatch(r"\w[\w.@:%-]*|::1", name):
        raise InputError(f"{name} is no host's name")
    return "localhost" if is_local(name) else name


def seats(offers: list[Offer], wanted: int | None, cores: dict[str, int]) -> list[str]:
    """Return each worker's host. `cores` has those of the hosts that offer all they have.

    As in SCOOP, the workers that are wanted fill the hosts in order, and the rest are dealt out.
    """
    names = []
    for host, workers in offers:
        names += [host] * (workers or cores[host])

    wanted = checked("-n", wanted or len(names), whole(1, MOST_WORKERS))
    one_on_each_host = list(dict.fromkeys(names))
    while len(names) < wanted:
        names += one_on_each_host
    names = names[:wanted]

    local = names.count("localhost")
    most = MOST_A_CORE * parallel.cores()
    if local > most:
        raise InputError(f"this machine takes at most {most} workers, not {local:,}")
    return names
