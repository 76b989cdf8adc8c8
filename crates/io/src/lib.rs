//! Tensor files for spectral-sphere: npy, npz, safetensors and text.
