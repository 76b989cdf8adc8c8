//! `sphere solve`, `step`, `momentum` and `region`, as a user runs them.

mod checkpoints;
mod folder;
mod momentum;
mod solve;
mod step;
mod terminal;
