//! The linear algebra under the routes. Nothing here knows about the sphere.

mod dense;
mod packed;
mod reduction;
mod resolvents;
mod svd;
mod tridiagonal;

pub(crate) use dense::*;
pub(crate) use packed::{Packed, Vector};
pub(crate) use reduction::Reduction;
pub(crate) use resolvents::Resolvents;
pub(crate) use svd::{Depth, Svd, orthonormalise, project_out};
pub(crate) use tridiagonal::Tridiagonal;
