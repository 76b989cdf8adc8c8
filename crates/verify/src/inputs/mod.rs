//! What the suite feeds a solver: a named catalogue, recipes over it, and the cases they build.
//!
//! Independent random entries almost never give a degenerate matrix, so the suite generates and
//! shrinks a [`Recipe`] instead. A built [`Case`] holds plain numbers and owes nothing to the
//! generator, so a saved one means the same in every later release.

mod case;
mod catalogue;
mod family;
mod gradient;
mod motion;
mod planted;
mod random;
mod recipe;
mod weights;

pub use case::{Case, Motion, Planted, Problem};
pub use catalogue::{Alignment, Basis, Gap, Planting, Scale, Spectrum, Tie};
pub(crate) use family::{Family, Size};
pub use motion::{MotionRecipe, Place, Side};
pub use random::Random;
pub use recipe::Recipe;
