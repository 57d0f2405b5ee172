"""The `karlin` command of the wheel."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handlers would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return _native.main(sys.argv)
