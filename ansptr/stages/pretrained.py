"""Read a BERT, DistilBERT or RoBERTa checkpoint. Importing this does not import TensorFlow."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, Tokenizer

from ansptr.choice.models.cross_encoder import CrossEncoderModel
from ansptr.choice.models.sentence_encoder import SentenceEncoderModel
from ansptr.errors import InputError
from ansptr.span.models.transformer import Encoder, EncoderSizes, Transformer
from ansptr.store.files import Array, Json, read_json, write_json
from ansptr.store.hub import WEIGHTS, fetch, open_weights
from ansptr.vocabulary.stored import DESCRIPTION
from ansptr.vocabulary.vectors import TOKENIZER
from ansptr.vocabulary.word_pieces import POSITIONS, PieceVocabulary

_MODULES, _POOLING = "modules.json", "1_Pooling/config.json"  # as sentence-transformers saves a model
_TOKENIZER_FILES = (TOKENIZER, "tokenizer_config.json", "vocab.txt", "vocab.json", "merges.txt")
_SMALL_FILES = ("config.json", _MODULES, _POOLING, *_TOKENIZER_FILES)
_SPAN_HEAD = "qa_outputs"
# A cross-encoder's two last layers.
_SCORE_HEADS = {
    "bert": {"pool": "bert.pooler.dense", "score": "classifier"},
    "distilbert": {"pool": "pre_classifier", "score": "classifier"},
    "roberta": {"pool": "classifier.dense", "score": "classifier.out_proj"},
}
_EXPECTED = "expected a question-answering model, a cross-encoder or a sentence encoder"
# Each of a block's layers under our name, BERT's and RoBERTa's, and DistilBERT's.
_BLOCK = (
    ("query", "attention.self.query", "attention.q_lin"),
    ("key", "attention.self.key", "attention.k_lin"),
    ("value", "attention.self.value", "attention.v_lin"),
    ("merge", "attention.output.dense", "attention.out_lin"),
    ("attention_norm", "attention.output.LayerNorm", "sa_layer_norm"),
    ("widen", "intermediate.dense", "ffn.lin1"),
    ("narrow", "output.dense", "ffn.lin2"),
    ("output_norm", "output.LayerNorm", "output_layer_norm"),
)
_DISTILBERT_SETTINGS = {
    "dim": "hidden_size",
    "hidden_dim": "intermediate_size",
    "n_heads": "num_attention_heads",
    "n_layers": "num_hidden_layers",
    "activation": "hidden_act",
}
_ONLY = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}


@dataclass(frozen=True)
class Pretrained:
    source: str
    folder: Path
    family: str
    model: Encoder
    head: dict[str, str]  # each layer's name here and in the checkpoint
    first_position: int

    @classmethod
    def open(cls, source: str) -> Self:
        """Download it if need be. What cannot be imported is refused before its weights are fetched."""
        settings = fetch(source, _SMALL_FILES) / "config.json"
        if not settings.is_file() or not isinstance(stored := read_json(settings), dict):
            raise InputError(f"{source}: has no config.json; expected a Hugging Face checkpoint")
        config: Json = {_DISTILBERT_SETTINGS.get(key) or str(key): value for key, value in stored.items()}
        family = config.get("model_type")
        if family not in ("bert", "distilbert", "roberta"):
            raise InputError(f"{source}: {family!r} is not supported; only bert, distilbert and roberta are")
        for key, supported in _ONLY.items():
            if config.get(key, supported) != supported:
                raise InputError(f"{source}: its {key} is {config[key]!r}; only {supported!r} is supported")
        kinds = config.get("architectures") or []
        ranks = any(kind.endswith("ForSequenceClassification") for kind in kinds)
        reads = any(kind.endswith("ForQuestionAnswering") for kind in kinds)
        pools = not (ranks or reads) and _is_sentence_encoder(settings.parent, source)
        if kinds and not (ranks or reads or pools):
            raise InputError(f"{source}: {kinds[0]} has no span head; {_EXPECTED}")
        if ranks and (labels := len(config.get("id2label", ())) or config.get("num_labels", 2)) != 1:
            raise InputError(f"{source}: is a classifier with {labels} labels; a cross-encoder has one")
        first_position = config.get("pad_token_id", 1) + 1 if family == "roberta" else 0
        if config.get("max_position_embeddings", POSITIONS) - first_position < POSITIONS:
            raise InputError(f"{source}: has fewer than the {POSITIONS} positions that a window needs")
        try:
            model = _model(config, ranks, pools)
        except KeyError as missing:
            raise InputError(f"{settings}: lacks {missing}") from None
        folder = fetch(source, (*_SMALL_FILES, WEIGHTS))
        with open_weights(folder, source) as weights:
            if not (ranks or pools) and f"{_SPAN_HEAD}.weight" not in weights.keys():  # noqa: SIM118 (not a dict)
                raise InputError(f"{source}: has no span head ({_SPAN_HEAD}); {_EXPECTED}")
        head = _SCORE_HEADS[family] if ranks else {} if pools else {"point": _SPAN_HEAD}
        return cls(source, folder, family, model, head, first_position)

    def weights(self) -> Iterator[tuple[str, Array]]:
        """Each weight under its path in our model. The families differ only in names and tables."""
        distilled = self.family == "distilbert"
        embeddings = f"{self.family}.embeddings"
        layers = {"input_norm": f"{embeddings}.LayerNorm", **self.head} | {
            f"block_{i}/{ours}": f"{self.family}.{stack}.layer.{i}.{theirs[distilled]}"
            for stack in ["transformer" if distilled else "encoder"]
            for i in range(self.model.encoder.blocks)
            for ours, *theirs in _BLOCK
        }
        with open_weights(self.folder, self.source) as stored:
            # Early BERT checkpoints call a norm's weights gamma and beta.
            names = {n.replace(".gamma", ".weight").replace(".beta", ".bias"): n for n in stored.keys()}  # noqa: SIM118
            names = {f"{self.family}.{n}": name for n, name in names.items()} | names  # saved with no head

            def read(name: str) -> Array:
                if name not in names:
                    raise InputError(f"{self.source}: lacks the weight {name}")
                return np.asarray(stored.get_tensor(names[name]), np.float32)

            yield "pieces/embeddings", read(f"{embeddings}.word_embeddings.weight")
            positions = read(f"{embeddings}.position_embeddings.weight")[self.first_position :]
            yield "positions/embeddings", positions[:POSITIONS]
            segments = positions * 0 if distilled else read(f"{embeddings}.token_type_embeddings.weight")
            yield "segments/embeddings", segments[[0, int(self.family == "bert" and len(segments) > 1)]]
            for ours, theirs in layers.items():
                scale, shift = ("gamma", "beta") if ours.endswith("norm") else ("kernel", "bias")
                yield f"{ours}/{scale}", read(f"{theirs}.weight").T
                yield f"{ours}/{shift}", read(f"{theirs}.bias")

    def save_vocabulary(self, folder: Path) -> None:
        tokenizer = self._tokenizer()
        tokenizer.no_padding()
        tokenizer.no_truncation()
        is_roberta = self.family == "roberta"
        markers = ("<s>", "</s>") if is_roberta else ("[CLS]", "[SEP]")
        first, separator = map(tokenizer.token_to_id, markers)
        if first is None or separator is None:
            raise InputError(f"{self.source}: its tokeniser lacks {' or '.join(markers)}")
        folder.mkdir()
        tokenizer.save(str(folder / TOKENIZER))
        row = {"opening": [first], "between": [separator] * (1 + is_roberta), "closing": [separator]}
        write_json(folder / DESCRIPTION, {"kind": PieceVocabulary.kind} | row)

    def _tokenizer(self) -> Tokenizer:
        files = {name: str(self.folder / name) for name in _SMALL_FILES if (self.folder / name).is_file()}
        settings = read_json(Path(files["tokenizer_config.json"])) if "tokenizer_config.json" in files else {}
        if TOKENIZER in files:
            return Tokenizer.from_file(files[TOKENIZER])
        if "vocab.txt" in files:
            lower, accents = settings.get("do_lower_case", True), settings.get("strip_accents")
            return BertWordPieceTokenizer(files["vocab.txt"], lowercase=lower, strip_accents=accents)
        if files.keys() >= {"vocab.json", "merges.txt"}:
            space = settings.get("add_prefix_space", False)
            return ByteLevelBPETokenizer(files["vocab.json"], files["merges.txt"], add_prefix_space=space)
        raise InputError(f"{self.source}: has no {TOKENIZER}, vocab.txt, or vocab.json with merges.txt")


def _is_sentence_encoder(folder: Path, source: str) -> bool:
    if not ((folder / _MODULES).is_file() and (folder / _POOLING).is_file()):
        return False
    modules = {module["type"].rpartition(".")[2] for module in read_json(folder / _MODULES)}
    modes = {key for key, is_on in read_json(folder / _POOLING).items() if "mode_" in key and is_on}
    if modules - {"Transformer", "Pooling", "Normalize"} or modes != {"pooling_mode_mean_tokens"}:
        raise InputError(f"{source}: of sentence encoders, only those with plain mean pooling are supported")
    return True


def _model(config: Json, ranks: bool, pools: bool) -> Encoder:
    sizes = EncoderSizes(
        pieces=config["vocab_size"],
        positions=POSITIONS,
        segments=2,
        blocks=config["num_hidden_layers"],
        heads=config["num_attention_heads"],
        inner=config["intermediate_size"],
        epsilon=config.get("layer_norm_eps", 1e-12),
    )
    if ranks:
        activation = "relu" if config["model_type"] == "distilbert" else "tanh"
        return CrossEncoderModel(hidden=config["hidden_size"], encoder=sizes, activation=activation)
    return (SentenceEncoderModel if pools else Transformer)(hidden=config["hidden_size"], encoder=sizes)
