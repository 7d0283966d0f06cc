"""Local descriptors of one picture: SIFT at keypoints, and SIFT with colour on a dense grid."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from graphdsm._runtime.compiling import compiled

SIDE = 128
"""For dense description, every picture is brought to the area of a square of this side."""

CELL = 4
PATCH = 4
ORIENTATIONS = 8
GRADIENT_NOISE = 1.0
COLOUR_NOISE = 4.0
"""Levels below which square roots stay straight, so that they do not magnify compression noise."""

FAINT = 8.0
"""Added to a patch's gradient energy, so that noise in flat areas is not stretched to unit length."""


class Patches(NamedTuple):
    """One row for each patch of 4 x 4 cells."""

    shape: np.ndarray
    """RootSIFT (Arandjelović and Zisserman 2012): 8 gradient orientations a cell."""
    colour: np.ndarray
    """The mean and the spread of each Lab channel in each cell."""
    place: np.ndarray
    """Log contrast, height in the picture, and distance from its vertical axis, each with a spread of about 0.2."""


def keypoint_sift(frame: np.ndarray) -> np.ndarray:
    """Lowe's descriptors at difference-of-Gaussian keypoints, as bytes. A plain picture has none."""
    _, found = cv2.SIFT.create().detectAndCompute(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), None)
    return np.zeros((0, 128), np.uint8) if found is None else found.astype(np.uint8)


def dense_patches(frame: np.ndarray) -> Patches:
    """About a thousand overlapping patches of a frame, 16 and 32 pixels wide at the standard size."""
    lab = cv2.cvtColor(_standard_size(frame), cv2.COLOR_RGB2Lab).astype(np.float32)
    half = cv2.resize(lab, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    counts = [(image.shape[0] // CELL - PATCH + 1) * (image.shape[1] // CELL - PATCH + 1) for image in (lab, half)]
    patches = Patches(*(np.empty((sum(counts), width), np.float32) for width in (128, 96, 3)))
    for image, start in ((lab, 0), (half, counts[0])):
        gradients = orientation_cells(np.ascontiguousarray(image[..., 0]))
        _cut_patches(gradients, colour_cells(image), *(part[start:] for part in patches))
    return patches


def orientation_cells(grey: np.ndarray) -> np.ndarray:
    """Rows x columns x 8: roots of gradient strength, shared linearly between adjacent cells and orientations."""
    across, down = cv2.Sobel(grey, -1, 1, 0, ksize=1), cv2.Sobel(grey, -1, 0, 1, ksize=1)
    return np.sqrt(_pool(*cv2.cartToPolar(across, down))[1:-1, 1:-1] / CELL**2 + GRADIENT_NOISE) - GRADIENT_NOISE**0.5


@compiled()
def colour_cells(lab: np.ndarray) -> np.ndarray:
    """Rows x columns x 6: lightness, the root of chroma along a and b, and the root of each channel's spread."""
    cells = np.empty((lab.shape[0] // CELL, lab.shape[1] // CELL, 6), np.float32)
    for row in range(cells.shape[0]):
        for column in range(cells.shape[1]):
            cell = cells[row, column]
            for channel in range(3):
                total = squares = 0.0
                for y in range(CELL):
                    for x in range(CELL):
                        value = lab[row * CELL + y, column * CELL + x, channel] - 128.0
                        total += value
                        squares += value * value
                cell[channel] = mean = total / CELL**2
                spread = math.sqrt(max(squares / CELL**2 - mean * mean, 0.0))
                cell[3 + channel] = math.sqrt(spread + COLOUR_NOISE) - COLOUR_NOISE**0.5
            root = math.sqrt(math.sqrt(cell[1] ** 2 + cell[2] ** 2) + COLOUR_NOISE)
            cell[0], cell[1], cell[2] = cell[0] / 16, cell[1] / root, cell[2] / root
    return cells


def _standard_size(frame: np.ndarray) -> np.ndarray:
    """The frame at the standard area, in whole cells. Beyond 4 to 1, its proportions are squeezed."""
    stretch = min(max(math.sqrt(frame.shape[0] / frame.shape[1]), 0.5), 2)
    height, width = (2 * CELL * round(length / (2 * CELL)) for length in (SIDE * stretch, SIDE / stretch))
    shrinks = height * width < frame.shape[0] * frame.shape[1]
    return cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


@compiled()
def _pool(strength: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """The cells' sums, with a border of cells that catches what spills over the edge."""
    cells = np.zeros((strength.shape[0] // CELL + 2, strength.shape[1] // CELL + 2, ORIENTATIONS), np.float32)
    for y in range(strength.shape[0]):
        row = (y + CELL // 2) // CELL
        lower = np.float32((y + 0.5) / CELL + 0.5 - row)
        for x in range(strength.shape[1]):
            column = (x + CELL // 2) // CELL
            right = np.float32((x + 0.5) / CELL + 0.5 - column)
            turn = angle[y, x] * np.float32(ORIENTATIONS / (2 * math.pi))
            first = int(turn)
            later = strength[y, x] * (turn - np.float32(first))
            for orientation, weight in ((first, strength[y, x] - later), (first + 1, later)):
                below = weight * lower
                above = weight - below
                cells[row, column, orientation % ORIENTATIONS] += above - above * right
                cells[row, column + 1, orientation % ORIENTATIONS] += above * right
                cells[row + 1, column, orientation % ORIENTATIONS] += below - below * right
                cells[row + 1, column + 1, orientation % ORIENTATIONS] += below * right
    return cells


@compiled(fastmath=True)
def _cut_patches(
    gradients: np.ndarray, colours: np.ndarray, shape: np.ndarray, colour: np.ndarray, place: np.ndarray
) -> None:
    rows, columns = gradients.shape[0] - PATCH + 1, gradients.shape[1] - PATCH + 1
    for patch in range(rows * columns):
        row, column = divmod(patch, columns)
        _copy_patch(gradients, row, column, shape[patch])
        _copy_patch(colours, row, column, colour[patch])
        energy = np.float32(FAINT)
        for value in range(shape.shape[1]):
            energy += shape[patch, value] * shape[patch, value]
        scale = np.float32(1 / math.sqrt(energy))
        for value in range(shape.shape[1]):
            shape[patch, value] *= scale
        place[patch, 0] = 0.2 * math.log(energy)
        place[patch, 1] = 2 / 3 * row / (rows - 1)
        place[patch, 2] = 2 / 3 * abs(2 * column / (columns - 1) - 1)


@compiled()
def _copy_patch(cells: np.ndarray, row: int, column: int, out: np.ndarray) -> None:
    depth = cells.shape[2]
    for y in range(PATCH):
        source, target = cells[row + y].reshape(-1)[column * depth :], out[y * PATCH * depth :]
        for value in range(PATCH * depth):
            target[value] = source[value]
