//! Options as a command line or keyword arguments give them: flat, and each one optional.

use crate::{Accuracy, Error, Method, Options, Published, Result, Sphere, Threads, TieRule, Ties, Update, words};

words! {
    /// [`Method`] and [`Update`] as one word.
    #[derive(Default)]
    MethodName("method") {
        /// The backend's own.
        #[default]
        Certified = "certified",
        /// The published iteration with its inverse-free update.
        Published = "published",
        /// The published iteration with its update by `Q⁻¹`.
        PublishedInverse = "published-inverse",
    }
}

/// What a user has chosen. [`options`](Self::options) supplies the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Choices {
    /// See [`Options::accuracy`].
    pub accuracy: Accuracy,
    /// See [`Options::sphere`].
    pub sphere: Sphere,
    /// See [`Ties::rule`].
    pub tie_rule: Option<TieRule>,
    /// See [`Ties::tolerance`].
    pub tie_tolerance: Option<f64>,
    /// See [`Ties::spread`].
    pub tie_spread: Option<f64>,
    /// See [`Options::method`].
    pub method: MethodName,
    /// See [`Published::iterations`].
    pub iterations: Option<usize>,
    /// See [`Published::momentum`].
    pub beta: Option<f64>,
    /// See [`Published::start`].
    pub start: Option<f64>,
    /// See [`Options::threads`].
    pub threads: Threads,
}

impl Choices {
    /// The checked options. A choice that contradicts the method is an error.
    ///
    /// `stored_spread` is the [`Ties::spread`] that suits the weights' float type. It applies unless
    /// the user has said what a tie is.
    pub fn options(&self, stored_spread: f64) -> Result<Options> {
        let default = Ties::default();
        let ties = Ties {
            rule: self.tie_rule.unwrap_or(default.rule),
            tolerance: self.tie_tolerance.unwrap_or(default.tolerance),
            spread: self.tie_spread.unwrap_or(if self.tie_tolerance.is_some() { 0.0 } else { stored_spread }),
        };
        let Self { accuracy, sphere, threads, .. } = *self;
        let options = Options { accuracy, sphere, ties, method: self.method()?, threads };
        options.check().map(|()| options)
    }

    fn method(&self) -> Result<Method> {
        let update = match self.method {
            MethodName::Published => Update::InverseFree,
            MethodName::PublishedInverse => Update::Inverse,
            MethodName::Certified if self.iterations.is_some() || self.beta.is_some() || self.start.is_some() => {
                return Err(Error::invalid("method", "iterations, beta and start need published or published-inverse"));
            }
            MethodName::Certified => return Ok(Method::Certified),
        };
        if self.tie_rule == Some(TieRule::Symmetric) {
            return Err(Error::invalid("tie rule", "the published iteration knows only diagonal"));
        }
        let default = Published::default();
        Ok(Method::Published(Published {
            update,
            iterations: self.iterations.unwrap_or(default.iterations),
            momentum: self.beta.unwrap_or(default.momentum),
            start: self.start,
        }))
    }
}
