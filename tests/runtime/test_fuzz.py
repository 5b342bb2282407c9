"""A quick, seeded pass of the checks in `fuzz.py`."""

import random
import re

import pytest

from tests.runtime.fuzz import TARGETS

VALUES = [b"-1", b"0", b"1e308", b"1e-320", b"99999", b"18446744073709551616", b"null", b"true", b'""', b"[]", b"{}"]


def mutated(data, choose):
    at = choose.randrange(len(data) + 1)
    if choose.random() < 0.5 and (numbers := list(re.finditer(rb"[\d.]+", data))):
        number = choose.choice(numbers)
        return data[: number.start()] + choose.choice(VALUES) + data[number.end() :]
    new = choose.choice([b"", choose.randbytes(1), bytes(8), b"\xff" * 8, data[choose.randrange(at + 1) :][:40]])
    return data[:at] + new + data[at + choose.choice([0, len(new), 30]) :]


@pytest.mark.parametrize("name", TARGETS)
def test_mutated_input_does_no_harm(name, tmp_path):
    choose, (seeds, check) = random.Random(1), TARGETS[name](tmp_path)
    for _ in range(600):
        data = choose.choice(seeds)
        for _ in range(choose.randint(1, 3)):
            data = mutated(data, choose)
        check(data)
