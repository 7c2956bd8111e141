"""Put a trained reader and the cross-encoder that it started from into one folder, in int8 alone.

python scripts/compact/assemble.py READER CROSS_ENCODER OUT
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx

from ansptr.runtimes.onnx import ONNX_GRAPH, RANKER_GRAPH, SHARED_TABLE, TABLE_INPUT
from ansptr.span.cascade import Thresholds
from ansptr.store.files import Array
from ansptr.store.folders import copy_folder, new_folder, open_folder
from ansptr.store.manifests import ModelManifest
from ansptr.vocabulary.stored import VOCABULARY_FOLDER

# From benchmarks/cascade_thresholds.py, but for `caution`, which the model card explains.
THRESHOLDS = Thresholds(sure=0.8, worth=0.0006, blend=0.25, caution=1.0)
CALIBRATION = 0.3, 1.239
MAX_ANSWER_TOKENS = 30


def without_table(source: Path, target: Path) -> Array:
    """Copy a graph, with its word pieces' table as an input. Returns the table."""
    model = onnx.load(source)
    table = next(each for each in model.graph.initializer if each.name == TABLE_INPUT)
    model.graph.input.append(onnx.helper.make_tensor_value_info(table.name, table.data_type, table.dims))
    model.graph.initializer.remove(table)
    onnx.save(model, target)
    return onnx.numpy_helper.to_array(table)


def main(reader: Path, cross_encoder: Path, out: Path) -> None:
    manifest = open_folder(reader, ModelManifest)
    manifest.cascade, manifest.calibration = THRESHOLDS._asdict(), CALIBRATION
    manifest.max_answer_tokens = MAX_ANSWER_TOKENS
    with new_folder(out, manifest) as folder:
        table = without_table(reader / ONNX_GRAPH, folder / ONNX_GRAPH)
        if not np.array_equal(table, without_table(cross_encoder / ONNX_GRAPH, folder / RANKER_GRAPH)):
            sys.exit("the two tables differ; train the reader with --freeze-embeddings")
        np.save(folder / SHARED_TABLE, table)
        copy_folder(reader / VOCABULARY_FOLDER, folder / VOCABULARY_FOLDER)
        for history in reader.glob("history.*"):
            shutil.copyfile(history, folder / history.name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
