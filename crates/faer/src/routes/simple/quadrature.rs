//! The dual as a function of λ, from three numbers at each node of a quadrature.

/// Several times what bisection alone, on every third trial, would need.
const MAX_TRIALS: usize = 1000;

/// Woodbury's coefficients at one node: `det(ZᵀZ + τ²I) / det(GᵀG + τ²I) = (1 + λc)² + λ²ab`.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub(super) weight: f64,
    pub(super) a: f64,
    pub(super) b: f64,
    pub(super) c: f64,
}

impl Node {
    fn determinant(&self, lambda: f64) -> f64 {
        (1.0 + lambda * self.c).powi(2) + lambda * lambda * self.a * self.b
    }

    /// The node's weighted `2×2` correction: `λ·[λa, λb, 1 + λc] / determinant`.
    pub(super) fn correction(&self, lambda: f64) -> [f64; 3] {
        let scale = lambda * self.weight / self.determinant(lambda);
        [lambda * self.a, lambda * self.b, 1.0 + lambda * self.c].map(|entry| scale * entry)
    }
}

/// `h(λ) = ⟨Θ, Φ(λ)⟩`, the derivative of the smoothed dual.
fn slope(nodes: &[Node], lambda: f64) -> f64 {
    let term = |node: &Node| {
        node.weight * (node.c * (1.0 + lambda * node.c) + lambda * node.a * node.b) / node.determinant(lambda)
    };
    nodes.iter().map(term).sum()
}

/// The smoothed dual at λ, less its value at 0.
pub(super) fn dual_change(nodes: &[Node], lambda: f64) -> f64 {
    let log = |node: &Node| match lambda * (node.c * (2.0 + lambda * node.c) + lambda * node.a * node.b) {
        change if change > -0.5 => change.ln_1p(),
        _ => node.determinant(lambda).ln(),
    };
    nodes.iter().map(|node| node.weight * log(node)).sum::<f64>() / 2.0
}

/// Two multipliers around the root of `h`, each with its share of the mix that is tangent.
pub(super) struct Root {
    ends: [(f64, f64); 2],
    pub(super) trials: usize,
}

impl Root {
    /// Narrows `[−reach, reach]` to a relative width of 1e-14, or to far below the smoothing, by
    /// secant steps; a step that leaves the bracket, or three that fail to halve it, give way to bisection.
    pub(super) fn find(nodes: &[Node], reach: f64, smoothing: f64) -> Self {
        let [mut low, mut high] = [-reach, reach].map(|lambda| (lambda, slope(nodes, lambda)));
        let (mut recent, mut widths, mut trials) = ([low, high], [f64::INFINITY; 3], 2);
        while trials < MAX_TRIALS {
            let (width, enough) = (high.0 - low.0, (1e-14 * low.0.abs().max(high.0.abs())).max(1e-5 * smoothing));
            if width <= enough || width.is_nan() {
                break;
            }
            let [older, newer] = recent;
            let secant = newer.0 - newer.1 * (newer.0 - older.0) / (newer.1 - older.1);
            let is_slow =
                width > std::mem::replace(&mut widths[trials % 3], width) / 2.0 && newer.1.abs() >= older.1.abs() / 8.0;
            let lambda = if (low.0..=high.0).contains(&secant) && !is_slow { secant } else { low.0.midpoint(high.0) };
            // Kept off the ends, so that a trial at the root is followed by one across it.
            let lambda = lambda.clamp(low.0 + enough / 3.0, high.0 - enough / 3.0);
            recent = [newer, (lambda, slope(nodes, lambda))];
            *(if recent[1].1 > 0.0 { &mut high } else { &mut low }) = recent[1];
            trials += 1;
        }
        let share = (high.1 / (high.1 - low.1)).clamp(0.0, 1.0);
        Self { ends: [(low.0, share), (high.0, 1.0 - share)], trials }
    }

    pub(super) fn lambda(&self) -> f64 {
        self.ends.iter().map(|(lambda, share)| lambda * share).sum()
    }

    /// The mix of the two ends' [`Node::correction`]s, which is tangent even where `h` jumps.
    pub(super) fn correction(&self, node: &Node) -> [f64; 3] {
        let [low, high] = self.ends.map(|(lambda, share)| node.correction(lambda).map(|entry| share * entry));
        std::array::from_fn(|i| low[i] + high[i])
    }
}
