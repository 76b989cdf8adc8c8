//! The faults that an audit can name: what is wrong, why, and which stage is to blame.

use serde::Serialize;
use spectral_sphere::words;

use crate::Case;

words! {
    /// What is wrong, as a user of the implementation would see it.
    Kind("fault kind") {
        /// The direction has a component along the sphere's normal.
        NotTangent = "not_tangent",
        /// The direction's singular values are not all near 1.
        NotOrthogonalised = "not_orthogonalised",
        /// The direction is feasible, but a better one exists.
        NotOptimal = "not_optimal",
        /// A zero gradient gives NaN or an infinity.
        NanOnZeroGradient = "nan_on_zero_gradient",
        /// A zero gradient gives an update.
        MovesOnZeroGradient = "moves_on_zero_gradient",
        /// The answer depends on the gradient's scale.
        ScaleDependent = "scale_dependent",
        /// An argument or the momentum buffer is overwritten.
        ChangedInputs = "changed_inputs",
        /// One parameter's update depends on another parameter.
        MixedParameters = "mixed_parameters",
        /// What is orthogonalised is not the momentum.
        WrongMomentum = "wrong_momentum",
        /// A convolution is scaled differently from its flattened matrix.
        ConvolutionScale = "convolution_scale",
        /// Nothing brings the weights back to the sphere.
        NoRetraction = "no_retraction",
        /// The weights are brought back in another norm.
        WrongNorm = "wrong_norm",
        /// There is a retraction, but the norm leaves the radius over many steps.
        Drift = "drift",
        /// There is no usable answer.
        NoAnswer = "no_answer",
    }
}

words! {
    /// The part of an implementation to look at.
    Stage("stage") {
        /// How it takes its arguments and returns its result.
        Interface = "interface",
        /// The momentum buffer.
        Momentum = "momentum",
        /// The division of the gradient by its norm.
        Normalisation = "normalisation",
        /// The top singular vectors of the weights.
        TopVectors = "top_vectors",
        /// The search for λ.
        Multiplier = "multiplier",
        /// `msign`.
        Orthogonalisation = "orthogonalisation",
        /// The scale and sign of the update.
        Update = "update",
        /// The return to the sphere.
        Retraction = "retraction",
        /// The handling of several parameters or shards.
        Batching = "batching",
    }
}

/// Defines [`Cause`] from one table. Each explanation is also the variant's documentation.
macro_rules! causes {
    ($($variant:ident = $word:literal, $kind:ident, $stage:ident, $explanation:literal;)+) => {
        words! {
            /// The likeliest mistake behind a fault.
            Cause("cause") { $(#[doc = $explanation] $variant = $word,)+ }
        }

        impl Cause {
            fn describe(self) -> (Kind, Stage, &'static str) {
                match self { $(Self::$variant => (Kind::$kind, Stage::$stage, $explanation),)+ }
            }
        }
    };
}

causes! {
    NoMultiplier = "no_multiplier", NotTangent, Multiplier,
        "The direction is plain Muon's, as if λ were 0.";
    WrongMultiplier = "wrong_multiplier", NotTangent, Multiplier,
        "λ is not a root of h, or not closely enough.";
    ProjectedGradient = "projected_gradient", NotTangent, Multiplier,
        "λ seems to make G + λΘ tangent, but it is msign(G + λΘ) that must be.";
    ShortBracket = "short_bracket", NotTangent, Multiplier,
        "The search stops short of a large λ, which can reach twice the nuclear norm of G.";
    NoRoot = "no_root", NotTangent, Multiplier,
        "h jumps over 0 here; the answer is a mix of the directions on the two sides.";
    PowerIterationStart = "power_iteration_start", NotTangent, TopVectors,
        "These weights map the vector of ones to zero, so power iteration cannot start from it.";
    PowerIterationStopsEarly = "power_iteration_stops_early", NotTangent, TopVectors,
        "The top vectors are right at σ₂/σ₁ = 0.5 but not at 0.95; power iteration stops too early.";
    StaleState = "stale_state", NotTangent, Multiplier,
        "Only the first step is right: u, v or λ is kept from it, or λ is for the gradient and not the momentum.";
    NoOrthogonalisation = "no_orthogonalisation", NotOrthogonalised, Orthogonalisation,
        "The direction is a multiple of the gradient, apart from its normal part.";
    SingularValues = "singular_values", NotOrthogonalised, Orthogonalisation,
        "Too few polynomial steps, coefficients in the wrong order, or a change after msign.";
    SplitShards = "split_shards", NotOrthogonalised, Batching,
        "Blocks of the matrix are orthogonalised apart.";
    WrongSign = "wrong_sign", NotOptimal, Update,
        "The direction is reversed; it is the one to subtract from the weights.";
    WrongDirection = "wrong_direction", NotOptimal, Orthogonalisation,
        "The direction is not the polar factor of G + λΘ.";
    Asymmetric = "asymmetric", NotOptimal, Multiplier,
        "G and −G do not give opposite updates.";
    ZeroDivision = "zero_division", NanOnZeroGradient, Normalisation,
        "The gradient is divided by its norm without a guard.";
    ArbitraryUpdate = "arbitrary_update", MovesOnZeroGradient, Orthogonalisation,
        "msign of a zero matrix must be zero.";
    Clamp = "clamp", ScaleDependent, Normalisation,
        "An epsilon, a clamp or a fixed bracket assumes a scale of the gradient.";
    ArgumentOverwritten = "argument_overwritten", ChangedInputs, Interface,
        "An in-place operation reaches the caller's data.";
    BufferOverwritten = "buffer_overwritten", ChangedInputs, Momentum,
        "The momentum buffer is normalised or orthogonalised in place.";
    SharedBatch = "shared_batch", MixedParameters, Batching,
        "A norm, a buffer or an index is shared between parameters of one shape.";
    GradientOrthogonalised = "gradient_orthogonalised", WrongMomentum, Momentum,
        "The gradient is orthogonalised, not the momentum.";
    UnflattenedShape = "unflattened_shape", ConvolutionScale, Update,
        "A scale is taken from the shape before it is flattened to out × rest.";
    NeverRetracts = "never_retracts", NoRetraction, Retraction,
        "A tangent step still leaves the sphere, so the weights must be rescaled.";
    OtherNorm = "other_norm", WrongNorm, Retraction,
        "The weights must be divided by their spectral norm.";
    InexactRetraction = "inexact_retraction", Drift, Retraction,
        "The norm is misjudged at the near-ties that training creates, or errors add up.";
    Exception = "exception", NoAnswer, Interface,
        "The call failed on valid input.";
    WrongShape = "wrong_shape", NoAnswer, Interface,
        "The result must have the shape of the weights.";
    NotFinite = "not_finite", NoAnswer, Orthogonalisation,
        "Valid input gave NaN or an infinity.";
}

/// One finding of an audit.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Fault {
    /// What is wrong.
    pub kind: Kind,
    /// The likeliest mistake.
    pub cause: Cause,
    /// Where to look for it.
    pub stage: Stage,
    /// What was measured, and on which input.
    pub evidence: String,
    /// The cause in a sentence.
    pub explanation: &'static str,
    /// The smallest input found that shows it; `None` in an audit of an optimizer.
    pub case: Option<Case>,
}

impl Fault {
    pub(crate) fn new(cause: Cause, evidence: String) -> Self {
        let (kind, stage, explanation) = cause.describe();
        Self { kind, cause, stage, evidence, explanation, case: None }
    }
}
