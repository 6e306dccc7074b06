"""Words for how a child process ended."""

import signal


def describe_exit(code: int) -> str:
    """Such as `Segmentation fault` or `exit 3`."""
    return (signal.strsignal(-code) or f"signal {-code}") if code < 0 else f"exit {code}"


def last_line(output: bytes) -> str:
    return output.decode(errors="replace").strip().rpartition("\n")[2]
