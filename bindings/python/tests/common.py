import re
from contextlib import contextmanager

import pytest
import shop

from tuplewire import Error

ORDER = shop.Order(7, "tea", shop.StatusShipped("Oslo", 3))
LATER_KEY = "a07a44bd-34db2d4131"


@contextmanager
def fails(kind, part):
    with pytest.raises(Error, match=re.escape(part)) as caught:
        yield caught
    assert caught.value.kind is kind
