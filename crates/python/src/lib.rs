//! Python bindings for spectral-sphere.
