//! The sphere command: solve, check and verify Muon on the spectral sphere.
fn main() {}
