//! Runs properties: seeds each case, spreads the cases over threads, and shrinks a failure.

mod replay;
mod report;
mod shard;

use std::cell::RefCell;
use std::fmt::Display;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestCaseError, TestRng, TestRunner};
pub use replay::Replay;
pub use report::{Failure, Outcome, Report};
pub use shard::Shard;
use spectral_sphere::Threads;

use crate::inputs::{Case, MotionRecipe};
use crate::properties::Check;
use crate::{Judgement, Property, Subject, Verdict};

/// Cases are judged this many at a time, which bounds the memory of a long run.
const BLOCK: u64 = 1024;

/// The most recipes to try while shrinking a cheap property; a costly one gets fewer.
const SHRINK_STEPS: u64 = 400;

/// The settings of a run. A case depends only on the seed, the property's name and its index.
#[derive(Clone, Copy, Debug)]
pub struct Suite {
    /// The cases for each property, before its [`cost`](Property::cost). Default: 1000.
    pub cases: u64,
    /// Default: 0.
    pub seed: u64,
    /// The part of the run to do here. Default: all of it.
    pub shard: Shard,
    /// How many cases run at once. It never changes the result. Default: one for each core.
    pub threads: Threads,
}

impl Default for Suite {
    fn default() -> Self {
        Self { cases: 1000, seed: 0, shard: Shard::WHOLE, threads: Threads::all() }
    }
}

impl Suite {
    /// Checks every property.
    pub fn run(&self, subject: Subject<'_>) -> Report {
        Report { seed: self.seed, outcomes: Property::all().map(|property| self.check(property, subject)).collect() }
    }

    /// Checks one property.
    pub fn check(&self, property: &Property, subject: Subject<'_>) -> Outcome {
        let oracle = subject.oracle;
        match &property.check {
            Check::Problem(family, _) => self.check_recipes(
                property,
                subject,
                || family.strategy(),
                |recipe| recipe.build(oracle).map(|problem| Case::Problem(problem.into())),
            ),
            Check::Motion(places, _) => self.check_recipes(
                property,
                subject,
                || MotionRecipe::strategy(places),
                |recipe| recipe.build(oracle).map(Case::Motion),
            ),
        }
    }

    /// The number of cases of this property that this shard runs.
    pub fn count(&self, property: &Property) -> u64 {
        self.shard.count(self.cases.div_ceil(property.cost))
    }

    fn check_recipes<S: Strategy<Value: Display>>(
        &self,
        property: &Property,
        subject: Subject<'_>,
        strategy: impl Fn() -> S + Sync,
        build: impl Fn(&S::Value) -> spectral_sphere::Result<Case> + Sync,
    ) -> Outcome {
        let draw = |index: u64| {
            let mut runner = self.runner(property, index);
            (strategy().new_tree(&mut runner).expect("the strategies reject nothing"), runner)
        };
        let judge = |recipe: &S::Value| match build(recipe) {
            Ok(case) => property.judge(subject, &case),
            Err(error) => {
                let verdict = Verdict::Failed(format!("the oracle could not build {recipe}: {error}"));
                Judgement { verdict, worst: None, works: Vec::new() }
            }
        };

        let (mut outcome, count) = (Outcome::new(property, subject), self.count(property));
        for first in (0..count).step_by(BLOCK as usize) {
            let index = |offset: usize| self.shard.index(first + offset as u64);
            let judgements =
                self.threads.map(BLOCK.min(count - first) as usize, |offset| judge(&draw(index(offset)).0.current()));
            for (offset, judgement) in judgements.into_iter().enumerate() {
                if let Some(message) = outcome.count(judgement) {
                    outcome.failure.get_or_insert(Failure { index: index(offset), message, replay: None });
                }
            }
        }

        if let Some(failure) = &mut outcome.failure {
            let (tree, mut runner) = draw(failure.index);
            // proptest moves only to recipes that fail, so the last failure seen is the smallest.
            let smallest = RefCell::new(tree.current());
            let message = RefCell::new(&mut failure.message);
            let _ = runner.run_one(tree, |recipe| match judge(&recipe).verdict {
                Verdict::Failed(text) => {
                    (*smallest.borrow_mut(), **message.borrow_mut()) = (recipe, text);
                    Err(TestCaseError::fail(property.name))
                }
                _ => Ok(()),
            });
            let recipe = smallest.into_inner();
            failure.replay = build(&recipe).ok().map(|case| Replay {
                property: property.name.into(),
                recipe: recipe.to_string(),
                case,
            });
        }
        outcome
    }

    /// A proptest runner whose random stream belongs to one case.
    fn runner(&self, property: &Property, index: u64) -> TestRunner {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&self.seed.to_le_bytes());
        key[8..16].copy_from_slice(&index.to_le_bytes());
        for (position, byte) in property.name.bytes().enumerate() {
            key[16 + position % 16] ^= byte;
        }
        let max_shrink_iters = SHRINK_STEPS.div_ceil(property.cost.min(20)) as u32;
        let config = Config { max_shrink_iters, failure_persistence: None, ..Config::default() };
        TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &key))
    }
}
