//! What a caller can choose. Every default is the recommended setting.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Error, Result, Threads, tolerance, words};

words! {
    /// How closely an answer must meet its certificate. The figures are in [`tolerance`].
    #[derive(Default)]
    Accuracy("accuracy") {
        /// Residuals near rounding level.
        #[default]
        Exact = "exact",
        /// Good enough to train with, and cheaper.
        Fast = "fast",
    }
}

words! {
    /// The norm of the weights that is held fixed.
    #[derive(Default)]
    Sphere("sphere") {
        /// `‖W‖₂`, whose normals are the top singular pairs.
        #[default]
        Spectral = "spectral",
        /// `‖W‖_F`, whose normal is `W/‖W‖_F`.
        Frobenius = "frobenius",
    }
}

words! {
    /// What "tangent" means when the top singular value is tied.
    #[derive(Default)]
    TieRule("tie rule") {
        /// `sym(UᵀΦV) = 0`: independent of the basis, and holds the norm to `O(η²)`.
        #[default]
        Symmetric = "symmetric",
        /// `uᵢᵀΦvᵢ = 0` for each pair, the article's rule: holds the norm only to `O(η)`.
        Diagonal = "diagonal",
    }
}

/// When singular values count as tied, and what to do then.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ties {
    /// The tangent space at a tie. Default: symmetric.
    pub rule: TieRule,
    /// Values within this fraction of the largest are tied with it. Default: [`tolerance::TIE`].
    pub tolerance: f64,
    /// If *all* values are within this fraction of the largest, all are tied. It allows for
    /// orthogonal weights stored in a short float type ([`tolerance::F16_SPREAD`],
    /// [`tolerance::BF16_SPREAD`]). Default: 0.
    pub spread: f64,
}

impl Default for Ties {
    fn default() -> Self {
        Self { rule: TieRule::default(), tolerance: tolerance::TIE, spread: 0.0 }
    }
}

impl Ties {
    /// The tolerance in force. Exact ties come out of a factorisation a few roundings apart, so
    /// it is never below [`tolerance::TIE_FLOOR`].
    pub fn width(&self) -> f64 {
        self.tolerance.max(tolerance::TIE_FLOOR)
    }

    /// How many of these singular values, largest first, are tied with the largest.
    pub fn multiplicity(&self, values: &[f64]) -> usize {
        let within = |fraction: f64| values.iter().take_while(|&&value| value >= (1.0 - fraction) * values[0]).count();
        if within(self.spread) == values.len() { values.len() } else { within(self.width()) }
    }
}

words! {
    /// The two updates of λ in the sphere article.
    #[derive(Default)]
    Update("update") {
        /// The update of the article's code, `λ ← λ − h·tr(Q)/m` with `Q = (ZᵀZ)^½`.
        #[default]
        InverseFree = "inverse-free",
        /// Its first update, `λ ← −tr(ΘᵀGQ⁻¹)/tr(ΘᵀΘQ⁻¹)`.
        Inverse = "inverse",
    }
}

/// The settings of the published iteration.
///
/// It stops once the tangent error is within a tenth of its tolerance. At a tie it has one λ for
/// each pair, so it always follows [`TieRule::Diagonal`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Published {
    /// Which update to run. Default: inverse-free.
    pub update: Update,
    /// The most polar factors to compute. Default: 100; the article's example runs 10.
    pub iterations: usize,
    /// Heavy-ball β: each change of λ also repeats β times the previous change. Default: 0.
    pub momentum: f64,
    /// The first value of every λ. Default: the article's, `−⟨G, Θ⟩`.
    pub start: Option<f64>,
}

impl Default for Published {
    fn default() -> Self {
        Self { update: Update::default(), iterations: 100, momentum: 0.0, start: None }
    }
}

/// How the multiplier is found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// The backend's own method, which checks its result and falls back if it must.
    #[default]
    Certified,
    /// The article's fixed-point iteration, which diverges on most real gradients.
    Published(Published),
}

