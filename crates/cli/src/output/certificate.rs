//! What `solve` and `step` both report about a direction.

use anyhow::Result;
use serde::Serialize;
use spectral_sphere::{Iterate, Multiplier, Residuals, Solution, Status, Work};

use super::{Table, number, plain, print, residual, shape};

/// A [`Solution`] without its matrices. These are the fields of the JSON output.
#[derive(Serialize)]
pub struct Certificate {
    pub name: String,
    shape: (usize, usize),
    pub status: Status,
    multiplicity: usize,
    multiplier: Multiplier,
    objective: f64,
    dual_bound: f64,
    #[serde(flatten)]
    residuals: Residuals,
    seconds: f64,
    work: Work,
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<Iterate>>,
}

impl Certificate {
    /// The history is kept only for a `trace`.
    pub fn new(name: String, solution: Solution, seconds: f64, trace: bool) -> Self {
        let Solution { direction, multiplier, multiplicity, objective, dual_bound, residuals, status, work, .. } =
            solution;
        let (shape, history) = (direction.shape(), trace.then_some(solution.history));
        Self { name, shape, status, multiplicity, multiplier, objective, dual_bound, residuals, seconds, work, history }
    }

    /// A table for [`row`](Self::row), with a command's `own` columns before the residuals.
    pub fn table(own: [&str; 2]) -> Table {
        Table::new(&["tensor", "shape", "status"], &["tied", own[0], own[1], "tangent", "excess", "gap", "time"])
    }

    pub fn row(&self, own: [String; 2]) -> impl Iterator<Item = String> {
        let Residuals { tangent_error, norm_excess, gap } = self.residuals;
        [self.name.clone(), shape(self.shape), self.status.to_string(), self.multiplicity.to_string()]
            .into_iter()
            .chain(own)
            .chain([tangent_error, norm_excess, gap].map(residual))
            .chain([format!("{:.1} ms", 1e3 * self.seconds)])
    }

    /// The multiplier and the objective, as cells.
    pub fn optimum(&self) -> [String; 2] {
        let multiplier = match &self.multiplier {
            Multiplier::Scalar(value) => number(*value),
            Multiplier::Matrix(matrix) => shape(matrix.shape()),
            Multiplier::None => "none".to_owned(),
        };
        [multiplier, number(self.objective)]
    }

    /// Prints the history, if it was kept, with the lines of the article's example.
    pub fn print_trace(&self) -> Result<()> {
        let Some(history) = &self.history else { return Ok(()) };
        print(format_args!("{}:", plain(&self.name)))?;
        for (step, Iterate { objective, tangent_error, .. }) in history.iter().enumerate() {
            let (objective, tangent_error) = (number(*objective), number(*tangent_error));
            print(format_args!("step: {step} , inner product: {objective} , tangent error: {tangent_error}"))?;
        }
        print("")
    }
}
