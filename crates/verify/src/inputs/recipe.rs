//! A problem described by its kind, and the way from there to matrices.

use std::fmt;

use spectral_sphere::{Accuracy, Matrix, Options, Oracle, Result, Sphere, Ties, tolerance};

use super::{Alignment, Basis, Gap, Planting, Problem, Random, Scale, Spectrum, Tie};

/// One entry from each list of the catalogue, with a shape and a seed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    /// `(rows, columns)`, each at least 1. A planted answer needs 2 of each, and takes them.
    pub shape: (usize, usize),
    /// The number of tied values, cut to what the shape allows.
    pub multiplicity: usize,
    /// How closely they agree.
    pub tie: Tie,
    /// What lies below them.
    pub gap: Gap,
    /// The singular vectors of the weights.
    pub basis: Basis,
    /// The kind of gradient.
    pub spectrum: Spectrum,
    /// How it lies to the top vectors.
    pub alignment: Alignment,
    /// The construction of a known answer, if any.
    pub planting: Option<Planting>,
    /// The number of digits in "nearly", from 1 to 16.
    pub level: u8,
    /// The scales of the weights and of the gradient.
    pub scales: (Scale, Scale),
    /// The accuracy to ask for.
    pub accuracy: Accuracy,
    /// The sphere.
    pub sphere: Sphere,
    /// The seed of everything left open.
    pub seed: u64,
}

impl Recipe {
    /// The problem that this recipe describes.
    pub fn build(&self, oracle: &dyn Oracle) -> Result<Problem> {
        let random = &mut Random::new(oracle, self.seed);
        let draws = [(); 3].map(|()| random.between(0.0, 1.0));
        let (weights, gradient, planted) = match self.planting {
            Some(planting) => {
                let (weights, gradient, planted) = self.plant(planting, random)?;
                (weights, gradient, Some(planted))
            }
            None => {
                let gradient = self.gradient(random)?;
                let (left, right) = self.top_vectors(&gradient, random)?;
                let weights = self.weights(&left, &right, random)?;
                let gradient = self.align(gradient, &weights, (&left, &right), random)?;
                (rescaled(weights, self.scales.0), rescaled(gradient, self.scales.1), None)
            }
        };
        let spread = if self.tie == Tie::Stored { tolerance::BF16_SPREAD } else { 0.0 };
        let ties = Ties { spread, ..Ties::default() };
        let options = Options { accuracy: self.accuracy, sphere: self.sphere, ties, ..Options::default() };
        Ok(Problem { weights, gradient, options, draws, planted })
    }

    /// `10^-level`.
    pub(super) fn nearness(&self) -> f64 {
        10f64.powi(-i32::from(self.level))
    }
}

fn rescaled(matrix: Matrix, scale: Scale) -> Matrix {
    let (largest, size) = (matrix.view().max_abs(), scale.value());
    if scale == Scale::Unit || largest == 0.0 { matrix } else { matrix.view().map(|entry| entry / largest * size) }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape: (rows, columns), multiplicity, tie, gap, basis, level, accuracy, sphere, .. } = self;
        write!(f, "{rows}×{columns}, multiplicity {multiplicity}, tie {tie}, gap {gap}, basis {basis}, ")?;
        match self.planting {
            Some(planting) => write!(f, "planted {planting}")?,
            None => write!(f, "spectrum {}, alignment {}", self.spectrum, self.alignment)?,
        }
        write!(f, ", level {level}, scales {} and {}, {accuracy}, {sphere}", self.scales.0, self.scales.1)
    }
}
