"""A small builder of ONNX graphs."""

from collections.abc import Iterable, Mapping
from itertools import count

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper, parser

from deepbelief import _core

OPSETS = {"": 17, "ai.onnx.ml": 2}
IR_VERSION = 8


class Graph:
    """A method that adds a value returns its name."""

    def __init__(self, reserved: Iterable[str]) -> None:
        """No value of its own gets one of the `reserved` names."""
        self._graph = helper.make_graph([], "deepbelief", [], [])
        taken = set(reserved)
        self._names = (name for name in map("t{}".format, count()) if name not in taken)

    def input(self, name: str, dtype: DTypeLike, columns: int) -> None:
        self._graph.input.append(_described(name, dtype, [columns]))

    def output(self, name: str, value: str, dtype: DTypeLike, columns: list[int]) -> None:
        while any(name == given.name for given in self._graph.input):
            name += "_"
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(_described(name, dtype, columns))

    def constant(self, values: ArrayLike, dtype: DTypeLike = np.float32) -> str:
        name = next(self._names)
        self._graph.initializer.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def node(self, operator: str, *inputs: str, **attributes: object) -> str:
        name = next(self._names)
        self._graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def cast(self, value: str, dtype: DTypeLike) -> str:
        return self.node("Cast", value, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def inline(self, nodes: str, inputs: Mapping[str, str], result: str) -> str:
        """Adds nodes in ONNX's text syntax. Raises ValueError if they do not give `result`."""
        try:
            parsed = parser.parse_graph(f"inlined () => () {{ {nodes} }}")
        except parser.ParseError as error:
            raise ValueError(str(error)) from None
        names = {"": "", **inputs}
        for node in parsed.node:
            if unknown := [name for name in node.input if name not in names]:
                raise ValueError(f"{unknown[0]!r} is not defined")
            node.input[:] = [names[name] for name in node.input]
            names |= {name: next(self._names) for name in node.output}
            node.output[:] = [names[name] for name in node.output]
            self._graph.node.append(node)
        if result not in names:
            raise ValueError(f"no node gives {result!r}")
        return names[result]

    def finish(self) -> onnx.ModelProto:
        domains = sorted({node.domain for node in self._graph.node})
        model = helper.make_model(
            self._graph,
            producer_name="deepbelief",
            producer_version=_core.version,
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid(domain, OPSETS[domain]) for domain in domains],
        )
        onnx.checker.check_model(model, full_check=True)
        return model


def _described(name: str, dtype: DTypeLike, columns: list[int]) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element, ["rows", *columns])
