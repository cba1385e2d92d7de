from .assembly import toolbox as toolbox
from .grid import Grid as Grid
from .invasion import fixation as fixation
from .live import LiveGame as LiveGame
from .menu import MENU as MENU
from .referee import Referee as Referee
from .rules import Rules as Rules
