"""PettingZoo's environments become plain DEAP toolboxes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from deap import base

from evo_blotto.adapters.episodes import Agent, Episodes
from evo_blotto.adapters.individuals import (
    NetworkPolicy,
    Policy,
    TablePolicy,
    champion_of,
    check_size,
    hidden_layers,
    lacks_the_game,
    owner_of_play,
    toolbox_of_weights,
)
from evo_blotto.report.run.result import Run
from evo_blotto.settings import InputError, checked, choice, whole

MOST_GENES = 500_000


def toolbox(
    make_env: Any,
    policy: str = "network",
    hidden: int | Sequence[int] = 16,
    rows: int = 256,
    zero_sum: bool | None = None,
    teams: Sequence[Sequence[str]] = (),
    has_luck: bool | None = None,
    cooperative: bool = False,
) -> base.Toolbox:
    """Return a plain DEAP toolbox with a seat for each agent, in the order of `possible_agents`.

    Args:
        make_env: An environment, turn-based or parallel, or a function that makes one.
        policy: "network" or "table".
        hidden: A network's hidden neurons, or a list with those of each layer.
        rows: A table's rows, which observations share by a hash.
        zero_sum: Whether one agent's reward is the other's loss, as it is taken to be where there
            are two. Otherwise each agent earns its own rewards.
        teams: For each team, the names of the agents that share its population. Any other agent
            has a population of its own.
        has_luck: Whether an episode depends on its seed. Unless given, trial episodes decide.
        cooperative: Whether all agents get one shared reward, and so make a team.
    """
    policy = checked("policy", policy, choice(["network", "table"]))
    layers = hidden_layers(hidden)
    rows = checked("rows", rows, whole(1, 100_000))
    episodes = Episodes(make_env)
    agents = list(episodes.agents.values())
    if len(agents) < 2:
        raise InputError(f"the environment needs two agents or more, and has {len(agents)}")
    if zero_sum and len(agents) != 2:
        raise InputError(f"zero_sum is for two agents, and the environment has {len(agents)}")
    if zero_sum and cooperative:
        raise InputError("a game can't be both zero_sum and cooperative")
    episodes.zero_sum = len(agents) == 2 and not cooperative if zero_sum is None else zero_sum

    episodes.seats = _seats(episodes.agents, teams)
    genes = {}
    for agent, side in zip(agents, episodes.seats):
        made: Policy = TablePolicy(agent.outputs, rows)
        if policy == "network":
            made = NetworkPolicy(agent.inputs, layers, agent.outputs)
        check_size(made, MOST_GENES, agent.name)
        episodes.policies[agent.name] = made
        genes[side] = made.genes
    episodes.has_luck = episodes.shows_luck() if has_luck is None else has_luck

    plain = toolbox_of_weights(list(genes.values()))
    plain.register("play", episodes.play)
    if episodes.render_mode:
        plain.register("show", episodes.show)
    plain.seats = episodes.seats
    plain.cooperative = cooperative
    return plain


def champion_policy(run: Run, agent: str) -> Callable[..., Any]:
    """Return an agent's last champion, as a function from an observation to a move.

    The function takes the mask of legal moves as a second argument, unless the observation has it.

    Args:
        run: A run of a toolbox from this adapter.
        agent: The agent's name in the environment.
    """
    episodes = owner_of_play(run)
    if not isinstance(episodes, Episodes):
        raise lacks_the_game(run, "a PettingZoo environment")
    _check_names([agent], episodes.agents)
    side = episodes.seats[list(episodes.agents).index(agent)]
    weights = np.array(champion_of(run, side))
    return partial(episodes.agents[agent].move, episodes.policies[agent], weights)


def _seats(agents: dict[str, Agent], teams: Sequence[Sequence[str]]) -> tuple[int, ...]:
    """Return each agent's population. They are numbered in the order of their first agents."""
    if not all(isinstance(team, list | tuple) for team in teams):
        raise InputError(f"teams must be lists of agents' names, such as {[list(agents)[:2]]}")
    first_members = {}
    for team in teams:
        _check_names(team, agents)
        for name in team:
            if name in first_members:
                raise InputError(f"teams names {name} twice")
            first_members[name] = team[0]
            _check_alike(agents[team[0]], agents[name])
    sides: dict[str, int] = {}
    return tuple(sides.setdefault(first_members.get(name, name), len(sides)) for name in agents)


def _check_names(names: Sequence[str], agents: dict[str, Agent]) -> None:
    for name in names:
        if name not in agents:
            raise InputError(f"the environment has no agent {name!r}. It has {list(agents)}")


def _check_alike(first: Agent, second: Agent) -> None:
    if (first.inputs, first.outputs) != (second.inputs, second.outputs):
        raise InputError(
            f"{first.name} and {second.name} can't share a population: their policies have "
            f"{first.inputs} and {second.inputs} inputs, "
            f"and {first.outputs} and {second.outputs} outputs"
        )
