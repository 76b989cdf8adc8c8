//! A certified direct solver for Muon on the spectral sphere, built on nalgebra.
