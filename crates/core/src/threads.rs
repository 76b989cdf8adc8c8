//! A thread count that is passed in, and the rayon pools that honour it.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, Result, cost};

/// A second thread pays from about 200×200. Thin matrices are bound by memory and need more work
/// than that, such as 8192×64, so the measure is `n·m³` with `m` the shorter side.
const PARALLEL_SIZE: usize = 200usize.pow(4);

/// Asking the system reads control-group files, which takes longer than a small solve.
static CORES: LazyLock<NonZeroUsize> =
    LazyLock::new(|| std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));

/// Pools by process and size. Threads do not survive `fork`, so a child needs pools of its own.
static POOLS: Mutex<BTreeMap<(u32, usize), Arc<ThreadPool>>> = Mutex::new(BTreeMap::new());

/// The most threads that a call may use. Rayon's and faer's global settings are never touched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threads(NonZeroUsize);

impl Threads {
    /// Everything runs on the calling thread.
    pub const ONE: Self = Self(NonZeroUsize::MIN);

    /// One thread for each core. This is the default.
    pub fn all() -> Self {
        Self(*CORES)
    }

    /// At most `count` threads, and never more than there are cores. Zero is an error.
    pub fn new(count: usize) -> Result<Self> {
        let count = NonZeroUsize::new(count).ok_or_else(|| Error::invalid("thread count", "must be at least 1"))?;
        Ok(Self(count.min(*CORES)))
    }

    /// The number of threads.
    pub fn count(self) -> usize {
        self.0.get()
    }

    /// These threads, or one where a matrix of this shape is too small to gain from more.
    pub fn for_shape(self, shape: (usize, usize)) -> Self {
        if cost(shape).saturating_mul(shape.0.min(shape.1)) < PARALLEL_SIZE { Self::ONE } else { self }
    }

    /// What each of `jobs` concurrent jobs may use.
    pub fn shared_by(self, jobs: usize) -> Self {
        NonZeroUsize::new(self.count() / jobs.max(1)).map_or(Self::ONE, Self)
    }

    /// Runs `work` in a rayon pool of this size, or in the larger one that the caller is already in.
    ///
    /// With one thread, or if the system refuses to start more, `work` runs on the calling thread.
    /// It is told which count it got, and must not call rayon if that is one.
    pub fn install<T: Send>(self, work: impl FnOnce(Self) -> T + Send) -> T {
        if rayon::current_thread_index().is_some() && rayon::current_num_threads() > self.count() {
            return work(self);
        }
        match self.pool() {
            Some(pool) => pool.install(|| work(self)),
            None => work(Self::ONE),
        }
    }

    /// `job(0)`, …, `job(count − 1)`, computed in parallel and returned in order.
    pub fn map<T: Send>(self, count: usize, job: impl Fn(usize) -> T + Sync) -> Vec<T> {
        match (count > 1).then(|| self.pool()).flatten() {
            Some(pool) => pool.install(|| (0..count).into_par_iter().with_max_len(1).map(&job).collect()),
            None => (0..count).map(&job).collect(),
        }
    }

    fn pool(self) -> Option<Arc<ThreadPool>> {
        if self == Self::ONE {
            return None;
        }
        let key = (std::process::id(), self.count());
        let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(pool) = pools.get(&key) {
            return Some(Arc::clone(pool));
        }
        let pool = Arc::new(ThreadPoolBuilder::new().num_threads(self.count()).build().ok()?);
        pools.insert(key, Arc::clone(&pool));
        Some(pool)
    }
}

impl Default for Threads {
    fn default() -> Self {
        Self::all()
    }
}
