//! Peak memory of one solve. It is the only test here, because the count covers the whole process.

use peak_alloc::PeakAlloc;
use spectral_sphere::{Accuracy, Matrix, Options, Solver, Threads};
use spectral_sphere_faer::Faer;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[test]
fn a_solve_needs_at_most_six_copies_of_a_tall_matrix_and_twelve_of_a_square_one() {
    for ((rows, columns), allowed) in [((3072, 768), 6.0), ((768, 768), 12.0)] {
        let scattered =
            |salt: f64| Matrix::from_fn(rows, columns, |i, j| ((i * columns + j) as f64 * salt).sin() * 1e4 % 1.0);
        let (weights, gradient) = (scattered(1.1), scattered(1.7));
        for &accuracy in Accuracy::ALL {
            let options = Options { accuracy, threads: Threads::new(2).unwrap(), ..Options::default() };
            let solve = || Faer.solve(weights.view(), gradient.view(), &options).unwrap();
            // Each thread reserves faer's packing buffer once, on its first product.
            solve();
            HEAP.reset_peak_usage();
            let before = HEAP.current_usage();
            assert!(solve().status.is_certified());
            let copies = (HEAP.peak_usage() - before) as f64 / (rows * columns * size_of::<f64>()) as f64;
            println!("{rows}×{columns} {accuracy}: {copies:.1} copies");
            assert!(copies <= allowed);
        }
    }
}
