"""Answer the document benchmark with Haystack's extractive pipeline, in an environment of its own.

pip install torch 'haystack-ai<3' 'transformers[torch]' sentence-transformers pypdf trafilatura
python benchmarks/haystack_documents.py SETS ANSWERS.jsonl [--collection NAME] [--most N]

BM25's best 10 passages of 200 words go to the cross-encoder, and its best 3 to RoBERTa. For the manual,
where only the section counts, the cross-encoder's first is the answer.
"""

import json
import os
import time
from argparse import ArgumentParser
from itertools import groupby
from pathlib import Path
from typing import Any

from document_sets import read_questions

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack.components import converters
from haystack.components.preprocessors import DocumentSplitter
from haystack.components.rankers import SentenceTransformersSimilarityRanker
from haystack.components.readers import ExtractiveReader
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack.document_stores.types import DuplicatePolicy

_CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"


def retriever_of(folder: Path) -> Any:
    by_type = {".html": converters.HTMLToDocument, ".pdf": converters.PyPDFToDocument}
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    converter = by_type.get(files[0].suffix, converters.TextFileToDocument)()
    documents = [each for each in converter.run(sources=files)["documents"] if each.content]
    store = InMemoryDocumentStore()
    passages = DocumentSplitter(split_length=200, split_overlap=20).run(documents)["documents"]
    store.write_documents(passages, DuplicatePolicy.SKIP)
    return InMemoryBM25Retriever(store)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("answers", type=Path)
    parser.add_argument("--collection")
    parser.add_argument("--most", type=int, help="questions of each collection")
    arguments = parser.parse_args()
    # On a CPU, a batch only adds padding.
    ranker = SentenceTransformersSimilarityRanker(model=_CROSS_ENCODER, top_k=3, batch_size=1)
    reader = ExtractiveReader(model="deepset/roberta-base-squad2", top_k=1, no_answer=False)
    ranker.warm_up()
    reader.warm_up()
    questions = read_questions(arguments.sets / "reporting.jsonl")
    with arguments.answers.open("w") as out:
        for name, group in groupby(questions, lambda asked: asked["collection"]):
            if arguments.collection not in (None, name):
                continue
            retriever = retriever_of(arguments.sets / name)
            for asked in list(group)[: arguments.most]:
                question, wall, cpu = asked["question"], time.perf_counter(), time.process_time()
                best = ranker.run(query=question, **retriever.run(question))["documents"]
                found = {"text": "", "score": 0.0, "source": best[0].meta["file_path"] if best else ""}
                if best and "files" not in asked:
                    [answer] = reader.run(question, best)["answers"]
                    found |= {"text": answer.data, "score": answer.score}
                times = {"wall": time.perf_counter() - wall, "cpu": time.process_time() - cpu}
                print(json.dumps(asked | found | times), file=out, flush=True)


if __name__ == "__main__":
    main()
