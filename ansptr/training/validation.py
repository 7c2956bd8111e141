"""Score a model on the validation questions, through the same code as `predict`."""

import numpy as np

from ansptr.formats.example import Example
from ansptr.inference.reader import Reader
from ansptr.scoring.calibration import Calibration
from ansptr.scoring.squad import score_answer
from ansptr.storage import Json


def validate(reader: Reader, examples: list[Example]) -> Json:
    """Exact match, F1, and the calibration that suits this reader's raw probabilities."""
    abstains = any(example.impossible for example in examples)
    results = reader.answer_batch([(e.question, e.context) for e in examples], abstain=abstains)
    texts = [answers[0].text if answers else "" for answers in results]
    pairs = zip(texts, examples, strict=True)
    exact, f1 = np.array([score_answer(text, example, abstains) for text, example in pairs]).T
    # One reference undercounts the acceptable spans, so an overlap with it earns part credit.
    credit = f1[[bool(answers) for answers in results]]
    calibration = Calibration.fit(np.array([answers[0].score for answers in results if answers]), credit)
    return {"exact_match": 100 * exact.mean(), "f1": 100 * f1.mean(), "calibration": calibration}
