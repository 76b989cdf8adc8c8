//! The cross-backend tests, as one binary so that the backends are linked once.

mod errors;
mod faults;
mod faulty;
mod findings;
mod known_answers;
mod momentum;
mod optimizer;
mod properties;
mod published;
mod runner;
mod work;

use std::sync::LazyLock;

use spectral_sphere::momentum::Dynamics;
use spectral_sphere::{Accuracy, Matrix, Options, Oracle, Solution, Solver, Threads};
use spectral_sphere_faer::{Faer, FaerOracle};
use spectral_sphere_nalgebra::{Nalgebra, NalgebraOracle};
use spectral_sphere_verify::{Subject, certify};

static FAER_ORACLE: LazyLock<FaerOracle> = LazyLock::new(|| FaerOracle::new(Threads::ONE));

/// A backend, with the other one's oracle.
#[derive(Clone, Copy)]
struct Backend {
    solver: &'static dyn Solver,
    dynamics: &'static dyn Dynamics,
    oracle: &'static dyn Oracle,
    subject: Subject<'static>,
}

fn backends() -> [Backend; 2] {
    fn backend(
        own: &'static (impl Solver + Dynamics),
        other: &'static (impl Solver + Dynamics),
        oracle: &'static dyn Oracle,
    ) -> Backend {
        Backend {
            solver: own,
            dynamics: own,
            oracle,
            subject: Subject::new(own, oracle).with_dynamics(own).with_peer(other),
        }
    }
    [backend(&Faer, &Nalgebra, &NalgebraOracle), backend(&Nalgebra, &Faer, &*FAER_ORACLE)]
}

/// Both backends at both accuracies.
fn settings() -> impl Iterator<Item = (Backend, Options)> {
    let options = |&accuracy: &Accuracy| Options { accuracy, ..Options::default() };
    backends()
        .into_iter()
        .flat_map(move |backend| Accuracy::ALL.iter().map(move |accuracy| (backend, options(accuracy))))
}

impl Backend {
    /// Solves, and asserts the status and the independent certificate.
    fn certified(self, weights: &Matrix, gradient: &Matrix, options: &Options) -> Solution {
        let solution = self.solver.solve(weights.view(), gradient.view(), options).unwrap();
        let certificate = certify(self.oracle, weights.view(), gradient.view(), options, &solution).unwrap();
        assert!(certificate.passes(), "{} at {}: {certificate}", self.solver.name(), options.accuracy);
        assert!(
            solution.status.is_certified(),
            "{} at {}: {:?}",
            self.solver.name(),
            options.accuracy,
            solution.residuals
        );
        solution
    }
}

fn matrix<const N: usize>(rows: &[[f64; N]]) -> Matrix {
    Matrix::from_rows(rows).unwrap()
}

/// `‖A − B‖_F`.
fn distance(a: &Matrix, b: &Matrix) -> f64 {
    a.view().zip_with(b.view(), |a, b| a - b).view().frobenius_norm()
}
