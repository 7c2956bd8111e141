"""The peer for train_speed.py: the paper's boundary model in plain PyTorch."""

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout


class MatchLstm(nn.Module):
    def __init__(self, dimension: int, hidden: int, rate: float) -> None:
        super().__init__()
        self.rate = rate
        self.encoder = nn.LSTM(dimension, hidden, batch_first=True)
        self.w_q, self.w_r, self.w_a = (nn.Linear(hidden, hidden, bias=False) for _ in range(3))
        self.w_p = nn.Linear(hidden, hidden)
        self.w, self.v = nn.Linear(hidden, 1), nn.Linear(hidden, 1)
        self.from_passage = nn.ModuleList(nn.Linear(hidden, 4 * hidden) for _ in range(2))
        self.from_loop = nn.ModuleList(nn.Linear(2 * hidden, 4 * hidden, bias=False) for _ in range(2))
        self.big_v = nn.Linear(2 * hidden, hidden)
        self.pointer = nn.LSTMCell(2 * hidden, hidden)

    def forward(self, batch: dict[str, Tensor]) -> Tensor:
        hp, hq = (self.encoder(dropout(batch[f"{s}_vectors"], self.rate))[0] for s in ("passage", "question"))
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
