//! The work that a solve reports. Safeguards keep an answer right even when a Newton or secant step
//! is wrong, so only these counts show such a fault.

use spectral_sphere::{Options, Sphere, Threads};
use spectral_sphere_verify::inputs::Random;

use crate::{FAER_ORACLE, backends};

const FULL: usize = 64;

/// The sphere, the multiplicity and the gradient's rank; then the factorisations plus iterations that
/// faer and nalgebra may take over five problems. Each is a fifth above the count measured.
const BUDGETS: &[(Sphere, usize, usize, [usize; 2])] = &[
    (Sphere::Frobenius, 1, FULL, [79, 82]),
    (Sphere::Frobenius, 1, 8, [127, 276]),
    (Sphere::Spectral, 1, FULL, [108, 108]),
    (Sphere::Spectral, 1, 8, [366, 134]),
    (Sphere::Spectral, 3, FULL, [12, 156]),
    (Sphere::Spectral, 3, 8, [12, 298]),
    (Sphere::Spectral, 20, FULL, [188, 240]),
    (Sphere::Spectral, 20, 8, [240, 512]),
];

#[test]
fn searches_converge_as_quickly_as_their_methods_should() {
    for &(sphere, multiplicity, rank, budgets) in BUDGETS {
        let options = Options { sphere, threads: Threads::ONE, ..Options::default() };
        for (backend, budget) in backends().into_iter().zip(budgets) {
            let steps = |seed| {
                let mut random = Random::new(&*FAER_ORACLE, seed);
                let weights = random.tied(96, FULL, multiplicity).unwrap();
                let gradient =
                    if rank < FULL { random.low_rank(96, FULL, rank) } else { random.power_law(96, FULL).unwrap() };
                let work = backend.certified(&weights, &gradient, &options).work;
                work.factorisations + work.iterations
            };
            let (name, total) = (backend.solver.name(), (0..5).map(steps).sum::<usize>());
            // Far fewer would mean that the work is not being counted.
            let expected = budget * 3 / 5..=budget;
            assert!(expected.contains(&total), "{name}, {sphere}, k = {multiplicity}, rank {rank}: {total} steps");
        }
    }
}
