//! Verdicts on other implementations of Muon on the spectral sphere.
