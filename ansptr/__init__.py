"""Exact answers out of your own text."""

from importlib import import_module
from typing import TYPE_CHECKING

from ansptr.errors import InputError

if TYPE_CHECKING:
    from ansptr.choice.ranker import Ranker as Ranker
    from ansptr.choice.views import VIEWS as VIEWS
    from ansptr.documents.collection import Documents as Documents
    from ansptr.formats.predictions import Answer as Answer
    from ansptr.span.decode import best_spans as best_spans
    from ansptr.span.reader import Reader as Reader
    from ansptr.stages.evaluate import evaluate as evaluate
    from ansptr.stages.midprocess import midprocess as midprocess
    from ansptr.stages.predict import predict as predict
    from ansptr.stages.preprocess import preprocess as preprocess
    from ansptr.stages.run import run as run
    from ansptr.stages.train import train as train
    from ansptr.vocabulary.features import featurize as featurize

__version__ = "0.4.0"

_MODULES = {
    "Answer": "formats.predictions",
    "Documents": "documents.collection",
    "Ranker": "choice.ranker",
    "Reader": "span.reader",
    "VIEWS": "choice.views",
    "best_spans": "span.decode",
    "featurize": "vocabulary.features",
} | {
    stage: f"stages.{stage}" for stage in ("preprocess", "midprocess", "train", "predict", "evaluate", "run")
}
__all__ = ["InputError", *_MODULES]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `ansptr --help` answers at once.
    if name in _MODULES:
        return getattr(import_module(f"ansptr.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'ansptr' has no attribute {name!r}")
