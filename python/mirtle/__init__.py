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
    demo,
    fit,
    import_,
    load,
    next_items,
    pipelines,
    predict,
    replay,
    score,
    shorten,
    simulate,
    validate,
    versus,
)
from ._errors import FitError, InputError, MirtleError, MirtleWarning, OutputError, UsageError
from ._results import (
    Audit,
    Comparison,
    Figure,
    Fit,
    Import,
    NextItems,
    Pipelines,
    Replay,
    Result,
    Scores,
    ShortForm,
    Simulation,
    Validation,
    Versus,
)

__version__ = _native.VERSION

# So that every command's own name leads to its function, as in `getattr(mirtle, "import")`.
globals().update({"import": import_, "next": next_items})

__all__ = [
    "Audit",
    "Comparison",
    "Figure",
    "Fit",
    "FitError",
    "Import",
    "InputError",
    "MirtleError",
    "MirtleWarning",
    "NextItems",
    "OutputError",
    "Pipelines",
    "Replay",
    "Result",
    "Scores",
    "ShortForm",
    "Simulation",
    "UsageError",
    "Validation",
    "Versus",
    "audit",
    "compare",
    "demo",
    "fit",
    "import_",
    "load",
    "next_items",
    "pipelines",
    "predict",
    "replay",
    "score",
    "shorten",
    "simulate",
    "validate",
    "versus",
]
