"""Writes the graph that the transformers library gives the stock model, without its weights.

Run `python -m tools.bench.export_stock` with torch, onnx and transformers installed.
"""

from __future__ import annotations

import io

import onnx
import torch
from transformers import AutoModelForSequenceClassification

from tools.bench.stock import LIBRARY_GRAPH, MODEL, REVISION


def main() -> None:
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, revision=REVISION).float()
    ids, exported = torch.ones((2, 20), dtype=torch.int64), io.BytesIO()
    torch.onnx.export(
        model.eval(),
        (ids, ids.clone()),
        exported,
        input_names=["ids", "mask"],
        dynamic_axes={name: {0: "pairs", 1: "tokens"} for name in ("ids", "mask")},
        do_constant_folding=False,  # so that each weight keeps its name
        dynamo=False,
    )
    graph = onnx.load_from_string(exported.getvalue())
    for tensor in graph.graph.initializer:
        tensor.ClearField("raw_data")
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="supplied-at-load")
    LIBRARY_GRAPH.write_bytes(graph.SerializeToString())


if __name__ == "__main__":
    main()
