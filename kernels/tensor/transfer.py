"""Correct the embedding with what the target looked like long ago, by boosting on pseudo-labels as SemiBoost does."""

import numpy as np

from kernels.aot.language import Doubles, Floats, array, export, inline, kernel, record
from kernels.aot.maths import clamp, exp, log
from kernels.aot.vectors import at
from kernels.tensor.eigen import Scatter
from kernels.tensor.embedding import MEMBERS, Ensemble, classify, train
from kernels.tensor.graphs import SLOTS, Samples
from kernels.tensor.similarity import DESCRIPTOR, Blocks, describe, similarity
from kernels.tensor.warp import Region

AUXILIARY = 100
UNLABELLED = 32
FIRST_UNLABELLED = SLOTS - UNLABELLED  # they fill the last slots of the samples
PSEUDO_LABELS = 12  # in a round; with many fewer, the new classifier hardly differs from the first
MIN_FIRST_ALPHA, MAX_ALPHA = 0.05, 1.0  # the first member always has a say


@record
class Transfer:
    remembered: int  # how much of the auxiliary set is filled
    weight: float  # Σ α
    scores: Doubles = array(np.float64, UNLABELLED)  # Σ α f
    labels: Floats = array(np.float32, AUXILIARY)
    descriptors: Floats = array(np.float32, AUXILIARY + UNLABELLED, DESCRIPTOR)
    past: Doubles = array(np.float64, 2, UNLABELLED)  # Σᵢ Sᵢⱼ over the auxiliary negatives, and over the positives
    mutual: Doubles = array(np.float64, UNLABELLED, UNLABELLED)  # Sⱼₗ
    votes: Doubles = array(np.float64, UNLABELLED)  # H
    wishes: Doubles = array(np.float64, 2, UNLABELLED)  # Q and P
    outputs: Doubles = array(np.float64, UNLABELLED)  # f of the newest member
    powers: Doubles = array(np.float64, UNLABELLED)  # e^H


@export
def remember(transfer: Transfer, blocks: Blocks, region: Region, label: int) -> None:
    """Add the region's patch to the auxiliary set, until it is full."""
    if transfer.remembered < AUXILIARY:
        describe(blocks, at(region.patch, 0), transfer.descriptors[transfer.remembered])
        transfer.labels[transfer.remembered] = label
        transfer.remembered += 1


@kernel
def compare(transfer: Transfer, blocks: Blocks, samples: Samples) -> None:
    """Fill `past` and `mutual`. Each class of the past weighs N_A/2 in all, or the negatives would always win."""
    positives = 0
    for i in range(transfer.remembered):
        positives += transfer.labels[i] > 0
    for j in range(UNLABELLED):
        descriptor = transfer.descriptors[AUXILIARY + j]
        describe(blocks, at(samples.patches[0, FIRST_UNLABELLED + j], 0), descriptor)
        transfer.past[0, j] = transfer.past[1, j] = transfer.mutual[j, j] = 0
        for i in range(transfer.remembered):
            positive = int(transfer.labels[i] > 0)
            share = transfer.remembered / 2 / (positives if positive else transfer.remembered - positives)
            transfer.past[positive, j] += share * similarity(descriptor, transfer.descriptors[i])
        for l in range(j):  # noqa: E741 (the paper's letter)
            transfer.mutual[j, l] = transfer.mutual[l, j] = similarity(descriptor, transfer.descriptors[AUXILIARY + l])


@kernel
def weigh(transfer: Transfer) -> None:
    """Pⱼ and Qⱼ: how much the past and the other candidates wish sample j to be called positive, and negative."""
    eta, powers = transfer.remembered / UNLABELLED, transfer.powers
    for j in range(UNLABELLED):
        powers[j] = exp(transfer.votes[j])
    for j in range(UNLABELLED):
        for_it = against = 0.0
        for l in range(UNLABELLED):  # noqa: E741
            for_it += transfer.mutual[j, l] * powers[l] / powers[j]
            against += transfer.mutual[j, l] * powers[j] / powers[l]
        transfer.wishes[1, j] = transfer.past[1, j] / powers[j] ** 2 + eta / 2 * for_it
        transfer.wishes[0, j] = transfer.past[0, j] * powers[j] ** 2 + eta / 2 * against


@inline
def pseudo_label(transfer: Transfer, samples: Samples) -> None:
    labels = samples.labels[FIRST_UNLABELLED:]
    for _ in range(PSEUDO_LABELS):
        best, strongest = 0, -1.0
        for j in range(UNLABELLED):
            strength = abs(transfer.wishes[1, j] - transfer.wishes[0, j])
            if labels[j] == 0 and strength > strongest:
                best, strongest = j, strength
        labels[best] = 2 if transfer.wishes[1, best] > transfer.wishes[0, best] else -2


@kernel
def admit(transfer: Transfer, ensemble: Ensemble, samples: Samples) -> bool:
    """Add the newly trained classifier to the ensemble if its α is above 0."""
    least = 0.0 if ensemble.members else MIN_FIRST_ALPHA
    agrees = disagrees = 1e-9
    for j in range(UNLABELLED):
        transfer.outputs[j] = classify(ensemble, ensemble.members, at(samples.patches[0, FIRST_UNLABELLED + j], 0))
        positive = int(transfer.outputs[j] > 0)
        agrees, disagrees = agrees + transfer.wishes[positive, j], disagrees + transfer.wishes[1 - positive, j]
    alpha = clamp(log(agrees / disagrees) / 4, least, MAX_ALPHA)
    if alpha > 0:
        ensemble.alphas[ensemble.members] = alpha
        ensemble.members += 1
        transfer.weight += alpha
        for j in range(UNLABELLED):
            transfer.votes[j] += alpha if transfer.outputs[j] > 0 else -alpha
            transfer.scores[j] += alpha * transfer.outputs[j]
    return alpha > 0


@export
def boost(transfer: Transfer, blocks: Blocks, ensemble: Ensemble, samples: Samples, scatter: Scatter) -> None:
    """Grow the ensemble from its first member, on the candidates in the last slots of the samples."""
    compare(transfer, blocks, samples)
    transfer.votes[:] = 0
    transfer.scores[:] = 0
    ensemble.members, transfer.weight = 0, 0.0
    weigh(transfer)
    admit(transfer, ensemble, samples)
    for _ in range(1, MEMBERS):
        weigh(transfer)
        pseudo_label(transfer, samples)
        train(ensemble, samples, scatter)
        samples.labels[FIRST_UNLABELLED:] = 0
        if not admit(transfer, ensemble, samples):
            break
