"""The process around the command line: what must be set before NumPy loads, and after the command ends."""

import gc
import os
import signal
import sys


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # --threads is the only source of threads.
    gc.set_threshold(100_000)  # Imports and batches make many objects and few cycles.
    for stop in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(stop) != signal.SIG_IGN:  # As it is under nohup.
            signal.signal(stop, signal.default_int_handler)  # A scheduler or a lost terminal cleans up as Ctrl-C does.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    try:
        from dnabarcode.cli.main import execute

        status = execute(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    if status == 130:
        print("barcode: interrupted", file=sys.stderr, flush=True)
        os._exit(status)  # Outputs are dealt with; threads still inside a kernel or a solver are not waited for.
    gc.freeze()  # Spares a last sweep over everything that was imported.
    sys.exit(status)


if __name__ == "__main__":
    main()
