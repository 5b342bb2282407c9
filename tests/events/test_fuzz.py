"""The fuzzer's checks, on a fixed run of blind changes."""

import random

from tests.events.fuzz import SHEETS, small_model, try_model, try_sheet

PIECES = [
    b"",
    b"0",
    b"-",
    b"9" * 30,
    b"e308",
    b"e-320",
    b'"',
    b",",
    b";",
    b":",
    b"\n",
    b"\r",
    b"\0",
    b"\xff",
    b"[",
    b".",
]


def changed(data, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data))
        data = data[:at] + chance.choice(PIECES) + data[at + chance.randint(0, 2) :]
    return data


def test_a_changed_model_is_refused_or_runs():
    chance, model = random.Random(0), small_model()
    assert {try_model(changed(model, chance)) for _ in range(3000)} == {True, False}


def test_a_changed_sheet_is_refused_or_sound(tmp_path):
    chance = random.Random(0)
    assert {try_sheet(changed(sheet, chance), tmp_path / str(n)) for n, sheet in enumerate(SHEETS * 400)} == {
        True,
        False,
    }
