from .assembly import toolbox as toolbox
from .grid.population import Grid as Grid
from .invasion import fixation as fixation
from .live.game import LiveGame as LiveGame
from .menu import MENU as MENU
from .referee import Referee as Referee
from .rules import MatchRules as MatchRules
from .rules import Rules as Rules
