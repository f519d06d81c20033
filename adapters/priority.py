"""Work that nobody waits for gives way to all other."""

from __future__ import annotations

import os
import sys
import threading
from contextlib import suppress

_NICENESS = 15
_own = threading.local()


def lower() -> None:
    """For this thread alone, so that another may still answer at once."""
    _own.lowered = True
    with suppress(OSError):
        if sys.platform == "linux":
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICENESS)
        elif sys.platform == "darwin":
            os.setpriority(3, 0, 0x1000)  # PRIO_DARWIN_THREAD and PRIO_DARWIN_BG.
        elif sys.platform == "win32":
            from ctypes import c_void_p, windll

            windll.kernel32.SetThreadPriority(c_void_p(-2), -2)  # This thread; the lowest.


def is_lowered() -> bool:
    return getattr(_own, "lowered", False)
