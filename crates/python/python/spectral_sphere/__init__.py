"""Certified Muon on the spectral sphere, and verdicts on other implementations.

>>> import spectral_sphere
>>> solution = spectral_sphere.solve([[1, 0], [0, 0.5]], [[0, 1], [1, 2]])
>>> solution.status, round(solution.multiplier, 6)
('optimal', 0.5)

The PyTorch optimizer is `spectral_sphere.torch.SphereMuon`.
"""

from ._arrays import as_matrix
from ._audit import CaseResult, Conventions, Fault, Report, Scaling, audit_optimizer, audit_solver
from ._check import Check, Figures, check
from ._momentum import Mode, MomentumAnalysis, momentum
from ._native import VERSION
from ._solve import Iterate, Solution, SolverOptions, Step, Work, msign, solve, step

__version__ = VERSION

__all__ = [
    "CaseResult",
    "Check",
    "Conventions",
    "Fault",
    "Figures",
    "Iterate",
    "Mode",
    "MomentumAnalysis",
    "Report",
    "Scaling",
    "Solution",
    "SolverOptions",
    "Step",
    "Work",
    "as_matrix",
    "audit_optimizer",
    "audit_solver",
    "check",
    "momentum",
    "msign",
    "solve",
    "step",
]
