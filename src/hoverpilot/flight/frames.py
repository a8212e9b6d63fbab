"""Rotations. Quaternions are (w, x, y, z), Hamilton, from body (forward-right-down) to north-east-down."""

import itertools

import numpy as np
from numpy.typing import NDArray

Batch = NDArray[np.floating]

# Each entry of a rotation matrix is a sum of products of two quaternion parts. As a table, the
# whole batch is one matrix product.
_ENTRIES = (
    "+ww +xx -yy -zz", "+xy +xy -wz -wz", "+xz +xz +wy +wy",
    "+xy +xy +wz +wz", "+ww -xx +yy -zz", "+yz +yz -wx -wx",
    "+xz +xz -wy -wy", "+yz +yz +wx +wx", "+ww -xx -yy +zz",
)  # fmt: skip
_PAIRS = list(itertools.combinations_with_replacement("wxyz", 2))
_ZYX = np.eye(3)[::-1, None]
_FIRST = np.array(["wxyz".index(a) for a, _ in _PAIRS])
_SECOND = np.array(["wxyz".index(b) for _, b in _PAIRS])
_SIGNS = np.array([[e.count(f"+{a}{b}") - e.count(f"-{a}{b}") for e in _ENTRIES] for a, b in _PAIRS], float)


def rotation_matrix(quaternion: Batch) -> Batch:
    """(n, 4) to (n, 3, 3); the columns are the body's axes in the world."""
    parts = quaternion.T
    return _SIGNS.T.dot(parts.take(_FIRST, 0) * parts.take(_SECOND, 0)).T.reshape(-1, 3, 3)


def to_body(rotation: Batch, world: Batch) -> Batch:
    """(n, 3) vectors in the body's axes."""
    return np.einsum("jin,in->jn", rotation.T, world.T).T


def multiply(a: Batch, b: Batch) -> Batch:
    """The rotation `a`, then `b` about the axes that `a` leads to."""
    scalar = a[:, :1] * b[:, :1] - np.sum(a[:, 1:] * b[:, 1:], axis=1, keepdims=True)
    vector = a[:, :1] * b[:, 1:] + b[:, :1] * a[:, 1:] + np.cross(a[:, 1:], b[:, 1:])
    return np.hstack([scalar, vector])


def turn_between(start: Batch, end: Batch) -> Batch:
    """The rotation vector from one attitude to another that is near it."""
    between = multiply(start * (1, -1, -1, -1), end)
    return np.copysign(2, between[:, :1]) * between[:, 1:]


def from_euler_angles(yaw_pitch_roll: Batch) -> Batch:
    """(n, 3) in radians."""
    yaw, pitch, roll = (from_rotation_vector(turn) for turn in yaw_pitch_roll.T[:, :, None] * _ZYX)
    return multiply(multiply(yaw, pitch), roll)


def from_rotation_vector(vector: Batch) -> Batch:
    half_angle = np.linalg.norm(vector, axis=1, keepdims=True) / 2
    return np.hstack([np.cos(half_angle), vector / 2 * np.sinc(half_angle / np.pi)])


def nose_up(heading: Batch) -> Batch:
    """A vertical aircraft whose belly faces `heading`, in radians from north."""
    cos, sin = np.cos(heading / 2), np.sin(heading / 2)
    return np.stack([cos, -sin, cos, sin], axis=1) * np.sqrt(0.5)


def euler_angles(rotation: Batch) -> tuple[Batch, Batch, Batch]:
    """Z-Y-X yaw, pitch and roll. Yaw and roll jump about in a hover, so never control from them."""
    return (
        np.arctan2(rotation[:, 1, 0], rotation[:, 0, 0]),
        np.arcsin(np.clip(-rotation[:, 2, 0], -1.0, 1.0)),
        np.arctan2(rotation[:, 2, 1], rotation[:, 2, 2]),
    )


def norm(vectors: Batch) -> Batch:
    """The length of each row."""
    return np.sqrt(np.einsum("ni,ni->n", vectors, vectors))
