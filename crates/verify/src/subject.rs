//! The implementation under test, and what judges it.

use spectral_sphere::momentum::Dynamics;
use spectral_sphere::{Oracle, Solver};

/// A solver with the oracle that judges it. The two should share no numerical code.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub(crate) solver: &'a dyn Solver,
    pub(crate) oracle: &'a dyn Oracle,
    pub(crate) dynamics: Option<&'a dyn Dynamics>,
    pub(crate) peer: Option<(&'a dyn Solver, &'a dyn Dynamics)>,
}

impl<'a> Subject<'a> {
    /// A solver alone. The momentum and agreement properties count their cases as unjudged.
    pub fn new(solver: &'a dyn Solver, oracle: &'a dyn Oracle) -> Self {
        Self { solver, oracle, dynamics: None, peer: None }
    }

    /// Also tests this simulation of heavy ball.
    pub fn with_dynamics(self, dynamics: &'a dyn Dynamics) -> Self {
        Self { dynamics: Some(dynamics), ..self }
    }

    /// Also requires agreement with another implementation.
    pub fn with_peer(self, peer: &'a (impl Solver + Dynamics)) -> Self {
        Self { peer: Some((peer, peer)), ..self }
    }

    /// The solver's name.
    pub fn name(&self) -> &str {
        self.solver.name()
    }
}
