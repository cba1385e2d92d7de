from .game import toolbox as toolbox
from .grid import Grid as Grid
from .live import Show as Show
from .method import Method as Method
from .referee import Referee as Referee
from .rules import Rules as Rules
