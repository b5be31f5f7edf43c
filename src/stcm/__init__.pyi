from .errors import StcmError as StcmError
from .models.base import Model as Model
from .models.distribution import DistributionModel as DistributionModel
from .models.sequence import SequenceModel as SequenceModel
from .models.store import load_model as load_model
from .network import Network as Network
from .report import Report as Report
from .version import __version__ as __version__
