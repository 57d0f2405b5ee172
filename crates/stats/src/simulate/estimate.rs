//! Numbers with standard errors, and the numerical methods that the simulations share.

use crate::Line;

/// Halves `[low, high]` so many times, round the point at which `is_below` stops holding.
pub(super) fn bisect(mut ends: [f64; 2], times: u32, is_below: impl Fn(f64) -> bool) -> [f64; 2] {
    for _ in 0..times {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(!is_below(middle))] = middle;
    }
    ends
}

/// A value and its standard error.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub error: f64,
}

impl Estimate {
    pub fn new(value: f64, error: f64) -> Self {
        Self { value, error }
    }

    /// The mean of two or more independent values.
    pub fn mean(values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.collect();
        let count = values.len() as f64;
        let value = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|x| (x - value) * (x - value)).sum();
        Self::new(value, (squares / (count * (count - 1.0))).sqrt())
    }

    /// The median of two or more independent values, with the error that their middle half implies.
    pub(crate) fn median(values: Vec<f64>) -> Self {
        /// For normal values: the median's error, times √n, over the median distance from it.
        const ERROR_PER_DISTANCE: f64 = 1.858;
        let middle = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
        };
        let value = middle(values.clone());
        let distance = middle(values.iter().map(|x| (x - value).abs()).collect());
        Self::new(
            value,
            ERROR_PER_DISTANCE * distance / (values.len() as f64).sqrt(),
        )
    }

    pub fn exact(value: f64) -> Self {
        Self { value, error: 0.0 }
    }

    pub fn times(self, factor: f64) -> Self {
        Self::new(self.value * factor, self.error * factor.abs())
    }

    pub(crate) fn relative_error(self) -> f64 {
        self.error / self.value.abs()
    }
}

/// A least-squares line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Regression {
    pub slope: Estimate,
    pub intercept: Estimate,
    centre: (f64, f64),
}

impl Regression {
    /// Its errors hold also where the scatter grows along the line.
    pub(crate) fn through(points: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let x_mean = Estimate::mean(points.clone().map(|(x, _)| x)).value;
        let y_mean = Estimate::mean(points.clone().map(|(_, y)| y)).value;
        let centred = points.map(move |(x, y)| (x - x_mean, y - y_mean));
        let spread = Estimate::mean(centred.clone().map(|(x, _)| x * x)).value;
        let slope = Estimate::mean(centred.clone().map(|(x, y)| x * y)).value / spread;
        let residuals = centred.map(move |(x, y)| (x, y - slope * x));
        let slope_error = Estimate::mean(residuals.clone().map(|(x, off)| x * off / spread)).error;
        let at_zero = residuals.map(|(x, off)| off * (1.0 - x * x_mean / spread));
        Self {
            slope: Estimate::new(slope, slope_error),
            intercept: Estimate::new(y_mean - slope * x_mean, Estimate::mean(at_zero).error),
            centre: (x_mean, y_mean),
        }
    }

    pub(crate) fn line(&self) -> Line {
        self.line_no_flatter_than(f64::NEG_INFINITY)
    }

    /// The line, turned about its centre if chance has made it flatter than it can be.
    pub(crate) fn line_no_flatter_than(&self, least: f64) -> Line {
        let slope = self.slope.value.max(least);
        Line {
            slope,
            intercept: self.centre.1 - slope * self.centre.0,
        }
    }
}
