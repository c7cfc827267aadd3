"""Times Deepbelief beside scikit-learn, PyTorch and JAX on Fashion-MNIST, as a Markdown table.

The contestants take turns, round after round, so that a slow spell of the machine meets them all.
Each figure is the best pass of all rounds. peers.py describes the jobs.
"""

import argparse
import json
import math
import os
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

HERE = Path(__file__).resolve().parent
JAX_JOBS = ["gibbs", "ais"]
JOBS = ["pretrain", "finetune", "transform", *JAX_JOBS]
PEERS = [
    "sklearn",
    "torch-f32",
    "torch-bf16",
    "torch-compile-f32",
    "torch-compile-bf16",
    "jax-f32",
    "jax-bf16",
]
# A machine may set these for its own OpenBLAS; they would hold the peers' to slow kernels.
HANDICAPS = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}


@dataclass
class Contestant:
    name: str
    command: list[str | Path]
    options: list[str] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)
    precisions: dict[str, str] = field(default_factory=dict)

    def measure(self, job: str, arguments: list[str | Path]) -> None:
        if job in JAX_JOBS and self.name in PEERS and not self.name.startswith("jax"):
            return
        environment = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
        command = [*self.command, job, *arguments, *self.options]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(f"{self.name} failed at {job}:\n{done.stderr}")
        result = json.loads(done.stdout.splitlines()[-1])
        print(f"{job}, {self.name}: {result['seconds']:.3f} s", file=sys.stderr)
        self.seconds[job] = min(result["seconds"], self.seconds.get(job, math.inf))
        self.precisions[job] = result.get("precision", "")


def print_table(jobs: list[str], peers: list[Contestant], ours: list[Contestant]) -> None:
    def row(name: str, cells: list[str]) -> None:
        print("|", " | ".join([name, *cells]), "|")

    def beside_fastest(own: Contestant, job: str) -> str:
        ratio = min(peer.seconds.get(job, math.inf) for peer in peers) / own.seconds[job]
        return f"{own.seconds[job]:.3f} ({own.precisions[job]}), **{ratio:.2f}x**"

    row("Seconds a pass", jobs)
    row("---", ["---:"] * len(jobs))
    for peer in peers:
        row(peer.name, [f"{peer.seconds[job]:.3f}" if job in peer.seconds else "" for job in jobs])
    for own in ours:
        row(own.name, [beside_fastest(own, job) for job in jobs])
    print("\nIn bold: the time of the fastest peer, divided by ours.")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="bench_speed")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument(
        "--precisions", nargs="+", choices=["auto", "f32", "bf16"], default=["auto", "f32"]
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--passes", type=int, default=3, help="in each round")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument(
        "--environments",
        type=Path,
        default=HERE.parents[1] / ".env",
        help="holds the environments sklearn, torch and jax",
    )
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    # Every contestant inherits the same cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])

    peers = []
    for mode in args.peers:
        python = args.environments / mode.partition("-")[0] / "bin/python"
        peers.append(Contestant(mode, [python, HERE / "peers.py", mode]))
    ours = [
        Contestant(f"Deepbelief, {precision}", [args.program.resolve()], ["--precision", precision])
        for precision in args.precisions
    ]
    files = [args.data / f"train-{part}-ubyte.gz" for part in ("images-idx3", "labels-idx1")]
    arguments = [*files, "--threads", str(args.threads), "--passes", str(args.passes)]
    for _, job, contestant in product(range(args.rounds), args.jobs, peers + ours):
        contestant.measure(job, arguments)
    print_table(args.jobs, peers, ours)


if __name__ == "__main__":
    main()
