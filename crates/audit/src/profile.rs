//! How much error each kind of implementation is allowed.

use spectral_sphere::{Accuracy, tolerance, words};

use crate::Figures;

words! {
    /// The accuracy that an implementation claims, from the tightest to the loosest.
    #[derive(Default)]
    Profile("profile") {
        /// What this project's solvers promise at [`Accuracy::Exact`].
        Exact = "exact",
        /// What they promise at [`Accuracy::Fast`].
        Fast = "fast",
        /// Eight Polar Express steps in `f32`.
        F32 = "f32",
        /// Eight Polar Express steps in `bf16`.
        #[default]
        Bf16 = "bf16",
        /// Five steps in `bf16`, with Polar Express's or Muon's coefficients.
        Coarse = "coarse",
    }
}

impl Profile {
    /// The largest figures that pass, for weights with this multiplicity and shorter side.
    ///
    /// The three polynomial profiles are the worst figures seen on 1,612 well-conditioned problems
    /// from 4×4 to 256×128, rounded up.
    pub fn limits(self, multiplicity: usize, shorter_side: usize) -> Figures {
        let promised = |accuracy| {
            let residuals = tolerance::residuals(accuracy, multiplicity, shorter_side);
            (residuals.tangent_error, residuals.norm_excess, residuals.gap)
        };
        let (tangent_error, norm_excess, shortfall) = match self {
            Self::Exact => promised(Accuracy::Exact),
            Self::Fast => promised(Accuracy::Fast),
            Self::F32 => (1e-3, 1e-4, 1e-3),
            Self::Bf16 => (1e-2, 1e-2, 1e-2),
            Self::Coarse => (0.05, 0.25, 0.35),
        };
        Figures { tangent_error, norm_excess, shortfall }
    }

    /// Whether the profile stands for polynomials and power iteration, which some inputs defeat.
    /// The other two are promises that hold on every input.
    pub(crate) fn is_polynomial(self) -> bool {
        !matches!(self, Self::Exact | Self::Fast)
    }

    /// How far below 1 a singular value of the direction may lie on a well-conditioned problem.
    ///
    /// The objective is flat at its optimum, so a shortfall `s` allows a distance of about `√s`.
    /// The cap is for five polynomial steps, which leave values as low as 0.68.
    pub(crate) fn spread(self) -> f64 {
        self.limits(1, 1).shortfall.sqrt().min(0.45)
    }

    /// How far apart, relative to their size, two runs on the same problem may end. Rounding alone
    /// never moves five `bf16` steps by as much as the cap.
    pub(crate) fn repeatability(self) -> f64 {
        self.spread().min(0.25)
    }
}
