import gzip
import json
import math
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import python, with_package, write_squad
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.image import imread, imsave

from ansptr.embedding import embed as embed_module
from ansptr.embedding.loop import Training
from ansptr.embedding.nplm import NplmLearner
from ansptr.embedding.plot import _apart, _lay_out
from ansptr.embedding.settings import NplmSettings, SkipGramSettings
from ansptr.embedding.skip_gram import SkipGram, SkipGramLearner, chances_kept
from ansptr.embedding.space import Space
from ansptr.embedding.stream import BREAK, FIRST_WORD, RARE
from ansptr.embedding.vocabulary import build_stream
from ansptr.errors import InputError
from ansptr.formats.corpus import corpus_files, read_texts
from ansptr.formats.glove import write_glove
from ansptr.formats.word_tests import read_ratings
from ansptr.text.tokens import split, tokenize
from ansptr.vocabulary.glove import import_glove
from ansptr.vocabulary.vectors import unit_length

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
    with path.open("wb") as file:
        write_glove(vectors, np.array([*vectors.values()], float), file)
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


@pytest.mark.parametrize(
    ("cores", "copies", "options"),
    [
        (8, 40, {"learning_rate": 2}),
        (8, 200, {"learning_rate": 2}),
        (1, 40, {}),
        (8, 40, {"loss": "negative-sampling"}),
    ],
    ids=str,
)
def test_steps_on_a_few_words_do_not_overshoot(corpus, tmp_path, monkeypatch, cores, copies, options):
    monkeypatch.setattr("ansptr.embedding.skip_gram.cores", lambda: cores)
    settings = SkipGramSettings(dimension=8, subsample=0, epochs=1, **options)
    stream = build_stream(
        corpus.read_text(encoding="utf-8").splitlines() * copies, tmp_path / "ids", settings
    )
    training = Training(SkipGramLearner(stream.counts, settings), stream, settings)
    assert (
        training.run()["validation_loss"] < training.untrained_loss - 0.7
    )  # the least possible is 0.92 under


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


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("question,answer\nOpen when?,At nine.\nShut when?,At five.\n", ["At nine.", "At five."]),
        ("question,A,B,answer\nWhich sings?,a lark,a cod,A\n", ["a lark", "a cod"]),
    ],
    ids=["faq", "quiz"],
)
def test_answers_and_options_are_read(tmp_path, content, texts):
    (tmp_path / "set.csv").write_text(content)
    assert set(read_texts([tmp_path / "set.csv"], None)) >= set(texts)


@pytest.mark.parametrize("name", ["notes.txt", "notes.md", "README"])
@pytest.mark.parametrize(
    "top", ["Question\nWhy?\n", "Question,Answer\nWhy?,So.\n", "Question\tAnswer\nWhy?\tSo.\n"]
)
def test_prose_under_a_question_heading_is_read_whole(tmp_path, name, top):
    text = top + "The valve, being worn, leaks.\nIt drips.\n"
    (tmp_path / name).write_text(text)
    assert list(read_texts([tmp_path / name], None)) == text.splitlines()


