"""What each kind of folder says about itself in its manifest.json."""

from typing import ClassVar

from msgspec import Struct, field

from ansptr.store.files import Json

Scores = dict[str, float]


class Manifest(Struct, kw_only=True):
    kind: ClassVar[str]
    made_by: ClassVar[str]

    input_hash: str = ""
    files: dict[str, int] = field(default_factory=dict)  # their sizes


class TokensManifest(Manifest, kw_only=True):
    kind, made_by = "tokens", "preprocess"

    task: str
    counts: Json
    dropped_at: dict[str, list[str]]  # each reason's places in the input


class TensorsManifest(Manifest, kw_only=True):
    kind, made_by = "tensors", "midprocess"

    task: str
    settings: dict[str, str | None]
    counts: dict[str, int] = field(default_factory=dict)
    vocabulary_hash: str = field(default="", name="lexicon_hash")
    long_answer_tokens: int = 0
    splits_values: bool = False  # many of the answers are a part of a date or a code
    init: str | None = None  # the model that they were made to fine-tune
    teacher: str | None = None  # the reader whose logits they hold


class Trial(Struct):
    settings: Json
    validation: Scores  # empty if it diverged


class ModelManifest(Manifest, kw_only=True, omit_defaults=True):
    kind, made_by = "model", "train"

    task: str
    architecture: Json  # the model's `name` and settings
    vocabulary_hash: str = field(default="", name="lexicon_hash")
    # The run that made it.
    settings: Json = field(default_factory=dict)
    tensors_vocabulary_hash: str = ""
    init: str | None = None
    counts: dict[str, int] = field(default_factory=dict)
    validation: Scores = field(default_factory=dict)
    sweep: list[Trial] = field(default_factory=list)  # the best first
    # How a reader's logits are read.
    max_answer_tokens: int = 0
    has_null: bool = False
    splits_values: bool = False
    calibration: tuple[float, float] = (1.0, 0.0)
    cascade: dict[str, float] | None = None
    # How a choice model is asked.
    view: str = ""
    two_towers: bool = False
    faq_weight: float = 0.0
    story_weights: list[float] = field(default_factory=list)
    agreement_weight: float = 0.0

    @property
    def name(self) -> str:
        return str(self.architecture["name"])


class BundleManifest(Manifest, kw_only=True):
    kind, made_by = "bundle", "bundle"
