//! One part of a run that is split across machines.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Part `I` of `N`, written `I/N` and counted from 1. The `N` parts together run exactly the cases
/// of the whole, each once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    part: u64,
    parts: u64,
}

impl Shard {
    /// The whole run.
    pub const WHOLE: Self = Self { part: 1, parts: 1 };

    /// How many of the cases `0..total` belong to this part.
    pub(super) fn count(self, total: u64) -> u64 {
        total.saturating_sub(self.part - 1).div_ceil(self.parts)
    }

    /// The index in the whole run of this part's case number `position`.
    pub(super) fn index(self, position: u64) -> u64 {
        position * self.parts + (self.part - 1)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let numbers = text.split_once('/').and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
        match numbers {
            Some((part, parts)) if (1..=parts).contains(&part) => Ok(Self { part, parts }),
            _ => Err(Error::Shard(text.into())),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.part, self.parts)
    }
}
