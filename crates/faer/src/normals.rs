//! The space of normals `UΛVᵀ` or `λΘ`, with Λ always held as a `k×k` matrix.

use faer::{Mat, MatRef, Par};
use spectral_sphere::{Constraint, Matrix, Multiplier, TieRule, View};

use crate::linalg::{add_product, borrow, borrow_mut, export, product};
use crate::top::spectral_norm;

/// A tenth of the tangent error that `exact` allows. Up to here the Frobenius norm is a good enough bound.
const NEGLIGIBLE: f64 = 1e-13;

/// Singular pairs with their tie rule.
#[derive(Clone, Copy)]
pub(crate) struct Pairs<'a> {
    pub(crate) left: MatRef<'a, f64>,
    pub(crate) right: MatRef<'a, f64>,
    pub(crate) rule: TieRule,
}

impl Pairs<'_> {
    pub(crate) fn count(&self) -> usize {
        self.left.ncols()
    }

    /// The part of a `k×k` block that the rule constrains.
    pub(crate) fn constrained(&self, block: Mat<f64>) -> Mat<f64> {
        Mat::from_fn(block.nrows(), block.ncols(), |i, j| match self.rule {
            TieRule::Diagonal if i != j => 0.0,
            _ => (block[(i, j)] + block[(j, i)]) / 2.0,
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Normals<'a> {
    Pairs(Pairs<'a>),
    Dense(View<'a>),
}

impl<'a> Normals<'a> {
    pub(crate) fn new(constraint: Constraint<'a>) -> Self {
        match constraint {
            Constraint::Pairs(top, rule) => {
                Self::Pairs(Pairs { left: borrow(top.left.view()), right: borrow(top.right.view()), rule })
            }
            Constraint::Normal(normal) => Self::Dense(normal),
        }
    }

    /// The Λ of the normal that is nearest to `matrix`.
    pub(crate) fn component(&self, matrix: View<'_>, par: Par) -> Mat<f64> {
        match self {
            Self::Pairs(pairs) => {
                let image = product(borrow(matrix), pairs.right, par);
                pairs.constrained(product(pairs.left.transpose(), image.as_ref(), par))
            }
            Self::Dense(normal) => scalar(normal.dot(matrix)),
        }
    }

    /// Adds `scale` times the normal with this Λ.
    pub(crate) fn add(&self, matrix: &mut Matrix, scale: f64, multiplier: &Mat<f64>, par: Par) {
        match self {
            Self::Pairs(pairs) => {
                let factor = product(pairs.right, multiplier.as_ref(), par);
                add_product(borrow_mut(matrix), scale, pairs.left, factor.transpose(), par);
            }
            Self::Dense(normal) => {
                let lambda = scale * multiplier[(0, 0)];
                *matrix = matrix.view().zip_with(*normal, |entry, normal| entry + lambda * normal);
            }
        }
    }

    /// `G + UΛVᵀ`.
    pub(crate) fn shifted(&self, gradient: View<'_>, multiplier: &Mat<f64>, par: Par) -> Matrix {
        let mut shifted = gradient.to_layout(gradient.layout());
        self.add(&mut shifted, 1.0, multiplier, par);
        shifted
    }

    /// Makes `matrix` tangent, and returns the component that it had.
    ///
    /// Every search ends with this: even a tolerable tangent error, times a large normal part of
    /// the gradient, would spoil the objective.
    pub(crate) fn remove(&self, matrix: &mut Matrix, par: Par) -> Mat<f64> {
        let component = self.component(matrix.view(), par);
        self.add(matrix, -1.0, &component, par);
        component
    }

    pub(crate) fn tangent_error(&self, direction: View<'_>, par: Par) -> f64 {
        let component = self.component(direction, par);
        let bound = component.norm_l2();
        if component.nrows() == 1 || bound <= NEGLIGIBLE { bound } else { spectral_norm(component.as_ref(), par) }
    }
}

pub(crate) fn scalar(value: f64) -> Mat<f64> {
    Mat::full(1, 1, value)
}

pub(crate) fn report(multiplier: &Mat<f64>) -> Multiplier {
    match multiplier.nrows() {
        1 => Multiplier::Scalar(multiplier[(0, 0)]),
        _ => Multiplier::Matrix(export(multiplier.as_ref())),
    }
}
