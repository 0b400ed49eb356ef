"""DeBERTa-v3-base as published, in 32 bits, on every pair in both directions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file

from meditate.core.judge.local import cascade, models, runtime, tokens
from meditate.core.judge.local.network import Floats, Network, softmax
from meditate.core.judge.protocols import Question
from tools.train import claims

MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
REVISION = "6f5cf0a2b59cabb106aca4c287eed12e357e90eb"
LAYERS, WIDTH = 12, 768
LIBRARY_GRAPH = Path(__file__).with_name("stock.onnx")
LAYER_GRAPH = Path(__file__).with_name("stock-layer.onnx")

Model = Callable[[tokens.Batch], Floats]
"""The logits of entailment, neutral and contradiction."""


def weights() -> Path:
    """Downloaded if need be."""
    return Path(hf_hub_download(MODEL, "model.safetensors", revision=REVISION))


def on_the_library_graph() -> Model:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    graph = LIBRARY_GRAPH.read_bytes()
    values = {
        name: onnxruntime.OrtValue.ortvalue_from_numpy(tensor.astype(np.float32))
        for name, tensor in load_file(weights()).items()
        if name.encode() in graph
    }
    options.add_external_initializers(list(values), list(values.values()))
    session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])

    def logits(batch: tokens.Batch) -> Floats:
        mask = (batch.padding == 0).astype(np.int64)
        return session.run(None, {"ids": batch.ids, "mask": mask})[0]

    return logits


def on_our_graph() -> Model:
    """The same answers, with the savings of `local` that cost no accuracy."""
    network = Network({}, runtime.threads(), LAYER_GRAPH, weights(), LAYERS)
    weight, bias = network.base("classifier.weight"), network.base("classifier.bias")

    def logits(batch: tokens.Batch) -> Floats:
        x = network.run(range(LAYERS), network.embed(batch.ids), batch.padding)
        return network.pooled(x) @ weight.T + bias

    return logits


def chances(model: Model, questions: Sequence[Question | claims.Pair]) -> Floats:
    """By direction, question and class. Tokens, batches and threads are those of `local`."""
    read, half = tokens.Reader(str(models.COMPARER_TOKENIZER.path)), tokens.WINDOW // 2 - 2
    forward = [(read(q.a)[:half], read(q.b)[:half]) for q in questions]
    pairs = dict(enumerate(forward + [(b, a) for a, b in forward]))
    found = np.empty((len(pairs), 3), np.float32)

    def fill(batch: list[int]) -> None:
        found[batch] = softmax(model(tokens.batch([pairs[i] for i in batch])))

    list(runtime.threads().map(fill, cascade.batches(pairs)))
    return found.reshape(2, -1, 3)
