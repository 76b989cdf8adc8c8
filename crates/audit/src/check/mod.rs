//! The verdict on one direction, without its multiplier.

mod fairness;
mod measure;
mod problem;

use serde::Serialize;
use spectral_sphere::{Input, Result, View, words};

use self::fairness::Leeway;
use self::measure::Measured;
use self::problem::Problem;
use crate::algebra::is_finite;
use crate::{Judge, Profile};

/// What is measured of a direction `Φ`, and what a [`Profile`] limits.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figures {
    /// `‖sym(UᵀΦV)‖₂`, against the true top vectors of the weights.
    pub tangent_error: f64,
    /// `max(‖Φ‖₂ − 1, 0)`.
    pub norm_excess: f64,
    /// The share of the optimum that is lost once `Φ` is made feasible: its singular values are
    /// clipped to 1, its normal part is removed, and it is rescaled if that left it too long.
    pub shortfall: f64,
}

words! {
    /// One of the three [`Figures`].
    Part("figure") {
        /// [`Figures::tangent_error`].
        TangentError = "tangent_error",
        /// [`Figures::norm_excess`].
        NormExcess = "norm_excess",
        /// [`Figures::shortfall`].
        Shortfall = "shortfall",
    }
}

impl Part {
    pub(crate) fn label(self) -> String {
        self.name().replace('_', " ")
    }
}

impl Figures {
    /// The figures of a direction that holds NaN or an infinity.
    const UNDEFINED: Self = Self { tangent_error: f64::NAN, norm_excess: f64::NAN, shortfall: f64::NAN };

    pub(crate) fn get(&self, part: Part) -> f64 {
        match part {
            Part::TangentError => self.tangent_error,
            Part::NormExcess => self.norm_excess,
            Part::Shortfall => self.shortfall,
        }
    }
}

words! {
    /// How a direction fares under a profile, from best to worst.
    Verdict("verdict") {
        /// Every figure is within its limit.
        Pass = "pass",
        /// A figure is over its limit, but by no more than this input can cost a correct implementation.
        Undecided = "undecided",
        /// A figure is over its limit, and the input does not explain it.
        Fail = "fail",
    }
}

/// The verdict under one profile.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ruling {
    /// The profile.
    pub profile: Profile,
    /// Its verdict.
    pub verdict: Verdict,
    /// Its limits, with the floors that rounding sets on this problem.
    pub limits: Figures,
    /// The figures that fail. Any update from a zero gradient counts as a norm excess.
    pub failed: Vec<Part>,
    /// Why it is not a pass: one sentence for each figure over its limit.
    pub reasons: Vec<String>,
}

/// The result of [`Judge::check`].
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// `(rows, columns)`.
    pub shape: (usize, usize),
    /// The number of tied singular values of the weights.
    pub multiplicity: usize,
    /// The figures of the direction; NaN if it is not finite.
    #[serde(flatten)]
    pub figures: Figures,
    /// The figures of plain Muon's `msign(G)`, for scale.
    pub muon: Figures,
    /// Every profile that the direction passes.
    pub profiles_passed: Vec<Profile>,
    /// One ruling for each of [`Profile::ALL`].
    pub rulings: Vec<Ruling>,
}

impl Check {
    /// The ruling under `profile`.
    pub fn ruling(&self, profile: Profile) -> &Ruling {
        &self.rulings[profile as usize]
    }
}

impl Judge<'_> {
    /// Judges `direction` as an answer for these weights and this gradient, under every profile.
    ///
    /// The direction is the one to subtract from the weights, with `‖Φ‖₂ = 1`. One that holds NaN
    /// fails; bad weights, a bad gradient and a wrong shape are errors.
    ///
    /// ```
    /// use spectral_sphere::{Matrix, Options, Threads};
    /// use spectral_sphere_audit::{Judge, Profile, Verdict};
    /// use spectral_sphere_faer::{Faer, FaerOracle};
    ///
    /// let judge = Judge { solver: &Faer, oracle: &FaerOracle::new(Threads::ONE), options: Options::default() };
    /// let weights = Matrix::diagonal(&[1.0, 0.5]);
    /// let gradient = Matrix::from_rows(&[[0.0, 1.0], [1.0, 2.0]])?;
    /// let direction = Matrix::from_rows(&[[0.0, 0.5], [0.5, 0.75]])?;
    /// let check = judge.check(weights.view(), gradient.view(), direction.view())?;
    /// assert_eq!(check.ruling(Profile::Exact).verdict, Verdict::Pass);
    /// # Ok::<(), spectral_sphere::Error>(())
    /// ```
    pub fn check(&self, weights: View<'_>, gradient: View<'_>, direction: View<'_>) -> Result<Check> {
        direction.check_shape(Input::Direction, weights.shape(), Input::Weights)?;
        Problem::with(self, weights, gradient, |problem| {
            let tall = if weights.rows() < weights.columns() { direction.transposed() } else { direction };
            let (figures, rulings): (_, Vec<_>) = if is_finite(tall) {
                let measured = problem.measure(tall)?;
                let leeway = Leeway::find(problem, tall, &measured)?;
                (
                    measured.figures,
                    Profile::ALL.iter().map(|&profile| rule(problem, profile, &measured, &leeway)).collect(),
                )
            } else {
                (Figures::UNDEFINED, Profile::ALL.iter().map(|&profile| not_finite(problem, profile)).collect())
            };
            let passed = rulings.iter().filter(|ruling| ruling.verdict == Verdict::Pass);
            Ok(Check {
                shape: weights.shape(),
                multiplicity: problem.solution.multiplicity,
                figures,
                muon: problem.measure_muon()?,
                profiles_passed: passed.map(|ruling| ruling.profile).collect(),
                rulings,
            })
        })
    }
}

fn rule(problem: &Problem<'_>, profile: Profile, measured: &Measured, leeway: &Leeway) -> Ruling {
    let limits = problem.limits(profile);
    let mut ruling = Ruling { profile, verdict: Verdict::Pass, limits, failed: Vec::new(), reasons: Vec::new() };
    for &part in Part::ALL {
        let (value, limit) = (measured.figures.get(part), limits.get(part));
        if value <= limit {
            continue;
        }
        let miss = format!("{} {value:.1e} is over {limit:.1e}", part.label());
        match leeway.excuse(part, measured, profile, &limits) {
            Some(excuse) => ruling.reasons.push(format!("{miss}, but {excuse}")),
            None => {
                ruling.failed.push(part);
                ruling.reasons.push(miss);
            }
        }
    }
    if measured.norm > limits.tangent_error && problem.gradient.max_abs() == 0.0 {
        ruling.reasons.push(format!("the gradient is zero, but the direction has norm {:.1e}", measured.norm));
        if !ruling.failed.contains(&Part::NormExcess) {
            ruling.failed.push(Part::NormExcess);
        }
    }
    if !problem.solution.status.is_certified() {
        ruling.reasons.push("the reference solve missed its own tolerance, so the optimum may be higher".to_owned());
    }
    if !ruling.reasons.is_empty() {
        ruling.verdict = if ruling.failed.is_empty() { Verdict::Undecided } else { Verdict::Fail };
    }
    ruling
}

fn not_finite(problem: &Problem<'_>, profile: Profile) -> Ruling {
    Ruling {
        profile,
        verdict: Verdict::Fail,
        limits: problem.limits(profile),
        failed: Part::ALL.to_vec(),
        reasons: vec!["the direction holds NaN, or its squared norm overflows".to_owned()],
    }
}
