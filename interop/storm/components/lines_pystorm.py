"""Emits each line of a file with its number. The base class replays those that fail."""

import sys
from pathlib import Path

from pystorm import ReliableSpout

LINES = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()


class Lines(ReliableSpout):
    def initialize(self, conf, context):
        self.waiting = enumerate(LINES)
        self.acked = 0

    def next_tuple(self):
        if (line := next(self.waiting, None)) is not None:
            self.emit(list(line), tup_id=str(line[0]))

    def ack(self, tup_id):
        super().ack(tup_id)
        self.acked += 1
        if self.acked == len(LINES):
            self.emit([self.acked], stream="acked", tup_id="end")


Lines().run()
