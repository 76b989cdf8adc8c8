//! A property-based verification suite for solvers of Muon on the spectral sphere.
