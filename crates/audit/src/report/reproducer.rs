//! A fault as a test to paste.

use spectral_sphere::Matrix;

use super::{Fault, Kind};
use crate::Profile;

impl Fault {
    /// A pytest test that calls the Python `function` on this fault's input, and fails until the
    /// fault is mended. `None` if the fault has no input.
    pub fn pytest(&self, function: &str, profile: Profile) -> Option<String> {
        let case = self.case.as_ref()?;
        let also = match self.kind {
            Kind::ChangedInputs => {
                Some("np.array_equal(arguments[0], weights) and np.array_equal(arguments[1], gradient)".to_owned())
            }
            // The objective hardly notices the weakest singular values.
            Kind::NotOrthogonalised | Kind::ScaleDependent => {
                Some(format!("np.linalg.norm(direction, -2) >= {:.6}", 1.0 - profile.spread()))
            }
            _ => None,
        };
        let mut lines = vec![
            format!("def test_{}():", self.cause),
            "import numpy as np".to_owned(),
            "import spectral_sphere".to_owned(),
            format!("weights = {}", array(&case.weights)),
            format!("gradient = {}", array(&case.gradient)),
            "arguments = weights.copy(), gradient.copy()".to_owned(),
            format!("direction = spectral_sphere.as_matrix({function}(*arguments))"),
        ];
        lines.extend(also.map(|condition| format!("assert {condition}")));
        lines.push(format!("check = spectral_sphere.check(weights, gradient, direction, profile=\"{profile}\")"));
        lines.push("assert check.verdict != \"fail\", check.reasons".to_owned());
        Some(lines.join("\n    ") + "\n")
    }
}

fn array(matrix: &Matrix) -> String {
    let rows: Vec<_> = Vec::<Vec<f64>>::from(matrix.clone()).iter().map(|row| format!("{row:?}")).collect();
    if rows.len() <= 2 {
        return format!("np.array([{}])", rows.join(", "));
    }
    format!("np.array([\n        {},\n    ])", rows.join(",\n        "))
}
