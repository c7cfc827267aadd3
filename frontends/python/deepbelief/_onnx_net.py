"""The layers and outputs of the unfolded net, as ONNX nodes."""

from __future__ import annotations

import math
from itertools import groupby
from typing import Any

import numpy as np
import onnx

from deepbelief import _core
from deepbelief._model import Model
from deepbelief._onnx_columns import Inputs
from deepbelief._onnx_graph import Graph
from deepbelief._tables import NUMBER_KINDS, Array, label_text


def export(
    model: Model, layer: str, by_column: bool | None, dtype: np.dtype[Any], classes: Array | None
) -> onnx.ModelProto:
    """An estimator's `classes` give the type and order of its outputs."""
    net = _core.unfold(model.native, layer)
    graph = Graph(net["columns"])
    inputs = Inputs(graph, model.native, net, by_column, dtype)
    values: dict[str, str] = {}
    counts = {vertex["name"] for vertex in net["vertices"] if vertex["counts"]}
    for vertex in net["vertices"]:
        if vertex["block"] is None:
            value = _mean(graph, vertex, _field(graph, vertex, values, counts))
        elif vertex["block"] == _core.target_block:
            value = graph.constant([net["class_shares"]])  # the target counts as unknown
        else:
            value = inputs.encoded(vertex["block"])
        values[vertex["name"]] = value

    width = net["vertices"][-1]["width"]
    if not net["predicts"]:
        graph.output("features", value, np.float32, [width])
    elif model.native.classes:
        _add_classes(graph, value, model, classes)
    else:
        scales = graph.constant(net["target_scales"], dtype)
        value = graph.node("Mul", graph.cast(value, dtype), scales)
        value = graph.node("Add", value, graph.constant(net["target_means"], dtype))
        graph.output("prediction", value, dtype, [width])
    return graph.finish()


def _field(graph: Graph, vertex: _core.Vertex, values: dict[str, str], counts: set[str]) -> str:
    """bias + the sum over the parents of output . weights. A total of counts scales the bias."""
    field = graph.constant(vertex["bias"])
    if counted := [parent for parent in vertex["weights"] if parent in counts]:
        total = graph.node("ReduceSum", values[counted[0]], graph.constant([1], np.int64))
        field = graph.node("Mul", total, field)
    for parent, weights in vertex["weights"].items():
        product = graph.node("MatMul", values[parent], graph.constant(weights))
        field = graph.node("Add", product, field)
    return field


def _mean(graph: Graph, vertex: _core.Vertex, field: str) -> str:
    """Each run of groups of one size becomes [rows, groups, size]."""
    if not vertex["groups"]:
        return _plugins_mean(graph, vertex, field, 0, [vertex["width"]])
    pieces, first = [], 0
    for size, run in groupby(np.diff(vertex["groups"])):
        shape = [len(list(run)), int(size)]
        end = first + math.prod(shape)
        bounds = (graph.constant([bound], np.int64) for bound in (first, end, 1))
        part = graph.node("Slice", field, *bounds)
        part = graph.node("Reshape", part, graph.constant([-1, *shape], np.int64))
        pieces.append(graph.node("Flatten", _plugins_mean(graph, vertex, part, first, shape)))
        first = end
    return graph.node("Concat", *pieces, axis=1)


def _plugins_mean(
    graph: Graph, vertex: _core.Vertex, field: str, first: int, shape: list[int]
) -> str:
    """For the columns from `first` on, of which one row has this shape."""
    known = {"x": field}
    for name, value in vertex["constants"].items():
        if name in vertex["onnx_mean"]:
            row = (
                value[0, first:][: math.prod(shape)].reshape(shape)
                if isinstance(value, np.ndarray)
                else value
            )
            known[name] = graph.constant(row)
    try:
        return graph.inline(vertex["onnx_mean"], known, "mean")
    except ValueError as error:
        fault = f"has a faulty onnx_mean: {error}" if vertex["onnx_mean"] else "gives no onnx_mean"
        raise ValueError(
            f"cannot export the layer {vertex['name']!r}: the plugin {vertex['units']!r} {fault}"
        ) from None


def _add_classes(graph: Graph, probabilities: str, model: Model, classes: Array | None) -> None:
    if classes is None:
        classes = model.classes_
    else:
        place_of = {text: place for place, text in enumerate(model.native.classes)}
        places = graph.constant([place_of[label_text(label)] for label in classes], np.int64)
        probabilities = graph.node("Gather", probabilities, places, axis=1)
    labels = classes if classes.dtype.kind in NUMBER_KINDS else classes.astype(str).astype(object)
    likeliest = graph.node("ArgMax", probabilities, axis=1, keepdims=0)
    label = graph.node("Gather", graph.constant(labels, labels.dtype), likeliest)
    graph.output("label", label, labels.dtype, [])
    graph.output("probabilities", probabilities, np.float32, [len(classes)])
