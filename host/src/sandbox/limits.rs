use std::time::Duration;

const MIB: usize = 1 << 20;

/// What one call may cost. A policy that goes past a limit is stopped, and the call gets the closed verdict.
///
/// Each limit is for a small call. A call gets as much again for each MiB of its own size, and four times the time,
/// so that tight limits do not refuse a large body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// Processor time, 500 ms by default, checked every 10 ms. Time spent waiting for a processor does not count,
    /// except on systems other than Unix.
    pub time: Duration,
    /// How many bytes an instance may grow by, 64 MiB by default. It also bounds a component's initial memory.
    pub memory: usize,
    /// The bytes in a verdict, 8 MiB by default.
    pub verdict_size: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { time: Duration::from_millis(500), memory: 64 * MIB, verdict_size: 8 * MIB }
    }
}

impl Limits {
    /// For the stock engine's own work, such as loading a policy or failing closed, which tight limits must not stop.
    pub(crate) const HOUSEKEEPING: Self =
        Self { time: Duration::from_secs(5), memory: 256 * MIB, verdict_size: 64 * MIB };

    /// The limits for a call of this many bytes.
    pub(crate) fn for_size(self, bytes: usize) -> Self {
        if bytes < MIB / 16 {
            return self;
        }
        let factor = 1.0 + bytes as f64 / MIB as f64;
        Self {
            // The most awkward text takes half a second for each MiB, and longer on a slow machine.
            time: Duration::try_from_secs_f64(self.time.as_secs_f64() * (4.0 * factor - 3.0)).unwrap_or(Duration::MAX),
            memory: (self.memory as f64 * factor) as usize,
            verdict_size: (self.verdict_size as f64 * factor) as usize,
        }
    }
}
