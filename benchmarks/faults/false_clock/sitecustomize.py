"""On PYTHONPATH, this puts a process's clock out by the seconds in the file $CLOCK_ERROR.

The monotonic clock is left alone, as it is when a machine's time is set.
"""

import os
import threading
import time
from pathlib import Path

import time_machine

ERROR = Path(os.environ["CLOCK_ERROR"])


def follow(clock, error):
    while ERROR.exists():
        if (wanted := int(ERROR.read_text())) != error:
            clock.shift(wanted - error)
            error = wanted
        time.sleep(0.1)


first = int(ERROR.read_text())
travelling = time_machine.travel(time.time() + first).start()
time.time()  # It starts to tick when it is first read.
threading.Thread(target=follow, args=(travelling, first), daemon=True).start()
