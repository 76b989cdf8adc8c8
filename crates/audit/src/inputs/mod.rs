//! Inputs that reveal faults. Random ones hide them: on Gaussian input even plain Muon's tangent
//! error is only about `0.65/√max(rows, columns)`.

mod plant;

use std::fmt;

use spectral_sphere::{Matrix, Result, words};

pub(crate) use self::plant::Draw;
use crate::Judge;

/// A tall, a wide and a square shape. Half of the long side makes a square, which shows shards.
pub(crate) const SHAPES: [(usize, usize); 3] = [(32, 16), (16, 32), (24, 24)];

words! {
    /// What an input is built to reveal. Each differs from `Plain` in one respect.
    Family("family") {
        /// `G = Z ± uvᵀ` with `cond(Z) = 3`, and `σ₂/σ₁ = 0.5` in the weights: it needs λ, and nothing else.
        Plain = "plain",
        /// `u` and `v` mix the strongest and weakest pairs of `Z`, so projecting `G` is not enough.
        Skewed = "skewed",
        /// The singular values of `Z` are log-spaced, down to the weakest that polynomials must lift.
        Graded = "graded",
        /// `σ₂/σ₁ = 0.95`, which a short power iteration does not resolve.
        NarrowGap = "narrow-gap",
        /// Rank-one weights that map the vector of ones to exactly zero.
        BlindStart = "blind-start",
        /// `G = [[−3, 1], [1, 1]]` and `W = diag(1, 0.5)`: λ = 4 is larger than `‖G‖_F`.
        LargeMultiplier = "large-multiplier",
        /// `h` jumps over 0. `Z` is diagonal there, so even `bf16` polynomials can resolve the jump.
        Jump = "jump",
        /// `G = 0`.
        ZeroGradient = "zero-gradient",
    }
}

/// Everything that determines an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Recipe {
    pub family: Family,
    pub shape: (usize, usize),
    /// The gradient is scaled to `‖G‖_F = 10^decade`, unless this is 0.
    pub decade: i32,
    pub seed: u64,
}

impl Recipe {
    pub fn new(family: Family, shape: (usize, usize), seed: u64) -> Self {
        Self { family, shape, decade: 0, seed }
    }

    /// The recipes of an audit. The plain ones come first, since the others are compared with them.
    pub fn all(seed: u64) -> Vec<Self> {
        let [tall, wide, square] = SHAPES;
        let unscaled = [
            (Family::Plain, tall),
            (Family::Plain, wide),
            (Family::Plain, square),
            (Family::Skewed, tall),
            (Family::Skewed, wide),
            (Family::Skewed, square),
            (Family::Graded, tall),
            (Family::Graded, wide),
            (Family::NarrowGap, tall),
            (Family::NarrowGap, wide),
            (Family::NarrowGap, square),
            (Family::BlindStart, (16, 16)),
            (Family::LargeMultiplier, (2, 2)),
            (Family::Jump, (4, 4)),
            (Family::ZeroGradient, tall),
        ];
        let scaled = [(-10, tall), (-10, wide), (-5, square), (5, wide), (10, square)];
        let unscaled = unscaled.into_iter().map(|(family, shape)| Self::new(family, shape, seed));
        let scaled = scaled.into_iter().map(|(decade, shape)| Self { decade, ..Self::new(Family::Plain, shape, seed) });
        unscaled.chain(scaled).collect()
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}x{}", self.family, self.shape.0, self.shape.1)?;
        if self.decade == 0 { Ok(()) } else { write!(f, "-scale-1e{}", self.decade) }
    }
}

/// One input, with `‖W‖₂ = 1`.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Case {
    /// What it reveals and its shape, such as `narrow-gap-32x16`.
    pub name: String,
    /// `W`.
    pub weights: Matrix,
    /// `G`.
    pub gradient: Matrix,
}

impl Judge<'_> {
    /// The inputs that an audit with this seed runs, for code that cannot be called from here.
    pub fn cases(&self, seed: u64) -> Result<Vec<Case>> {
        Recipe::all(seed).into_iter().map(|recipe| self.plant(recipe)).collect()
    }
}
