"""The stored encoding of the columns, as ONNX nodes."""

from __future__ import annotations

from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deepbelief import _core
from deepbelief._onnx_graph import Graph

OTHER_SPELLINGS = ["true", "false", "yes", "no", "1", "0"]
NEW_LEVEL = "\x01new level"


def _reads_texts(column: _core.ColumnCoding) -> bool:
    return any(text and value is None for text, value in column["levels"])


class Inputs:
    """Declares the graph's inputs, and encodes blocks of them."""

    def __init__(
        self,
        graph: Graph,
        model: _core.Model,
        net: _core.Unfolded,
        by_column: bool | None,
        dtype: np.dtype[Any],
    ) -> None:
        self._graph, self._model, self._net, self._dtype = graph, model, net, dtype
        read = {vertex["block"] for vertex in net["vertices"]}
        blocks = [block for number, block in enumerate(net["blocks"]) if number in read]
        texts = {
            source
            for block in blocks
            for source, column in zip(block["sources"], block["columns"], strict=False)
            if _reads_texts(column)
        }
        if texts and by_column is False:
            name = net["columns"][min(texts)]
            raise ValueError(f"the column {name!r} holds texts, so the inputs must be by_column")
        self._by_column = bool(texts or by_column)
        if not self._by_column:
            graph.input("X", dtype, len(net["columns"]) - len(net["target_columns"]))
            return
        for source in sorted(source for block in blocks for source in block["sources"]):
            graph.input(net["columns"][source], object if source in texts else dtype, 1)

    def encoded(self, number: int) -> str:
        """[rows, the block's width]"""
        block = self._net["blocks"][number]
        if not block["columns"]:
            return self._sparse(block)
        pieces = []
        runs = groupby(range(len(block["columns"])), lambda s: bool(block["columns"][s]["levels"]))
        for are_categories, slots in runs:
            if are_categories:
                pieces += [self._category(number, slot) for slot in slots]
            else:
                pieces.append(self._numbers(block, list(slots)))
        return self._graph.node("Concat", *pieces, axis=1)

    def _cells(self, sources: list[int]) -> str:
        graph = self._graph
        if self._by_column:
            return graph.node("Concat", *(self._net["columns"][s] for s in sources), axis=1)
        targets = self._net["target_columns"]
        places = np.subtract(sources, np.searchsorted(targets, sources))
        if np.array_equal(places, range(len(self._net["columns"]) - len(targets))):
            return "X"
        return graph.node("Gather", "X", graph.constant(places, np.int64), axis=1)

    def _finished(
        self, block: _core.BlockCoding, cells: str, values: str, missing: ArrayLike
    ) -> str:
        graph = self._graph
        if block["clamped"]:
            bounds = graph.constant(block["lowest"]), graph.constant(block["highest"])
            values = graph.node("Clip", values, *bounds)
        size = graph.node("Abs", cells)
        finite = graph.node("Less", size, graph.constant(np.inf, self._dtype))
        return graph.node("Where", finite, values, graph.constant(missing))

    def _sparse(self, block: _core.BlockCoding) -> str:
        graph = self._graph
        cells = self._cells(block["sources"])
        scaled = graph.node("Div", cells, graph.constant(block["scales"] or 1, self._dtype))
        return self._finished(block, cells, graph.cast(scaled, np.float32), 0)

    def _numbers(self, block: _core.BlockCoding, slots: list[int]) -> str:
        """offset + gain f((x - centre) / scale)"""
        graph = self._graph
        columns = [block["columns"][slot] for slot in slots]
        cells = self._cells([block["sources"][slot] for slot in slots])
        centres = np.array([column["centre"] for column in columns])
        scales = np.array([column["scale"] for column in columns])
        rounded = centres.astype(self._dtype)
        z = graph.node("Sub", cells, graph.constant(rounded, self._dtype))
        z = graph.cast(graph.node("Div", z, graph.constant(scales, self._dtype)), np.float32)
        z = graph.node("Add", z, graph.constant((rounded - centres) / scales))
        squashed = [column["squashed"] for column in columns]
        if any(squashed):
            bulk = graph.node("Clip", z, graph.constant(-_core.knee), graph.constant(_core.knee))
            tamed = graph.node("Add", bulk, graph.node("Asinh", graph.node("Sub", z, bulk)))
            z = graph.node("Where", graph.constant(squashed, bool), tamed, z)
        z = graph.node("Mul", z, graph.constant([column["gain"] for column in columns]))
        z = graph.node("Add", z, graph.constant([column["offset"] for column in columns]))
        return self._finished(block, cells, z, [block["means"][block["starts"][s]] for s in slots])

    def _category(self, number: int, slot: int) -> str:
        """A look-up in what the library gives for a new level, a blank, and each known level."""
        graph, block = self._graph, self._net["blocks"][number]
        column = block["columns"][slot]
        cells = self._cells([block["sources"][slot]])
        if _reads_texts(column):
            words = [text for text, _ in column["levels"]] + OTHER_SPELLINGS
            cases = [case(word) for word in words for case in (str.lower, str.upper, str.title)]
            keys = list(dict.fromkeys(["", *words, *cases, *_core.missing_spellings]))
            row = graph.node(
                "LabelEncoder",
                cells,
                domain="ai.onnx.ml",
                keys_strings=keys,
                values_int64s=range(1, len(keys) + 1),
                default_int64=0,
            )
        else:
            values = sorted({0.0, 1.0} | {v for _, v in column["levels"] if v is not None})
            keys = ["", *map(repr, values)]
            matches = graph.node("Equal", cells, graph.constant(values, self._dtype))
            is_blank = graph.node("Not", graph.node("Equal", cells, cells))
            hits = graph.cast(graph.node("Concat", is_blank, matches, axis=1), np.float32)
            numbered = graph.node("Mul", hits, graph.constant(range(1, len(keys) + 1)))
            row = graph.cast(graph.node("ReduceMax", numbered, axes=[1]), np.int64)
        table = _core.encode_cells(self._model, number, slot, [NEW_LEVEL, *keys])
        distinct, of_key = np.unique(table, axis=0, return_inverse=True)
        row = graph.node("Gather", graph.constant(of_key.ravel(), np.int64), row)
        return graph.node("Flatten", graph.node("Gather", graph.constant(distinct), row))
