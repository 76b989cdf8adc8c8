//! What can be wrong with a request to the suite. A failed property is a result, not an error.

/// Why the suite cannot run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No property has this name.
    #[error("no property is named {0:?}; the properties are {names}", names = names())]
    UnknownProperty(String),
    /// A shard is not of the form `I/N` with `1 ≤ I ≤ N`.
    #[error("a shard is I/N with I from 1 to N, such as 2/8, not {0:?}")]
    Shard(String),
    /// A saved case cannot be read.
    #[error("not a saved case: {0}")]
    Replay(String),
    /// A saved case comes from a later release.
    #[error("the saved case has format version {0}, which this release does not know")]
    Version(u32),
}

fn names() -> String {
    crate::Property::all().map(|property| property.name).collect::<Vec<_>>().join(", ")
}
