"""The jobs in JAX. Each pass of training or sampling is one compiled scan."""

from collections.abc import Callable
from itertools import pairwise

import jax
import numpy as np
from jax import numpy as jnp
from jax.nn import softplus
from jobs import (
    CHAIN_STEPS,
    CHAINS,
    CLASSES,
    DECAY,
    DROPOUT,
    INPUT_DROPOUT,
    LEVELS,
    MOMENTUM,
    STACK,
    Job,
)
from peer_pass import Array, Labels, Pass, Rows, transform_pass


class Jax:
    def __init__(self, job: Job, rows: Rows, labels: Labels, mode: str) -> None:
        self.job, self.rows, self.labels = job, rows, labels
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
        return [
            (jax.random.normal(jax.random.key(at), shape) / 100, jnp.zeros(shape[1]))
            for at, shape in enumerate(pairwise((self.rows.shape[1], *sizes)))
        ]

    def forward(self, layers: Array, data: Array) -> Array:
        for weights, bias in layers:
            data = jax.nn.sigmoid(self.multiply(data, weights) + bias)
        return data

    def descend(self, values: Array, moments: Array, slopes: Array, number: Array) -> Array:
        rate, (means, squares) = self.job.rate, moments
        if not self.job.adam:
            means = jax.tree.map(lambda m, s: MOMENTUM * m - rate * s, means, slopes)
            return jax.tree.map(jnp.add, values, means), (means, squares)
        means = jax.tree.map(lambda m, s: m + (1 - MOMENTUM) * (s - m), means, slopes)
        squares = jax.tree.map(lambda q, s: q + 0.001 * (s * s - q), squares, slopes)
        length = rate * jnp.sqrt(1 - 0.999**number) / (1 - MOMENTUM**number)
        values = jax.tree.map(
            lambda v, m, q: v - length * m * jax.lax.rsqrt(q + 1e-16), values, means, squares
        )
        return values, (means, squares)

    def epoch(self, parameters: Array, gradient: Callable[..., Array], chains: Array = ()) -> Pass:
        """gradient(parameters, chains, rows, labels, key) gives the slopes and the new chains."""

        def scan(start: Array, rows: Array, labels: Array, batches: Array) -> Array:
            def update(state: Array, batch: Array) -> Array:
                values, moments, chains = state
                chosen, key, number = batch
                slopes, chains = gradient(values, chains, rows[chosen], labels[chosen], key)
                return (*self.descend(values, moments, slopes, number), chains), None

            return jax.lax.scan(update, start, batches)[0]

        order = np.random.default_rng(0).permutation(len(self.rows))
        chosen = jnp.asarray(order.reshape(-1, self.job.batch))
        keys = jax.random.split(jax.random.key(0), len(chosen))
        inputs = (
            jnp.asarray(self.rows, self.narrow),
            jnp.asarray(self.labels),
            (chosen, keys, jnp.arange(1.0, len(chosen) + 1)),
        )
        means, squares = (jax.tree.map(jnp.zeros_like, parameters) for _ in range(2))
        state = [(parameters, (means, squares if self.job.adam else ()), chains)]
        compiled = jax.jit(scan, donate_argnums=0)
        return lambda: state.append(jax.block_until_ready(compiled(state.pop(), *inputs)))

    def visible(self, key: Array, field: Array) -> Array:
        if self.job.units == "gaussian":
            return field + jax.random.normal(key, field.shape)
        if self.job.units == "softmax":
            return jax.nn.softmax(field.reshape(-1, LEVELS)).reshape(field.shape)
        return self.draw(key, field) if self.job.samples_visible else jax.nn.sigmoid(field)

    def pretrain(self) -> Pass:
        job = self.job

        def contrast(parameters: Array, chains: Array, data: Array, _: Array, key: Array) -> Array:
            weights, hidden_bias, visible_bias = parameters
            up = [(weights, hidden_bias)]
            driven = self.forward(up, data)
            free = chains if job.persistent else driven
            for step in range(job.steps):
                keys = (
                    jax.random.split(jax.random.fold_in(key, step))
                    if job.samples_visible
                    else (key, key)
                )
                hidden = jax.random.bernoulli(keys[0], free)
                model = self.visible(keys[1], self.multiply(hidden, weights.T) + visible_bias)
                free = self.forward(up, model)
            both = self.multiply(jnp.vstack((data, model)).T, jnp.vstack((-driven, free)))
            slopes = (
                both / job.batch + DECAY * weights,
                (free - driven).mean(0),
                (model - data).mean(0),
            )
            return slopes, free if job.persistent else ()

        (layer,) = self.random_layers(*job.hidden)
        chains = jnp.zeros((job.batch, *job.hidden)) if job.persistent else ()
        return self.epoch((*layer, jnp.zeros(job.inputs)), contrast, chains)

    def finetune(self) -> Pass:
        def cross_entropy(layers: Array, data: Array, labels: Array, key: Array) -> Array:
            for at, (weights, bias) in enumerate(layers):
                if self.job.adam:
                    kept = 1 - (DROPOUT if at > 0 else INPUT_DROPOUT)
                    data = jnp.where(
                        jax.random.bernoulli(jax.random.fold_in(key, at), kept, data.shape),
                        data / kept,
                        0,
                    )
                field = self.multiply(data, weights) + bias
                data = jax.nn.sigmoid(field)
            return -jnp.take_along_axis(jax.nn.log_softmax(field), labels[:, None], axis=1).mean()

        def gradient(layers: Array, chains: Array, *batch: Array) -> Array:
            return jax.grad(cross_entropy)(layers, *batch), chains

        return self.epoch(self.random_layers(*STACK, CLASSES), gradient)

    def transform(self) -> Pass:
        layers = [(w.astype(self.narrow), bias) for w, bias in self.random_layers(*STACK)]
        forward = jax.jit(self.forward)
        return transform_pass(lambda part: forward(layers, part), self.rows)

    def chains(self, step: Callable[..., Array]) -> Pass:
        """Scans step(layer, visible, log weights, beta, keys) over all steps, in one call."""
        ((weights, hidden_bias),) = self.random_layers(self.job.hidden[0])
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
        return jax.random.bernoulli(key, jax.nn.sigmoid(field)).astype(self.narrow)

    def gibbs(self) -> Pass:
        def step(layer: Array, visible: Array, logs: Array, _: Array, keys: Array) -> Array:
            up, down, hidden_bias, visible_bias, _ = layer
            hidden = self.draw(keys[0], self.multiply(visible, up) + hidden_bias)
            return self.draw(keys[1], self.multiply(hidden, down) + visible_bias), logs

        return self.chains(step)

    def ais(self) -> Pass:
        def step(layer: Array, visible: Array, logs: Array, beta: Array, keys: Array) -> Array:
            up, down, hidden_bias, base, gap = layer
            field = self.multiply(visible, up) + hidden_bias
            gains = softplus(beta * field) - softplus((beta - 1 / CHAIN_STEPS) * field)
            logs += gains.sum(1) + visible @ gap / CHAIN_STEPS
            hidden = self.draw(keys[0], beta * field)
            return self.draw(keys[1], base + beta * (self.multiply(hidden, down) + gap)), logs

        return self.chains(step)
