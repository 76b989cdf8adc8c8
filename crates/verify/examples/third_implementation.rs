//! Runs the whole suite on a solver of your own.
//!
//! `cargo run --release -p spectral-sphere-verify --example third_implementation`
//!
//! This one finds its top vectors and polar factors by a plain SVD, and still borrows the third
//! kernel from a backend. The body of `main` is all that a `#[test]` in your crate needs.

use spectral_sphere::{
    Answer, Constraint, Matrix, Options, Oracle, Result, Solver, Tall, Threads, TopSpace, tolerance,
};
use spectral_sphere_faer::{Faer, FaerOracle};
use spectral_sphere_nalgebra::{Nalgebra, NalgebraOracle};
use spectral_sphere_verify::{Subject, Suite};

fn main() {
    let report = Suite::default().run(Subject::new(&Mine, &NalgebraOracle).with_peer(&Nalgebra));
    println!("{report}");
    assert!(report.passed());
}

struct Mine;

impl Solver for Mine {
    fn name(&self) -> &str {
        "mine"
    }

    fn top_kernel(&self, weights: &Tall<'_>, options: &Options, _start: Option<&TopSpace>) -> Result<TopSpace> {
        let svd = FaerOracle::new(options.threads).svd(weights.view())?;
        let count = options.ties.multiplicity(&svd.values);
        let separation = svd.values[count - 1] - svd.values.get(count).unwrap_or(&0.0);
        let (left, right) = (first_columns(&svd.left, count), first_columns(&svd.right, count));
        Ok(TopSpace { norm: svd.values[0], left, right, condition: svd.values[0] / separation })
    }

    fn msign_kernel(&self, matrix: &Tall<'_>, threads: Threads) -> Result<Matrix> {
        let (oracle, shape) = (FaerOracle::new(threads), matrix.view().shape());
        let svd = oracle.svd(matrix.view())?;
        let kept = |j: usize| f64::from(svd.values[j] > tolerance::rank(shape) * svd.values[0]);
        let left = Matrix::from_fn(shape.0, shape.1, |i, j| svd.left[(i, j)] * kept(j));
        Ok(oracle.product(left.view(), svd.right.view().transposed()))
    }

    fn direction_kernel(&self, gradient: &Tall<'_>, constraint: Constraint<'_>, options: &Options) -> Result<Answer> {
        Faer.direction_kernel(gradient, constraint, options)
    }
}

fn first_columns(matrix: &Matrix, count: usize) -> Matrix {
    Matrix::from_fn(matrix.rows(), count, |i, j| matrix[(i, j)])
}
