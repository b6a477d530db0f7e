import io
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import shop
from common import ORDER, fails

import tuplewire
from tuplewire import ErrorKind, StreamWriter

STORED = Path(__file__).parents[3] / "tests/compatibility/streams"


def order(number):
    return shop.Order(number, "tea " * (number % 50), shop.StatusOpen())


def written(orders, **options):
    sink = io.BytesIO()
    with StreamWriter(sink, shop.SCHEMAS, **options) as out:
        for each in orders:
            out.write(each)
    return sink.getvalue()


@pytest.mark.parametrize("name", ["plain.tw", "lz4.tw", "zstd.tw"])
def test_the_streams_that_rust_has_stored_read(name):
    envelope, *rest = tuplewire.read(STORED / name, schemas=shop.SCHEMAS)
    assert shop.SCHEMAS.decode(envelope.content) == order(1)
    assert rest == [order(0), order(2), order(40), b"\xb1TWS", ("last", 7)]
    assert list(tuplewire.read(STORED / name))[2] == {"id": 2, "item": "tea tea "}


def test_the_readers_class_takes_the_arguments_of_read():
    stream = written([ORDER])
    assert list(tuplewire.StreamReader(io.BytesIO(stream), shop.Order)) == [ORDER]
    assert list(tuplewire.StreamReader(io.BytesIO(stream), schemas=shop.SCHEMAS)) == [ORDER]
    assert list(tuplewire.StreamReader(io.BytesIO(stream))) == list(tuplewire.read(io.BytesIO(stream)))


@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_many_blocks_come_back_with_each_compression(compression):
    orders = list(map(order, range(5000)))
    stream = written(orders, compression=compression)
    assert list(tuplewire.read(io.BytesIO(stream), shop.Order)) == orders
    assert (len(stream) < len(written(orders)) / 2) == (compression is not None)


def test_a_refused_value_costs_only_itself(tmp_path):
    with StreamWriter(tmp_path / "orders.tw", shop.SCHEMAS) as out:
        out.write(ORDER)
        with fails(ErrorKind.INVALID, "Line.quantity"):
            out.write(shop.Line(256, 0))
        out.write("Vec<Order>", [ORDER])
    assert list(tuplewire.read(tmp_path / "orders.tw", schemas=shop.SCHEMAS)) == [ORDER, [ORDER]]


def test_a_damaged_block_fails_until_it_is_skipped():
    stream = bytearray(written(map(order, range(5000))))
    stream[len(stream) // 2] ^= 1
    reader = tuplewire.read(io.BytesIO(stream), shop.Order)
    for _ in range(2):
        with fails(ErrorKind.DAMAGED, "byte"):
            list(reader)
    assert reader.skip_damaged()
    assert list(reader)[-1] == order(4999)


def test_an_exception_leaves_a_tear_after_the_last_record(tmp_path):
    with pytest.raises(ZeroDivisionError), StreamWriter(tmp_path / "orders.tw", shop.SCHEMAS) as out:
        out.write(ORDER)
        raise ZeroDivisionError
    reader = tuplewire.read(tmp_path / "orders.tw", shop.Order)
    assert next(reader) == ORDER
    with fails(ErrorKind.TRUNCATED, "torn"):
        next(reader)


def test_appending_removes_a_tear_and_keeps_others_out(tmp_path):
    path = tmp_path / "orders.tw"
    path.write_bytes(written([order(1)]) + written([order(2)])[:-3])
    with StreamWriter(path, shop.SCHEMAS, append=True) as out:
        assert out.removed_tear is not None
        with pytest.raises(OSError, match="another writer"):
            StreamWriter(path, shop.SCHEMAS, append=True)
        out.write(order(3))
    assert list(tuplewire.read(path, shop.Order)) == [order(1), order(3)]


def test_a_writer_that_is_only_dropped_keeps_its_records(tmp_path):
    StreamWriter(tmp_path / "orders.tw", shop.SCHEMAS).write(ORDER)
    assert list(tuplewire.read(tmp_path / "orders.tw", shop.Order)) == [ORDER]


def test_the_exception_of_a_file_comes_through():
    class Broken(io.RawIOBase):
        def read(self, size):
            raise ConnectionResetError

        def write(self, data):
            raise BrokenPipeError

    with pytest.raises(ConnectionResetError):
        list(tuplewire.read(Broken()))
    with pytest.raises(BrokenPipeError), StreamWriter(Broken(), shop.SCHEMAS) as out:
        out.write(ORDER)


def test_threads_can_share_a_writer():
    class SlowSink(io.BytesIO):
        def write(self, data):
            time.sleep(0.001)  # It lets the other threads in.
            return super().write(data)

    def write(number):
        out.write(order(number))
        out.flush()

    sink = SlowSink()
    with StreamWriter(sink, shop.SCHEMAS) as out, ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(100)))
    assert sorted(each.id for each in tuplewire.read(io.BytesIO(sink.getvalue()), shop.Order)) == list(range(100))
