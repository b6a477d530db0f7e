"""Emits each word with its place."""

import storm
from mishap import die_once


class Split(storm.BasicBolt):
    def process(self, tup):
        number, line = tup.values
        for position, word in enumerate(line.split()):
            storm.emit([word, [number, position]])
            die_once(number)


Split().run()
