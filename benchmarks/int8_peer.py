"""The peer: a Hugging Face checkpoint on whole passages, in ONNX Runtime int8, from build_peer.py.

python benchmarks/int8_peer.py dev-v1.1.json answers.json --model CHECKPOINT --cores 2
"""

import json
import os
from argparse import ArgumentParser
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import Encoding, Tokenizer

_LONGEST_ANSWER = 30  # pieces


def peer_folder(checkpoint: str) -> Path:
    return Path.home() / ".cache" / "ansptr-peers" / Path(checkpoint).name


class Int8Peer:
    """In the peer's favour, text past 512 pieces is dropped.

    With a `batch` of one, each core takes its own rows. Larger batches, of sorted lengths, share the cores.
    """

    def __init__(self, checkpoint: str, cores: int, batch: int = 1) -> None:
        if not (folder := peer_folder(checkpoint)).exists():
            raise SystemExit(f"first run: python benchmarks/build_peer.py {checkpoint}")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(512, strategy="only_second")
        self.batch, self.threads = batch, cores if batch == 1 else 1
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = cores // self.threads
        self.session = onnxruntime.InferenceSession(folder / "model.onnx", options)

    def read(self, rows: Sequence[Encoding]) -> list[tuple[np.ndarray, ...]]:
        """Each row's outputs."""
        order = sorted(range(len(rows)), key=lambda i: -len(rows[i]))
        wanted = [each.name for each in self.session.get_inputs()]

        def read_batch(members: list[int]) -> dict[int, tuple[np.ndarray, ...]]:
            mask = np.arange(len(rows[members[0]])) < np.array([[len(rows[i])] for i in members])
            ids, types = np.ones(mask.shape, np.int64), np.zeros(mask.shape, np.int64)
            ids[mask] = np.concatenate([rows[i].ids for i in members])
            types[mask] = np.concatenate([rows[i].type_ids for i in members])
            inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": types}
            outputs = self.session.run(None, {name: inputs[name] for name in wanted})
            return dict(zip(members, zip(*outputs, strict=True), strict=True))

        with ThreadPoolExecutor(self.threads) as pool:
            parts = pool.map(
                read_batch, (order[i : i + self.batch] for i in range(0, len(order), self.batch))
            )
            found = {i: outputs for part in parts for i, outputs in part.items()}
        return [found[i] for i in range(len(rows))]

    def answer_batch(self, pairs: Sequence[tuple[str, str]], abstain: bool = False) -> list[str]:
        rows = self.tokenizer.encode_batch([(question.strip(), context) for question, context in pairs])
        each = zip(rows, pairs, self.read(rows), strict=True)
        return [best_answer(row, context, start, end, abstain) for row, (_, context), (start, end) in each]


def best_answer(row: Encoding, context: str, start: np.ndarray, end: np.ndarray, abstain: bool) -> str:
    places = np.flatnonzero(np.array(row.sequence_ids) == 1)
    lengths = places[None] - places[:, None]
    allowed = (lengths >= 0) & (lengths < _LONGEST_ANSWER)
    scores = np.where(allowed, start[places, None] + end[None, places], -np.inf)
    if abstain and scores.max() <= start[0] + end[0]:
        return ""
    first, last = places[list(divmod(scores.argmax(), len(places)))].tolist()
    return context[row.token_to_chars(first)[0] : row.token_to_chars(last)[1]]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--cores", type=int, required=True)
    parser.add_argument("--batch", type=int, default=1)
    arguments = parser.parse_args()
    articles = json.loads(arguments.questions.read_text())["data"]
    pairs = {
        q["id"]: (q["question"], p["context"]) for a in articles for p in a["paragraphs"] for q in p["qas"]
    }
    answers = Int8Peer(arguments.model, arguments.cores, arguments.batch).answer_batch(list(pairs.values()))
    arguments.answers.write_text(json.dumps(dict(zip(pairs, answers, strict=True))))


if __name__ == "__main__":
    main()
