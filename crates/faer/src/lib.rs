//! A certified one-factorisation solver for Muon on the spectral sphere, built on faer.
