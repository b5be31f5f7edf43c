"""The models by name."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from types import MappingProxyType

from stcm.baselines import blocks, classic, configuration, stratified
from stcm.baselines.interface import Baseline, ModelFunction, from_edges, from_function
from stcm.errors import StcmError

_WITH_P = Baseline("stcm", "The exact method, at the p whose clustering is nearest to the observed", stratified.exact)
_ALL = (
    Baseline("stcm", "The exact method, held to the observed clustering", stratified.observed_clustering, _WITH_P),
    Baseline("stcm-paper", "The published procedure", stratified.paper),
    from_edges("cm", "Configuration model", configuration.cm),
    from_edges("dcsbm", "Degree-corrected stochastic block model", blocks.dcsbm),
    from_edges("ghypeg", "Block-constrained generalised hypergeometric ensemble", blocks.ghypeg),
    from_edges("er", "Erdős–Rényi", classic.er),
    from_edges("ba", "Barabási–Albert", classic.ba),
    from_edges("ws", "Watts–Strogatz", classic.ws),
    from_edges("chung-lu", "Chung–Lu", classic.chung_lu),
    from_edges("soft-cm", "Soft configuration model", classic.soft_cm),
    from_edges("sbm", "Stochastic block model", blocks.sbm),
)
BASELINES: Mapping[str, Baseline] = MappingProxyType({baseline.name: baseline for baseline in _ALL})
DEFAULTS = ("stcm", "stcm-paper", "cm", "dcsbm", "ghypeg")

Choice = str | ModelFunction
Choices = Choice | Iterable[Choice] | Mapping[str, Choice]


def choose(models: Choices) -> list[Baseline]:
    """Names, `"all"` and functions, alone, in a list, or in a mapping from the names that they are to have."""
    if isinstance(models, Mapping):
        chosen = [replace(_baseline(model, str(name)), name=str(name)) for name, model in models.items()]
    else:
        listed = list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
        chosen = [
            baseline
            for model in listed
            for baseline in (_ALL if isinstance(model, str) and model == "all" else [_baseline(model)])
        ]
    names = [baseline.name for baseline in chosen]
    if not names:
        raise StcmError("Name at least one model to compare.")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise StcmError(f"Two of the models are named {repeated[0]!r}. Give each once, or name them in a mapping.")
    return chosen


def _baseline(model: object, name: str | None = None) -> Baseline:
    if isinstance(model, Baseline):
        return model
    if callable(model):
        return from_function(name or str(getattr(model, "__name__", "custom")).strip("<>"), model)
    if isinstance(model, str) and model in BASELINES:
        return BASELINES[model]
    raise StcmError(f"{model!r} is not a model to compare. Choose from {', '.join(BASELINES)} or all.")
