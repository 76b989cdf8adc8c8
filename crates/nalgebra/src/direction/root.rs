//! The minimum of the dual `f(λ) = ‖G + λΘ‖_*`, which is convex and may have a corner there.
//!
//! Its slope is `h(λ) = ⟨Θ, msign(G + λΘ)⟩`. Secant steps find a root of `h`; the crossing of the
//! dual's tangent lines finds a jump. Both converge superlinearly, and bisection guards both.

use spectral_sphere::{Accuracy, Result, Route};

/// Bisection alone needs about 60 trials, and runs at least every [`GUARD`]th.
const MAX_TRIALS: usize = 300;

/// Within this many trials the bracket or the smallest `|h|` must halve.
const GUARD: usize = 4;

/// A bracket across which `h` rises by more than this holds a jump, not a root.
const JUMP: f64 = 1e-6;

/// The dual at one multiplier.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    pub(super) multiplier: f64,
    /// `f`.
    pub(super) dual: f64,
    /// `h`.
    pub(super) slope: f64,
    /// The size under which singular values were dropped.
    pub(super) noise: f64,
}

/// Where the search ended.
#[derive(Debug)]
pub(super) struct Root {
    /// One or two multipliers, each with the share of its `msign` in the direction.
    pub(super) shares: Vec<(f64, f64)>,
    pub(super) multiplier: f64,
    pub(super) dual_bound: f64,
    pub(super) route: Route,
    pub(super) trials: usize,
}

/// The closest trial on one side of the minimum.
#[derive(Clone, Copy)]
struct End {
    trial: Trial,
    /// An estimate of `h′` from this side alone, which a jump cannot spoil.
    rise: Option<f64>,
}

/// Searches from `start = −⟨G, Θ⟩`, for a gradient with this many columns.
pub(super) fn find(
    start: f64,
    columns: usize,
    accuracy: Accuracy,
    mut evaluate: impl FnMut(f64) -> Result<Trial>,
) -> Result<Root> {
    // Projecting out a slope `h` costs at most `|h|` in the norm and in the gap.
    let goal = match accuracy {
        Accuracy::Exact => 1e-14,
        Accuracy::Fast => 1e-5,
    };
    let first = evaluate(start)?;
    let mean_value = first.dual / columns as f64;
    let (mut last, mut best) = (first, first);
    let mut ends: [Option<End>; 2] = [None, None];
    let (mut secant, mut boost, mut improving) = (None, 1.0, true);
    let mut guard = (f64::INFINITY, f64::INFINITY);
    let mut trials = 1;
    while best.slope.abs() > goal {
        let side = &mut ends[usize::from(last.slope > 0.0)];
        *side = Some(End { trial: last, rise: side.map(|end| rise(&end.trial, &last)) });
        // A step that makes no headway is lengthened until it passes the minimum.
        let step_from = |trial: &Trial, rise: f64| {
            let shortest = 2.0 * f64::EPSILON * trial.multiplier.abs().max(mean_value);
            trial.multiplier - (boost * (trial.slope / rise).abs().max(shortest)).copysign(trial.slope)
        };
        let (next, extrapolated) = match ends {
            [Some(below), Some(above)] => {
                let bracket = Bracket { below: below.trial, above: above.trial };
                if trials >= MAX_TRIALS || bracket.is_final(goal, accuracy, improving) {
                    return Ok(bracket.into_root(trials));
                }
                let mut stalled = false;
                if trials % GUARD == 0 {
                    stalled = bracket.width() > 0.5 * guard.0 && best.slope.abs() > 0.5 * guard.1;
                    guard = (bracket.width(), best.slope.abs());
                }
                let near = if -below.trial.slope < above.trial.slope { below } else { above };
                let rise = secant.filter(|_| improving).or(near.rise).unwrap_or(bracket.jump() / bracket.width());
                match step_from(&near.trial, rise) {
                    _ if stalled => (bracket.middle(), false),
                    next if bracket.contains(next) => (next, true),
                    _ => (bracket.corner(), false),
                }
            }
            _ if trials >= MAX_TRIALS => break,
            [below, above] => {
                // The first step is the article's. The minimum is within reach: f(λ) ≥ |λ − start|.
                let rise = below.or(above).and_then(|end| end.rise).unwrap_or(mean_value.recip());
                (step_from(&last, rise).clamp(start - 2.0 * first.dual, start + 2.0 * first.dual), true)
            }
        };
        let trial = evaluate(next)?;
        trials += 1;
        improving = trial.slope.abs() < best.slope.abs() / 3.0;
        let fell_short = extrapolated && !improving && (trial.slope > 0.0) == (best.slope > 0.0);
        boost = if fell_short { 2.0 * boost } else { 1.0 };
        secant = Some(rise(&last, &trial));
        last = trial;
        if trial.slope.abs() <= best.slope.abs() {
            best = trial;
        }
    }
    let Trial { multiplier, dual, .. } = best;
    Ok(Root { shares: vec![(multiplier, 1.0)], multiplier, dual_bound: dual, route: Route::Direct, trials })
}

