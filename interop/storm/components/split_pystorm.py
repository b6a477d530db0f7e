"""Emits each word with its place."""

from mishap import die_once
from pystorm import Bolt


class Split(Bolt):
    def process(self, tup):
        for position, word in enumerate(tup.values.line.split()):
            receivers = self.emit([word, [tup.values.number, position]], need_task_ids=position == 1)
            assert position != 1 or self.context["task->component"][str(receivers[0])] == "count"
            die_once(tup.values.number)


Split().run()
