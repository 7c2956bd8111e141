"""The passages' sentence vectors, which find an answer that is in other words than its question."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ansptr.choice.sentence_encoder import SentenceEncoder, default_encoder
from ansptr.documents.index import File, Hit, Index
from ansptr.progress import log, progress_bar
from ansptr.store.files import Array

FEWEST = 100  # passages; of fewer, the cross-encoder sees a good part anyway
MOST_UNASKED = 3000  # passages that are encoded unless the user asks for more
_NAME = "vectors"
_AT_ONCE = 300  # passages; a build that is killed keeps what it has done


@dataclass(frozen=True)
class PassageVectors:
    encoder: SentenceEncoder
    ids: Array  # of the passages, in order
    file_ids: Array
    vectors: Array

    @classmethod
    def of(cls, index: Index, files: dict[int, File], at_any_cost: bool) -> Self | None:
        """Those that the index lacks are encoded and kept. There are none unless every passage has one."""
        sizes = {key: size for key, file in files.items() if (size := file.passages - file.entries)}
        if sum(sizes.values()) < FEWEST:
            return None
        missing = {key: sizes[key] for key in sorted(sizes.keys() - index.files_with(_NAME))}
        if sum(missing.values()) > MOST_UNASKED and not at_any_cost:
            log.debug("Searching by words alone; `ansptr index build` adds sentence vectors")
            return None
        if not (encoder := default_encoder()):
            return None
        new = dict(_encode(index, missing, encoder))
        ids, file_ids = index.passage_ids()
        if set(file_ids.tolist()) != sizes.keys():  # another process has just changed the index
            return None
        stored = b"".join(
            new.get(key) or index.derived(key, _NAME) for key in dict.fromkeys(file_ids.tolist())
        )
        vectors = np.frombuffer(stored, np.float16).reshape(-1, encoder.dimension).astype(np.float32)
        return cls(encoder, ids, file_ids, vectors) if len(vectors) == len(ids) else None

    def compare(self, question: str, count: int, file_ids: Collection[int] | None) -> tuple[list[int], Array]:
        """The ids of the nearest passages in those files, and the cosines of all."""
        cosines = self.vectors @ self.encoder.encode([question])[0]
        places = np.arange(len(cosines))
        if file_ids is not None:
            places = places[np.isin(self.file_ids, list(file_ids))]
        return self.ids[places[np.argsort(-cosines[places], kind="stable")[:count]]].tolist(), cosines

    def cosine(self, hit: Hit, cosines: Array) -> float:
        place = min(int(self.ids.searchsorted(hit.id)), len(self.ids) - 1)
        return float(cosines[place]) if self.file_ids[place] == hit.file_id else 0


def _encode(index: Index, sizes: dict[int, int], encoder: SentenceEncoder) -> Iterator[tuple[int, bytes]]:
    total, waiting, texts = sum(sizes.values()), {}, list[str]()
    with progress_bar(f"Encoding {total:,} passages", total * (total > _AT_ONCE)) as advance:
        for number, key in enumerate(sizes, start=1):
            first = len(texts)
            texts += map(_text, index.passages_in(key, are_entries=False))
            waiting[key] = slice(first, len(texts))
            if len(texts) >= _AT_ONCE or number == len(sizes):
                vectors = encoder.encode(texts, advance).astype(np.float16)
                done = {key: vectors[rows].tobytes() for key, rows in waiting.items()}
                index.keep_derived(_NAME, done)
                yield from done.items()
                waiting, texts = {}, []


def _text(hit: Hit) -> str:
    passage = hit.passage
    headings = dict.fromkeys([hit.file.title, *passage.headings[-2:], passage.caption])
    return ". ".join(filter(None, [*headings, passage.text]))
