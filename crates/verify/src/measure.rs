//! The unit of every check: a residual beside its allowance.

use std::fmt;

use serde::Serialize;

/// A quantity that should be small, and how large it may be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measure {
    /// What was measured, such as `tangent error`.
    pub quantity: &'static str,
    /// The residual. A negative one is as good as 0.
    pub value: f64,
    /// Its bound, from the [`tolerance`](crate::tolerance) table.
    pub allowance: f64,
}

impl Measure {
    /// Residual ÷ allowance. It is infinite if either is NaN, so that NaN never passes.
    pub fn ratio(&self) -> f64 {
        match self.value / self.allowance {
            _ if self.value <= 0.0 && self.allowance >= 0.0 => 0.0,
            ratio if ratio >= 0.0 => ratio,
            _ => f64::INFINITY,
        }
    }

    /// Whether the residual is within its allowance.
    pub fn passes(&self) -> bool {
        self.ratio() <= 1.0
    }

    /// The one with the larger ratio; `self` if they are equal.
    pub(crate) fn worse(self, other: Self) -> Self {
        if other.ratio() > self.ratio() { other } else { self }
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} is {:.3e}, and its allowance is {:.3e}", self.quantity, self.value, self.allowance)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(value: f64, allowance: f64) -> bool {
        Measure { quantity: "test", value, allowance }.passes()
    }

    #[test]
    fn a_residual_passes_up_to_its_allowance() {
        assert!(passes(1.0, 1.0) && passes(0.0, 0.0) && passes(-1.0, 0.0));
        assert!(!passes(1f64.next_up(), 1.0) && !passes(1e-300, 0.0));
    }

    #[test]
    fn nan_never_passes() {
        assert!(!passes(f64::NAN, 1.0) && !passes(0.0, f64::NAN) && !passes(f64::INFINITY, f64::INFINITY));
    }
}
