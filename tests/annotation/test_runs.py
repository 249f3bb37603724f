import random

import numpy as np

from cterm.annotation.runs import LONGEST, all_runs, room_of, summed
from cterm.annotation.tokens import COMMA, END, PLAIN, Tokens


def test_runs_and_their_sums_are_those_of_two_loops():
    chance = random.Random(3)
    for size in [0, 1, *(chance.randrange(40) for _ in range(200))]:
        links = chance.choices([PLAIN, COMMA, END], [12, 1, 1], k=size)
        usable = [chance.random() < 0.9 for _ in links]
        values = [chance.randrange(2**59, 2**60) for _ in links]  # so that the running total wraps round
        expected = [
            (first, last, sum(values[first : last + 1]))
            for first in range(size)
            for last in range(first, min(first + LONGEST, size))
            if all(usable[first : last + 1]) and not any(links[first + 1 : last + 1])
        ]
        firsts, lasts = all_runs(room_of(Tokens(links=links), np.array(usable, np.bool_)))
        sums = summed(np.array(values, np.int64), firsts, lasts)
        assert list(zip(firsts.tolist(), lasts.tolist(), sums.tolist(), strict=True)) == expected
