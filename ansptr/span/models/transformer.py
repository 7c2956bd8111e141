"""The encoder that BERT, DistilBERT and RoBERTa share, with a span head. Its weights are imported."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from ansptr.span.models.base import SpanModel, SpanRecipe
from ansptr.training.model import Forward, Model, Tensor, Tensors
from ansptr.training.options import DropoutRate, Option
from ansptr.training.recipe import Recipe
from ansptr.vocabulary.features import Layout
from ansptr.vocabulary.word_pieces import PIECE_LAYOUT

if TYPE_CHECKING:
    from ansptr.layers import Dropout
    from ansptr.training.graph import Graph


@dataclass(frozen=True)
class EncoderSizes:
    pieces: int
    positions: int
    segments: int
    blocks: int
    heads: int
    inner: int
    epsilon: float


@dataclass(frozen=True, kw_only=True)
class Encoder(Model):
    """The network, which the cross-encoder uses too."""

    is_pretrained = True
    onnx = "int8"

    dropout: DropoutRate = 0.1
    freeze_embeddings: Annotated[bool, Option(bool, "leave a transformer's word pieces as they are")] = False
    encoder: EncoderSizes

    def may_change(self, setting: str, value: object) -> bool:
        return setting == "freeze_embeddings" or super().may_change(setting, value)

    def define_encoder(self, graph: Graph) -> Callable[[Tensors, Tensor, Dropout], Tensor]:
        """It gives (batch * k, hidden) states, at (batch, k) places. The last block works on no others."""
        from keras import layers, ops

        from ansptr.layers.ops import fusing
        from ansptr.layers.packing import Packing, TightPacking
        from ansptr.layers.transformer_block import Norm, TransformerBlock

        sizes, hidden = self.encoder, self.hidden
        pieces, positions, segments = (
            graph.add(
                layers.Embedding(getattr(sizes, name), hidden, embeddings_initializer="zeros", name=name)
            )
            for name in ("pieces", "positions", "segments")
        )
        pieces.trainable = not self.freeze_embeddings
        input_norm = graph.add(Norm(epsilon=sizes.epsilon, name="input_norm"))
        blocks = [
            graph.add(TransformerBlock(hidden, sizes.heads, sizes.inner, sizes.epsilon, name=f"block_{i}"))
            for i in range(sizes.blocks)
        ]

        def encode(inputs: Tensors, places: Tensor, drop: Dropout) -> Tensor:
            # A compiled step needs its shapes to recur.
            is_tight = drop.training and not fusing.get()
            packing, length = (
                (TightPacking if is_tight else Packing)(inputs["mask"]),
                ops.shape(inputs["ids"])[1],
            )
            states = pieces(inputs["ids"]) + segments(inputs["segments"]) + positions(ops.arange(length))
            states = drop.each(input_norm(packing.pack(states)))  # (piece, hidden)
            for block in blocks[:-1]:
                states = block(states, packing=packing, drop=drop)
            return blocks[-1](states, packing=packing, drop=drop, wanted=packing.find(places))

        return encode


@dataclass(frozen=True, kw_only=True)
class Transformer(Encoder, SpanModel):
    """Logits are relative to the first marker's, which stands for "not here"."""

    name = "transformer"
    continues = "cross-encoder"
    recipe = SpanRecipe(learning_rate=0.00002, weight_decay=0.01, batch_size=8, epochs=2)
    ignores = ("word_dropout",)

    def recipe_for_fine_tuning(self) -> Recipe:
        return self.recipe

    def layout(self) -> Layout:
        return PIECE_LAYOUT

    def define(self, graph: Graph) -> Forward:
        from keras import ops

        from ansptr.layers.ops import mask_bias
        from ansptr.layers.transformer_block import imported_dense

        encode, point = self.define_encoder(graph), graph.add(imported_dense(2, "point"))

        def forward(inputs: Tensors, drop: Dropout) -> Tensors:
            places = ops.pad(inputs["passage_places"], [(0, 0), (1, 0)])  # after the first marker's
            logits = ops.reshape(point(encode(inputs, places, drop)), (*ops.shape(places), 2))
            start, end = (
                side[:, 1:] - side[:, :1] + mask_bias(inputs["passage_mask"], graph.compute_dtype)
                for side in ops.unstack(logits, axis=-1)
            )
            return {"start_logits": start, "end_logits": end}

        return forward
