"""Counts in batches. A word counts once for each place, however often that is replayed."""

from collections import defaultdict

from streamparse import BatchingBolt


class Count(BatchingBolt):
    def initialize(self, conf, context):
        self.places = defaultdict(set)

    def group_key(self, tup):
        return tup.values.word

    def process_batch(self, word, tups):
        self.places[word].update(tuple(tup.values.place) for tup in tups)
        self.emit([word, len(self.places[word])], stream="totals")
