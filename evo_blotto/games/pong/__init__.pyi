from .assembly import toolbox as toolbox
from .challenge import Challenge as Challenge
from .match import Controller as Controller
from .match import State as State
from .match import play as play
from .menu import MENU as MENU
from .referee import Referee as Referee
from .rules import Rules as Rules
