"""The bolt that both engines run."""

from pystorm import Bolt, Tuple


class Split(Bolt):  # type: ignore[misc]
    def process(self, tup: Tuple) -> None:
        for word in tup.values[0].split():
            self.emit([word])


Split().run()
