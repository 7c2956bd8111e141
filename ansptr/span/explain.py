"""Draw what a reader attended to, and where it thought the answer starts and ends."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ansptr.span.decode import best_spans, log_probabilities
from ansptr.span.logits import NetworkLogits, Pairs
from ansptr.span.reader import Reader
from ansptr.store.outputs import PNG_MARK, new_file
from ansptr.text.tokens import tokenize
from ansptr.vocabulary.features import featurize
from ansptr.vocabulary.words import WordVocabulary

_SHOWN = 70  # tokens around the answer
_QUESTION_SHOWN = 40
_LABEL = 24  # characters


def draw_explanation(reader: Reader, question: str, passage: str, path: Path) -> None:
    tokens = tokenize([question, passage])
    question_ids, passage_ids = tokens.ids_of(0), tokens.ids_of(1)
    source = reader.source
    [logits] = source.logits(Pairs([question, passage], tokens, [(0, 1)]), abstain=False)
    span = next(best_spans(logits, source.decoding.max_answer_tokens, source.decoding.has_null))
    low = max(0, min((span.first + span.last - _SHOWN) // 2, len(passage_ids) - _SHOWN))
    shown = slice(low, low + _SHOWN)
    across = [tokens.words[i][:_LABEL] for i in passage_ids[shown]]
    down = [tokens.words[i][:_LABEL] for i in question_ids[:_QUESTION_SHOWN]]

    figure = Figure(figsize=(3 + 0.17 * len(across), 3.6 + 0.2 * len(down)), layout="constrained")
    # Only a single reader of our own has one attention over the question to show.
    if isinstance(source, NetworkLogits) and isinstance(source.vocabulary, WordVocabulary):
        inputs = featurize(source.vocabulary.describe(tokens.words), passage_ids[None], question_ids[None])
        attention = np.asarray(source.network(inputs)["attention"])[0, shown, :_QUESTION_SHOWN]
        top, bottom = figure.subplots(2, sharex=True, height_ratios=(len(down), 8))
        top.imshow(attention.T, aspect="auto", cmap="Blues", vmin=0)
        top.set_title("Attention from each passage word to the question", loc="left")
        # Matplotlib would typeset what stands between two dollar signs.
        top.set_yticks(range(len(down)), down, parse_math=False)
    else:
        bottom = figure.subplots()
    places = np.arange(len(across))
    starts, ends = np.exp(log_probabilities(logits, source.decoding.has_null))[:, shown]
    bottom.bar(places - 0.2, starts, 0.4, label="start")
    bottom.bar(places + 0.2, ends, 0.4, label="end")
    bottom.axvspan(span.first - low - 0.5, span.last - low + 0.5, color="0.9", zorder=0, label="answer")
    bottom.set_xticks(places, across, rotation=90, parse_math=False)
    bottom.set(ylabel="probability", ylim=(0, 1), xlim=(-0.5, len(across) - 0.5))
    bottom.legend(loc="upper left", bbox_to_anchor=(1, 1))
    with new_file(path) as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format="png", dpi=100, metadata=PNG_MARK)
