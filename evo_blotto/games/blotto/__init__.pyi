from .assembly import toolbox as toolbox
from .challenge import Challenge as Challenge
from .evaluators import against_field as against_field
from .menu import MENU as MENU
from .named_players import NOTATION as NOTATION
from .operators import blend as blend
from .operators import move_many as move_many
from .operators import move_one as move_one
from .operators import resample as resample
from .operators import resplit as resplit
from .operators import swap as swap
from .operators import uniform as uniform
from .payoffs import points as points
from .referee import Referee as Referee
from .rules import Rules as Rules
from .solving.solver import solve as solve

# The names of contests, which __init__.py lists.
def __getattr__(name: str): ...  # type: ignore[no-untyped-def]
