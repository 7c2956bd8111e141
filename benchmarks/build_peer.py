"""Make a checkpoint's int8 peer, with ONNX Runtime's own tools: export, fuse, quantise. It needs PyTorch.

python benchmarks/build_peer.py CHECKPOINT...
"""

import os
import tempfile
from argparse import ArgumentParser
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import torch
from int8_peer import peer_folder
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import (
    AutoConfig,
    AutoModelForQuestionAnswering,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)


class Logits(torch.nn.Module):
    """A reader's for the start and the end, or a cross-encoder's one."""

    def __init__(self, checkpoint: str) -> None:
        super().__init__()
        ranks = AutoConfig.from_pretrained(checkpoint).architectures[0].endswith("Classification")
        kind = AutoModelForSequenceClassification if ranks else AutoModelForQuestionAnswering
        self.model = kind.from_pretrained(checkpoint, attn_implementation="eager")
        self.inputs = ["input_ids", "attention_mask", *["token_type_ids"] * ranks]
        self.outputs = ["logits"] if ranks else ["start_logits", "end_logits"]

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        found = self.model(**dict(zip(self.inputs, inputs, strict=True)))
        return tuple(found[name] for name in self.outputs)


def build(checkpoint: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer, network = AutoTokenizer.from_pretrained(checkpoint), Logits(checkpoint).eval()
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    sample = tokenizer(["Who?", "Who is it?"], ["Ann.", "It is Ann."], padding=True, return_tensors="pt")
    inputs, outputs = network.inputs, network.outputs
    with tempfile.TemporaryDirectory() as scratch:
        plain, fused = (str(Path(scratch, name)) for name in ("plain.onnx", "fused.onnx"))
        torch.onnx.export(
            network,
            tuple(sample[name] for name in inputs),
            plain,
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {0: "batch", 1: "piece"} for name in inputs + outputs},
            opset_version=17,
            dynamo=False,
        )
        config = network.model.config
        graph = optimize_model(plain, "bert", config.num_attention_heads, config.hidden_size)
        graph.save_model_to_file(fused)
        print(checkpoint, {name: n for name, n in graph.get_fused_operator_statistics().items() if n})
        # These two settings keep it accurate on a CPU without VNNI, and cost no time.
        options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(
            fused, folder / "model.onnx", per_channel=True, reduce_range=True, extra_options=options
        )


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkpoints", nargs="+")
    arguments = parser.parse_args()
    for checkpoint in arguments.checkpoints:
        build(checkpoint, peer_folder(checkpoint))


if __name__ == "__main__":
    main()
