import numpy as np
import pytest

from core.device import Array
from core.device.radix_sort import TILE, RadixSort, SortItem

pytestmark = pytest.mark.usefixtures("device")


def sort_on_device(keys, key_bits, spare_room=0):
    table = SortItem.table(len(keys) + spare_room)
    table["key"][: len(keys)] = keys
    table["value"] = np.arange(len(table))
    sorter = RadixSort(len(table))
    sorter.items = Array[SortItem].of(table)
    return sorter.sort(Array[int].of([len(keys)]), key_bits).to_numpy()[: len(keys)]


@pytest.mark.parametrize("length", [0, 1, 2, 31, 32, 33, TILE - 1, TILE, TILE + 1, 40 * TILE + 7, 300_000])
@pytest.mark.parametrize("key_bits", [1, 8, 9, 30, 32])
def test_the_order_is_that_of_numpys_stable_sort(length, key_bits):
    keys = np.random.default_rng(length).integers(0, 2**key_bits, length, dtype=np.uint32)
    result = sort_on_device(keys, key_bits)
    np.testing.assert_array_equal(result["value"], np.argsort(keys, kind="stable"))
    np.testing.assert_array_equal(result["key"], np.sort(keys))


def test_equal_keys_keep_their_order():
    result = sort_on_device(np.full(5000, 0xABCDEF01, np.uint32), 32)
    np.testing.assert_array_equal(result["value"], np.arange(5000))


def test_items_past_the_length_stay_out():
    keys = np.arange(1500, 0, -1)
    np.testing.assert_array_equal(sort_on_device(keys, 16, spare_room=3000)["key"], keys[::-1])
