"""The peer for train_speed.py: the paper's boundary model in plain PyTorch.

In its favour, it has no dropout, does not validate, and takes batches of one length, with next to no padding.
"""

import json
import time
from argparse import ArgumentParser
from itertools import batched
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from ansptr.span.buckets import SIDES
from ansptr.span.corpus import NO_ANSWER
from ansptr.span.models.match_lstm import MatchLstmPaper
from ansptr.span.tensors import SpanTensors
from ansptr.vocabulary.features import pad
from ansptr.vocabulary.stored import of_words


class MatchLstm(nn.Module):
    def __init__(self, dimension: int, hidden: int) -> None:
        super().__init__()
        self.encoder = nn.LSTM(dimension, hidden, batch_first=True)
        self.w_q, self.w_r, self.w_a = (nn.Linear(hidden, hidden, bias=False) for _ in range(3))
        self.w_p = nn.Linear(hidden, hidden)
        self.w, self.v = nn.Linear(hidden, 1), nn.Linear(hidden, 1)
        self.from_passage = nn.ModuleList(nn.Linear(hidden, 4 * hidden) for _ in range(2))
        self.from_loop = nn.ModuleList(nn.Linear(2 * hidden, 4 * hidden, bias=False) for _ in range(2))
        self.big_v = nn.Linear(2 * hidden, hidden)
        self.pointer = nn.LSTMCell(2 * hidden, hidden)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        hp, hq = (self.encoder(batch[f"{s}_vectors"])[0] for s in ("passage", "question"))
        passage_bias, question_bias = (~batch[f"{s}_mask"] * -1e9 for s in ("passage", "question"))
        keys, queries = self.w_q(hq), self.w_p(hp).unbind(1)
        real = batch["passage_mask"].float().unsqueeze(-1).unbind(1)
        halves = []
        for way, order in enumerate((1, -1)):
            projected = self.from_passage[way](hp).unbind(1)
            h = c = torch.zeros_like(queries[0])
            states = []
            for t in range(len(queries))[::order]:
                g = torch.tanh(keys + (queries[t] + self.w_r(h)).unsqueeze(1))
                a = torch.softmax(self.w(g).squeeze(-1) + question_bias, -1)
                attended = torch.bmm(a.unsqueeze(1), hq).squeeze(1)
                i, f, u, o = (projected[t] + self.from_loop[way](torch.cat([attended, h], -1))).chunk(4, -1)
                c = (f.sigmoid() * c + i.sigmoid() * u.tanh()) * real[t]
                h = o.sigmoid() * c.tanh()
                states.append(h)
            halves.append(torch.stack(states[::order], 1))
        hr = torch.cat(halves, -1)
        projected = self.big_v(hr)
        start = self.v(projected.tanh()).squeeze(-1) + passage_bias
        ha, _ = self.pointer(torch.bmm(start.softmax(-1).unsqueeze(1), hr).squeeze(1))
        end = self.v((projected + self.w_a(ha).unsqueeze(1)).tanh()).squeeze(-1) + passage_bias
        answer = batch["answer"].long()
        return cross_entropy(start, answer[:, 0]) + cross_entropy(end, answer[:, 1])


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("tensors", type=Path)
    parser.add_argument("--epochs", type=int, required=True)
    arguments = parser.parse_args()
    torch.set_flush_denormal(True)  # as TensorFlow does
    tensors, paper = SpanTensors.load(arguments.tensors), MatchLstmPaper()
    vectors = of_words(tensors.vocabulary).describe(tensors.words).vectors
    rows = [
        (passage[passage != 0], question[question != 0], answer)
        for bucket in tensors.buckets
        for mine in [np.flatnonzero(bucket.answer[:, 0] != NO_ANSWER)]
        for passage, question, answer in zip(
            *(bucket.read(side, mine) for side in SIDES), bucket.answer[mine], strict=True
        )
    ]
    rows.sort(key=lambda row: (len(row[0]), len(row[1])))
    batches = list(batched(rows, paper.recipe.batch_size, strict=False))
    model = MatchLstm(vectors.shape[1], paper.hidden)
    optimizer = torch.optim.Adamax(model.parameters(), paper.recipe.learning_rate)
    chance, steps, seen = np.random.default_rng(0), arguments.epochs * len(batches), 0
    began, order = time.perf_counter(), (chance.permutation(len(batches)) for _ in range(arguments.epochs))
    for step, number in enumerate(np.concatenate([*order]), 1):
        *sides, answers = zip(*batches[number], strict=True)
        batch = {"answer": np.stack(answers)}
        for side, ids in zip(SIDES, map(pad, sides), strict=True):
            batch |= {f"{side}_vectors": vectors[ids], f"{side}_mask": ids != 0}
        optimizer.zero_grad()
        model({name: torch.from_numpy(values) for name, values in batch.items()}).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimizer.step()
        seen += len(answers)
        if step in (steps // 2, steps):
            seconds = time.perf_counter() - began
            print(json.dumps({"epoch": step / len(batches), "examples": seen, "seconds": seconds}))


if __name__ == "__main__":
    main()
