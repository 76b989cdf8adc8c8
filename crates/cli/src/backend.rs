//! The choice between the two implementations.

use spectral_sphere::momentum::Dynamics;
use spectral_sphere::{Solver, words};
use spectral_sphere_faer::Faer;
use spectral_sphere_nalgebra::Nalgebra;

words! {
    /// A linear algebra library, with the solver that is built on it.
    #[derive(Default)]
    Backend("backend") {
        /// One factorisation for each solve.
        #[default]
        Faer = "faer",
        /// One polar factor for each trial multiplier.
        Nalgebra = "nalgebra",
    }
}

impl Backend {
    pub fn solver(self) -> &'static dyn Solver {
        match self {
            Self::Faer => &Faer,
            Self::Nalgebra => &Nalgebra,
        }
    }

    pub fn dynamics(self) -> &'static dyn Dynamics {
        match self {
            Self::Faer => &Faer,
            Self::Nalgebra => &Nalgebra,
        }
    }
}
