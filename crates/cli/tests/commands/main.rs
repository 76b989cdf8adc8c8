//! `sphere solve`, `step`, `check`, `cases`, `momentum` and `region`, as a user runs them.

mod check;
mod checkpoints;
mod folder;
mod momentum;
mod solve;
mod step;
mod terminal;
