import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """Logs where an error arose and its type. Its message can quote a name, a file name or a query."""

    def formatException(self, ei: Any) -> str:
        kind, _, trace = ei
        return "".join(traceback.format_tb(trace)) + getattr(kind, "__name__", "")
