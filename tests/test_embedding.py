import json
import math
from dataclasses import replace

import numpy as np
import pytest
from conftest import write_squad
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.image import imread

from ansptr.embedding import embed as embed_module
from ansptr.embedding.loop import Training
from ansptr.embedding.nplm import NplmLearner
from ansptr.embedding.plot import _apart
from ansptr.embedding.settings import NplmSettings, SkipGramSettings
from ansptr.embedding.skip_gram import SkipGram, SkipGramLearner, chances_kept
from ansptr.embedding.space import Space, unit
from ansptr.embedding.stream import BREAK, FIRST_WORD, RARE
from ansptr.embedding.texts import corpus_files, read_texts
from ansptr.embedding.tsne import lay_out
from ansptr.embedding.vocabulary import build_stream
from ansptr.errors import InputError
from ansptr.text.tokens import split, tokenize
from ansptr.vocabulary.glove import import_glove

TOPICS = (("cat", "dog", "hen", "fox", "cow", "elk"), tuple("春夏秋冬雨雪"), ("1", "2", "3", "4", "5", "6"))


@pytest.fixture
def corpus(tmp_path):
    """Each line draws its words from one topic."""
    random = np.random.default_rng(0)
    path = tmp_path / "corpus.txt"
    lines = (" ".join(random.choice(TOPICS[i % 3], 8)).title() + "\n" for i in range(600))
    path.write_text("".join(lines), encoding="utf-8")
    return path


def write_vectors(path, vectors):
    lines = (f"{word} {' '.join(f'{x:.3f}' for x in row)}\n" for word, row in vectors.items())
    path.write_text("".join(lines), encoding="utf-8")
    return path


@pytest.fixture
def royals(tmp_path):
    vectors = {
        "man": (1, 0, 0),
        "woman": (0, 1, 0),
        "king": (1, 0, 2),
        "queen": (0, 1, 3),
        "$x^$": (0, 0, -1),
    }
    return write_vectors(tmp_path / "royals.txt", vectors)


@given(
    st.lists(
        st.sampled_from([*"aU.,'’1 \n\x1c\xa0春\u0301\u200d\u0d4e👍", "n't", "'s", "x" * 21]) | st.text()
    )
)
def test_split_finds_the_tokenisers_tokens(parts):
    tokens = tokenize(["".join(parts)])
    assert split("".join(parts)) == [tokens.words[i] for i in tokens.ids]


@pytest.mark.parametrize("loss", ["nce", "negative-sampling"])
def test_skip_gram_puts_a_topics_words_together(ansptr, corpus, tmp_path, loss):
    options = ("--loss", loss, "--dimension", 8, "--subsample", 0, "--epochs", 3)
    outcome = ansptr("embed", corpus, "out.txt", *options)
    assert outcome.json | {"tokens": 4800, "words": 18, "dimension": 8} == outcome.json
    assert outcome.json["mean_cosine"] < 0.6
    assert "Epoch 1 of 3: validation loss" in outcome.err
    space = Space.read(tmp_path / "out.txt")
    for topic in TOPICS:
        assert {topic[0], *space.neighbours(topic[0], 5)} == set(topic)
    assert import_glove(tmp_path / "out.txt", tmp_path, 8).lookup(["Cat", "春"]).any(1).all()


def test_nplm_beats_the_unigram_model(ansptr, corpus):
    options = ("--dimension", 8, "--epochs", 3, "--learning-rate", 0.02)
    report = ansptr("embed", corpus, "out.txt", "--model", "nplm", *options).json
    assert report["unigram_perplexity"] == pytest.approx(18.5, abs=0.7)  # 18 words and the line's end
    assert 5 < report["perplexity"] < 12  # under a topic's 6 would mean that it saw the answer


@pytest.mark.parametrize("loss", ["nce", "negative-sampling"])
def test_the_banded_loss_is_the_sum_over_pairs(loss):
    random = np.random.default_rng(0)
    counts = np.array([9, 9, 50, 30, 20, 10])
    model = SkipGram(counts, SkipGramSettings(dimension=3, window=2, negatives=4, subsample=0, loss=loss))
    words, contexts = random.normal(size=(2, 6, 3)).astype(np.float32)
    model.set_weights([words, contexts])
    ids, lines = np.array([[2, 3, 4, 5, 3, BREAK]]), np.array([[0, 0, 0, 0, 1, -1]])
    weight = {i: counts[i] ** -0.25 * counts[2:].sum() / (counts[2:] ** 0.75).sum() for i in range(2, 6)}

    def logit(word, context):
        return words[word] @ contexts[context] - (math.log(4 * weight[context]) if loss == "nce" else 0)

    expected, noise = 0, ids[0, :5]
    for i, j in np.ndindex(4, 4):
        false = [np.logaddexp(0, logit(ids[0, i], n)) for n in noise]
        false = 4 * np.average(false, weights=[weight[n] for n in noise])
        expected += {1: 1, 2: 0.5}.get(abs(i - j), 0) * (np.logaddexp(0, -logit(*ids[0, [i, j]])) + false)
    assert np.array(model.call({"ids": ids, "lines": lines})) == pytest.approx([expected, 8], rel=1e-4)


