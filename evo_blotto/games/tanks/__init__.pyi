from .game import toolbox as toolbox
from .menu import MENU as MENU
from .referee import NOTATION as NOTATION
from .referee import Referee as Referee
from .rules import Rules as Rules
