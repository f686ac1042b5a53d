from . import kit as kit
from . import sklearn as sklearn
from .algorithms.batch import Batch as Batch
from .algorithms.driver import Mined as Mined
from .algorithms.parameters import Fraction as Fraction
from .algorithms.problem import Parameters as Parameters
from .algorithms.problem import Problem as Problem
from .algorithms.vectors import BestRules as BestRules
from .algorithms.vectors import Decoder as Decoder
from .api.comparing import Compared as Compared
from .api.comparing import compare as compare
from .api.mining import itemsets as itemsets
from .api.mining import mine as mine
from .api.reading import read_dataset as read_dataset
from .api.studies import load as load
from .api.studies import run as run
from .api.studies import verify as verify
from .data.dataset import Dataset as Dataset
from .errors import InputError as InputError
from .experiment.runner import Results as Results
from .rules.collection import RuleCollection as RuleCollection
from .rules.rule import AnyOf as AnyOf
from .rules.rule import Condition as Condition
from .rules.rule import Rule as Rule
from .rules.scoring import score as score
from .rules.single import ScoredRule as ScoredRule

__version__: str
