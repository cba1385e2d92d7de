from .game import toolbox as toolbox
from .method import Method as Method
from .referee import Referee as Referee
from .rules import Rules as Rules
