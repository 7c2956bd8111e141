#!/bin/sh
# Trains match-lstm on SQuAD 1.1 and GloVe, and scores it on the dev set.
# Usage: squad.sh DATA MODEL [options of `ansptr run`]
# Files that are not found in DATA or its folders are downloaded there.
set -eu
data=$1
model=$2
shift 2
mkdir -p "$data"

locate() { find -L "$data" -maxdepth 2 -type f -name "$1" | sort | head -n 1; }

if [ -z "$(locate train-v1.1.json)" ] || [ -z "$(locate dev-v1.1.json)" ]; then
    ansptr download squad --to "$data" >&2
fi
vectors=$(locate 'glove*.txt')
[ -n "$vectors" ] || vectors=$(locate 'glove*.zip')
[ -n "$vectors" ] || vectors=$(ansptr download glove --to "$data")
echo "Word vectors: $vectors" >&2

exec ansptr run "$(locate train-v1.1.json)" --test "$(locate dev-v1.1.json)" \
    --vectors "$vectors" --model match-lstm --out "$model" "$@"
