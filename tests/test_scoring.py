import numpy as np
import pytest

from ansptr.formats.example import Dataset, Example, Gold
from ansptr.formats.predictions import Answer
from ansptr.span.calibration import Calibration, calibration_error
from ansptr.span.report import render_report
from ansptr.span.scores import score, score_answer


def example(*answers, key="q"):
    return Example(key, "What?", "context", tuple(map(Gold, answers)), not answers)


@pytest.mark.parametrize(
    ("prediction", "golds", "version_1", "version_2"),
    [
        ("The U.S.!", ["us"], (1, 1), (1, 1)),
        ("red-hot", ["red hot"], (0, 0), (0, 0)),
        ("big big dog", ["big dog barks loudly", "cat"], (0, 4 / 7), (0, 4 / 7)),
        ("the", ["a"], (1, 0), (1, 1)),
        ("", [".", "dog"], (1, 0), (0, 0)),
    ],
)
def test_official_rules(prediction, golds, version_1, version_2):
    assert score_answer(prediction, example(*golds), False) == pytest.approx(version_1)
    assert score_answer(prediction, example(*golds), True) == pytest.approx(version_2)


def test_score_keys_and_missing_predictions():
    answerable = [example("red fox", key="a"), example("hen", key="b")]
    assert score(Dataset(answerable), {"a": "red fox"}) == {"exact_match": 50, "f1": 50}
    scores = score(Dataset([*answerable, example(key="c")], True), {"a": "fox", "b": "hen", "c": ""})
    expected = {"exact": 200 / 3, "f1": 800 / 9, "total": 3, "HasAns_exact": 50, "HasAns_f1": 250 / 3}
    assert scores == pytest.approx(
        expected | {"HasAns_total": 2, "NoAns_exact": 100, "NoAns_f1": 100, "NoAns_total": 1}
    )


def test_calibration_corrects_overconfidence():
    chance = np.random.default_rng(0)
    truth = chance.uniform(0.02, 0.98, 20_000)
    correct = (chance.random(len(truth)) < truth).astype(float)
    claimed = Calibration(2, 1).apply(truth)
    assert calibration_error(claimed, correct) > 0.1
    assert calibration_error(Calibration.fit(claimed, correct).apply(claimed), correct) < 0.02


def test_report_highlights_both_answers_and_keeps_text_as_text():
    context = "<img src=x> cats chase <b>mice</b>, and cats nap"
    asked = Example("<i>", "Who <script>naps</script>?", context, (Gold("<b>mice</b>"),))
    page = render_report(Dataset([asked]), {"<i>": "cats"}, {"<i>": Answer("cats", 40, 44, 0.95)}, "<u>.csv")
    assert (
        '<mark class="gold">&lt;b&gt;mice&lt;/b&gt;</mark>, and <mark class="guess">cats</mark> nap' in page
    )
    assert "90 to 100%" in page
    assert not any(tag in page for tag in ("<img", "<script", "<i>", "<u>"))
