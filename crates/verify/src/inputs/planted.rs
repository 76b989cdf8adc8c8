//! Problems that are built backwards from their answer.
//!
//! Choose `Z` and a subgradient `Φ` of the nuclear norm there, choose normals that `Φ` is
//! orthogonal to, choose Λ, and set `G = Z − UΛVᵀ`. Then `Φ` is feasible and its objective equals
//! the dual at Λ, so both are optimal.

use spectral_sphere::{Matrix, Result, Sphere};

use super::{Planted, Planting, Random, Recipe};
use crate::algebra::{add, dot, normalised, symmetric_part, times};

impl Recipe {
    /// The weights, the gradient and the answer.
    pub(super) fn plant(&self, planting: Planting, random: &mut Random<'_>) -> Result<(Matrix, Matrix, Planted)> {
        let algebra = random.algebra;
        let (long, short) = (self.shape.0.max(self.shape.1).max(2), self.shape.0.min(self.shape.1).max(2));
        let (p, r) = (random.frame(long, short)?, random.frame(short, short)?);
        let mut values: Vec<f64> = (0..short).map(|i| self.nearness().powf(i as f64 / (short - 1) as f64)).collect();
        let mut signs = vec![1.0; short];
        match planting {
            Planting::Smooth => {}
            Planting::Jump => (values[short - 1], signs[short - 1]) = (0.0, random.between(0.1, 0.9)),
            Planting::Polar => {
                let rank = if random.below(2) == 0 { short } else { 1 + random.below(short) };
                values[rank..].fill(0.0);
                signs[rank..].fill(0.0);
            }
        }
        let (z, direction) = (algebra.compose(&p, &values, &r), algebra.compose(&p, &signs, &r));

        let (weights, normal, multiplier) = if planting == Planting::Polar {
            (z.clone(), Matrix::zeros(long, short), None)
        } else if self.sphere == Sphere::Frobenius {
            let (any, along) = (random.gaussian(long, short), normalised(&direction)?);
            let normal = normalised(&add(&any, -dot(&any, &along), &along))?;
            let multiplier = random.between(-3.0, 3.0);
            (times(random.between(0.1, 10.0), &normal), times(multiplier, &normal), Some(multiplier))
        } else {
            // A tie needs an isometric Φ, and a skew matrix of odd size leaves one vector over.
            let count = if planting == Planting::Jump { 1 } else { self.multiplicity.clamp(1, short) };
            let count = if count == long { count - count % 2 } else { count };
            let right = random.frame(short, count)?;
            let left = tangent_partners(&algebra.frame(&algebra.product(&direction, &right))?, random)?;
            let multiplier = times(2.0, &symmetric_part(&random.gaussian(count, count)));
            let scalar = (count == 1).then(|| multiplier[(0, 0)]);
            (self.weights(&left, &right, random)?, algebra.expand(&left, &multiplier, &right), scalar)
        };
        let orient = |matrix: Matrix| if self.shape.0 < self.shape.1 { matrix.into_transposed() } else { matrix };
        Ok((orient(weights), orient(add(&z, -1.0, &normal)), Planted { direction: orient(direction), multiplier }))
    }
}

/// Orthonormal `U = YK + N(I − KᵀK)^½` for `Y = ΦV`, with `K` skew and `N ⊥ Y`, so that `UᵀΦV` is
/// skew. `K` is made of 2×2 blocks and is not 0, which exposes a solver that forces `UᵀΦV = 0`.
fn tangent_partners(image: &Matrix, random: &mut Random<'_>) -> Result<Matrix> {
    let (length, count) = image.shape();
    let width = length.min(2 * count);
    let noise = random.gaussian(length, width);
    let frame =
        random.algebra.frame(&Matrix::from_fn(length, width, |i, j| if j < count { image } else { &noise }[(i, j)]))?;

    let mut coordinates = Matrix::zeros(width, count);
    let mut spare = count;
    if count % 2 == 1 {
        coordinates[(spare, count - 1)] = 1.0;
        spare += 1;
    }
    for first in (0..count - 1).step_by(2) {
        let mut skew = 1.0;
        if spare + 2 <= width {
            skew = random.between(0.2, 1.0);
            let rest = (1.0 - skew * skew).sqrt();
            (coordinates[(spare, first)], coordinates[(spare + 1, first + 1)]) = (rest, rest);
            spare += 2;
        }
        (coordinates[(first + 1, first)], coordinates[(first, first + 1)]) = (skew, -skew);
    }
    Ok(random.algebra.product(&frame, &coordinates))
}
