"""Train and score choice models on the public sets, through `ansptr run`.

python benchmarks/choice.py DATA --sets wikiqa mc160 --models default qa-lstm --seeds 0 1 2 [run's options]

DATA holds a folder for each set (see choice_sets.py). Each run prints a line of JSON.
"""

import io
import json
import tempfile
import time
from argparse import ArgumentParser
from contextlib import redirect_stdout
from itertools import product
from pathlib import Path

from choice_sets import NAMES, files_of

from ansptr.cli import run, shell
from ansptr.progress import log
from ansptr.store.folders import open_folder
from ansptr.store.manifests import ModelManifest


def main() -> None:
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=NAMES, metavar="SET", required=True)
    parser.add_argument("--models", nargs="+", default=["default"], help="as qa-lstm, or qa-lstm:mean")
    parser.add_argument("--seeds", nargs="+", default=["0"])
    parser.add_argument("--no-test", action="store_true", help="score the validation questions only")
    arguments, options = parser.parse_known_args()
    for seed, name, model in product(arguments.seeds, arguments.sets, arguments.models):
        with tempfile.TemporaryDirectory() as scratch, redirect_stdout(io.StringIO()) as printed:
            train, test = files_of(name, arguments.data, Path(scratch))
            words = [str(train), "--out", f"{scratch}/model", "--seed", seed, *options]
            words += [] if arguments.no_test else ["--test", str(test)]
            if model != "default":
                words += ["--model", *model.replace(":", " --pooling ").split()]
            began, began_working = time.perf_counter(), time.process_time()
            shell.run_command(run, words)
            log.handlers.clear()
            manifest = open_folder(Path(scratch, "model"), ModelManifest)
        result = {"set": name, "model": model, "seed": int(seed), "validation": manifest.validation}
        result |= {"test": None if arguments.no_test else json.loads(printed.getvalue())}
        times = {"seconds": time.perf_counter() - began, "core seconds": time.process_time() - began_working}
        print(json.dumps(result | {key: round(value) for key, value in times.items()}), flush=True)


if __name__ == "__main__":
    main()
