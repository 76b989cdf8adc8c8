//! Quadratics and heavy-ball pairs, placed on purpose around the convergence region.

use std::fmt;

use proptest::prelude::*;
use proptest::sample::select;
use spectral_sphere::momentum::{HeavyBall, critical_beta};
use spectral_sphere::{Layout, Matrix, Oracle, Result, words};

use super::{Motion, Random};
use crate::algebra::identity;

words! {
    /// Where `(αλ, β)` lies for the first curvature. The others have `0 < αλ < 2β + 2`.
    Place("place") {
        /// Well inside the region.
        Interior = "interior",
        /// At the curve of double roots.
        Critical = "critical",
        /// At the edge `αλ = 2β + 2`.
        UpperEdge = "upper-edge",
        /// At the edge `αλ = 0`.
        LowerEdge = "lower-edge",
        /// At the edge `β = 1`.
        MomentumEdge = "momentum-edge",
        /// So far outside that a run overflows within 100 steps.
        Far = "far",
    }
}

words! {
    /// Which side of an edge or curve a pair is on.
    Side("side") {
        /// Just inside an edge, or below the curve.
        Inside = "inside",
        /// Just outside, or above.
        Outside = "outside",
        /// Exactly on it: `A` is diagonal and the numbers are dyadic, so nothing is rounded.
        On = "on",
    }
}

/// A run of heavy ball, described by its kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MotionRecipe {
    /// The number of coordinates, at least 1.
    pub dimension: usize,
    /// Where the pair lies.
    pub place: Place,
    /// On which side, at a relative distance of 0.1 to 0.001.
    pub side: Side,
    /// `α = 2^exponent`; the curvatures scale inversely.
    pub exponent: i8,
    /// The seed of everything left open.
    pub seed: u64,
}

impl MotionRecipe {
    pub(crate) fn strategy(places: &'static [Place]) -> impl Strategy<Value = Self> {
        (1..=8usize, select(places), select(Side::ALL), -20..=20i8, any::<u64>().no_shrink())
            .prop_map(|(dimension, place, side, exponent, seed)| Self { dimension, place, side, exponent, seed })
    }

    /// The run that this recipe describes.
    pub fn build(&self, oracle: &dyn Oracle) -> Result<Motion> {
        let random = &mut Random::new(oracle, self.seed);
        let offset = 10f64.powf(random.between(-3.0, -1.0))
            * match self.side {
                Side::Inside => -1.0,
                Side::Outside => 1.0,
                Side::On => 0.0,
            };
        // One case in five is plain gradient descent; the rest have β up to 15/16.
        let beta = random.below(20).saturating_sub(3).min(15) as f64 / 16.0;
        let share = random.between(0.02, 0.98);
        let (first, beta) = match self.place {
            Place::Interior => (share * (2.0 * beta + 2.0), beta),
            Place::Critical => (3.6 * share, critical_beta(3.6 * share) * (1.0 + offset)),
            Place::UpperEdge => ((2.0 * beta + 2.0) * (1.0 + offset), beta),
            Place::LowerEdge => (-offset, beta),
            Place::MomentumEdge => (3.6 * share, 1.0 + offset),
            Place::Far => (random.sign() * 10f64.powf(1.5 + 8.0 * share), 4.0 * beta),
        };
        let (size, alpha) = (self.dimension, 2f64.powi(self.exponent.into()));
        let mut curvatures = vec![first / alpha];
        curvatures.extend((1..size).map(|_| random.between(0.02, 0.98) * (2.0 * beta + 2.0) / alpha));

        let basis = if self.side == Side::On { identity(size) } else { random.frame(size, size)? };
        let parts = Matrix::from_fn(size, 1, |_, _| random.sign() * random.between(0.5, 1.5));
        Ok(Motion {
            hessian: random.algebra.compose(&basis, &curvatures, &basis),
            curvatures,
            linear: (0..size).map(|_| random.between(-1.0, 1.0) / alpha).collect(),
            start: random.algebra.product(&basis, &parts).into_data(Layout::RowMajor),
            pair: HeavyBall { alpha, beta },
        })
    }
}

impl fmt::Display for MotionRecipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { dimension, place, side, exponent, .. } = self;
        write!(f, "dimension {dimension}, place {place}, side {side}, alpha 2^{exponent}")
    }
}
