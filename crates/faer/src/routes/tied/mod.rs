//! Several normals: a tie of the top singular value.

pub(crate) mod closed_form;
mod model;
mod newton;
pub(crate) mod smoothed;
