"""From a corpus to a file of vectors."""

import tempfile
from pathlib import Path
from typing import cast

from joblib.externals.loky import ProcessPoolExecutor

from ansptr.embedding.settings import NplmSettings, Settings, SkipGramSettings
from ansptr.embedding.space import Space
from ansptr.embedding.stream import FIRST_WORD, Stream
from ansptr.errors import InputError
from ansptr.formats.corpus import corpus_files, read_texts
from ansptr.formats.glove import is_our_glove, write_glove
from ansptr.progress import log
from ansptr.runtimes.startup import start_tensorflow
from ansptr.store.files import Array, Json
from ansptr.store.outputs import check_output, new_file
from ansptr.vocabulary.vectors import unit_length

_WORTH_A_PROCESS = 1_000_000  # bytes of corpus


def embed(
    corpus: list[Path],
    output: Path,
    settings: Settings,
    file_format: str | None = None,
    overwrite: bool = False,
) -> Json:
    """Train and write the vectors. Returns counts, and the figures of the best epoch."""
    if output.suffix.lower() in (".zip", ".gz", ".bin"):
        raise InputError(f"{output}: vectors are written as text; give a name such as vectors.txt")
    files = corpus_files(corpus)
    check_output(output, is_our_glove, inputs=files, overwrite=overwrite)
    # The output is opened first, so that a second run is refused before it trains.
    with new_file(output) as file, tempfile.TemporaryDirectory(prefix="ansptr-") as scratch:
        stream = _tokenize_while_starting(files, file_format, Path(scratch, "ids"), settings)
        log.info("%d tokens; %d words get a vector", stream.tokens, len(stream.words))
        vectors, figures = _train(stream, settings)
        write_glove(stream.words, vectors, file)
    log.info("Wrote %s: %d words", output, len(stream.words))
    return {"tokens": stream.tokens} | Space(stream.words, unit_length(vectors)).summary() | figures


def _tokenize_while_starting(
    files: list[Path], file_format: str | None, ids: Path, settings: Settings
) -> Stream:
    """TensorFlow takes as long to import as 3 million tokens take to read."""
    if sum(file.stat().st_size for file in files) < _WORTH_A_PROCESS:
        stream = _tokenize(files, file_format, ids, settings)
        start_tensorflow()
        return stream
    worker = ProcessPoolExecutor(1)
    try:
        tokenizing = worker.submit(_tokenize, files, file_format, ids, settings)
        start_tensorflow()
        return cast(Stream, tokenizing.result())
    finally:
        worker.shutdown(kill_workers=True)


def _tokenize(files: list[Path], file_format: str | None, ids: Path, settings: Settings) -> Stream:
    from ansptr.embedding.vocabulary import build_stream  # late, so that only the worker waits for NLTK

    return build_stream(read_texts(files, file_format), ids, settings)


def _train(stream: Stream, settings: Settings) -> tuple[Array, Json]:
    from ansptr.embedding.loop import Training
    from ansptr.embedding.nplm import NplmLearner
    from ansptr.embedding.skip_gram import SkipGramLearner

    if isinstance(settings, SkipGramSettings):
        training = Training(SkipGramLearner(stream.counts, settings), stream, settings)
        figures = training.run()
    else:
        assert isinstance(settings, NplmSettings)
        training = Training(NplmLearner(stream.training_counts(), settings), stream, settings)
        unigram = training.learner.describe(training.untrained_loss)  # what nplm is before training
        figures = training.run() | {"unigram_perplexity": unigram["perplexity"]}
    return training.learner.vectors()[FIRST_WORD:], figures
