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
from transformers import AutoModelForQuestionAnswering, AutoTokenizer


class Logits(torch.nn.Module):
    def __init__(self, checkpoint: str) -> None:
        super().__init__()
        self.model = AutoModelForQuestionAnswering.from_pretrained(checkpoint, attn_implementation="eager")

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
        found = self.model(input_ids=input_ids, attention_mask=attention_mask)
        return found.start_logits, found.end_logits


def build(checkpoint: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer, network = AutoTokenizer.from_pretrained(checkpoint), Logits(checkpoint).eval()
    tokenizer.backend_tokenizer.save(str(folder / "tokenizer.json"))
    sample = tokenizer(["Who?", "Who is it?"], ["Ann.", "It is Ann."], padding=True, return_tensors="pt")
    inputs, outputs = ["input_ids", "attention_mask"], ["start_logits", "end_logits"]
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
