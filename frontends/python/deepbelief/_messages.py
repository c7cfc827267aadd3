"""Where the library's warnings, notes and progress arrive."""

import sys
import warnings
from types import FrameType


class DeepbeliefWarning(UserWarning):
    """Something in the data or in training that deserves a look."""


def warn(text: str) -> None:
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, DeepbeliefWarning, stacklevel=level)


def note(text: str) -> None:
    print(text, file=sys.stderr)


def epoch(phase: str, layer: str, number: int, most: int, loss_name: str, loss: float) -> None:
    note(f"{phase} {layer}".strip() + f"  epoch {number}/{most}  {loss_name} {loss:.4g}")
