"""A compiled ProPPR: facts, grounding, PageRank and learning. It knows nothing of language.

The names in `__all__` are its stable interface, described in docs/engine.md. They are imported on
first use, because most of them load Numba.
"""

from typing import TYPE_CHECKING

from proppr_parse.support.exports import on_first_use

if TYPE_CHECKING:
    from proppr_parse.engine.api import Engine
    from proppr_parse.engine.evaluation import evaluate_solutions
    from proppr_parse.engine.formats.examples import Example
    from proppr_parse.engine.formats.params import Params
    from proppr_parse.engine.metrics import Metrics
    from proppr_parse.engine.results import Answer, Result
    from proppr_parse.engine.settings import Learning, Walk
    from proppr_parse.engine.training import learn_grounded

__all__ = [
    "Answer",
    "Engine",
    "Example",
    "Learning",
    "Metrics",
    "Params",
    "Result",
    "Walk",
    "evaluate_solutions",
    "learn_grounded",
]

_HOMES = {
    "Answer": "results",
    "Engine": "api",
    "Example": "formats.examples",
    "Learning": "settings",
    "Metrics": "metrics",
    "Params": "formats.params",
    "Result": "results",
    "Walk": "settings",
    "evaluate_solutions": "evaluation",
    "learn_grounded": "training",
}
__getattr__, __dir__ = on_first_use(__name__, _HOMES)
