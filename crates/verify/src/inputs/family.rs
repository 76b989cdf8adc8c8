//! The part of the catalogue that a property draws from, as a proptest strategy.

use std::ops::RangeInclusive;

use proptest::prelude::*;
use proptest::sample::select;
use spectral_sphere::{Accuracy, Sphere};

use super::{Alignment, Basis, Gap, Planting, Recipe, Scale, Spectrum, Tie};

/// The shapes of a family.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Size {
    /// Sides of 1 to 7, where degenerate cases are cheap and common.
    Small,
    /// Mostly small, with sides of up to 16 in one case of 8 and up to 40 in one of 64.
    Mixed,
    /// Sides around 64 and 128, where linear algebra libraries switch algorithms, and thin shapes.
    Large,
    /// Large enough for a backend to use its threads.
    Threaded,
    /// The sphere article's example, 100×50.
    Article,
}

impl Size {
    fn strategy(self) -> BoxedStrategy<(usize, usize)> {
        let up_to = |most: usize| (1..=most, 1..=most);
        let switch = || prop_oneof![2 => 60..=68usize, 1 => 124..=136usize];
        match self {
            Self::Small => up_to(7).boxed(),
            Self::Mixed => prop_oneof![55 => up_to(7), 8 => up_to(16), 1 => up_to(40)].boxed(),
            Self::Large => prop_oneof![(1..=40usize, 41..=600usize), (switch(), switch())].boxed(),
            Self::Threaded => (200..=216usize, 200..=208usize).boxed(),
            Self::Article => Just((100, 50)).boxed(),
        }
    }
}

/// The choices for each field of a [`Recipe`]. An entry that is listed twice is twice as likely.
#[derive(Clone, Debug)]
pub(crate) struct Family {
    pub size: Size,
    /// Any beyond the shorter side means that all values are tied.
    pub multiplicities: &'static [usize],
    pub ties: &'static [Tie],
    pub gaps: &'static [Gap],
    pub bases: &'static [Basis],
    pub spectra: &'static [Spectrum],
    pub alignments: &'static [Alignment],
    pub planting: Option<Planting>,
    pub levels: RangeInclusive<u8>,
    pub scales: &'static [Scale],
    pub accuracies: &'static [Accuracy],
    pub sphere: Sphere,
}

impl Family {
    /// The whole catalogue on the spectral sphere. Half of the cases are tied.
    pub const ANY: Self = Self {
        size: Size::Mixed,
        multiplicities: &[1, 1, 1, 1, 1, 2, 2, 3, 5, 1000],
        ties: &[Tie::Exact, Tie::Exact, Tie::Exact, Tie::Exact, Tie::Near, Tie::Near, Tie::Near, Tie::Stored],
        gaps: Gap::ALL,
        bases: Basis::ALL,
        spectra: Spectrum::ALL,
        alignments: &[
            Alignment::Random,
            Alignment::Random,
            Alignment::Random,
            Alignment::Random,
            Alignment::SingularPair,
            Alignment::SingularPair,
            Alignment::NullSpace,
            Alignment::NullSpace,
            Alignment::NearlyNormal,
            Alignment::Normal,
        ],
        planting: None,
        levels: 1..=16,
        scales: Scale::ALL,
        accuracies: Accuracy::ALL,
        sphere: Sphere::Spectral,
    };

    /// The same at scale 1, for properties that do arithmetic on the input.
    pub const UNIT: Self = Self { scales: &[Scale::Unit], ..Self::ANY };

    /// The bases that give exactly the tie and the gap of the recipe.
    pub const CONTROLLED: &'static [Basis] = &[Basis::Random, Basis::Axes, Basis::Balanced];

    /// A simple top singular value.
    pub const SIMPLE: Self = Self { multiplicities: &[1], ties: &[Tie::Exact], bases: Self::CONTROLLED, ..Self::ANY };

    /// A tie, wherever both sides are at least 2.
    pub const TIED: Self = Self { multiplicities: &[2, 2, 3, 3, 4, 5, 1000], bases: Self::CONTROLLED, ..Self::ANY };

    /// A planted smooth optimum with one normal and a condition number of up to 1e6.
    pub const PLANTED: Self = Self {
        planting: Some(Planting::Smooth),
        bases: &[Basis::Random],
        levels: 1..=6,
        scales: &[Scale::Unit],
        ..Self::SIMPLE
    };

    pub fn strategy(&self) -> impl Strategy<Value = Recipe> + use<> {
        let (planting, sphere) = (self.planting, self.sphere);
        let weights = (select(self.multiplicities), select(self.ties), select(self.gaps), select(self.bases));
        let gradient = (select(self.spectra), select(self.alignments), self.levels.clone());
        let scales = (select(self.scales), select(self.scales));
        (self.size.strategy(), weights, gradient, scales, select(self.accuracies), any::<u64>().no_shrink()).prop_map(
            move |(shape, (multiplicity, tie, gap, basis), (spectrum, alignment, level), scales, accuracy, seed)| {
                Recipe {
                    shape,
                    multiplicity: multiplicity.min(shape.0).min(shape.1),
                    tie,
                    gap,
                    basis,
                    spectrum,
                    alignment,
                    planting,
                    level,
                    scales,
                    accuracy,
                    sphere,
                    seed,
                }
            },
        )
    }
}
