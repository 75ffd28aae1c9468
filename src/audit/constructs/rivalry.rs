//! When another axis rivals an item's or a score's own, and by what name.

use crate::audit::AuditOptions;
use crate::audit::rules::SAME_AXIS;

/// The test of one rival against one own axis, at a known correlation `phi` between them.
#[derive(Clone, Copy)]
pub(super) struct Rivalry {
    phi: f32,
    /// The least |r_rival| / |r_own|.
    ratio: f32,
    /// The least (r_rival - phi r_own)^2.
    added: f32,
}

impl Rivalry {
    /// A rival must weigh at least `ratio` times as much as the own axis in the regression on both,
    /// which is |r_rival| >= |r_own| (ratio + |phi|) / (1 + ratio |phi|). It must also add to the
    /// variance explained: (r_rival - phi r_own)^2 / (1 - phi^2) >= `added_variance`.
    ///
    /// General ability includes the own construct, so it must weigh at least as much as that does.
    pub fn new(phi: f64, general: bool, options: &AuditOptions) -> Self {
        let ratio = if general { options.rival_ratio.max(1.0) } else { options.rival_ratio };
        let added = if phi.abs() < SAME_AXIS {
            options.added_variance * (1.0 - phi * phi)
        } else {
            f64::NAN
        };
        let ratio = (ratio + phi.abs()) / (1.0 + ratio * phi.abs());
        Self { phi: phi as f32, ratio: ratio as f32, added: added as f32 }
    }

    /// Whether the two axes can be told apart at all.
    pub fn is_open(self) -> bool {
        !self.added.is_nan()
    }

    #[inline]
    pub fn holds(self, own: f32, rival: f32) -> bool {
        ((rival - self.phi * own).powi(2) >= self.added) & (rival.abs() >= self.ratio * own.abs())
    }
}

/// What a construct explains beyond general ability, as a correlation: positive when it adds to the
/// link that `rival` shows. `phi` is the correlation of the two axes.
pub(super) fn beyond_general(rival: f64, general: f64, phi: f64) -> f64 {
    rival.signum() * (rival - phi * general)
        / (1.0 - phi * phi).max(1.0 - SAME_AXIS * SAME_AXIS).sqrt()
}
