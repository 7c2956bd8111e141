"""An FAQ's matcher as a model: its folder, which has its own sentence encoder, and its scores."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from ansptr.choice.faq_matcher import FaqMatcher, built_in_cross_encoder
from ansptr.choice.sentence_encoder import SentenceEncoder
from ansptr.formats.example import Example
from ansptr.runtimes.onnx import ONNX_GRAPH
from ansptr.store.files import Array, read_json, write_json
from ansptr.store.folders import MANIFEST
from ansptr.vocabulary.stored import VOCABULARY_FOLDER

FAQ = "faq"  # its name in a manifest
ENCODER = "encoder"
_MATCHER = "matcher.npz"


@dataclass(frozen=True)
class FaqModel:
    matcher: FaqMatcher

    @classmethod
    def load(cls, folder: Path, faq: Mapping[str, Sequence[str]]) -> Self:
        own = folder / ENCODER
        encoder = SentenceEncoder.load(own) if own.is_dir() else built_in_cross_encoder()
        return cls(FaqMatcher.from_bytes(faq, (folder / _MATCHER).read_bytes(), encoder))

    def save(self, folder: Path) -> None:
        (folder / _MATCHER).write_bytes(self.matcher.to_bytes())
        if isinstance(encoder := self.matcher.encoder, SentenceEncoder):
            manifest = read_json(encoder.folder / MANIFEST)
            used = (name for name in manifest["files"] if name.startswith((ONNX_GRAPH, VOCABULARY_FOLDER)))
            manifest["files"] = {name: manifest["files"][name] for name in used}
            (folder / ENCODER / VOCABULARY_FOLDER).mkdir(parents=True)
            for name in manifest["files"]:
                shutil.copyfile(encoder.folder / name, folder / ENCODER / name)
            write_json(folder / ENCODER / MANIFEST, manifest, indent=1)

    def __call__(self, examples: Sequence[Example]) -> list[Array]:
        """The log of each candidate's confidence. One that the FAQ lacks stands for its own question."""
        scores, pool, others = [], None, None
        for example in examples:
            if example.candidates is not pool:
                pool, numbers = example.candidates, self.numbers
                if new := {text: [text] for text in pool if text not in numbers}:
                    others = FaqMatcher.of(new, self.matcher.encoder, others)
                    numbers = numbers | {text: len(numbers) + at for at, text in enumerate(new)}
                matchers = [self.matcher, others] if others and new else [self.matcher]
                places = np.array([numbers[text] for text in pool])
            scores.append(
                np.hstack([each.match(example.question).log_confidences for each in matchers])[places]
            )
        return scores

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {answer: number for number, answer in enumerate(self.matcher.entries.answers)}
