"""The jobs in PyTorch, eager or compiled."""

from collections.abc import Callable
from itertools import pairwise

import torch
from jobs import CLASSES, DECAY, DROPOUT, INPUT_DROPOUT, LEVELS, MOMENTUM, STACK, Job
from peer_pass import TRANSFORM_BATCH, Array, Labels, Pass, Rows
from torch import nn


class PyTorch:
    def __init__(self, job: Job, rows: Rows, labels: Labels, threads: int, mode: str) -> None:
        torch.set_num_threads(threads)
        torch.compiler.reset()  # or it would take the shapes of successive jobs for dynamic ones
        self.job, self.rows, self.labels = job, torch.from_numpy(rows), torch.from_numpy(labels)
        self.narrow = torch.bfloat16 if "bf16" in mode else torch.float32
        self.compiled = "compile" in mode

    def epoch(self, update: Callable[[Array, Array], None]) -> Pass:
        rows = self.rows.to(self.narrow)

        def run() -> None:
            for chosen in torch.randperm(len(rows)).split(self.job.batch):
                update(rows[chosen], chosen)

        return run

    def sigmoid_layers(self) -> Array:
        net = nn.Sequential(*[nn.Dropout(INPUT_DROPOUT)] * self.job.adam)
        for shape in pairwise((self.job.inputs, *STACK)):
            net.extend([nn.Linear(*shape), nn.Sigmoid(), *[nn.Dropout(DROPOUT)] * self.job.adam])
        return net

    def draw(self, means: Array) -> Array:
        return (torch.rand(means.shape) < means).to(self.narrow)

    def visible(self, field: Array) -> Array:
        if self.job.units == "gaussian":
            return field.add_(torch.randn(field.shape))
        if self.job.units == "softmax":
            return field.view(-1, LEVELS).softmax(1).view(field.shape)
        return self.draw(field.sigmoid_()) if self.job.samples_visible else field.sigmoid_()

    def pretrain(self) -> Pass:
        job = self.job
        weights = torch.randn(job.inputs, *job.hidden) / 100
        parameters = [weights, *(torch.zeros(size) for size in weights.shape)]
        velocities = [torch.zeros_like(parameter) for parameter in parameters]
        chains = torch.zeros(job.batch, *job.hidden, dtype=self.narrow)

        def contrast(data: Array) -> None:
            coupling, visible_bias, hidden_bias = (p.to(self.narrow) for p in parameters)
            driven = torch.addmm(hidden_bias, data, coupling).sigmoid_()
            free = chains if job.persistent else driven
            for _ in range(job.steps):
                model = self.visible(torch.addmm(visible_bias, self.draw(free), coupling.T))
                free = torch.addmm(hidden_bias, model, coupling).sigmoid_()
            if job.persistent:
                chains.copy_(free)
            statistics = (
                torch.cat((data, model)).T @ torch.cat((driven, -free)),
                (data - model).sum(0),
                (driven - free).sum(0),
            )
            for velocity, statistic in zip(velocities, statistics, strict=True):
                velocity.mul_(MOMENTUM).add_(statistic, alpha=job.rate / job.batch)
            velocities[0].add_(weights, alpha=-job.rate * DECAY)
            for parameter, velocity in zip(parameters, velocities, strict=True):
                parameter.add_(velocity)

        step = torch.compile(contrast) if self.compiled else contrast
        return self.epoch(lambda data, _: step(data))

    def finetune(self) -> Pass:
        net = self.sigmoid_layers().append(nn.Linear(STACK[-1], CLASSES))
        optimizer = (
            torch.optim.Adam(net.parameters(), self.job.rate, fused=True)
            if self.job.adam
            else torch.optim.SGD(net.parameters(), self.job.rate, MOMENTUM, fused=True)
        )
        mixed = self.narrow == torch.bfloat16

        def cross_entropy(data: Array, labels: Array) -> Array:
            with torch.autocast("cpu", torch.bfloat16, enabled=mixed):
                return nn.functional.cross_entropy(net(data), labels)

        loss = torch.compile(cross_entropy) if self.compiled else cross_entropy

        def update(data: Array, chosen: Array) -> None:
            optimizer.zero_grad()
            loss(data, self.labels[chosen]).backward()
            optimizer.step()

        return self.epoch(update)

    def transform(self) -> Pass:
        net = self.sigmoid_layers().to(self.narrow).eval()
        if self.compiled:
            net = torch.compile(net, options={"freezing": True})
        result = torch.full((len(self.rows), STACK[-1]), torch.nan)

        def run() -> None:
            with torch.no_grad():
                for first in range(0, len(result), TRANSFORM_BATCH):
                    part = slice(first, first + TRANSFORM_BATCH)
                    result[part] = net(self.rows[part].to(self.narrow))

        return run
