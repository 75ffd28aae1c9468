"""Find out what an AI benchmark really measures.

    result = mirtle.audit(responses, items=items)  # frames, arrays or paths
    result.benchmarks, result.items, result.models  # DataFrames
    result.save("audit")  # the tables, the fit and report.html

Each function takes the options of the command of its name as keywords.
"""

from . import _native
from ._api import (
    audit,
    compare,
    fit,
    load,
    next_items,
    pipelines,
    predict,
    score,
    shorten,
    validate,
    versus,
)
from ._errors import FitError, InputError, MirtleError, MirtleWarning, OutputError, UsageError
from ._results import (
    Audit,
    Comparison,
    Fit,
    NextItems,
    Pipelines,
    Result,
    Scores,
    ShortForm,
    Validation,
    Versus,
)

__version__ = _native.VERSION

__all__ = [
    "Audit",
    "Comparison",
    "Fit",
    "FitError",
    "InputError",
    "MirtleError",
    "MirtleWarning",
    "NextItems",
    "OutputError",
    "Pipelines",
    "Result",
    "Scores",
    "ShortForm",
    "UsageError",
    "Validation",
    "Versus",
    "audit",
    "compare",
    "fit",
    "load",
    "next_items",
    "pipelines",
    "predict",
    "score",
    "shorten",
    "validate",
    "versus",
]
