"""Times one job in one mode of scikit-learn, PyTorch or JAX, and prints a line of JSON.

pretrain   a pass of CD-1 with momentum and weight decay, 500 hidden units (scikit-learn: PCD-1)
finetune   a pass of backprop with momentum through sigmoid layers of 500, 500 and 2000 units
transform  f32 rows through those layers, into an f32 array that exists already
gibbs      1,000 Gibbs steps of 100 chains of a 784 x 500 RBM (JAX alone)
ais        AIS on the same, with 1,000 temperatures (JAX alone)

The figure is the fastest pass after a first one, which pays for compiling.
"""

import argparse
import gzip
import json
import os
import struct
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.float32]
Labels: TypeAlias = NDArray[np.int64]
Array: TypeAlias = Any  # a tensor of a peer, or a tree of them
Pass: TypeAlias = Callable[[], object]

HIDDEN = (500, 500, 2000)
CLASSES = 10
BATCH = 100
TRANSFORM_BATCH = 1000
CHAINS = 100
CHAIN_STEPS = 1000
RATE = 0.05
MOMENTUM = 0.9
DECAY = 2e-4


def transform_pass(features: Callable[[Rows], Array], rows: Rows) -> Pass:
    result = np.full((len(rows), HIDDEN[-1]), np.nan, np.float32)

    def run() -> None:
        for first in range(0, len(rows), TRANSFORM_BATCH):
            part = slice(first, first + TRANSFORM_BATCH)
            result[part] = features(rows[part])

    return run


class ScikitLearn:
    def __init__(self, rows: Rows, labels: Labels, threads: int) -> None:
        from sklearn import neural_network
        from threadpoolctl import threadpool_limits

        threadpool_limits(threads)
        self.models, self.rows, self.labels = neural_network, rows, labels

    def pretrain(self) -> Pass:
        rbm = self.models.BernoulliRBM(HIDDEN[0], learning_rate=RATE, batch_size=BATCH, n_iter=1)
        return lambda: rbm.fit(self.rows)

    def finetune(self) -> Pass:
        net = self.models.MLPClassifier(HIDDEN, "logistic", solver="sgd", batch_size=BATCH)
        return lambda: net.partial_fit(self.rows, self.labels, classes=range(CLASSES))

    def transform(self) -> Pass:
        from sklearn.pipeline import make_pipeline

        stack = make_pipeline(*(self.models.BernoulliRBM(size, n_iter=1) for size in HIDDEN))
        return transform_pass(stack.fit(self.rows[:BATCH]).transform, self.rows)


class PyTorch:
    def __init__(self, rows: Rows, labels: Labels, threads: int, mode: str) -> None:
        import torch

        torch.set_num_threads(threads)
        self.rows, self.labels = torch.from_numpy(rows), torch.from_numpy(labels)
        self.narrow = torch.bfloat16 if "bf16" in mode else torch.float32
        self.compiled = "compile" in mode

    def epoch(self, update: Callable[[Array, Array], None]) -> Pass:
        import torch

        rows = self.rows.to(self.narrow)

        def run() -> None:
            for chosen in torch.randperm(len(rows)).split(BATCH):
                update(rows[chosen], chosen)

        return run

    def sigmoid_layers(self) -> Array:
        from torch import nn

        net = nn.Sequential()
        for shape in pairwise((self.rows.shape[1], *HIDDEN)):
            net.extend([nn.Linear(*shape), nn.Sigmoid()])
        return net

    def pretrain(self) -> Pass:
        import torch

        narrow = self.narrow
        weights = torch.randn(self.rows.shape[1], HIDDEN[0]) / 100
        parameters = [weights, *(torch.zeros(size) for size in weights.shape)]
        velocities = [torch.zeros_like(parameter) for parameter in parameters]

        def contrast(data: Array) -> None:
            coupling, visible_bias, hidden_bias = (p.to(narrow) for p in parameters)
            driven = torch.addmm(hidden_bias, data, coupling).sigmoid_()
            states = (torch.rand(driven.shape) < driven).to(narrow)
            model = torch.addmm(visible_bias, states, coupling.T).sigmoid_()
            free = torch.addmm(hidden_bias, model, coupling).sigmoid_()
            statistics = (
                torch.cat((data, model)).T @ torch.cat((driven, -free)),
                (data - model).sum(0),
                (driven - free).sum(0),
            )
            for velocity, statistic in zip(velocities, statistics, strict=True):
                velocity.mul_(MOMENTUM).add_(statistic, alpha=RATE / BATCH)
            velocities[0].add_(weights, alpha=-RATE * DECAY)
            for parameter, velocity in zip(parameters, velocities, strict=True):
                parameter.add_(velocity)

        step = torch.compile(contrast) if self.compiled else contrast
        return self.epoch(lambda data, _: step(data))

    def finetune(self) -> Pass:
        import torch

        net = self.sigmoid_layers().append(torch.nn.Linear(HIDDEN[-1], CLASSES))
        sgd = torch.optim.SGD(net.parameters(), RATE, MOMENTUM, fused=True)
        mixed = self.narrow == torch.bfloat16

        def cross_entropy(data: Array, labels: Array) -> Array:
            with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
                return torch.nn.functional.cross_entropy(net(data), labels)

        loss = torch.compile(cross_entropy) if self.compiled else cross_entropy

        def update(data: Array, chosen: Array) -> None:
            sgd.zero_grad()
            loss(data, self.labels[chosen]).backward()
            sgd.step()

        return self.epoch(update)

    def transform(self) -> Pass:
        import torch

        net = self.sigmoid_layers().to(self.narrow).eval()
        if self.compiled:
            net = torch.compile(net, options={"freezing": True})
        result = torch.full((len(self.rows), HIDDEN[-1]), torch.nan)

        def run() -> None:
            with torch.no_grad():
                for first in range(0, len(result), TRANSFORM_BATCH):
                    part = slice(first, first + TRANSFORM_BATCH)
                    result[part] = net(self.rows[part].to(self.narrow))

        return run


