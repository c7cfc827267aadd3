"""Times the CSV reader beside pandas.read_csv, and at a tenth of the rows.

Usage: python tests/bench/read_table.py PATH_OF_READ_TABLE
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

COLUMNS = 100
ROWS = 213_000  # about 200 MB
DISTINCT_ROWS = 5_000
RUNS = 5

# Prints what read_table prints. Importing pandas is not timed.
PANDAS = """
import sys, time, pandas
start = time.perf_counter()
frame = pandas.read_csv(sys.argv[1])
print(*frame.shape, time.perf_counter() - start)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write_table(path: Path, rows: int) -> None:
    draws = random.Random(1)
    lines = [
        ",".join(f"{draws.gauss(0, 30):.5f}" for _ in range(COLUMNS)) + "\n"
        for _ in range(DISTINCT_ROWS)
    ]
    with path.open("w") as file:
        file.write(",".join(f"c{column}" for column in range(COLUMNS)) + "\n")
        file.writelines(draws.choices(lines, k=rows))
        file.flush()
        os.fsync(file)  # or the disk is still busy while we time


def measure(command: list[str], rows: int) -> Cost:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        words = process.stdout.read().split()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0 or words[:2] != [str(rows), str(COLUMNS)]:
        sys.exit(f"{command[0]} did not read {rows} rows of {COLUMNS} columns")
    return Cost(float(words[2]), usage.ru_maxrss * 1024 / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("read_table", help="the program built from read_table.cpp")
    parser.add_argument("--threads", default="2")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        large, small = Path(folder, "large.csv"), Path(folder, "small.csv")
        write_table(large, ROWS)
        write_table(small, ROWS // 10)
        print(f"{ROWS:,} rows of {COLUMNS} columns, {large.stat().st_size / 1e6:.0f} MB")
        jobs = {
            "pandas.read_csv": ([sys.executable, "-c", PANDAS, str(large)], ROWS),
            "dbn": ([options.read_table, str(large), options.threads], ROWS),
            "dbn, a tenth": ([options.read_table, str(small), options.threads], ROWS // 10),
        }
        rounds = [[measure(*job) for job in jobs.values()] for _ in range(RUNS)]

    best = [min(costs) for costs in zip(*rounds, strict=True)]
    for name, cost in zip(jobs, best, strict=True):
        print(f"{name:16} {cost.seconds:6.3f} s {cost.megabytes:6.0f} MB")
    pandas, whole, tenth = best
    print(f"{pandas.seconds / whole.seconds:.1f} times as fast as pandas")
    print(
        f"ten times the rows take {whole.seconds / tenth.seconds:.1f} times the time"
        f" and {whole.megabytes / tenth.megabytes:.1f} times the memory"
    )


if __name__ == "__main__":
    main()
