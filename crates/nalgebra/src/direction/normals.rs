//! The space that a direction must be orthogonal to.
//!
//! Its elements have `k×k` coordinates: symmetric or diagonal as the tie rule says, and `1×1` for
//! a single normal. The map from coordinates to matrices keeps inner products.

use spectral_sphere::{Constraint, Threads, TieRule};

use crate::linalg::{Dense, add_product, import, inner, plain, product, symmetric_part, transposed};

/// The normals `UΛVᵀ`.
pub(super) struct Pairs {
    pub(super) left: Dense,
    pub(super) right: Dense,
    pub(super) rule: TieRule,
    pub(super) threads: Threads,
}

impl Pairs {
    pub(super) fn count(&self) -> usize {
        self.left.ncols()
    }

    /// The part of a `k×k` matrix that the rule constrains.
    pub(super) fn restrict(&self, block: &Dense) -> Dense {
        match self.rule {
            TieRule::Symmetric => symmetric_part(block),
            TieRule::Diagonal => Dense::from_diagonal(&block.diagonal()),
        }
    }

    /// The coordinates of the normal part of `matrix`.
    pub(super) fn component(&self, matrix: &Dense) -> Dense {
        let image = product(plain(matrix), plain(&self.right), self.threads);
        self.restrict(&product(transposed(&self.left), plain(&image), self.threads))
    }

    /// `matrix += UΛVᵀ`.
    pub(super) fn add(&self, matrix: &mut Dense, coordinates: &Dense) {
        let scaled = product(plain(&self.left), plain(coordinates), self.threads);
        add_product(matrix, plain(&scaled), transposed(&self.right), self.threads);
    }
}

pub(super) enum Normals {
    /// The multiples of one `Θ`, with `‖Θ‖_F = 1`.
    One(Dense),
    Pairs(Pairs),
}

impl Normals {
    pub(super) fn new(constraint: Constraint<'_>, threads: Threads) -> Self {
        match constraint {
            Constraint::Normal(normal) => Self::One(import(normal)),
            Constraint::Pairs(top, rule) => {
                Self::Pairs(Pairs { left: import(top.left.view()), right: import(top.right.view()), rule, threads })
            }
        }
    }

    /// The coordinates of the normal part of `matrix`.
    pub(super) fn component(&self, matrix: &Dense) -> Dense {
        match self {
            Self::One(normal) => Dense::from_element(1, 1, inner(normal, matrix)),
            Self::Pairs(pairs) => pairs.component(matrix),
        }
    }

    /// Adds the normal with these coordinates to `matrix`.
    pub(super) fn add(&self, matrix: &mut Dense, coordinates: &Dense) {
        match self {
            Self::One(normal) => matrix.zip_apply(normal, |entry, theta| *entry += coordinates[0] * theta),
            Self::Pairs(pairs) => pairs.add(matrix, coordinates),
        }
    }

    /// Removes the normal part of `matrix`, and returns its coordinates.
    pub(super) fn project(&self, matrix: &mut Dense) -> Dense {
        let component = self.component(matrix);
        self.add(matrix, &-&component);
        component
    }
}
