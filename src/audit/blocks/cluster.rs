//! Two blocks that no column names, found from the answers alone.

use nalgebra::DVector;

use super::contrast::{Contrast, Vectors};

const POWER_STEPS: usize = 12;
const MEANS_STEPS: usize = 8;

/// Each item's block, and the contrast between the blocks.
///
/// Blocks that are chosen to differ will differ on the models that chose them. So each half of the
/// panel divides the items, the other half measures the contrast, and the milder of the two counts.
pub(super) fn find(vectors: &Vectors) -> Option<(Vec<Option<usize>>, Contrast)> {
    let halves = [vectors.half(false), vectors.half(true)];
    let first = halves[1].contrast(&divide(&halves[0])?)?;
    let second = halves[0].contrast(&divide(&halves[1])?)?;
    let milder = if first.correlation > second.correlation { first } else { second };
    let sound = [first, second].iter().all(|found| found.clear && found.silent.is_none());
    Some((divide(vectors)?, milder)).filter(|_| sound)
}

/// Two means along the leading principal component of the items' residual vectors.
fn divide(vectors: &Vectors) -> Option<Vec<Option<usize>>> {
    let residuals = &vectors.residuals;
    let mut along = DVector::from_fn(residuals.ncols(), |k, _| f64::from(k % 2 == 0));
    for _ in 0..POWER_STEPS {
        along = residuals.tr_mul(&(residuals * along)).try_normalize(1e-300)?;
    }
    let placed = || along.iter().zip(&vectors.information);
    let mut boundary = 0.0;
    for _ in 0..MEANS_STEPS {
        let centre = |above: bool| {
            let some = placed().filter(|&(x, weight)| (*x > boundary * weight) == above);
            let (sum, total) = some.fold((0.0, 0.0), |(s, t), (x, weight)| (s + x, t + weight));
            sum / total
        };
        boundary = f64::midpoint(centre(true), centre(false));
    }
    Some(placed().map(|(x, weight)| Some(usize::from(*x > boundary * weight))).collect())
}
