"""Times Deepbelief beside its peers on Fashion-MNIST, and prints Markdown tables.

The contestants take turns at each job of jobs.py, so that a slow spell of the machine meets them
all. Each figure is the best pass of all rounds, after a warm-up in each.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from jobs import JOBS, Job, read_idx

HERE = Path(__file__).resolve().parent
PEERS = [
    "sklearn",
    "torch-f32",
    "torch-bf16",
    "torch-compile-f32",
    "torch-compile-bf16",
    "jax-f32",
    "jax-bf16",
    "onnxruntime",
]
# A machine may set these for its own OpenBLAS; they would hold the peers' to slow kernels.
HANDICAPS = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}
AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    # YNNPACK would use AVX-512 in spite of the first flag, and has no switch of its own.
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2 --xla_cpu_experimental_ynn_fusion_type=",
}


def environment(job: Job) -> dict[str, str]:
    usual = {name: value for name, value in os.environ.items() if name not in HANDICAPS}
    return usual | AVX2 if job.avx2 else usual


def takes_part(mode: str, job: Job) -> bool:
    if job.kind == "predict" or mode == "onnxruntime":
        return job.kind == "predict" and mode == "onnxruntime"
    if mode.endswith("bf16") and (job.avx2 or job.precision == "f32"):
        return False
    if mode == "torch-compile-f32" and job.other_shape:
        return False  # compiling takes most of the run's time
    if job.kind in {"gibbs", "ais"}:
        return mode.startswith("jax")
    return mode != "sklearn" or (job.units == "bernoulli" and job.steps == 1)


@dataclass
class Row:
    job: Job
    seconds: float = math.inf
    floor: float = math.inf
    on_one_thread: float = math.inf
    precision: str = ""
    peers: dict[str, float] = field(default_factory=dict)


class Contest:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args, self.folder = args, folder
        self.processes: dict[tuple[str, bool], subprocess.Popen[str]] = {}

    def time_ours(self, row: Row, threads: int) -> None:
        job = row.job
        command = [self.args.program.resolve(), job.kind, job.description(), self.folder]
        command += [str(threads), str(self.args.passes), *["avx2"] * job.avx2]
        result = json.loads(subprocess.check_output(command, env=environment(job)))
        if result["inputs"] != job.inputs:
            sys.exit(f"{job.title}: Deepbelief read {result['inputs']} inputs, not {job.inputs}")
        print(f"{job.title}, Deepbelief on {threads}: {result}", file=sys.stderr)
        if threads != self.args.threads:
            row.on_one_thread = min(row.on_one_thread, result["seconds"])
            return
        row.seconds = min(row.seconds, result["seconds"])
        row.floor = min(row.floor, result["floor"])
        error = f", within {result['error']}" if result["error"] > 1e-5 else ""
        row.precision = result["precision"] + error

    def time_peer(self, mode: str, name: str, row: Row) -> None:
        key = mode, row.job.avx2
        if key not in self.processes:
            home = "python" if mode == "onnxruntime" else mode.partition("-")[0]
            command = [self.args.environments / home / "bin/python", HERE / "peers.py", mode]
            command += [self.folder, str(self.args.threads), str(self.args.passes)]
            self.processes[key] = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=environment(row.job),
                text=True,
            )
        process = self.processes[key]
        print(name, file=process.stdin, flush=True)
        answer = process.stdout.readline() if process.stdout else ""
        if not answer:
            sys.exit(f"{mode} failed at {name}")
        print(f"{row.job.title}, {mode}: {float(answer):.4f} s", file=sys.stderr)
        row.peers[mode] = min(float(answer), row.peers.get(mode, math.inf))

    def run(self, name: str, row: Row) -> None:
        self.time_ours(row, self.args.threads)
        if row.job.scaling and self.args.threads > 1:
            self.time_ours(row, 1)
        for mode in self.args.peers:
            # Later rounds leave out the peers that are far behind.
            far_behind = row.peers.get(mode, 0) > 1.3 * min(row.peers.values(), default=math.inf)
            if takes_part(mode, row.job) and not far_behind:
                self.time_peer(mode, name, row)

    def close(self) -> None:
        for process in self.processes.values():
            process.communicate()


def print_table(heading: list[str], lines: list[list[str]]) -> None:
    for cells in [heading, ["---"] * len(heading), *lines]:
        print("|", " | ".join(cells), "|")
    print()


def print_tables(rows: list[Row], peers: list[str], threads: int) -> None:
    lines = []
    for row in rows:
        best = min(row.peers, key=row.peers.__getitem__, default="")
        lines.append([
            row.job.title,
            row.precision,
            f"{row.seconds * 1000:.1f}",
            f"{row.floor / row.seconds:.0%}",
            best and f"{best}, {row.peers[best] * 1000:.1f}",
            best and f"**{row.peers[best] / row.seconds:.2f}**",
            str(row.job.target or ""),
        ])  # fmt: skip
    heading = ["Job", "Precision", "ms", "Floor's share", "Fastest peer, ms", "Ratio", "Target"]
    print_table(heading, lines)
    print_table(
        ["Job", "ms on 1 thread", f"Speed-up on {threads}", "Target on 2"],
        [
            [
                row.job.title,
                f"{row.on_one_thread * 1000:.1f}",
                f"**{row.on_one_thread / row.seconds:.2f}**",
                str(row.job.scaling),
            ]
            for row in rows
            if math.isfinite(row.on_one_thread)
        ],
    )
    print_table(
        ["ms", *peers],
        [
            [
                row.job.title,
                *(f"{row.peers[mode] * 1000:.0f}" if mode in row.peers else "" for mode in peers),
            ]
            for row in rows
        ],
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="bench_speed")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=PEERS)
    parser.add_argument(
        "--precision", choices=["f32", "bf16", "int8"], help="in place of each job's"
    )
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--passes", type=int, default=2, help="in each round")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--data", type=Path, default="/usr/share/datasets/fashion-mnist")
    parser.add_argument(
        "--environments",
        type=Path,
        default=HERE.parents[1] / ".env",
        help="holds the environments sklearn, torch, jax and python",
    )
    return parser.parse_args()


def main() -> None:
    args = parse_arguments()
    # Every contestant inherits the same cores.
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: args.threads])
    images = read_idx(args.data / "train-images-idx3-ubyte.gz")
    labels = read_idx(args.data / "train-labels-idx1-ubyte.gz")
    rows = {
        name: Row(replace(JOBS[name], precision=args.precision or JOBS[name].precision))
        for name in args.jobs
    }
    with tempfile.TemporaryDirectory() as folder, closing(Contest(args, Path(folder))) as contest:
        for name in args.jobs * args.rounds:
            rows[name].job.write_data(images, labels, contest.folder)
            contest.run(name, rows[name])
    print_tables(list(rows.values()), args.peers, args.threads)


if __name__ == "__main__":
    main()
