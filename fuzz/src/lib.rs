//! What the fuzz targets do with their bytes. `cargo test` replays `seeds/` through the same code.
//!
//! Each target panics on a finding, and returns whether the input got as far as being judged.

mod dynamics;
mod files;
mod judge;
mod problems;

pub use dynamics::momentum;
pub use files::readers;
pub use problems::{solve, tied};
