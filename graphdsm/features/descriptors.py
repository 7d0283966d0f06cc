"""Local descriptors of one picture: SIFT at keypoints, and SIFT with colour on a dense grid."""

from __future__ import annotations

from typing import NamedTuple

import cv2
import numba
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SIDE = 128
"""For dense description, every picture is brought to the area of a square of this side."""

CELL = 4
PATCH = 4
ORIENTATIONS = 8
FAINT = 8.0
"""Added to a patch's gradient energy, so that noise in flat areas is not stretched to unit length."""


class Patches(NamedTuple):
    """One row for each patch of 4 x 4 cells."""

    shape: np.ndarray
    """RootSIFT (Arandjelović and Zisserman 2012): 8 gradient orientations a cell."""
    colour: np.ndarray
    """The mean and the spread of each Lab channel in each cell."""
    place: np.ndarray
    """Log contrast, height in the picture, and distance from its vertical axis."""


def keypoint_sift(frame: np.ndarray) -> np.ndarray:
    """Lowe's descriptors at difference-of-Gaussian keypoints, as bytes. A plain picture has none."""
    _, found = cv2.SIFT.create().detectAndCompute(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), None)
    return np.zeros((0, 128), np.uint8) if found is None else found.astype(np.uint8)


def standard_size(frame: np.ndarray) -> np.ndarray:
    """The frame at the standard area, in whole cells. Beyond 4 to 1, its proportions are squeezed."""
    stretch = np.clip(np.sqrt(frame.shape[0] / frame.shape[1]), 0.5, 2)
    height, width = (2 * CELL * round(length / (2 * CELL)) for length in (SIDE * stretch, SIDE / stretch))
    shrinks = height * width < frame.shape[0] * frame.shape[1]
    return cv2.resize(frame, (width, height), interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def dense_patches(frame: np.ndarray) -> Patches:
    """About a thousand overlapping patches of a frame of standard size, 16 and 32 pixels wide."""
    lab = cv2.cvtColor(frame, cv2.COLOR_RGB2Lab).astype(np.float32)
    return Patches(*map(np.concatenate, zip(_patches(lab), _patches(_shrink(lab, 2)))))


def orientation_cells(grey: np.ndarray) -> np.ndarray:
    """Rows x columns x 8: gradient strength, shared linearly between neighbouring cells and orientations."""
    across, down = cv2.Sobel(grey, -1, 1, 0, ksize=1), cv2.Sobel(grey, -1, 0, 1, ksize=1)
    return _pool(*cv2.cartToPolar(across, down))


def _patches(lab: np.ndarray) -> Patches:
    shape = _windows(np.sqrt(np.maximum(orientation_cells(np.ascontiguousarray(lab[..., 0])), 0)))
    energy = np.einsum("ij,ij->i", shape, shape) + FAINT
    mean = _shrink(lab, CELL)
    spread = np.sqrt(np.sqrt(np.maximum(_shrink(lab * lab, CELL) - mean * mean, 0)))
    chroma = mean[..., 1:] - 128
    chroma /= np.sqrt(np.linalg.norm(chroma, axis=2, keepdims=True) + 4)
    colour = _windows(np.dstack([mean[..., :1] / 16, chroma, spread]))
    rows, columns = mean.shape[0] - PATCH + 1, mean.shape[1] - PATCH + 1
    place = np.empty((rows, columns, 3), np.float32)
    place[..., 0] = np.log(energy).reshape(rows, columns)
    place[..., 1] = np.linspace(-1, 1, rows)[:, None]
    place[..., 2] = np.abs(np.linspace(-1, 1, columns))
    return Patches(shape / np.sqrt(energy)[:, None], colour, place.reshape(-1, 3))


def _shrink(image: np.ndarray, factor: int) -> np.ndarray:
    return cv2.resize(image, (image.shape[1] // factor, image.shape[0] // factor), interpolation=cv2.INTER_AREA)


def _windows(cells: np.ndarray) -> np.ndarray:
    windows = sliding_window_view(cells, (PATCH, PATCH), (0, 1)).transpose(0, 1, 3, 4, 2)
    return windows.reshape(-1, PATCH * PATCH * cells.shape[2])


@numba.njit(cache=True, nogil=True)
def _pool(strength: np.ndarray, angle: np.ndarray) -> np.ndarray:
    rows, columns = strength.shape[0] // CELL, strength.shape[1] // CELL
    cells = np.zeros((rows + 2, columns + 2, ORIENTATIONS), np.float32)
    for y in range(rows * CELL):
        row, lower = divmod(np.float32((y + 0.5) / CELL + 0.5), np.float32(1))
        for x in range(columns * CELL):
            column = (2 * x + 1 + CELL) // (2 * CELL)
            right = np.float32((x + 0.5) / CELL + 0.5 - column)
            turn = angle[y, x] * np.float32(ORIENTATIONS / (2 * np.pi))
            first = int(turn)
            later = strength[y, x] * (turn - np.float32(first))
            for orientation, weight in ((first, strength[y, x] - later), (first + 1, later)):
                below = weight * lower
                above = weight - below
                cells[int(row), column, orientation % ORIENTATIONS] += above - above * right
                cells[int(row), column + 1, orientation % ORIENTATIONS] += above * right
                cells[int(row) + 1, column, orientation % ORIENTATIONS] += below - below * right
                cells[int(row) + 1, column + 1, orientation % ORIENTATIONS] += below * right
    return cells[1:-1, 1:-1] / np.float32(CELL * CELL)
