"""What SLURM, PBS or SGE has given to this job, read from the variables and files that it sets."""

import os
import re
from collections import Counter
from functools import cache
from itertools import product
from math import prod
from pathlib import Path

from evo_blotto.settings import InputError

#: The most hosts that a list such as node[1-9] may name.
MOST_HOSTS = 4096


def cores_here() -> int | None:
    """Return the cores that the job gives to this process, or None outside a job."""
    if cores := _number("SLURM_CPUS_ON_NODE"):
        # The copies that srun starts on a node share its cores.
        copies = _counts("SLURM_STEP_TASKS_PER_NODE")
        node = _number("SLURM_NODEID")
        return max(1, cores // copies[node]) if node < len(copies) else cores
    if "PBS_ENVIRONMENT" in os.environ or "PE_HOSTFILE" in os.environ:
        return next(iter(nodes().values()))  # The job's script runs on the first.
    return _number("SLURM_CPUS_PER_TASK") or _number("NSLOTS") or None


def nodes() -> dict[str, int]:
    """Return the job's cores by node, with this one as "localhost". Outside a job it is empty."""
    if listed := os.environ.get("SLURM_JOB_NODELIST") or os.environ.get("SLURM_NODELIST"):
        return _slurm_nodes(host_names(listed))

    found: Counter[str] = Counter()
    if "PBS_ENVIRONMENT" in os.environ:
        # Torque has a line for each core. PBS Pro may have one for all, and counts them in NCPUS.
        found.update(words[0] for words in _lines(os.environ.get("PBS_NODEFILE", "")))
        least = _number("NCPUS") or _number("PBS_NUM_PPN") or 1
        found = Counter({name: max(count, least) for name, count in found.items()} or {"": least})
    elif "PE_HOSTFILE" in os.environ:
        for name, slots, *_ in _lines(os.environ["PE_HOSTFILE"]):
            found[name] += int(slots)
        found = found or Counter({"": _number("NSLOTS") or 1})
    return _with_localhost(found, next(iter(found), ""))


def _slurm_nodes(names: list[str]) -> dict[str, int]:
    cores = _counts("SLURM_JOB_CPUS_PER_NODE")
    if not cores:
        tasks = _counts("SLURM_TASKS_PER_NODE") or [1] * len(names)
        cores = [count * (_number("SLURM_CPUS_PER_TASK") or 1) for count in tasks]
    if len(cores) != len(names):
        raise InputError(
            "SLURM's variables don't give the cores of each of the job's nodes. "
            "Name the hosts with --hosts or --hostfile"
        )
    this_node = os.environ.get("SLURMD_NODENAME", "")
    # The shell of salloc stays on the host that asked for the job, and has no node's name.
    if len(names) == 1 and not this_node and "SLURM_SUBMIT_HOST" not in os.environ:
        this_node = names[0]
    return _with_localhost(dict(zip(names, cores)), this_node)


def _with_localhost(cores: dict[str, int], this_node: str) -> dict[str, int]:
    return {"localhost" if name == this_node else name: count for name, count in cores.items()}


def host_names(listed: str) -> list[str]:
    """Return the hosts of a list in SLURM's notation, such as "gpu,node[08-10,12]"."""
    names: list[str] = []
    for pattern in re.split(r",(?![^\[]*])", listed):  # At the commas outside brackets.
        choices = [
            _numbers_in(part) if place % 2 else [part]
            for place, part in enumerate(re.split(r"\[(.*?)]", pattern))
        ]
        if len(names) + prod(map(len, choices)) > MOST_HOSTS:
            raise InputError(f"{listed} names more than {MOST_HOSTS:,} hosts")
        names += ["".join(parts) for parts in product(*choices)]
    return names


def _numbers_in(brackets: str) -> list[str]:
    numbers: list[str] = []
    for stretch in brackets.split(","):
        ends = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", stretch)
        wanted = range(int(ends[1]), int(ends[2] or ends[1]) + 1) if ends else range(0)
        if not ends or not 0 < len(wanted) <= MOST_HOSTS:
            raise InputError(
                f"[{brackets}] must hold numbers and rising ranges, as in node[1-4,7], "
                f"for at most {MOST_HOSTS:,} hosts"
            )
        numbers += [str(number).zfill(len(ends[1])) for number in wanted]
    return numbers


def _number(variable: str) -> int:
    text = os.environ.get(variable, "")
    return int(text) if text.isdecimal() else 0


def _counts(variable: str) -> list[int]:
    """Return a count for each node. SLURM writes 72, 72 and 36 as "72(x2),36"."""
    counts = []
    for count, times in re.findall(r"(\d+)(?:\(x(\d+)\))?", os.environ.get(variable, "")):
        counts += [int(count)] * int(times or 1)
    return counts


@cache
def _lines(node_file: str) -> list[list[str]]:
    """Split each line into words. A container may have the job's variables and lack its files."""
    if not Path(node_file).is_file():
        return []
    return [line.split() for line in Path(node_file).read_text().splitlines() if line.strip()]