/// The settings of a solve.
///
/// ```
/// use spectral_sphere::{Accuracy, Options, Threads};
///
/// let options = Options { accuracy: Accuracy::Fast, threads: Threads::ONE, ..Options::default() };
/// options.check()?;
/// # Ok::<(), spectral_sphere::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// Default: exact.
    pub accuracy: Accuracy,
    /// Default: spectral.
    pub sphere: Sphere,
    /// See [`Ties`] for the defaults.
    pub ties: Ties,
    /// Default: certified.
    pub method: Method,
    /// Default: one for each core. It belongs to the machine, so it is not saved.
    #[serde(skip)]
    pub threads: Threads,
}

impl Options {
    /// The most iterations that [`Published`] may ask for; its history is kept in memory.
    pub const MAX_ITERATIONS: usize = 1_000_000;

    /// Fails if a setting is outside its domain.
    pub fn check(&self) -> Result<()> {
        // The left vectors are `Wv/σ`, which needs every tied σ to be comparable with the largest.
        for (name, value) in [("tie tolerance", self.ties.tolerance), ("tie spread", self.ties.spread)] {
            require((0.0..=0.5).contains(&value), name, "between 0 and 0.5", value)?;
        }
        if let Method::Published(Published { iterations, momentum, start, .. }) = self.method {
            if !(1..=Self::MAX_ITERATIONS).contains(&iterations) {
                let reason = format!("must be between 1 and {}, not {iterations}", Self::MAX_ITERATIONS);
                return Err(Error::invalid("iteration count", reason));
            }
            check_momentum(momentum)?;
            let start = start.unwrap_or(0.0);
            require(start.is_finite(), "starting multiplier", "finite", start)?;
        }
        Ok(())
    }

    /// The tie rule in force: the published iteration knows only the diagonal one.
    pub fn tie_rule(&self) -> TieRule {
        match self.method {
            Method::Certified => self.ties.rule,
            Method::Published(_) => TieRule::Diagonal,
        }
    }
}

pub(crate) fn check_momentum(beta: f64) -> Result<()> {
    require((0.0..1.0).contains(&beta), "momentum", "at least 0 and below 1", beta)
}

/// The norm that a step gives the new weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Radius {
    /// This norm. The default is 1.
    Fixed(f64),
    /// The norm that the weights had.
    Keep,
    /// `√(rows/columns)`, the spectral condition of the maximal update parametrisation.
    Mup,
}

impl Radius {
    /// Below this, subnormal entries lose the digits that hold the norm to 1e-12.
    pub(crate) const SMALLEST: f64 = 1e-305;

    /// The radius for weights of this shape and norm.
    pub fn resolve(self, (rows, columns): (usize, usize), norm: f64) -> f64 {
        match self {
            Self::Fixed(radius) => radius,
            Self::Keep => norm,
            Self::Mup => (rows as f64 / columns as f64).sqrt(),
        }
    }

    /// Fails if a fixed radius is not a positive, finite number.
    pub fn check(self) -> Result<()> {
        let Self::Fixed(radius) = self else { return Ok(()) };
        require((Self::SMALLEST..f64::INFINITY).contains(&radius), "radius", "finite and at least 1e-305", radius)
    }
}

impl Default for Radius {
    fn default() -> Self {
        Self::Fixed(1.0)
    }
}

impl fmt::Display for Radius {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(radius) => radius.fmt(f),
            Self::Keep => f.pad("keep"),
            Self::Mup => f.pad("mup"),
        }
    }
}

impl FromStr for Radius {
    type Err = Error;

    fn from_str(word: &str) -> Result<Self> {
        let unknown = |_| Error::invalid("radius", format!("{word:?} is not a number, keep or mup"));
        let radius = match word {
            "keep" => Self::Keep,
            "mup" => Self::Mup,
            number => Self::Fixed(number.parse().map_err(unknown)?),
        };
        radius.check().map(|()| radius)
    }
}
