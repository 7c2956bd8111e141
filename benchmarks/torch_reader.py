"""The peer: a Hugging Face checkpoint in PyTorch, in length-sorted batches."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

_BATCH = 8
_LONGEST_ANSWER = 30  # pieces


class TorchReader:
    """In the peer's favour, text past 512 pieces is dropped."""

    def __init__(self, checkpoint: str) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(checkpoint)
        self.model = AutoModelForQuestionAnswering.from_pretrained(checkpoint).eval()

    def answer_batch(self, pairs: Sequence[tuple[str, str]], abstain: bool = False) -> list[str]:
        rows = [self.tokenizer(q.strip(), c, truncation="only_second", max_length=512) for q, c in pairs]
        order = sorted(range(len(rows)), key=lambda i: len(rows[i]["input_ids"]))
        answers = [""] * len(rows)
        for first in range(0, len(rows), _BATCH):
            members = order[first : first + _BATCH]
            with torch.inference_mode():
                out = self.model(**self.tokenizer.pad([rows[i] for i in members], return_tensors="pt"))
            for i, start, end in zip(members, out.start_logits.numpy(), out.end_logits.numpy(), strict=True):
                places = np.flatnonzero(np.array(rows[i].sequence_ids()) == 1)
                lengths = places[None] - places[:, None]
                allowed = (lengths >= 0) & (lengths < _LONGEST_ANSWER)
                scores = np.where(allowed, start[places, None] + end[None, places], -np.inf)
                if not abstain or scores.max() > start[0] + end[0]:
                    best = places[list(divmod(scores.argmax(), len(places)))]
                    low, high = (rows[i].token_to_chars(int(place)) for place in best)
                    answers[i] = pairs[i][1][low.start : high.end]
        return answers
