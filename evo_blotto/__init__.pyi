from .api import evolve as evolve
from .api import load as load
from .api import resume as resume
from .games.scripted.play import batched as batched
from .runs.run import Run as Run
from .settings import InputError as InputError
from .versus import play as play