class Jax:
    def __init__(self, rows: Rows, labels: Labels, mode: str) -> None:
        import jax
        from jax import numpy as jnp

        self.rows, self.labels = rows, labels
        self.narrow = jnp.bfloat16 if "bf16" in mode else jnp.float32

        def multiply(left: Array, right: Array) -> Array:
            operands = left.astype(self.narrow), right.astype(self.narrow)
            return jnp.matmul(*operands, preferred_element_type=jnp.float32)

        def pull_back(operands: Array, slope: Array) -> Array:
            left, right = operands
            return multiply(slope, right.T).astype(left.dtype), multiply(left.T, slope)

        # JAX's own rule would widen the backward products to f32.
        self.multiply = jax.custom_vjp(multiply)
        self.multiply.defvjp(lambda *operands: (multiply(*operands), operands), pull_back)

    def random_layers(self, *sizes: int) -> Array:
        import jax

        return [
            (jax.random.normal(jax.random.key(at), shape) / 100, jax.numpy.zeros(shape[1]))
            for at, shape in enumerate(pairwise((self.rows.shape[1], *sizes)))
        ]

    def forward(self, layers: Array, data: Array) -> Array:
        import jax

        for weights, bias in layers:
            data = jax.nn.sigmoid(self.multiply(data, weights) + bias)
        return data

    def epoch(self, parameters: Array, gradient: Callable[..., Array]) -> Pass:
        """The whole pass is one compiled scan, so Python is not entered between batches."""
        import jax
        from jax import numpy as jnp

        def descend(start: Array, rows: Array, labels: Array, batches: Array) -> Array:
            def update(state: Array, batch: Array) -> Array:
                values, velocities = state
                chosen, key = batch
                slopes = gradient(values, rows[chosen], labels[chosen], key)
                velocities = jax.tree.map(lambda v, s: MOMENTUM * v - RATE * s, velocities, slopes)
                return (jax.tree.map(jnp.add, values, velocities), velocities), None

            return jax.lax.scan(update, start, batches)[0]

        order = np.random.default_rng(0).permutation(len(self.rows) // BATCH * BATCH)
        chosen = jnp.asarray(order.reshape(-1, BATCH))
        arguments = (
            (parameters, jax.tree.map(jnp.zeros_like, parameters)),
            jnp.asarray(self.rows, self.narrow),
            jnp.asarray(self.labels),
            (chosen, jax.random.split(jax.random.key(0), len(chosen))),
        )
        compiled = jax.jit(descend)
        return lambda: jax.block_until_ready(compiled(*arguments))

    def pretrain(self) -> Pass:
        import jax
        from jax import numpy as jnp

        def contrast(parameters: Array, data: Array, _: Array, key: Array) -> Array:
            weights, hidden_bias, visible_bias = parameters
            up, down = [(weights, hidden_bias)], [(weights.T, visible_bias)]
            driven = self.forward(up, data)
            model = self.forward(down, jax.random.bernoulli(key, driven))
            free = self.forward(up, model)
            both = self.multiply(jnp.vstack((data, model)).T, jnp.vstack((-driven, free)))
            return both / BATCH + DECAY * weights, (free - driven).mean(0), (model - data).mean(0)

        (layer,) = self.random_layers(HIDDEN[0])
        return self.epoch((*layer, jnp.zeros(self.rows.shape[1])), contrast)

    def finetune(self) -> Pass:
        import jax

        def cross_entropy(layers: Array, data: Array, labels: Array, _: Array) -> Array:
            *body, (weights, bias) = layers
            scores = jax.nn.log_softmax(self.multiply(self.forward(body, data), weights) + bias)
            return -jax.numpy.take_along_axis(scores, labels[:, None], axis=1).mean()

        return self.epoch(self.random_layers(*HIDDEN, CLASSES), jax.grad(cross_entropy))

    def transform(self) -> Pass:
        import jax

        layers = [(w.astype(self.narrow), bias) for w, bias in self.random_layers(*HIDDEN)]
        forward = jax.jit(self.forward)
        return transform_pass(lambda part: forward(layers, part), self.rows)

    def chains(self, step: Callable[..., Array]) -> Pass:
        """Scans step(layer, visible, log weights, beta, keys) over all steps, in one call."""
        import jax
        from jax import numpy as jnp

        ((weights, hidden_bias),) = self.random_layers(HIDDEN[0])
        narrow = weights.astype(self.narrow)
        layer = (narrow, narrow.T, hidden_bias, jnp.zeros(len(weights)), jnp.ones(len(weights)))
        start = (jnp.zeros((CHAINS, len(weights)), self.narrow), jnp.zeros(CHAINS))
        betas = jnp.arange(1, CHAIN_STEPS + 1) / CHAIN_STEPS
        keys = jax.random.split(jax.random.key(0), (CHAIN_STEPS, 2))

        def scan(layer: Array, start: Array, inputs: Array) -> Array:
            return jax.lax.scan(lambda state, x: (step(layer, *state, *x), None), start, inputs)[0]

        compiled = jax.jit(scan)
        return lambda: jax.block_until_ready(compiled(layer, start, (betas, keys)))

    def draw(self, key: Array, field: Array) -> Array:
        import jax

        return jax.random.bernoulli(key, jax.nn.sigmoid(field)).astype(self.narrow)

    def gibbs(self) -> Pass:
        def step(layer: Array, visible: Array, logs: Array, _: Array, keys: Array) -> Array:
            up, down, hidden_bias, visible_bias, _ = layer
            hidden = self.draw(keys[0], self.multiply(visible, up) + hidden_bias)
            return self.draw(keys[1], self.multiply(hidden, down) + visible_bias), logs

        return self.chains(step)

    def ais(self) -> Pass:
        from jax.nn import softplus

        def step(layer: Array, visible: Array, logs: Array, beta: Array, keys: Array) -> Array:
            up, down, hidden_bias, base, gap = layer
            field = self.multiply(visible, up) + hidden_bias
            gains = softplus(beta * field) - softplus((beta - 1 / CHAIN_STEPS) * field)
            logs += gains.sum(1) + visible @ gap / CHAIN_STEPS
            hidden = self.draw(keys[0], beta * field)
            return self.draw(keys[1], base + beta * (self.multiply(hidden, down) + gap)), logs

        return self.chains(step)


def read_idx(path: Path) -> NDArray[np.uint8]:
    with gzip.open(path) as file:
        (rank,) = struct.unpack(">3xB", file.read(4))
        shape = struct.unpack(f">{rank}I", file.read(4 * rank))
        return np.frombuffer(file.read(), np.uint8).reshape(shape[0], -1)


def seconds_of(run: Pass) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("mode", help="one of the peers that speed.py lists")
    parser.add_argument("job", choices=["pretrain", "finetune", "transform", "gibbs", "ais"])
    parser.add_argument("images", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--passes", type=int, default=3)
    args = parser.parse_args()
    # JAX has no setting for its threads, and counts the cores that it may use.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])

    rows = np.divide(read_idx(args.images), 255, dtype=np.float32)
    labels = read_idx(args.labels)[:, 0].astype(np.int64)
    peers: dict[str, Callable[[], object]] = {
        "sklearn": lambda: ScikitLearn(rows, labels, args.threads),
        "torch": lambda: PyTorch(rows, labels, args.threads, args.mode),
        "jax": lambda: Jax(rows, labels, args.mode),
    }
    run = getattr(peers[args.mode.partition("-")[0]](), args.job)()
    run()
    print(json.dumps({"seconds": min(seconds_of(run) for _ in range(args.passes))}))


if __name__ == "__main__":
    main()
