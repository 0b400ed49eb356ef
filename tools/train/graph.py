"""Writes one DeBERTa layer as an ONNX graph without weights; the judge supplies those at load."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from meditate.core.judge.local.layout import EPSILON, HEADS, LOUD, WIDTH

FLOAT, INT8, INT64 = TensorProto.FLOAT, TensorProto.INT8, TensorProto.INT64
HEAD_WIDTH = WIDTH // HEADS


class Builder:
    def __init__(self, quantised: bool) -> None:
        self.quantised = quantised
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: list[TensorProto] = []

    def op(self, kind: str, *inputs: str, **attributes: object) -> str:
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: object, dtype: type = np.int64) -> str:
        name = f"constant{len(self.tensors)}"
        self.tensors.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def weight(self, name: str, *shape: int, kind: int = FLOAT) -> str:
        tensor = TensorProto(name=name, dims=shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="supplied-at-load")
        self.tensors.append(tensor)
        return name

    def linear(self, x: str, name: str, inputs: int, outputs: int) -> str:
        """Quantised, each token has its own scale: one scale a batch changes many verdicts."""
        op, bias = self.op, self.weight(f"{name}.bias", outputs)
        if not self.quantised:
            return op("Add", op("MatMul", x, self.weight(f"{name}.weight", inputs, outputs)), bias)
        loud = op(
            "MatMul", self.loud_channels(x, name), self.weight(f"{name}.exact", LOUD, outputs)
        )
        x = op("Mul", x, self.weight(f"{name}.damping", inputs))
        size = op("ReduceMax", op("Abs", x), axes=[-1])
        size = op("Max", size, self.constant(1e-12, np.float32))
        step, zero = self.constant(1 / 127, np.float32), self.constant(128, np.uint8)
        small = op("QuantizeLinear", op("Div", x, size), step, zero)
        matrix = self.weight(f"{name}.weight", inputs, outputs, kind=INT8)
        scale = self.weight(f"{name}.scale", outputs)
        y = op("MatMulIntegerToFloat", small, matrix, step, scale, zero, domain="com.microsoft")
        return op("Add", op("Add", loud, bias), op("Mul", y, size))

    def loud_channels(self, x: str, name: str) -> str:
        return self.op("Gather", x, self.weight(f"{name}.loud", LOUD, kind=INT64), axis=2)

    def normalise(self, x: str, name: str) -> str:
        scale, shift = self.weight(f"{name}.scale", WIDTH), self.weight(f"{name}.shift", WIDTH)
        return self.op("LayerNormalization", x, scale, shift, epsilon=EPSILON)

    def by_position(self, content: str, table: str, picks: str) -> str:
        """Each token's product with the position vector of its distance to every other."""
        op = self.op
        used = op("Gather", self.weight(table, HEADS, 512, HEAD_WIDTH), "rows", axis=1)
        products = op("MatMul", content, op("Transpose", used, perm=[0, 2, 1]))
        return op("Gather", op("Reshape", products, self.constant([0, 0, -1])), picks, axis=2)

    def layer(self) -> str:
        op = self.op
        joined = self.linear("x", "attend", WIDTH, 3 * WIDTH)
        joined = op("Reshape", joined, self.constant([0, 0, 3, HEADS, HEAD_WIDTH]))
        joined = op("Transpose", joined, perm=[2, 0, 3, 1, 4])
        query, key, value = (op("Gather", joined, self.constant(i)) for i in range(3))
        scores = op("MatMul", query, op("Transpose", key, perm=[0, 1, 3, 2]))
        scores = op("Add", scores, self.by_position(query, "position_keys", "by_query"))
        scores = op("Add", scores, self.by_position(key, "position_queries", "by_key"))
        scores = op("Mul", scores, self.constant((3 * HEAD_WIDTH) ** -0.5, np.float32))
        attended = op("MatMul", op("Softmax", op("Add", scores, "padding")), value)
        attended = op("Transpose", attended, perm=[0, 2, 1, 3])
        attended = op("Reshape", attended, self.constant([0, 0, WIDTH]))
        x = self.normalise(op("Add", self.linear(attended, "mix", WIDTH, WIDTH), "x"), "mixed")
        wide = op("Gelu", self.linear(x, "widen", WIDTH, 4 * WIDTH), domain="com.microsoft")
        return self.normalise(op("Add", self.linear(wide, "narrow", 4 * WIDTH, WIDTH), x), "fed")


def write(path: Path, quantised: bool) -> None:
    builder, value = Builder(quantised), helper.make_tensor_value_info
    states = ["pairs", "tokens", WIDTH]
    output = value(builder.layer(), FLOAT, states)
    inputs = [
        value("x", FLOAT, states),
        value("padding", FLOAT, ["pairs", 1, 1, "tokens"]),
        value("rows", INT64, ["distances"]),
        value("by_query", INT64, ["tokens", "tokens"]),
        value("by_key", INT64, ["tokens", "tokens"]),
    ]
    graph = helper.make_graph(builder.nodes, "layer", inputs, [output], builder.tensors)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    path.write_bytes(model.SerializeToString())
