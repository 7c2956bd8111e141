"""Scores by choice. `choices` is (batch, k): each question's candidates' rows, and -1 past its last."""

from keras import ops

from ansptr.layers.ops import MASKED, Tensor


def of_answer(scores: Tensor, answer: Tensor) -> Tensor:
    return ops.sum(scores * ops.one_hot(answer, ops.shape(scores)[1]), 1)


def by_choice(rows: Tensor, choices: Tensor) -> Tensor:
    """(row, ...) to (batch, k, ...)."""
    return ops.take(rows, ops.maximum(choices, 0), axis=0)


def only_choices(scores: Tensor, choices: Tensor) -> Tensor:
    return ops.where(choices < 0, MASKED, scores)


def tower_outputs(questions: Tensor, candidates: Tensor, choices: Tensor) -> dict[str, Tensor]:
    products = ops.matmul(questions, ops.transpose(candidates))
    scores = only_choices(ops.take_along_axis(products, ops.maximum(choices, 0), axis=1), choices)
    return {"scores": scores, "questions": questions, "candidates": candidates}