/// The secant's estimate of `h′`, kept positive through rounding errors.
fn rise(a: &Trial, b: &Trial) -> f64 {
    ((b.slope - a.slope).abs() + f64::EPSILON) / (b.multiplier - a.multiplier).abs()
}

/// Two trials with the minimum between them.
struct Bracket {
    below: Trial,
    above: Trial,
}

impl Bracket {
    fn width(&self) -> f64 {
        self.above.multiplier - self.below.multiplier
    }

    fn jump(&self) -> f64 {
        self.above.slope - self.below.slope
    }

    fn middle(&self) -> f64 {
        f64::midpoint(self.below.multiplier, self.above.multiplier)
    }

    fn contains(&self, multiplier: f64) -> bool {
        self.below.multiplier < multiplier && multiplier < self.above.multiplier
    }

    /// How far from the lower end the dual's two tangent lines cross.
    fn crossing(&self) -> f64 {
        (self.below.dual - self.above.dual + self.above.slope * self.width()) / self.jump()
    }

    /// The objective of the tangent mix, which is the height of that crossing.
    fn objective(&self) -> f64 {
        self.below.dual + self.below.slope * self.crossing()
    }

    /// How closely a corner can be located: around it, a singular value is dropped as noise.
    fn blur(&self) -> f64 {
        (2.0 * self.below.noise + 4.0 * f64::EPSILON * self.below.dual) / self.jump()
    }

    /// The crossing, kept clear of the ends so that the far one closes in too.
    fn corner(&self) -> f64 {
        let margin = self.blur().min(0.5 * self.width());
        let corner = self.below.multiplier + self.crossing().min(self.width() - margin).max(margin);
        if self.contains(corner) { corner } else { self.middle() }
    }

    /// The end that serves as the multiplier. Beside a root the duals differ only by rounding.
    fn better(&self) -> Trial {
        let lower =
            if self.jump() > JUMP { self.below.dual < self.above.dual } else { -self.below.slope < self.above.slope };
        if lower { self.below } else { self.above }
    }

    /// While the secant is `improving`, one more trial is cheaper than a second polar factor.
    fn is_final(&self, goal: f64, accuracy: Accuracy, improving: bool) -> bool {
        let dual = self.better().dual;
        let narrow = accuracy == Accuracy::Fast || self.width() <= 2.0 * self.blur();
        let certified = narrow && dual - self.objective() <= goal * dual;
        let exhausted = self.width() * self.jump() <= 4.0 * f64::EPSILON * dual;
        (certified || exhausted) && !improving || !self.contains(self.middle())
    }

    /// Mixes the ends so that the slopes cancel. Both lie in the spectral ball, so the mix does too.
    fn into_root(self, trials: usize) -> Root {
        let (Self { below, above }, better) = (&self, self.better());
        Root {
            shares: vec![(below.multiplier, above.slope / self.jump()), (above.multiplier, -below.slope / self.jump())],
            multiplier: better.multiplier,
            // A value dropped as noise at one end may count at the other.
            dual_bound: better.dual.max(self.objective()),
            route: if self.jump() > JUMP { Route::Jump } else { Route::Direct },
            trials,
        }
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    fn minimise(function: impl Fn(f64) -> (f64, f64)) -> Root {
        let evaluate = |multiplier| {
            let (dual, slope) = function(multiplier);
            Ok(Trial { multiplier, dual, slope, noise: f64::EPSILON * dual })
        };
        find(0.0, 2, Accuracy::Exact, evaluate).unwrap()
    }

    #[test]
    fn a_smooth_root_takes_few_trials_and_one_polar_factor() {
        let root = minimise(|x| ((x - 0.7).hypot(1.0), (x - 0.7) / (x - 0.7).hypot(1.0)));
        assert_abs_diff_eq!(root.multiplier, 0.7, epsilon = 1e-13);
        assert_eq!((root.route, root.shares.len()), (Route::Direct, 1));
        assert!(root.trials <= 10, "{root:?}");
    }

    #[test]
    fn a_corner_takes_few_trials_and_its_shares_cancel_the_slopes() {
        // The second is piecewise linear, so a secant on one side learns nothing.
        for curvature in [0.1, 0.0] {
            let root = minimise(|x| {
                let offset = x - 0.3;
                let side = if offset < 0.0 { -0.25 } else { 0.75 };
                (1.0 + side * offset + curvature * offset * offset, side + 2.0 * curvature * offset)
            });
            assert_eq!(root.route, Route::Jump);
            assert_abs_diff_eq!(root.multiplier, 0.3, epsilon = 1e-14);
            assert_abs_diff_eq!(root.shares[0].1, 0.75, epsilon = 1e-14);
            assert!(root.trials <= 15, "{root:?}");
        }
    }
}
