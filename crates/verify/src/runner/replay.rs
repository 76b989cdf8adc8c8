//! A failing case as a versioned file.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::inputs::Case;
use crate::properties::Check;
use crate::{Error, Property, Subject};

const VERSION: u32 = 1;

/// One case of one property. It holds the matrices themselves, every bit of them, so it does not
/// depend on the generator that made it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// The name of the property.
    pub property: String,
    /// The recipe in words, for the reader only.
    pub recipe: String,
    /// The input.
    pub case: Case,
}

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: u32,
    #[serde(flatten)]
    replay: T,
}

impl Replay {
    /// The text of the file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(&Saved { version: VERSION, replay: self }).expect("every key is a string") + "\n"
    }

    /// Reads what [`to_json`](Self::to_json) wrote, in this release or an earlier one.
    pub fn from_json(text: &str) -> Result<Self, Error> {
        let unreadable = |cause: &dyn std::error::Error| Error::Replay(cause.to_string());
        let Saved::<()> { version, .. } = serde_json::from_str(text).map_err(|cause| unreadable(&cause))?;
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let Saved::<Self> { replay, .. } = serde_json::from_str(text).map_err(|cause| unreadable(&cause))?;
        replay.case.check().map_err(|cause| unreadable(&cause))?;
        Ok(replay)
    }

    /// Judges the case again.
    pub fn run(&self, subject: Subject<'_>) -> Result<Outcome, Error> {
        let property = Property::named(&self.property)?;
        if matches!(property.check, Check::Problem(..)) != matches!(self.case, Case::Problem(_)) {
            return Err(Error::Replay(format!("its case is of another kind than {} judges", property.name)));
        }
        let mut outcome = Outcome::new(property, subject);
        if let Some(message) = outcome.count(property.judge(subject, &self.case)) {
            outcome.failure = Some(super::Failure { index: 0, message, replay: Some(self.clone()) });
        }
        Ok(outcome)
    }
}
