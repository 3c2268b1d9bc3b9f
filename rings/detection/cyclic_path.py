"""The best closed path through an unrolled picture, by dynamic programming."""

import numba
import numpy as np
from numpy.typing import NDArray

FORBIDDEN = -1e6
"""A reward for places that no path may take."""


def best_cyclic_path(
    reward: NDArray[np.float32], step_cost: float, max_step: int = 2
) -> NDArray[np.int32]:
    """Return a column for each row of `reward` (angles, radii), the last row joining the first.

    The path maximises its reward less `step_cost` for each column that it moves sideways. Straight
    is cheapest, so warp the picture until the expected course is straight before calling.
    """
    reward = np.ascontiguousarray(reward, np.float32)
    count = len(reward)
    # An open path settles on the best closed one within a lap. Its place half way through two
    # laps then anchors the exact search, which saves trying every start.
    free = np.zeros(reward.shape[1], np.float32)
    anchor = _best_path(reward, free, 2 * count, -1, step_cost, max_step)[count]
    anchored = np.full_like(free, FORBIDDEN * count)
    anchored[anchor] = 0
    return _best_path(reward, anchored, count + 1, anchor, step_cost, max_step)[:count]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _best_path(
    reward: NDArray[np.float32],
    start_reward: NDArray[np.float32],
    length: int,
    end: int,
    step_cost: float,
    max_step: int,
) -> NDArray[np.int32]:
    """Walk `length` rows, wrapping round, to column `end`, or to the best one if that is -1."""
    count, width = reward.shape
    totals = np.empty((length, width), np.float32)
    totals[0] = start_reward + reward[0]
    for row in range(1, length):
        before, now, gain = totals[row - 1], totals[row], reward[row % count]
        for column in range(width):
            now[column] = before[column]
        for step in range(1, min(max_step, width - 1) + 1):
            cost = np.float32(step * step_cost)
            upper, lower = before[step:], now[step:]
            for column in range(width - step):
                now[column] = max(now[column], upper[column] - cost)
            for column in range(width - step):
                lower[column] = max(lower[column], before[column] - cost)
        for column in range(width):
            now[column] += gain[column]
    path = np.empty(length, np.int32)
    path[-1] = end if end >= 0 else np.argmax(totals[-1])
    for row in range(length - 2, -1, -1):
        here = best = path[row + 1]
        best_total = totals[row, here]
        for column in range(max(here - max_step, 0), min(here + max_step + 1, width)):
            total = totals[row, column] - abs(column - here) * step_cost
            if total > best_total:
                best, best_total = column, total
        path[row] = best
    return path