SAVED_AS = {
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "gzip": lambda text: gzip.compress(text.encode("utf-8-sig")),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_corpus_is_read_as_it_was_saved(tmp_path, monkeypatch, save):
    monkeypatch.setattr("ansptr.formats.large_files._BLOCK_BYTES", 101)
    lines = ["plain words"] * 30 + ["the café’s fee is £4"] * 30
    (tmp_path / "a.txt").write_bytes(save("\n".join(lines)))
    assert list(read_texts([tmp_path / "a.txt"], None)) == lines


@pytest.mark.parametrize("line", ["春雨é" * 99, "one long line " * 99], ids=["chinese", "english"])
def test_a_long_line_is_cut_between_tokens(tmp_path, monkeypatch, line):
    monkeypatch.setattr("ansptr.formats.large_files._BLOCK_BYTES", 101)
    (tmp_path / "a.txt").write_bytes(line.encode())
    parts = list(read_texts([tmp_path / "a.txt"], None))
    assert max(map(len, parts)) < 150
    assert [token for part in parts for token in split(part)] == split(line)


def test_a_folder_gives_its_text_files_but_not_our_vectors(tmp_path, royals):
    for name in ("a.txt", "deep/b.md", ".git/c.txt", "d.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "e.txt.gz").write_bytes(gzip.compress(b"e.txt.gz"))
    files = corpus_files([tmp_path, tmp_path / "a.txt"])
    assert sorted(read_texts(files, None)) == ["a.txt", "deep/b.md", "e.txt.gz"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b" \n\n", (), "the corpus is empty"),
        (b"a b c", (), "too small for a window of 5: it has 3 tokens"),
        (b"a b c " * 50, ("--min-count", 51), "lower --min-count"),
        (b"a\nb\n" * 100, (), "too few words side by side"),
        (bytes(range(256)), (), "corpus.txt: is not text"),
        (gzip.compress(b"a b c " * 50, mtime=0)[:-9], (), "corpus.txt: is damaged or cut off"),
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


QUICK = ("--dimension", 4, "--epochs", 1, "--subsample", 0)


@pytest.mark.parametrize(
    "change",
    [
        lambda ours: b"My notes\n",
        lambda ours: b"the 0.41800 0.24968\nof 0.70853 0.57088\n",
        lambda ours: b"the 0.418001234567891 0.249681234567891\n",
        lambda ours: ours.replace(b"king", b"tsar"),
    ],
    ids=["notes", "glove", "long numbers", "ours, edited"],
)
def test_a_file_that_we_did_not_write_is_kept(ansptr, corpus, royals, change):
    royals.write_bytes(content := change(royals.read_bytes()))
    assert "add --overwrite" in ansptr("embed", corpus, royals).error
    assert royals.read_bytes() == content


def test_our_own_vectors_are_replaced_and_others_on_request(ansptr, corpus, tmp_path):
    (tmp_path / "out.txt").write_text("My notes")
    assert ansptr("embed", corpus, "out.txt", "--overwrite", *QUICK).json["words"] == 18
    assert ansptr("embed", tmp_path, "out.txt", *QUICK).json["tokens"] == 4800
    assert np.loadtxt(tmp_path / "out.txt", usecols=range(1, 5), encoding="utf-8").shape == (18, 4)


@pytest.mark.parametrize("paths", [("royals.txt", "royals.txt"), (".", "corpus.txt"), ("link", "corpus.txt")])
def test_an_input_is_never_replaced(ansptr, corpus, royals, tmp_path, paths):
    (tmp_path / "link").symlink_to(corpus)
    before = (tmp_path / paths[1]).read_bytes()
    assert "would replace the input" in ansptr("embed", *paths, "--overwrite").error
    assert (tmp_path / paths[1]).read_bytes() == before


def test_a_second_run_to_one_output_is_refused_at_its_start(ansptr, corpus, tmp_path, monkeypatch):
    def train(stream, settings):
        second = python("-m", "ansptr", "embed", corpus, "out.txt", cwd=tmp_path, env=with_package())
        assert second.error == second.err.strip()  # it has not even counted its tokens
        assert "another process is writing" in second.error
        return np.eye(len(stream.words)), {}

    monkeypatch.setattr(embed_module, "_train", train)
    assert ansptr("embed", corpus, "out.txt").code == 0
    assert Space.read(tmp_path / "out.txt").directions.shape == (18, 18)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_sigterm_leaves_no_draft_or_worker(corpus, tmp_path):
    corpus.write_bytes(corpus.read_bytes() * 2000)
    (tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "ansptr", "embed", corpus, "out.txt"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=with_package() | {"TMPDIR": str(tmp_path / "scratch")}
    ) as run:
        while not any(tmp_path.glob("scratch/*/ids")):
            assert run.poll() is None
            time.sleep(0.05)
        lists = Path(f"/proc/{run.pid}/task").glob("*/children")
        children = [Path("/proc", pid, "cmdline") for file in lists for pid in file.read_text().split()]
        assert children
        run.send_signal(signal.SIGTERM)
        assert run.wait(60)
    assert {path.name for path in tmp_path.rglob("*")} == {"corpus.txt", "scratch"}
    deadline = time.monotonic() + 10
    while any(child.exists() and child.read_bytes() for child in children):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_neighbours_pairs_and_the_mean_cosine(ansptr, royals):
    report = ansptr("vectors", royals, "King", "--pairs", "--top-k", 2).json
    assert list(report["neighbours"]["King"].items()) == [("queen", 0.849), ("man", 0.447)]
    assert list(report["pairs"].items()) == [("king queen", 0.849), ("man king", 0.447)]
    report = ansptr("vectors", royals, "--limit", 3, "--pairs", "--commonest", 2).json
    assert report == {"words": 3, "dimension": 3, "mean_cosine": 0.149, "pairs": {"man woman": 0}}


def test_a_huge_top_k_lists_everything_or_is_refused(ansptr, royals, tmp_path, monkeypatch):
    monkeypatch.setattr("ansptr.embedding.space._COSINES_AT_ONCE", 10)
    report = ansptr("vectors", royals, "king", "--pairs", "--top-k", 10**30).json
    assert (len(report["neighbours"]["king"]), len(report["pairs"])) == (4, 10)
    assert list(report["pairs"])[::9] == ["king queen", "queen $x^$"]
    many = write_vectors(tmp_path / "many.txt", {f"w{i}": (i, 1) for i in range(1500)})
    assert "lower --top-k" in ansptr("vectors", many, "--pairs", "--commonest", 1500, "--top-k", 10**30).error


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_vectors_ratings_and_analogies_are_read_as_they_were_saved(ansptr, tmp_path, save):
    files = {"v": "é 1 0\nà 0 1\n£ 1 1\n€ 1 3\n", "rated": "é à 1\né £ 2\n", "four": "é à £ €\n"}
    for name, text in files.items():
        (tmp_path / name).write_bytes(save(text))
    report = ansptr("vectors", "v", "é", "--similarity", "rated", "--analogies", "four").json
    assert list(report["neighbours"]["é"]) == ["£", "€", "à"]
    assert (report["similarity"]["rated"]["spearman"], report["analogies"]["accuracy"]) == (1, 100)


@pytest.mark.parametrize(
    "line", ["a b 0.85E+01", "a  b 8,5", "a\tb\t8,5", "a;b;8,5;", '"a","b","8.5"', "a, b, 8.5"]
)
def test_a_rating_is_read_as_a_spreadsheet_saves_it(tmp_path, line):
    (tmp_path / "rated.csv").write_text(f"{line}\n,,\n")
    assert read_ratings(tmp_path / "rated.csv") == [("a", "b", 8.5)]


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
    places = _lay_out(unit_length(np.eye(10)[groups] + np.random.default_rng(0).normal(0, 0.15, (60, 10))))
    nearest = np.linalg.norm(places[:, None] - places, axis=2).argsort(1)[:, 1:6]
    assert (groups[nearest] == groups[:, None]).all()


def test_labels_on_one_spot_are_moved_apart():
    places = _apart(np.zeros((4, 2), np.float32), np.tile([30.0, 10.0], (4, 1)))
    assert ((np.abs(places[:, None] - places) >= (30, 10)).any(2) == ~np.eye(4, dtype=bool)).all()


def test_the_plot_replaces_only_our_own_picture(ansptr, tmp_path):
    two = write_vectors(tmp_path / "two.png", {"a": (1,), "b": (1,)})
    assert "would replace the input" in ansptr("vectors", two, "--plot", two, "--overwrite").error
    imsave(tmp_path / "photo.png", np.eye(3))
    assert "add --overwrite" in ansptr("vectors", two, "--plot", "photo.png").error
    assert imread(tmp_path / "photo.png").shape[:2] == (3, 3)
    assert ansptr("vectors", two, "--plot", "photo.png", "--overwrite").code == 0
    assert ansptr("vectors", two, "--plot", "photo.png").code == 0


def test_the_plot_draws_words_as_text_and_says_when_a_font_is_missing(ansptr, royals, tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    assert ansptr("vectors", royals, "--plot", "words.png").code == 0  # "$x^$" is not valid mathematics
    assert (imread(tmp_path / "words.png")[..., :3].max(2) < 0.3).sum() > 50  # black pixels are letters
    chinese = write_vectors(tmp_path / "chinese.txt", {"春": (1, 0), "秋": (0, 1), "a": (1, 1)})
    assert "no installed font can draw 春, 秋" in ansptr("vectors", chinese, "--plot", "none.png").error
    assert not (tmp_path / "none.png").exists()
