//! A mean over seeds, with its confidence interval.

use serde::Serialize;

/// Student's t at 97.5 %, for 1 to 10 degrees of freedom.
const T_SMALL: [f64; 10] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228];

#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Estimate {
    pub mean: f64,
    /// Half the width of the 95 % interval. One seed has none.
    pub plus_minus: Option<f64>,
}

impl Estimate {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<_> = values.collect();
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let plus_minus = (values.len() > 1).then(|| {
            let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0);
            to_cents(student_t(values.len() - 1) * (variance / count).sqrt())
        });
        Self { mean: to_cents(mean), plus_minus }
    }
}

fn to_cents(value: f64) -> f64 {
    (value * 100.0).round() / 100.0
}

/// Past the table, the first terms of the series in 1/ν are within 0.003.
fn student_t(freedom: usize) -> f64 {
    let nu = freedom as f64;
    T_SMALL.get(freedom - 1).copied().unwrap_or(1.96 + 2.372 / nu + 2.823 / (nu * nu))
}

#[cfg(test)]
mod tests {
    use super::{Estimate, student_t};

    #[test]
    fn the_interval_follows_students_t() {
        let estimate = Estimate::of([1.0, 2.0, 3.0, 4.0, 5.0].into_iter());
        assert_eq!((estimate.mean, estimate.plus_minus), (3.0, Some(1.96)));
        assert_eq!(Estimate::of([7.0].into_iter()).plus_minus, None);
        assert!((student_t(11) - 2.201).abs() < 0.003 && (student_t(30) - 2.042).abs() < 0.003);
    }
}
