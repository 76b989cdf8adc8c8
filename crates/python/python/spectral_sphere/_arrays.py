"""From NumPy, PyTorch and JAX arrays to the contiguous matrices that the native code borrows."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native

Matrix: TypeAlias = NDArray[np.float64]
Stored: TypeAlias = NDArray[np.float64 | np.float32 | np.uint16]
"""What the native code reads; uint16 stands for the bits of bfloat16."""

_FLOAT64 = np.dtype(np.float64)
_FLOAT32 = np.dtype(np.float32)


def as_matrix(value: ArrayLike, name: str = "matrix") -> Matrix:
    """Return `value` as a 2-D float64 NumPy array, without a copy if it is a contiguous one already.

    Raises:
        ValueError: If it is not a matrix of real numbers. The message calls it `name`.
    """
    matrix = convert(value, name)[0]
    return _native.widen(matrix) if matrix.dtype == np.uint16 else matrix.astype(_FLOAT64, copy=False)


def convert(value: Any, name: str) -> tuple[Stored, str]:
    """Return the matrix, and the name of its stored type if that is a two-byte one."""
    array, stored = (value, "") if type(value) is np.ndarray else _to_numpy(value, name)
    dtype = array.dtype
    if not stored and dtype is not _FLOAT64 and dtype is not _FLOAT32:
        if not np.can_cast(dtype, _FLOAT64, "same_kind"):
            raise ValueError(f"the {name} must hold real numbers, not {dtype}")
        stored = dtype.name if dtype.itemsize == 2 else ""
        array = array.view(np.uint16) if stored == "bfloat16" else array.astype(_FLOAT64)
    if array.ndim != 2:
        hint = "; flatten a convolution with .reshape(len(x), -1)" if array.ndim > 2 else ""
        raise ValueError(f"the {name} must be 2-D, not of shape {array.shape}{hint}")
    flags = array.flags
    return array if flags.forc and flags.aligned else array.copy("K"), stored


def _to_numpy(value: Any, name: str) -> tuple[NDArray[Any], str]:
    # A tensor can exist only if its owner has imported torch.
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        value = value.detach().to_dense()
        if value.dtype == torch.bfloat16:
            return value.view(torch.uint16).numpy(force=True), "bfloat16"
        if value.is_floating_point() and value.itemsize == 1:
            value = value.float()
        return value.numpy(force=True), ""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"the {name} cannot have masked entries")
    return np.asarray(value), ""
