"""From NumPy, PyTorch and JAX arrays to the contiguous float64 matrices that the native code borrows."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Matrix: TypeAlias = NDArray[np.float64]

_FLOAT64 = np.dtype(np.float64)


def as_matrix(value: ArrayLike, name: str = "matrix") -> Matrix:
    """Return `value` as a 2-D float64 NumPy array, without a copy if it is a contiguous one already.

    Raises:
        ValueError: If it is not a matrix of real numbers. The message calls it `name`.
    """
    return convert(value, name)[0]


def convert(value: Any, name: str) -> tuple[Matrix, str]:
    """Return the matrix, and the name of its stored type if that is a two-byte float."""
    stored = ""
    if type(value) is not np.ndarray:
        value, stored = _to_numpy(value, name)
    dtype = value.dtype
    if dtype is not _FLOAT64:
        if not np.can_cast(dtype, _FLOAT64, "same_kind"):
            raise ValueError(f"the {name} must hold real numbers, not {dtype}")
        if dtype.itemsize == 2:
            stored = dtype.name
    if value.ndim != 2:
        hint = "; flatten a convolution with .reshape(len(x), -1)" if value.ndim > 2 else ""
        raise ValueError(f"the {name} must be 2-D, not of shape {value.shape}{hint}")
    flags = value.flags
    if dtype is not _FLOAT64 or not (flags.forc and flags.aligned):
        value = value.astype(_FLOAT64)
    return value, stored


def _to_numpy(value: Any, name: str) -> tuple[NDArray[Any], str]:
    # A tensor can exist only if its owner has imported torch.
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        value = value.detach().to_dense()
        if value.dtype == torch.bfloat16:
            # The upper half of a float32. PyTorch's own conversion wakes threads that then compete with the solver's.
            bits = value.view(torch.uint16).numpy(force=True)
            return np.left_shift(bits, 16, dtype=np.uint32).view(np.float32), "bfloat16"
        if value.is_floating_point() and value.itemsize == 1:
            value = value.float()
        return value.numpy(force=True), ""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"the {name} cannot have masked entries")
    return np.asarray(value), ""
