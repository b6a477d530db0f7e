"""Emits each line of a file with its number, and replays those that fail."""

import sys
from pathlib import Path

import storm

LINES = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()


class Lines(storm.Spout):
    def initialize(self, conf, context):
        self.waiting = enumerate(LINES)
        self.acked = 0

    def nextTuple(self):
        if (line := next(self.waiting, None)) is not None:
            storm.emit(list(line), id=line[0])

    def ack(self, number):
        self.acked += 1
        if self.acked == len(LINES):
            storm.emit([self.acked], stream="acked")

    def fail(self, number):
        storm.emit([number, LINES[number]], id=number)


Lines().run()