def test_subsampling_thins_only_frequent_words():
    kept = chances_kept(np.array([5, 5, 9990, 10]), 0.001)
    assert kept == pytest.approx([0, 0, 0.0326, 1], abs=1e-4)


def test_many_threads_on_a_few_words_do_not_overshoot(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("ansptr.embedding.skip_gram.cores", lambda: 8)
    settings = SkipGramSettings(dimension=8, subsample=0, epochs=1, learning_rate=2)
    # Long enough that the rate has fallen before the threads' last loads, whose order is a race.
    stream = build_stream(corpus.read_text(encoding="utf-8").splitlines() * 800, tmp_path / "ids", settings)
    training = Training(SkipGramLearner(stream.counts, settings), stream, settings)
    assert training.run()["validation_loss"] < training.untrained_loss - 0.5


def test_nplm_sees_only_earlier_words_of_the_same_line():
    learner = NplmLearner(np.ones(6), NplmSettings(window=3))
    [batch] = learner.batches(np.array([2, 3, BREAK, BREAK, 4, 5], np.int32), np.random.default_rng(0))
    rows = sorted(np.column_stack([batch["previous"], batch["next"]]).tolist())
    assert rows == [[0, 0, 0, 2], [0, 0, 0, 4], [0, 0, 2, 3], [0, 0, 4, 5], [0, 2, 3, BREAK]]


def test_training_stops_at_the_best_epoch_or_the_time_limit(corpus, tmp_path, monkeypatch):
    settings = SkipGramSettings(dimension=4, subsample=0, epochs=9)
    stream = build_stream(read_texts([corpus], None), tmp_path / "ids", settings)
    training = Training(SkipGramLearner(stream.counts, settings), stream, settings)
    seen = []

    def validation_loss():
        seen.append(training.learner.vectors())
        return (3, 1, 2, 2, 3)[len(seen) - 1]

    monkeypatch.setattr(training, "validation_loss", validation_loss)
    assert training.run() == {"epochs": 4, "best_epoch": 2, "validation_loss": 1}
    assert (training.learner.vectors() == seen[1]).all()
    assert (seen[3] != seen[1]).any()
    training.settings = replace(settings, minutes=1e-9)
    assert training.run()["epochs"] == 1
    monkeypatch.setattr(training, "validation_loss", lambda: math.nan)
    with pytest.raises(InputError, match="diverged"):
        training.run()


def test_the_stream_holds_the_corpus_and_keeps_a_part_out(tmp_path):
    texts = ["The cat 春雨春", "", "the CAT the"] * 20 + ["once"]
    stream = build_stream(texts, tmp_path / "ids", SkipGramSettings())
    assert stream.words == ["the", "cat", "春", "雨"]
    assert stream.counts.tolist() == [41, 1, 60, 40, 40, 20]
    assert stream.read(np.array([0])).tolist() == [2, 3, 4, 5, 4, BREAK, 2, 3, BREAK]
    train, valid = stream.hold_out()
    assert not set(train) & set(valid)
    assert (np.bincount(stream.read(np.append(train, valid)))[RARE:] == stream.counts[RARE:]).all()
    assert (stream.training_counts()[FIRST_WORD:] == np.bincount(stream.read(train))[FIRST_WORD:]).all()
    assert "CAT" in build_stream(texts, tmp_path / "ids", SkipGramSettings(keep_case=True)).words


def test_a_data_set_gives_each_text_once(tmp_path):
    rows = [("1", "Who?", "Ann ran.", "Ann"), ("2", "Did what?", "Ann ran.", "ran")]
    files = [write_squad(tmp_path / name, rows) for name in ("a.json", "b.data")]
    assert list(read_texts(files, None)) == ["Ann ran.", "Who?", "Did what?"]


def test_a_folder_gives_its_text_files_but_not_the_output(tmp_path):
    for name in ("a.txt", "deep/b.md", ".git/c.txt", "d.png", "vectors.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    files = corpus_files([tmp_path, tmp_path / "a.txt"], tmp_path / "vectors.txt")
    assert list(read_texts(files, None)) == ["a.txt", "deep/b.md"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b" \n\n", (), "the corpus is empty"),
        (b"a b c", (), "too small for a window of 5: it has 3 tokens"),
        (b"a b c " * 50, ("--min-count", 51), "lower --min-count"),
        (b"a\nb\n" * 100, (), "too few words side by side"),
        (b"caf\xe9 " * 200, (), "not UTF-8"),
        (b"a b c " * 50, ("--format", "squad"), "corpus.txt"),
        (b"a b c " * 50, ("--model", "nplm", "--loss", "nce"), "--loss does not apply to nplm"),
        (b"a b c " * 50, ("--hidden", 9), "--hidden does not apply to skip-gram"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_corpus_leaves_earlier_vectors_alone(ansptr, tmp_path, royals, content, options, message):
    (tmp_path / "corpus.txt").write_bytes(content)
    before = royals.read_bytes()
    assert message in ansptr("embed", "corpus.txt", royals, *options).error
    assert royals.read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} == {"corpus.txt", royals.name}


def test_a_refusal_comes_back_from_the_tokenising_process(ansptr, corpus, monkeypatch):
    monkeypatch.setattr(embed_module, "_WORTH_A_PROCESS", 0)
    assert "lower --min-count" in ansptr("embed", corpus, "out.txt", "--min-count", 9999).error


@pytest.mark.parametrize("content", ["My notes\n", "apples 3\npears 4\n", "Table 1.5 2.5\nand its caption\n"])
def test_only_vectors_are_overwritten(ansptr, corpus, tmp_path, content):
    (tmp_path / "mine.txt").write_text(content)
    assert "is not a file of vectors" in ansptr("embed", corpus, "mine.txt").error
    assert (tmp_path / "mine.txt").read_text() == content


def test_neighbours_pairs_and_the_mean_cosine(ansptr, royals):
    report = ansptr("vectors", royals, "King", "--pairs", "--top-k", 2).json
    assert list(report["neighbours"]["King"].items()) == [("queen", 0.849), ("man", 0.447)]
    assert list(report["pairs"].items()) == [("king queen", 0.849), ("man king", 0.447)]
    report = ansptr("vectors", royals, "--limit", 3, "--pairs", "--commonest", 2).json
    assert report == {"words": 3, "dimension": 3, "mean_cosine": 0.149, "pairs": {"man woman": 0}}


def test_scores(ansptr, royals, tmp_path):
    ratings = "# note\nword1,word2,POS,mean\nking,queen,N,9\nMan,king,N,2\nman,woman,N,2\nman,elf,N,1\n"
    (tmp_path / "rated.csv").write_text(ratings)
    (tmp_path / "four.txt").write_text(": royal\nman woman king queen\nman king woman $x^$\nman woman a b\n")
    report = ansptr("vectors", royals, "--similarity", "rated.csv", "--analogies", "four.txt").json
    assert report["similarity"] == {"rated.csv": {"spearman": 0.866, "scored": 3, "of": 4}}
    assert report["analogies"] == {"accuracy": 50, "scored": 2, "of": 3}
    unknown = write_vectors(tmp_path / "other.txt", {"x": (1, 0), "y": (0, 1)})
    outcome = ansptr("vectors", unknown, "--similarity", "rated.csv", "--analogies", "four.txt")
    assert json.dumps(outcome.json).count("null") == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("elf",), "no vector for 'elf'"),
        (("--plot", "royals.txt"), "must end in .png"),
        (("--plot", "p.png", "--font", "royals.txt"), "not a TrueType or OpenType font"),
        (("--similarity", "bad.txt"), "line 2 is not two words and a rating"),
        (("--analogies", "bad.txt"), "line 1 is not four words"),
    ],
)
def test_vectors_refuses_bad_input(ansptr, royals, tmp_path, options, message):
    (tmp_path / "bad.txt").write_text("a b 1\nc d\n")
    assert message in ansptr("vectors", royals, *options).error


def test_the_layout_keeps_clusters_together():
    groups = np.arange(60) % 3
    places = lay_out(unit(np.eye(10)[groups] + np.random.default_rng(0).normal(0, 0.15, (60, 10))))
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(1)[:, 1:6]
    assert (groups[nearest] == groups[:, None]).all()


def test_labels_on_one_spot_are_moved_apart():
    places = _apart(np.zeros((4, 2), np.float32), np.tile([30.0, 10.0], (4, 1)))
    assert ((np.abs(places[:, None] - places) >= (30, 10)).any(2) == ~np.eye(4, dtype=bool)).all()


def test_the_plot_draws_words_as_text_and_says_when_a_font_is_missing(ansptr, royals, tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    assert ansptr("vectors", royals, "--plot", "words.png").code == 0  # "$x^$" is not valid mathematics
    assert (imread(tmp_path / "words.png")[..., :3].max(2) < 0.3).sum() > 50  # black pixels are letters
    chinese = write_vectors(tmp_path / "chinese.txt", {"春": (1, 0), "秋": (0, 1), "a": (1, 1)})
    assert "no installed font can draw 春, 秋" in ansptr("vectors", chinese, "--plot", "none.png").error
    assert not (tmp_path / "none.png").exists()
