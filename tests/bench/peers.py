"""Times jobs in one mode of scikit-learn, PyTorch, JAX or ONNX Runtime.

Each line of its input names a job of jobs.py, whose data lies in FOLDER. It answers with the
seconds of the fastest pass after a first one, which pays for compiling.
"""

import argparse
import sys
import timeit
from pathlib import Path
from typing import cast

import numpy as np
from jobs import CLASSES, JOBS, PREDICTIONS, STACK, Job
from peer_pass import Labels, Pass, Rows, transform_pass


class ScikitLearn:
    def __init__(self, job: Job, rows: Rows, labels: Labels, threads: int) -> None:
        from sklearn import neural_network
        from threadpoolctl import threadpool_limits

        threadpool_limits(threads)
        self.models, self.job, self.rows, self.labels = neural_network, job, rows, labels

    def pretrain(self) -> Pass:
        job = self.job
        rbm = self.models.BernoulliRBM(
            *job.hidden, learning_rate=job.rate, batch_size=job.batch, n_iter=1
        )
        return lambda: rbm.fit(self.rows)

    def finetune(self) -> Pass:
        solver = "adam" if self.job.adam else "sgd"
        net = self.models.MLPClassifier(STACK, "logistic", solver=solver, batch_size=self.job.batch)
        return lambda: net.partial_fit(self.rows, self.labels, classes=range(CLASSES))

    def transform(self) -> Pass:
        from sklearn.pipeline import make_pipeline

        stack = make_pipeline(*(self.models.BernoulliRBM(size, n_iter=1) for size in STACK))
        return transform_pass(stack.fit(self.rows[:10]).transform, self.rows)


class OnnxRuntime:
    """Runs the export of the model that bench_speed has just timed."""

    def __init__(self, rows: Rows, threads: int, folder: Path) -> None:
        import onnxruntime

        import deepbelief

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        graph = deepbelief.to_onnx(cast(deepbelief.Model, deepbelief.load(folder / "model.dbn")))
        self.session = onnxruntime.InferenceSession(graph.SerializeToString(), options)
        self.inputs = [{"X": row[None]} for row in rows[:PREDICTIONS]]

    def predict(self) -> Pass:
        return lambda: [self.session.run(None, row) for row in self.inputs]


def peer_for(job: Job, args: argparse.Namespace) -> object:
    rows, labels = job.read_rows(args.folder), np.load(args.folder / "labels.npy").astype(np.int64)
    if args.mode.startswith("torch"):
        from peer_torch import PyTorch

        return PyTorch(job, rows, labels, args.threads, args.mode)
    if args.mode.startswith("jax"):
        from peer_jax import Jax

        return Jax(job, rows, labels, args.mode)  # it takes a thread for each core that it may use
    if args.mode == "sklearn":
        return ScikitLearn(job, rows, labels, args.threads)
    return OnnxRuntime(rows, args.threads, args.folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", help="one of the peers that speed.py lists")
    parser.add_argument("folder", type=Path)
    parser.add_argument("threads", type=int)
    parser.add_argument("passes", type=int)
    args = parser.parse_args()
    for line in sys.stdin:
        job = JOBS[line.strip()]
        run = getattr(peer_for(job, args), job.kind)()
        print(min(timeit.repeat(run, number=1, repeat=args.passes + 1)[1:]), flush=True)


if __name__ == "__main__":
    main()
