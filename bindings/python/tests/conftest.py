from pathlib import Path

import pytest

SHOP = Path(__file__).parents[2] / "shop"


@pytest.fixture
def messages():
    """What Rust has written."""
    lines = (SHOP / "messages.hex").read_text().splitlines()
    return {name: bytes.fromhex(text) for name, text in map(str.split, lines)}


@pytest.fixture
def lock():
    return SHOP / "codec.lock"


@pytest.fixture
def later_text():
    return (SHOP / "later.lock").read_text()
