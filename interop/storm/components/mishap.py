"""The first child to get line 100 is killed between two of its words."""

import os
import signal
import sys
from pathlib import Path


def die_once(number):
    marker = Path(sys.argv[1])
    if number == 100 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
