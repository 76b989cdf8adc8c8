//! Two implementations that share no numerical code give the same answers.

use spectral_sphere::Sphere;

use super::Property;
use super::trial::{Checked, Stop, Trial};
use crate::inputs::{Family, Problem};

pub(super) const NO_PEER: Stop = Stop::Unjudged("the subject has no peer");

pub(super) const PROPERTIES: &[Property] = &[
    Property::solver(
        "agreement",
        "the backends reach one objective, and one Φ where it is unique",
        Family::SIMPLE,
        agree,
    ),
    Property::solver("agreement-tied", "they do so at a tie", Family::TIED, agree),
    Property::solver(
        "agreement-frobenius",
        "they do so on the Frobenius sphere",
        Family { sphere: Sphere::Frobenius, ..Family::ANY },
        agree,
    ),
];

fn agree(trial: &mut Trial<'_>, problem: &Problem) -> Checked {
    let (peer, _) = trial.subject.peer.ok_or(NO_PEER)?;
    let ours = trial.solve(problem)?;
    let theirs = trial.attempt_with(peer, problem)?;
    trial.same_answer(problem, &ours, &theirs, &theirs.solution.direction)
}
