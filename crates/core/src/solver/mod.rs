//! The [`Solver`] trait: three kernels that a backend writes, and the calls built on them.

mod answer;
mod solve;
mod step;
mod tall;

pub use answer::{Answer, Constraint};
pub use step::check_learning_rate;
pub use tall::Tall;

use crate::{Input, Matrix, Options, Radius, Result, Solution, Step, Threads, TopSpace, View};

/// A solver of the spectral-sphere step.
///
/// An implementation provides [`name`](Self::name) and three kernels. They receive checked
/// options and [`Tall`] input, and run inside a rayon pool whenever their thread count is above
/// one. Users call the other methods, which take any shape and scale and never change their input.
pub trait Solver: Sync {
    /// A short name for reports.
    fn name(&self) -> &str;

    /// Kernel: the top space of nonzero weights, with ties counted as `options.ties` says.
    ///
    /// `start` has finite right vectors of the right length. It is a hint, and may be wrong.
    fn top_kernel(&self, weights: &Tall<'_>, options: &Options, start: Option<&TopSpace>) -> Result<TopSpace>;

    /// Kernel: the polar factor, without singular values under [`tolerance::rank`](crate::tolerance::rank).
    fn msign_kernel(&self, matrix: &Tall<'_>, threads: Threads) -> Result<Matrix>;

    /// Kernel: maximises `⟨G, Φ⟩` over `‖Φ‖₂ ≤ 1` and the constraint, by `options.method`.
    ///
    /// A gradient within [`tolerance::stationary`](crate::tolerance::stationary) of the normals
    /// gets [`Answer::stationary`].
    fn direction_kernel(&self, gradient: &Tall<'_>, constraint: Constraint<'_>, options: &Options) -> Result<Answer>;

    /// The top space and then the direction. A backend may override this to overlap the two.
    fn spectral_kernel(
        &self,
        weights: &Tall<'_>,
        gradient: &Tall<'_>,
        options: &Options,
        start: Option<&TopSpace>,
    ) -> Result<(TopSpace, Answer)> {
        let top = self.top_kernel(weights, options, start)?;
        let answer = self.direction_kernel(gradient, Constraint::Pairs(&top, options.tie_rule()), options)?;
        Ok((top, answer))
    }

    /// The polar factor `PRᵀ` of `matrix = PΣRᵀ`. Singular values at rounding level count as 0.
    fn msign(&self, matrix: View<'_>, threads: Threads) -> Result<Matrix> {
        let tall = Tall::new(matrix, Input::Matrix)?;
        let factor = threads.for_shape(matrix.shape()).install(|threads| self.msign_kernel(&tall, threads))?;
        Ok(tall.restore(factor))
    }

    /// The largest singular value of `weights`, and the singular vectors of all that tie with it.
    fn top_vectors(&self, weights: View<'_>, options: &Options) -> Result<TopSpace> {
        solve::top_vectors(self, weights, options, None)
    }

    /// The steepest direction in the spectral norm that is tangent to the sphere at `weights`.
    fn solve(&self, weights: View<'_>, gradient: View<'_>, options: &Options) -> Result<Solution> {
        self.solve_from(weights, gradient, options, None)
    }

    /// [`solve`](Self::solve) with a guess at the top space, which can change only the time taken.
    fn solve_from(
        &self,
        weights: View<'_>,
        gradient: View<'_>,
        options: &Options,
        start: Option<&TopSpace>,
    ) -> Result<Solution> {
        solve::on_sphere(self, weights, gradient, options, start)
    }

    /// The steepest direction orthogonal to any `normal`. The multiplier is for the normal as
    /// given, and the tangent error for the normal scaled to `‖Θ‖_F = 1`.
    fn solve_with_normal(&self, normal: View<'_>, gradient: View<'_>, options: &Options) -> Result<Solution> {
        solve::with_normal(self, normal, gradient, options)
    }

    /// The steepest direction for the caller's own singular pairs, the orthonormal columns of
    /// `left` and `right`. Under the diagonal rule the answer depends on that basis.
    fn solve_in_basis(
        &self,
        left: View<'_>,
        right: View<'_>,
        gradient: View<'_>,
        options: &Options,
    ) -> Result<Solution> {
        solve::in_basis(self, left, right, gradient, options)
    }

    /// Solves, moves against the direction by `learning_rate` relative to the norm of the
    /// weights, and normalises to the radius.
    fn step(
        &self,
        weights: View<'_>,
        gradient: View<'_>,
        learning_rate: f64,
        radius: Radius,
        options: &Options,
    ) -> Result<Step> {
        self.step_from(weights, gradient, learning_rate, radius, options, None)
    }

    /// [`step`](Self::step) with a guess at the top space, such as the previous [`Step::top`].
    fn step_from(
        &self,
        weights: View<'_>,
        gradient: View<'_>,
        learning_rate: f64,
        radius: Radius,
        options: &Options,
        start: Option<&TopSpace>,
    ) -> Result<Step> {
        check_learning_rate(learning_rate)?;
        radius.check()?;
        let solution = self.solve_from(weights, gradient, options, start)?;
        step::retract(self, weights, solution, learning_rate, radius, options)
    }
}
