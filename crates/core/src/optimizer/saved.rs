//! The saved form of an [`Optimizer`]: versioned JSON that keeps every bit of every number.

use std::io::{BufWriter, Read, Write};

use serde::{Deserialize, Serialize};

use super::{Memory, Optimizer, Settings};
use crate::{Error, Result};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Saved<T> {
    version: u32,
    optimizer: T,
}

/// The optimizer's fields. It has no serde form of its own, which would bypass the version.
#[derive(Serialize, Deserialize)]
struct Fields<Memories> {
    settings: Settings,
    steps: u64,
    memories: Memories,
}

fn failed(cause: impl ToString) -> Error {
    Error::State(cause.to_string())
}

impl Optimizer {
    /// Writes the settings, buffers and warm starts. The weights are the caller's to save.
    pub fn save(&self, writer: impl Write) -> Result<()> {
        self.settings.check()?;
        let mut writer = BufWriter::new(writer);
        let optimizer = Fields { settings: self.settings, steps: self.steps, memories: &self.memories };
        serde_json::to_writer(&mut writer, &Saved { version: VERSION, optimizer }).map_err(failed)?;
        writer.flush().map_err(failed)
    }

    /// Reads what [`save`](Self::save) wrote. With the same solver and thread count, the steps
    /// that follow are identical to those of the optimizer that was saved.
    pub fn load(mut reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(failed)?;
        let Saved::<serde::de::IgnoredAny> { version, .. } = serde_json::from_slice(&bytes).map_err(failed)?;
        if version != VERSION {
            return Err(failed(format!(
                "format version {version} is not known to this release, which reads {VERSION}"
            )));
        }
        let saved: Saved<Fields<Vec<Memory>>> = serde_json::from_slice(&bytes).map_err(failed)?;
        let Fields { settings, steps, memories } = saved.optimizer;
        settings.check().map(|()| Self { settings, steps, memories })
    }
}
