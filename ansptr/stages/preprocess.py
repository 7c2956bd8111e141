"""The first stage: files of questions to a tokens folder."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from ansptr.choice.corpus import Choices, unrankable
from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.formats.locate import locate
from ansptr.formats.read import read_dataset
from ansptr.span.corpus import NO_ANSWER, Corpus, Labelled
from ansptr.store.files import Array, Json, hash_files
from ansptr.store.folders import check_replaceable, new_folder
from ansptr.text.tokens import Tokens, join, tokenize, unreadable

_CHARACTERS_PER_JOB = 2_000_000


class _UnusableError(Exception):
    """Why an example is dropped."""


@dataclass
class _Tally:
    repaired: Counter[str] = field(default_factory=Counter)
    dropped: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def preprocess(inputs: Sequence[Path], output: Path, file_format: str | None = None) -> Json:
    """Write the tokens folder. Returns how many examples were read, repaired and dropped."""
    check_replaceable(output, "tokens")
    datasets = [read_dataset(path, file_format, need_answers=True) for path in inputs]
    task = datasets[0].task
    for path, dataset in zip(inputs, datasets, strict=True):
        if dataset.task != task:
            raise InputError(
                f"{path}: holds {dataset.task} questions, but {inputs[0]} holds {task} questions"
            )
    examples = [example for dataset in datasets for example in dataset.examples]
    tally = _Tally()
    corpus = _spans(examples, tally) if task == "span" else _choices(examples, tally)
    if not corpus.examples:
        causes = "; ".join(f"{reason} ({places[0]})" for reason, places in tally.dropped.items())
        raise InputError(f"nothing to train on: {causes}")

    counts = {
        "read": len(examples),
        "kept": len(corpus.examples),
        "repaired": dict(tally.repaired),
        "dropped": {reason: len(places) for reason, places in tally.dropped.items()},
    }
    manifest: Json = {"task": task, "counts": counts, "dropped_at": tally.dropped}
    with new_folder(output, "tokens", manifest) as folder:
        corpus.save(folder)
        # A choice set's answers may be in other files than the one that was named.
        manifest["input_hash"] = hash_files(inputs if task == "span" else sorted(folder.iterdir()))
    return manifest


def _choices(examples: list[Example], tally: _Tally) -> Choices:
    lengths = np.diff(tokenize(example.question for example in examples).bounds)
    kept = []
    for example, length in zip(examples, lengths, strict=True):
        if problem := unrankable(example, length) or (not example.answers and "no right answer given"):
            tally.dropped[problem].append(example.where)
        else:
            kept.append(example)
    return Choices.of(kept, _tokenize_in_parallel)


def _spans(examples: list[Example], tally: _Tally) -> Corpus:
    texts = list(dict.fromkeys(text for e in examples for text in (e.context, e.question)))
    tokens = _tokenize_in_parallel(texts)
    index = {text: i for i, text in enumerate(texts)}

    kept: list[Labelled] = []
    for example in examples:
        passage, question = index[example.context], index[example.question]
        try:
            if problem := unreadable(len(tokens.ids_of(question)), len(tokens.ids_of(passage))):
                raise _UnusableError(problem)
            first, last, repair = _answer_tokens(example, tokens.spans_of(passage))
        except _UnusableError as reason:
            tally.dropped[str(reason)].append(example.where)
            continue
        if repair:
            tally.repaired[repair] += 1
        answers = [answer.text for answer in example.answers]
        kept.append(Labelled(example.id, example.article, passage, question, first, last, answers))
    return Corpus(texts, tokens, kept)


def _tokenize_in_parallel(texts: list[str]) -> Tokens:
    jobs = sum(map(len, texts)) // _CHARACTERS_PER_JOB + 1
    size = len(texts) // jobs + 1
    work = (delayed(tokenize)(texts[i : i + size]) for i in range(0, len(texts) or 1, size))
    return join(Parallel(n_jobs=-1 if jobs > 1 else 1)(work))


def _answer_tokens(example: Example, spans: Array) -> tuple[int, int, str | None]:
    """The first and last tokens of the first answer that can be found, and the repair it took."""
    if example.impossible:
        return NO_ANSWER, NO_ANSWER, None
    for answer in example.answers:
        if (found := locate(answer, example.context, example.question)) is None:
            continue
        first = int(spans[:, 1].searchsorted(found[0], side="right"))
        last = int(spans[:, 0].searchsorted(found[1])) - 1
        if first > last:
            continue
        if answer.start is not None and not example.context.startswith(answer.text, answer.start):
            return first, last, "wrong offset, moved to the nearest match"
        if spans[first, 0] < found[0] or spans[last, 1] > found[1]:
            return first, last, "starts or ends inside a token, widened to it"
        return first, last, None
    raise _UnusableError("the answer is not in the context" if example.answers else "no answer given")
