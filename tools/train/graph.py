"""Writes one DeBERTa layer as an ONNX graph without weights; the judge supplies those at load."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from meditate.core.judge.local.layout import EPSILON, HEAD_WIDTH, LOUD

FLOAT, INT8, INT64 = TensorProto.FLOAT, TensorProto.INT8, TensorProto.INT64
END = 2**31


class Builder:
    """Between the products, the states of all the batch's tokens are the rows of one matrix."""

    def __init__(self, width: int, quantised: bool) -> None:
        self.width, self.heads, self.quantised = width, width // HEAD_WIDTH, quantised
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

    def reshape(self, x: str, *sizes: int | str) -> str:
        parts = [size if isinstance(size, str) else self.constant([size]) for size in sizes]
        return self.op("Reshape", x, self.op("Concat", *parts, axis=0))

    def cut(self, x: str, start: int | str, end: int | str) -> str:
        """Along the last axis."""
        bounds = (b if isinstance(b, str) else self.constant([b]) for b in (start, end, -1))
        return self.op("Slice", x, *bounds)

    def linear(self, x: str, name: str, inputs: int, outputs: int) -> str:
        """Quantised, each token has its own scale: one scale a batch changes many verdicts."""
        op = self.op
        if not self.quantised:
            matrix = self.weight(f"{name}.weight", inputs, outputs)
            return op("Gemm", x, matrix, self.weight(f"{name}.bias", outputs))
        loud = op("Gather", x, self.weight(f"{name}.loud", LOUD, kind=INT64), axis=1)
        one = self.constant(1, np.float32)
        loud = op("Pad", loud, self.constant([0, 0, 0, 1]), one)  # the bias is a row of `exact`
        x = op("Mul", x, self.weight(f"{name}.damping", inputs))
        size = op("ReduceMax", op("Abs", x), axes=[-1])
        step = op("Add", op("Div", size, self.constant(127, np.float32)), self.tiny())
        small = op("QuantizeLinear", x, self.reshape(step, -1), "middles", axis=0)
        matrix = self.weight(f"{name}.weight", inputs, outputs, kind=INT8)
        scale, middle = self.weight(f"{name}.scale", outputs), self.constant(128, np.uint8)
        y = op("MatMulIntegerToFloat", small, matrix, one, scale, middle, domain="com.microsoft")
        return op("Gemm", loud, self.weight(f"{name}.exact", LOUD + 1, outputs), op("Mul", y, step))

    def tiny(self) -> str:
        return self.constant(1e-12, np.float32)

    def normalise(self, x: str, name: str) -> str:
        """Spelled out, because that is three times as quick as the runtime's own operator."""
        op = self.op
        x = op("Sub", x, op("ReduceMean", x, axes=[-1]))
        variance = op("ReduceMean", op("Mul", x, x), axes=[-1])
        spread = op("Sqrt", op("Add", variance, self.constant(EPSILON, np.float32)))
        x = op(
            "Mul", op("Mul", x, op("Reciprocal", spread)), self.weight(f"{name}.scale", self.width)
        )
        return op("Add", x, self.weight(f"{name}.shift", self.width))

    def by_position(self, content: str, table: str, rows: str, pairs: str, length: str) -> str:
        """Each token's product with the position vector of its distance to every other.

        Row i of the products with all distances is wanted from column `length` - i on. Read in
        rows that are one shorter, the same numbers line up so, and no gathering is needed.
        """
        op, heads = self.op, self.heads
        used = op("Gather", self.weight(table, heads, 512, HEAD_WIDTH), rows, axis=1)
        products = self.times_transposed(self.reshape(content, heads, -1, HEAD_WIDTH), used)
        shifted = self.cut(self.reshape(products, heads, pairs, -1), length, END)
        return self.cut(self.reshape(shifted, heads, pairs, length, -1), 0, length)

    def times_transposed(self, x: str, y: str) -> str:
        return self.op("FusedMatMul", x, y, transB=1, domain="com.microsoft")

    def attention(self, x: str, pairs: str, length: str) -> str:
        op, width = self.op, self.width
        joined = self.linear(x, "attend", width, 3 * width)
        joined = self.reshape(joined, pairs, length, 3, self.heads, HEAD_WIDTH)
        joined = op("Transpose", joined, perm=[2, 3, 0, 1, 4])
        query, key, value = (op("Gather", joined, self.constant(i)) for i in range(3))
        by_query = self.by_position(query, "position_keys", "falling", pairs, length)
        by_key = self.by_position(key, "position_queries", "rising", pairs, length)
        scores = op("Add", self.times_transposed(query, key), by_query)
        scores = op("Add", scores, op("Transpose", by_key, perm=[0, 1, 3, 2]))
        scores = op("Mul", scores, self.constant((3 * HEAD_WIDTH) ** -0.5, np.float32))
        attended = op("MatMul", op("Softmax", op("Add", scores, "padding")), value)
        return self.reshape(op("Transpose", attended, perm=[1, 2, 0, 3]), -1, width)

    def layer(self) -> str:
        op, width = self.op, self.width
        pairs, length = op("Shape", "x", end=1), op("Shape", "x", start=1, end=2)
        x = self.reshape("x", -1, width)
        mixed = self.linear(self.attention(x, pairs, length), "mix", width, width)
        x = self.normalise(op("Add", mixed, x), "mixed")
        wide = op("Gelu", self.linear(x, "widen", width, 4 * width), domain="com.microsoft")
        x = self.normalise(op("Add", self.linear(wide, "narrow", 4 * width, width), x), "fed")
        return self.reshape(x, pairs, length, width)


def write(path: Path, width: int, quantised: bool) -> None:
    builder, value = Builder(width, quantised), helper.make_tensor_value_info
    states = ["pairs", "tokens", width]
    output = value(builder.layer(), FLOAT, states)
    inputs = [
        value("x", FLOAT, states),
        value("padding", FLOAT, ["pairs", 1, "tokens"]),
        value("rising", INT64, ["distances"]),
        value("falling", INT64, ["distances"]),
        value("middles", TensorProto.UINT8, ["rows"]),
    ]
    graph = helper.make_graph(builder.nodes, "layer", inputs, [output], builder.tensors)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    path.write_bytes(model.SerializeToString())
