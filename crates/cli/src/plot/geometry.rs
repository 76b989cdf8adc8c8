//! Ranges, clipping and thinning. The plotting library moves outside points to the edge, which
//! bends lines, and writes every point, which makes files large.

use std::ops::Range;

use super::Point;

/// From the least to the largest finite value; `0..0` if there is none.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> Range<f64> {
    let ranges = values.filter(|value| value.is_finite()).map(|value| value..value);
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0.0..0.0)
}

/// The range with a twentieth more at each end.
pub(super) fn padded(Range { start, end }: Range<f64>) -> Range<f64> {
    start - (end - start) / 20.0..end + (end - start) / 20.0
}

/// The pieces of a line that lie within the rectangle. A point that is not finite breaks it.
pub(super) fn clip(points: &[Point], x: &Range<f64>, y: &Range<f64>) -> Vec<Vec<Point>> {
    let mut pieces: Vec<Vec<Point>> = Vec::new();
    for &[from, to] in points.array_windows() {
        // The fractions of the segment between which it is inside.
        let (mut enter, mut leave) = (0f64, 1f64);
        for (from, to, range) in [(from.0, to.0, x), (from.1, to.1, y)] {
            if !(to - from).is_finite() || from.max(to) < range.start || from.min(to) > range.end {
                leave = -1.0;
            } else if from != to {
                let (a, b) = ((range.start - from) / (to - from), (range.end - from) / (to - from));
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
        }
        if enter <= leave {
            let at = |t: f64| (from.0 * (1.0 - t) + to.0 * t, from.1 * (1.0 - t) + to.1 * t);
            match pieces.last_mut() {
                Some(piece) if piece.last() == Some(&at(enter)) => piece.push(at(leave)),
                _ => pieces.push(vec![at(enter), at(leave)]),
            }
        }
    }
    pieces
}

/// At most about `most` points with the same outline: the lowest and highest of each stretch.
pub(super) fn thin(points: &[Point], most: usize) -> Vec<Point> {
    if points.len() <= most {
        return points.to_vec();
    }
    let extremes = points.chunks((2 * points.len()).div_ceil(most)).flat_map(|stretch| {
        let by_height = |a: &usize, b: &usize| stretch[*a].1.total_cmp(&stretch[*b].1);
        let [low, high] = [(0..stretch.len()).min_by(by_height), (0..stretch.len()).max_by(by_height)];
        [low.min(high), low.max(high)].into_iter().flatten().map(|at| stretch[at])
    });
    extremes.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_leaves_and_returns_is_cut_at_the_edge_and_not_bent() {
        let pieces = clip(&[(0.0, 0.0), (1.0, 2.0), (2.0, 0.0), (3.0, f64::NEG_INFINITY)], &(0.0..4.0), &(0.0..1.0));
        assert_eq!(pieces, [[(0.0, 0.0), (0.5, 1.0)], [(1.5, 1.0), (2.0, 0.0)]]);
    }

    #[test]
    fn thinning_keeps_the_outline_of_an_alternating_run() {
        let points: Vec<_> = (0..1000).map(|k| (f64::from(k), (-1f64).powi(k))).collect();
        let thinned = thin(&points, 100);
        assert_eq!(thinned.len(), 100);
        assert_eq!(extent(thinned.iter().map(|point| point.1)), -1.0..1.0);
        assert!(thinned.is_sorted_by(|a, b| a.0 <= b.0));
    }
}
