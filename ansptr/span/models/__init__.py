"""The span models by name. Importing this does not import TensorFlow."""

from ansptr.span.models import fast_match, match_lstm, transformer
from ansptr.span.models.base import SpanModel

MODELS: dict[str, type[SpanModel]] = {
    model.name: model
    for model in (
        match_lstm.MatchLstm,
        match_lstm.MatchLstmPaper,
        fast_match.FastMatch,
        transformer.Transformer,
    )
}
