//! See [`spectral_sphere_fuzz::tied`].

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    spectral_sphere_fuzz::tied(bytes);
});
