import logging
import re
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """Logs where an error arose and its type. Its message can quote a name, a file name or a query."""

    def formatException(self, ei: Any) -> str:
        kind, error, trace = ei
        code = getattr(getattr(error, "__cause__", None), "sqlite_errorname", "")
        return f"{''.join(traceback.format_tb(trace))}{getattr(kind, '__name__', '')} {code}".rstrip()

    def formatMessage(self, record: logging.LogRecord) -> str:
        return re.sub(r"/welcome/[\w-]+", "/welcome/...", super().formatMessage(record))  # that link sets a password
