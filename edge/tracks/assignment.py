"""The optimal assignment, by shortest augmenting paths. Few pairs are possible, so it works on those alone."""

import math
from collections.abc import Mapping, Sequence


def assign(gains: Sequence[Mapping[int, float]]) -> dict[int, int]:
    """The column of each row that gets one, for the greatest total. `gains[row]` has the columns that it may take."""
    owner: dict[int, int] = {}  # of each column
    column_of: dict[int, int] = {}
    price: dict[int, float] = {}
    options = [{**gain, -1 - row: 0.0} for row, gain in enumerate(gains)]  # a column of its own stands for none
    for start in range(len(options)):
        cost: dict[int, float] = {}  # of the cheapest path to each column
        came_from: dict[int, int] = {}
        settled: dict[int, float] = {}
        row, base = start, 0.0
        while True:
            for column, gain in options[row].items():
                path = base + price.get(column, 0.0) - gain
                if column not in settled and path < cost.get(column, math.inf):
                    cost[column], came_from[column] = path, row
            column = min(cost, key=cost.__getitem__)
            settled[column] = length = cost.pop(column)
            if column not in owner:
                break
            row = owner[column]
            base = length - price.get(column, 0.0) + options[row][column]
        for passed, reached in settled.items():
            price[passed] = price.get(passed, 0.0) + length - reached
        while True:
            row = owner[column] = came_from[column]
            column, column_of[row] = column_of.get(row, 0), column
            if row == start:
                break
    return {row: column for row, column in column_of.items() if column >= 0}
