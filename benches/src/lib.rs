//! Benchmarks for spectral-sphere.
