//! What is benchmarked, and the one way in which a benchmark is declared.

use std::cell::LazyCell;
use std::fmt;
use std::hint::black_box;
use std::sync::LazyLock;

use criterion::{BenchmarkId, Criterion, SamplingMode};
use spectral_sphere::{Matrix, Options, Solution, Solver, Threads};
use spectral_sphere_faer::{Faer, FaerOracle};
use spectral_sphere_nalgebra::Nalgebra;
use spectral_sphere_verify::certify;
use spectral_sphere_verify::inputs::Random;

pub const SOLVERS: [&dyn Solver; 2] = [&Faer, &Nalgebra];

/// Its SVD is by bidiagonalisation, which neither solver uses, and is quick at transformer shapes.
pub static ORACLE: LazyLock<FaerOracle> = LazyLock::new(|| FaerOracle::new(Threads::all()));

#[derive(Clone, Copy, PartialEq)]
pub struct Shape(pub usize, pub usize);

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0, self.1)
    }
}

/// The shapes for a solver. nalgebra takes seconds on the largest, so for it they are opt-in too.
pub fn shapes(solver: &dyn Solver) -> Vec<Shape> {
    let is_large_run = std::env::var_os("SPHERE_BENCH_LARGE").is_some();
    let is_faer = solver.name() == Faer.name();
    let mut shapes = vec![Shape(8, 8), Shape(100, 50), Shape(256, 256)];
    if is_faer || is_large_run {
        shapes.extend([Shape(768, 768), Shape(3072, 768)]);
    }
    if is_faer && is_large_run {
        shapes.extend([Shape(2048, 2048), Shape(4096, 1024), Shape(8192, 2048)]);
    }
    shapes
}

#[derive(Clone, Copy, Debug)]
pub enum Spectrum {
    Gaussian,
    PowerLaw,
    /// An eighth of full rank.
    LowRank,
}

impl Spectrum {
    pub const ALL: [Self; 3] = [Self::Gaussian, Self::PowerLaw, Self::LowRank];

    pub fn matrix(self, Shape(rows, columns): Shape, seed: u64) -> Matrix {
        let mut random = random(seed);
        match self {
            Self::Gaussian => random.gaussian(rows, columns),
            Self::PowerLaw => random.power_law(rows, columns).unwrap(),
            Self::LowRank => random.low_rank(rows, columns, rows.min(columns) / 8),
        }
    }
}

pub fn random(seed: u64) -> Random<'static> {
    Random::new(&*ORACLE, seed)
}

pub struct Problem {
    pub weights: Matrix,
    pub gradient: Matrix,
}

impl Problem {
    /// Gaussian weights, whose small top gap is the slow case, and a gradient with this spectrum.
    pub fn new(shape: Shape, spectrum: Spectrum, seed: u64) -> Self {
        Self { weights: Spectrum::Gaussian.matrix(shape, 2 * seed), gradient: spectrum.matrix(shape, 2 * seed + 1) }
    }

    pub fn solve(&self, solver: &dyn Solver, options: &Options) -> Solution {
        solver.solve(self.weights.view(), self.gradient.view(), options).unwrap()
    }

    /// Panics unless the independent certificate accepts the solution; returns its gap.
    pub fn verify(&self, options: &Options, solution: &Solution) -> f64 {
        let certificate = certify(&*ORACLE, self.weights.view(), self.gradient.view(), options, solution).unwrap();
        assert!(solution.status.is_certified() && certificate.passes(), "{}: {certificate}", solution.status);
        certificate.residuals().gap
    }
}

/// Times `run` as `group/name/parameter`. If that is selected, its input is made and its answer
/// verified first, once.
pub fn bench<Input, Output>(
    criterion: &mut Criterion,
    [group, name, parameter]: [&dyn fmt::Display; 3],
    make: impl FnOnce() -> Input,
    run: impl Fn(&Input) -> Output,
    verify: impl FnOnce(&Input, Output),
) {
    let input = LazyCell::new(|| {
        let input = make();
        verify(&input, run(&input));
        input
    });
    let mut group = criterion.benchmark_group(group.to_string());
    group.sampling_mode(SamplingMode::Flat).bench_function(BenchmarkId::new(name.to_string(), parameter), |bencher| {
        let input = &*input;
        bencher.iter(|| run(black_box(input)));
    });
    group.finish();
}

/// Times a verified `solve`.
pub fn bench_solve(
    criterion: &mut Criterion,
    id: [&dyn fmt::Display; 3],
    solver: &dyn Solver,
    options: Options,
    make: impl FnOnce() -> Problem,
) {
    bench(
        criterion,
        id,
        make,
        |problem| problem.solve(solver, &options),
        |problem, solution| {
            let gap = problem.verify(&options, &solution);
            eprintln!("{}/{}/{}: route {}, gap {gap:.1e}", id[0], id[1], id[2], solution.work.route);
        },
    );
}
