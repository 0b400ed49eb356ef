"""The shape of the comparing network, and the files that hold what was fitted."""

from pathlib import Path

from meditate.core.judge.protocols import Relation

ARTEFACT = Path(__file__).parent / "artefact"
ADAPTERS = ARTEFACT / "adapters.safetensors"
DECISION = ARTEFACT / "decision.json"
LAYER_GRAPH = ARTEFACT / "layer.onnx"

LAYERS = 24
WIDTH = 1024
HEAD_WIDTH = 64
HEADS = WIDTH // HEAD_WIDTH
EPSILON = 1e-7
FIRST_ADAPTED = 5
"""The layers below this one are the base model's own."""
EXITS = (9, 12, 15, 18, 21, 24)
"""After so many layers, a head gives its opinion."""
ALIGNING = (9, 12, 15)
"""The exits whose heads also match the tokens of one text with those of the other."""
LOUD = 32
"""The input channels of each 8-bit product that stay in floating point."""

CLASSES = (
    Relation.SAME,
    Relation.A_CONTAINS_B,
    Relation.B_CONTAINS_A,
    Relation.CONFLICT,
    Relation.DISTINCT,
)
FLIP = [0, 2, 1, 3, 4]
"""The order of the classes when A and B are exchanged."""

MATRICES = {
    "query": "attention.self.query_proj",
    "key": "attention.self.key_proj",
    "value": "attention.self.value_proj",
    "mix": "attention.output.dense",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
}
"""Each layer's matrices, with their names in the base model's file."""
