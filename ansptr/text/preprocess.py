"""The first stage: files of questions to a tokens folder."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from joblib import Parallel, delayed

from ansptr.errors import InputError
from ansptr.formats.example import Example
from ansptr.formats.locate import locate
from ansptr.formats.read import read_dataset
from ansptr.storage import Array, Json, check_replaceable, hash_files, new_folder
from ansptr.text.corpus import NO_ANSWER, Corpus, Labelled
from ansptr.text.tokens import Tokens, join, tokenize, unreadable

_CHARACTERS_PER_JOB = 2_000_000


class _UnusableError(Exception):
    """Why an example is dropped."""


def preprocess(inputs: Sequence[Path], output: Path, file_format: str | None = None) -> Json:
    """Write the tokens folder. Returns how many examples were read, repaired and dropped."""
    check_replaceable(output, "tokens")
    examples = [example for path in inputs for example in read_dataset(path, file_format).examples]
    texts = list(dict.fromkeys(text for e in examples for text in (e.context, e.question)))
    tokens = _tokenize_in_parallel(texts)
    index = {text: i for i, text in enumerate(texts)}

    kept: list[Labelled] = []
    repaired: Counter[str] = Counter()
    dropped: dict[str, list[str]] = defaultdict(list)
    for example in examples:
        passage, question = index[example.context], index[example.question]
        try:
            if problem := unreadable(len(tokens.ids_of(question)), len(tokens.ids_of(passage))):
                raise _UnusableError(problem)
            first, last, repair = _answer_tokens(example, tokens.spans_of(passage))
        except _UnusableError as reason:
            dropped[str(reason)].append(example.where)
            continue
        if repair:
            repaired[repair] += 1
        answers = [answer.text for answer in example.answers]
        kept.append(Labelled(example.id, example.article, passage, question, first, last, answers))
    if not kept:
        causes = "; ".join(f"{reason} ({places[0]})" for reason, places in dropped.items())
        raise InputError(f"nothing to train on: {causes}")

    counts = {
        "read": len(examples),
        "kept": len(kept),
        "repaired": dict(repaired),
        "dropped": {reason: len(places) for reason, places in dropped.items()},
    }
    manifest = {"input_hash": hash_files(inputs), "counts": counts, "dropped_at": dropped}
    with new_folder(output, "tokens", manifest) as folder:
        Corpus(texts, tokens, kept).save(folder)
    return manifest


def _tokenize_in_parallel(texts: list[str]) -> Tokens:
    jobs = sum(map(len, texts)) // _CHARACTERS_PER_JOB + 1
    size = len(texts) // jobs + 1
    work = (delayed(tokenize)(texts[i : i + size]) for i in range(0, len(texts), size))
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
