//! The named kinds of input. In each list the simplest comes first, since shrinking moves that way.
//!
//! "Nearly" means to within `10^-level`, with the [`level`](super::Recipe::level) of the recipe.

use spectral_sphere::words;

words! {
    /// The singular values, or the pattern, of the gradient.
    Spectrum("spectrum") {
        /// Independent normal entries.
        Gaussian = "gaussian",
        /// All equal.
        Flat = "flat",
        /// Falling geometrically to `10^-level`.
        Geometric = "geometric",
        /// Falling like a power of the index, as in real gradients.
        PowerLaw = "power-law",
        /// Three clusters, each nearly one value.
        Clustered = "clustered",
        /// A product of two thin integer matrices, so exactly of low rank.
        RankDeficient = "rank-deficient",
        /// Low rank, plus noise of size `10^-level`.
        NearlyRankDeficient = "nearly-rank-deficient",
        /// One large value, and a long flat tail near `10^-level`.
        FlatTail = "flat-tail",
        /// Every entry is 1.
        AllOnes = "all-ones",
        /// Entries from −2 to 2.
        SmallIntegers = "small-integers",
        /// Gaussian, with about a third of the rows and of the columns set to 0.
        ZeroLines = "zero-lines",
        /// Every entry is 0.
        Zero = "zero",
    }
}

words! {
    /// How the gradient lies to the top singular vectors `U`, `V` of the weights.
    Alignment("alignment") {
        /// Independently.
        Random = "random",
        /// `U` and `V` are nearly singular pairs of the gradient.
        SingularPair = "singular-pair",
        /// `UᵀG = 0`, `GV = 0` or both.
        NullSpace = "null-space",
        /// The gradient is nearly normal to the sphere.
        NearlyNormal = "nearly-normal",
        /// It is normal to the sphere, so the answer is 0.
        Normal = "normal",
    }
}

words! {
    /// How closely the tied singular values of the weights agree.
    Tie("tie") {
        /// They are equal.
        Exact = "exact",
        /// They fill the tie tolerance, to nearly its edge.
        Near = "near",
        /// All values spread as those of orthogonal weights stored in `bf16` do.
        Stored = "stored",
    }
}

words! {
    /// The singular values of the weights below the tied ones.
    Gap("gap") {
        /// The next is 0.5.
        Wide = "wide",
        /// The next is 0.95, which a few power iterations cannot resolve.
        Close = "close",
        /// All are 0.
        Empty = "empty",
        /// All are 0.999.
        Narrow = "narrow",
        /// The next is only just outside the tie tolerance.
        Marginal = "marginal",
    }
}

words! {
    /// The singular vectors of the weights.
    Basis("basis") {
        /// Uniformly random.
        Random = "random",
        /// Coordinate axes, so that zeros and ties are exact.
        Axes = "axes",
        /// The top vectors are orthogonal to the vector of ones, a popular starting guess.
        Balanced = "balanced",
        /// Whatever entries from −1 to 1 give; the tie and the gap are then as they fall.
        Integers = "integers",
    }
}

words! {
    /// The size of a matrix's largest entry.
    Scale("scale") {
        /// As generated: about 1.
        Unit = "1",
        /// Where an absolute threshold starts to matter.
        Small = "1e-9",
        /// Just inside the range that a backend receives without rescaling.
        Minute = "1e-17",
        /// Likewise, at the other end.
        Large = "1e16",
        /// The smallest supported scale.
        Tiny = "1e-300",
        /// The largest supported scale.
        Huge = "1e300",
        /// Entries with only a few digits. A typed error is allowed.
        Subnormal = "1e-315",
        /// Results may overflow. A typed error is allowed.
        NearOverflow = "1e308",
    }
}

impl Scale {
    /// The size itself.
    pub fn value(self) -> f64 {
        self.name().parse().expect("each scale is named by its value")
    }
}

words! {
    /// A construction whose answer is known. It replaces the spectrum and the alignment.
    Planting("planting") {
        /// `G + UΛVᵀ` has full rank at the optimum.
        Smooth = "smooth",
        /// It loses rank there, and `Φ` has a singular value strictly between 0 and 1.
        Jump = "jump",
        /// The planted direction is the polar factor of the gradient itself.
        Polar = "polar",
    }
}
