"""Starts the `dbn` program that lies in the package, without the second it takes to import that."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    program = Path(__file__).parent / "deepbelief/bin/dbn"
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    os.execv(program, ["dbn", *sys.argv[1:]])
