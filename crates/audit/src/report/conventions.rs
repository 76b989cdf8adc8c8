//! Choices on which correct implementations differ.

use std::fmt;

use serde::Serialize;
use spectral_sphere::words;

words! {
    /// When an optimizer brings the weights back to the sphere.
    Retraction("retraction") {
        /// Before the update, so the stored weights are off the sphere by one step.
        Before = "before",
        /// After the update.
        After = "after",
        /// Not within one step, but the norm stays near the radius.
        Gradual = "gradual",
        /// Not at all.
        Never = "never",
    }
}

words! {
    /// How earlier gradients enter an update. A sum and an average cannot be told apart.
    MomentumForm("momentum form") {
        /// They do not.
        None = "none",
        /// With the weights 1, β, β², ….
        HeavyBall = "heavy-ball",
        /// With the weights 1 + β, β², β³, ….
        Nesterov = "nesterov",
        /// In some other way.
        Other = "other",
    }
}

/// A quantity that may depend on the shape, as `factor × rule`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scaling {
    /// The constant factor.
    pub factor: f64,
    /// `constant`, a formula in `rows` and `columns`, `starting norm`, or `other`, for which the
    /// factor is the value on a square matrix.
    pub rule: &'static str,
}

impl fmt::Display for Scaling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rule {
            "constant" => write!(f, "{:.2}", self.factor),
            "other" => write!(f, "{:.2} on a square matrix; it depends on the shape", self.factor),
            rule => write!(f, "{:.2} × {rule}", self.factor),
        }
    }
}

/// What an audit saw of an implementation's choices. `None` is not measured or not applicable.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Conventions {
    /// When it retracts.
    pub retraction: Option<Retraction>,
    /// The spectral norm that it retracts to.
    pub radius: Option<Scaling>,
    /// The mean singular value of an update, over the learning rate.
    pub update_scale: Option<Scaling>,
    /// The form of its momentum.
    pub momentum_form: Option<MomentumForm>,
    /// β.
    pub momentum: Option<f64>,
    /// What it does with 4-D weights.
    pub convolutions: Option<&'static str>,
    /// What it does when the top singular value is tied.
    pub ties: Option<&'static str>,
}

impl Conventions {
    /// The conventions that were measured, in words.
    pub(super) fn lines(&self) -> Vec<(&'static str, String)> {
        let momentum = self.momentum_form.map(|form| match self.momentum {
            Some(beta) if form != MomentumForm::None => format!("{form}, β = {beta:.2}"),
            _ => form.to_string(),
        });
        let lines = [
            ("retraction", self.retraction.map(|when| when.to_string())),
            ("radius", self.radius.as_ref().map(Scaling::to_string)),
            ("update scale", self.update_scale.as_ref().map(Scaling::to_string)),
            ("momentum", momentum),
            ("convolutions", self.convolutions.map(str::to_owned)),
            ("ties", self.ties.map(str::to_owned)),
        ];
        lines.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}
