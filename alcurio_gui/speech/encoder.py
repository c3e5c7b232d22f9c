"""The layers of Whisper's encoder (Radford et al. 2022), as a graph for ONNX Runtime.

The published model insists on 30 s of sound and runs all its layers. This graph takes any length
up to that, and stops after the layers that it is given.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import onnx
import onnxruntime

from alcurio_gui.arrays import Floats

Tensors = Mapping[str, Floats]  # by the names that they have in the published model

_HEAD_WIDTH = 64
# Weights use 7 of their 8 bits. With all 8, sums overflow on processors that lack VNNI.
_LARGEST_WEIGHT = 63


def load(
    stem: Tensors, layers: Sequence[Tensors], int8: bool = True
) -> Callable[[Floats], list[Floats]]:
    """A function from a spectrogram (80, frames) to each layer's output (frames / 2, width).

    With `int8`, the large matrix products are in 8-bit integers, which is much faster.
    """
    graph = _Graph(int8)
    states = [_stem(graph, "mel", stem)]
    for layer in layers:
        states.append(_layer(graph, states[-1], layer))
    session = graph.session("mel", states[1:])
    return lambda mel: [state[0] for state in session.run(None, {"mel": mel[None]})]


class _Graph:
    """An ONNX graph under construction. Its values have three axes, and go by their names."""

    def __init__(self, int8: bool) -> None:
        self._int8 = int8
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def apply(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        """Add a node, whose inputs are names or constant arrays, and name its output."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain, _, operator = operator.rpartition(".")
        output = f"value{len(self._nodes)}"
        node = onnx.helper.make_node(
            operator, names, [output], None, None, domain, None, **attributes
        )
        self._nodes.append(node)
        return output

    def linear(self, value: str, weight: Floats, bias: Floats) -> str:
        """value · weightᵀ + bias, for a weight of shape (outputs, inputs)."""
        if not self._int8:
            return self.apply("Add", self.apply("MatMul", value, weight.T), bias)
        steps = np.abs(weight).max(axis=1) / _LARGEST_WEIGHT
        integers = np.rint(weight / steps[:, None]).astype(np.int8)
        return self.apply("com.microsoft.DynamicQuantizeMatMul", value, integers.T, steps, "", bias)

    def session(self, source: str, outputs: Sequence[str]) -> onnxruntime.InferenceSession:
        """Compile the graph, to run on one thread: there is a worker on every core."""
        helper = onnx.helper
        ends = [
            helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None, None])
            for name in (source, *outputs)
        ]
        graph = helper.make_graph(self._nodes, "encoder", ends[:1], ends[1:], self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(array, name))
        return name


def _stem(graph: _Graph, mel: str, tensors: Tensors) -> str:
    """Two convolutions, which halve the frame rate, and the mark of each frame's position."""
    value = mel
    for name, stride in ("conv1", 1), ("conv2", 2):
        weight, bias = tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        value = graph.apply("Conv", value, weight, bias, pads=[1, 1], strides=[stride])
        value = graph.apply("Gelu", value)
    value = graph.apply("Transpose", value, perm=[0, 2, 1])
    frames = graph.apply("Shape", value, start=1, end=2)
    positions = graph.apply(
        "Slice", tensors["embed_positions.weight"], np.zeros(1, np.int64), frames
    )
    return graph.apply("Add", value, positions)


def _layer(graph: _Graph, state: str, tensors: Tensors) -> str:
    """Self-attention and then a feed-forward network, each added to the state."""

    def normalised(value: str, name: str) -> str:
        return graph.apply(
            "LayerNormalization", value, tensors[f"{name}.weight"], tensors[f"{name}.bias"]
        )

    def linear(value: str, name: str) -> str:
        weight = tensors[f"{name}.weight"]
        no_bias = np.zeros(len(weight), np.float32)  # the keys have none
        return graph.linear(value, weight, tensors.get(f"{name}.bias", no_bias))

    value = normalised(state, "self_attn_layer_norm")
    queries_keys_values = [linear(value, f"self_attn.{part}_proj") for part in "qkv"]
    heads = len(tensors["self_attn.q_proj.weight"]) // _HEAD_WIDTH
    value = graph.apply("com.microsoft.MultiHeadAttention", *queries_keys_values, num_heads=heads)
    state = graph.apply("Add", state, linear(value, "self_attn.out_proj"))

    value = graph.apply("Gelu", linear(normalised(state, "final_layer_norm"), "fc1"))
    return graph.apply("Add", state, linear(value, "fc2"))
