import re

import pytest
from conftest import write_squad
from hypothesis import given
from hypothesis import strategies as st

from ansptr.formats.example import Gold
from ansptr.formats.locate import locate
from ansptr.span.corpus import Corpus
from ansptr.stages.preprocess import preprocess
from ansptr.text.passages import sentence_spans, short_spans
from ansptr.text.tokens import join, tokenize
from ansptr.text.values import whole_values


def words_of(text):
    tokens = tokenize([text])
    return [tokens.words[i] for i in tokens.ids]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('She didn\'t say "no".', ["She", "did", "n't", "say", '"', "no", '"', "."]),
        (
            "the U.S. paid $1,000.50 in 1990–91",
            ["the", "U.S.", "paid", "$", "1,000.50", "in", "1990", "–", "91"],
        ),
        ("Ada’s cafe\u0301\u00a0bar", ["Ada", "’s", "cafe\u0301", "bar"]),
        ("床前明月 👩‍🚀", ["床", "前", "明", "月", "👩‍🚀"]),
    ],
)
def test_tokens(text, words):
    assert words_of(text) == words


@given(st.lists(st.text(), min_size=1, max_size=4))
def test_offsets_point_at_the_tokens_and_skip_no_letter(texts):
    tokens = join([tokenize(texts[:1]), tokenize(texts[1:])])
    for i, text in enumerate(texts):
        words = [tokens.words[word] for word in tokens.ids_of(i)]
        assert words == [text[start:end] for start, end in tokens.spans_of(i)]
        assert [c for c in "".join(words) if c.isalpha()] == [c for c in text if c.isalpha()]


@pytest.mark.parametrize("emoji", ["🇫🇷", "🇫🇷\ufe0f", "👩‍🚀", "👍🏽"])
def test_a_long_run_of_emoji_is_read(emoji):
    assert words_of(emoji * 10_000 + " end") == [emoji] * 10_000 + ["end"]
    assert words_of(emoji * 100_000 + " end")[-1] == "end"


@pytest.mark.parametrize(
    "marked",
    [
        "was «-[2.4%]», the worst",
        "was «−[2.4]%».",
        "(«–[40]°C»)",
        "a loss of «-$[1,200.50]»",
        "within «±.[5]» mm",
        "under «<[5]» mg",
        "about «[1.5]e-3» or so",
        "at «10:[30]»",
        "on «[2024]-05-01».",
        "takes «5-[10]»",
        "add «1/[2]» cup",
        "up to «[100 km]/h»,",
        "in `«[config/site].yaml»`.",
        "see «/[etc/passwd]» or",
        "see «~/.[ssh]/id_rsa».",
        "in «C:\\[Users]\\Ann»",
        "the «.[gitignore]» file",
        "set «[MAX]_RETRIES» to",
        "error «E-[1080]»;",
        "Python «[3.11]-rc1»",
        "pass «--[dry-run]» first",
        "in «[C]++».",
        "call «os.[path].join»()",
        "mail «[ann]@example.org».",
        "(«https://[example.org]/a?b=1»)",
        "「«[1990]»年」",
        "a «[London]»-based firm",
        "a «[10]»-year plan",
        "in the mid-«[1990s]»",
        "reigned «[1509]»–1547",
        "reigned 1509-«[1547]»",
        "near «[Denver]»/Boulder",
        "it ended.«[Then]» came",
        "- «[5 apples]»,",
        "the war—«[1914]»—began",
        'said "«[no]»".',
    ],
)
def test_an_edge_never_changes_a_value(marked):
    """Brackets stand around the span that was found, and guillemets around the right one."""
    text, found, right = (re.sub(marks, "", marked) for marks in ("[][«»]", "[«»]", "[][]"))
    assert whole_values(text, found.index("["), found.index("]") - 1) == (
        right.index("«"),
        right.index("»") - 1,
    )


def test_long_text_is_tokenised_as_its_parts_are():
    assert words_of("It isn't 3.5 km. " * 9000) == words_of("It isn't 3.5 km. ") * 9000


@pytest.mark.parametrize(
    ("context", "answer", "start"),
    [
        ("red\r\n\r\n\r\nand red", Gold("red", 10), 13),  # CRLF counted as one
        ("😀😀 red, red", Gold("red", 10), 8),  # emoji counted as two
        ("a  red fox", Gold(" red ", 0), 3),
        ("bored of Red", Gold("red"), 9),
        ("a red\n  fox", Gold("red fox"), 2),
        ("The car is red." + " " * 200 + "The door is red.", Gold("red"), 227),
    ],
)
def test_answers_are_located(context, answer, start):
    assert locate(answer, context, "What colour is the door?")[0] == start


def test_preprocess_counts_and_names_its_repairs_and_drops(tmp_path):
    context = "Production began in the 1990s at Leeds."
    rows = [("a", "When?", context, "1990"), ("b", "Where?", context, "Leeds"), ("c", "Who?", context, "Bob")]
    source = write_squad(
        tmp_path / "in.json", [*rows, ("d", " ", context, "Leeds"), ("e", "Why?", context, None)]
    )
    assert preprocess(source, tmp_path / "tokens") == {
        "read": 5,
        "kept": 3,
        "repaired": {"starts or ends inside a token, widened to it": 1},
        "dropped": {"the answer is not in the context": 1, "the question is empty": 1},
    }
    corpus = Corpus.load(tmp_path / "tokens")
    assert corpus.texts.count(context) == 1
    assert [(e.id, e.first, e.last) for e in corpus.examples] == [("a", 4, 4), ("b", 6, 6), ("e", -1, -1)]


@given(st.lists(st.sampled_from(["word " * 90, "End. ", "\n\n", "\r\n", "x" * 900, "Title"]), max_size=25))
def test_passages_cover_the_text_and_stay_short(parts):
    text = "".join(parts)
    pieces = [text[start:end] for start, end in short_spans(text, 700)]
    assert all(0 < len(piece) <= 700 for piece in pieces)
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_initials_and_titles_do_not_end_a_sentence():
    text = "It rained. Dr. J. Snow mapped the wells in 1854. Then it stopped."
    assert text[slice(*sentence_spans(text)[1])] == "Dr. J. Snow mapped the wells in 1854."
