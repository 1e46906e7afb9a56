"""Heuristics for the max-min programme, on a matrix d of `[row, site]` bytes. A choice is an array of sites."""

import numpy as np

from dnabarcode.api import Array, kernel

STARTS = 3
STEPS = 600
GREED = 0.2
"""How far chance may tilt the gain of a site during construction."""
TENURE = 2
"""For how many steps a site that was dropped stays out."""


def least_power(d: Array, choice: Array) -> int:
    """The alpha of a choice."""
    return int(d[:, choice].sum(axis=1).min())


def grasp(d: Array, beta: int, bound: int, random: np.random.Generator) -> Array:
    """The best of a few greedy randomised constructions, each improved by local search. Stops at the bound."""
    found, by_site = [], np.ascontiguousarray(d.T)
    for _ in range(STARTS):
        found.append(_search(d, by_site, _construct(d, beta, random), bound, STEPS))
        if least_power(d, found[-1]) >= bound:
            break
    return max(found, key=lambda choice: least_power(d, choice))


def polish(d: Array, choice: Array, wishes: Array, worth: Array) -> Array:
    """Swap sites without lowering alpha: first to give a site to more rows of d and of `wishes`, then for margin.

    Many choices reach one alpha. Margin is power for the weakest rows, times the `worth` of the site that gives it.
    """
    alpha, choice = least_power(d, choice), choice.copy()
    rows, binding = np.vstack([d, wishes]), np.arange(len(d) + len(wishes)) < len(d)
    power, floor = rows[:, choice].sum(axis=1, dtype=np.int64), alpha * binding
    for slot in np.tile(np.arange(len(choice)), 2):
        power -= rows[:, choice[slot]]
        allowed = rows[power < floor].all(axis=0)
        allowed[np.delete(choice, slot)] = False
        if allowed.sum() > 1:
            rescued = np.where(allowed, rows[power == 0].sum(axis=0, dtype=np.int64), -1)
            margin = _gains(rows, _urgency(power - floor)) * worth
            choice[slot] = np.where(rescued == rescued.max(), margin, -1).argmax()
        power += rows[:, choice[slot]]
    return choice


def _construct(d: Array, beta: int, random: np.random.Generator) -> Array:
    choice, power = np.zeros(beta, np.int64), np.zeros(len(d), np.int64)
    for slot in range(beta):
        gains = _gains(d, _urgency(power - power.min())) * (1 + GREED * random.random(d.shape[1]))
        gains[choice[:slot]] = -1
        choice[slot] = gains.argmax()
        power += d[:, choice[slot]]
    return choice


def _urgency(slack: Array) -> Array:
    """Each unit of power halves a row's need of another."""
    return np.asarray(np.ldexp(np.float32(1), -slack.astype(np.int32)))


@kernel
def _gains(d: Array, weights: Array) -> Array:
    gains = np.zeros(d.shape[1], np.float32)
    for row, weight in enumerate(weights):
        if weight > 0:
            for site in range(d.shape[1]):
                gains[site] += weight * np.float32(d[row, site])
    return gains


@kernel
def _search(d: Array, by_site: Array, choice: Array, bound: int, steps: int) -> Array:
    """Aim one above the best alpha so far: add the site that the lagging rows want most, and drop the least missed.

    A row weighs more for each step that it lags, which drives the search out of local optima.
    """
    power, weights = np.zeros(len(d), np.int64), np.ones(len(d), np.float32)
    free_from = np.zeros(len(by_site), np.int64)
    for site in choice:
        _shift(power, by_site[site], 1)
        free_from[site] = steps
    best, alpha = choice.copy(), int(power.min())
    for step in range(steps):
        if alpha >= bound:
            break
        entering = _most_wanted(_gains(d, _lagging(power, weights, alpha)), free_from, step)
        if entering < 0:
            continue
        _shift(power, by_site[entering], 1)
        slot = _least_missed(by_site, choice, _lagging(power, weights, alpha + 1), step)
        _shift(power, by_site[choice[slot]], -1)
        free_from[entering], free_from[choice[slot]], choice[slot] = steps, step + 1 + TENURE, entering
        for row in range(len(d)):
            weights[row] += power[row] <= alpha
        if power.min() > alpha:
            best, alpha = choice.copy(), int(power.min())
    return best


@kernel
def _shift(power: Array, column: Array, sign: int) -> None:
    for row in range(len(power)):
        power[row] += sign * column[row]


@kernel
def _lagging(power: Array, weights: Array, level: int) -> Array:
    lagging = weights.copy()
    for row in range(len(power)):
        lagging[row] *= power[row] <= level
    return lagging


@kernel
def _most_wanted(gains: Array, free_from: Array, step: int) -> int:
    """Ties go to the site that has been out longest."""
    best = -1
    for site in range(len(gains)):
        if free_from[site] <= step and (best < 0 or (gains[site], free_from[best]) > (gains[best], free_from[site])):
            best = site
    return best


@kernel
def _least_missed(by_site: Array, choice: Array, weights: Array, step: int) -> int:
    """Ties go round the slots."""
    best, least = 0, 1 << 62
    for turn in range(len(choice)):
        slot, loss = (turn + step) % len(choice), 0
        for row in range(len(weights)):
            loss += int(weights[row]) * by_site[choice[slot], row]
        if loss < least:
            best, least = slot, loss
    return best
