from .api import evolve as evolve
from .api import load as load
from .api import resume as resume
from .runs.run import Run as Run
from .settings import InputError as InputError
