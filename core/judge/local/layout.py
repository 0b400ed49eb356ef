"""The shape of the comparing network, and the files that hold what was fitted."""

from pathlib import Path

from meditate.core.judge.protocols import Relation

ARTEFACT = Path(__file__).parent / "artefact"
ADAPTERS = ARTEFACT / "adapters.safetensors"
DECISION = ARTEFACT / "decision.json"
LAYER_GRAPH = ARTEFACT / "layer.onnx"

LAYERS = 12
WIDTH = 768
HEADS = 12
EPSILON = 1e-7
FIRST_ADAPTED = 2
"""The layers below this one are the base model's own."""
EXITS = (6, 8, 10, 12)
"""After so many layers, a head gives its opinion."""
LOUD = 32
"""The input channels of each 8-bit product that stay in floating point."""

CLASSES = (
    Relation.SAME,
    Relation.A_CONTAINS_B,
    Relation.B_CONTAINS_A,
    Relation.CONFLICT,
    Relation.DISTINCT,
)

MATRICES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
"""Each layer's matrices, with their names in the base model's file."""
