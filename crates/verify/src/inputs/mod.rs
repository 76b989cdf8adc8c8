//! Inputs.

mod random;

pub use random::Random;
