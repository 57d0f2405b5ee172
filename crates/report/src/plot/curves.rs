//! Pictures of statistics: the scores of random pairs, and what seeds miss.

use super::chart::{Axis, BLUE, Chart, Mark, ORANGE, PALE_BLUE, Panel, Point};
use crate::print::number::{general, with_commas};
use karlin_stats::pvalue;
use karlin_stats::simulate::Shuffled;

const MOST_BARS: f64 = 80.0;
const GREEN: &str = "#23855a";

/// The scores behind a fit with the fitted Gumbel distribution, and their tail on a logarithmic scale.
/// `own` is the score of the pair that was shuffled.
pub fn score_histogram(fit: &Shuffled, own: Option<f64>, scheme: &str) -> String {
    let mut scores = fit.scores.clone();
    scores.sort_by(f64::total_cmp);
    let count = scores.len() as f64;
    let (lowest, highest) = (scores[0], scores[scores.len() - 1]);
    let gaps = scores.windows(2).map(|pair| pair[1] - pair[0]);
    let step = gaps.filter(|&gap| gap > 0.0).fold(highest, f64::min);
    let width = step * ((highest - lowest + step) / step / MOST_BARS).ceil();
    // A score far beyond the others would squeeze them into one bar.
    let marked = own.filter(|&own| own <= highest + (highest - lowest));
    let low = lowest.min(marked.unwrap_or(lowest)) - 2.0 * width;
    let high = highest.max(marked.unwrap_or(highest)) + 2.0 * width;

    let seen_from = |least: f64| count - scores.partition_point(|&score| score < least) as f64;
    let fitted_from = |least: f64| pvalue(fit.evalue(least).value);
    let starts = (0..).map(|bar| lowest + f64::from(bar) * width);
    let starts = starts.take_while(|&start| start <= highest);
    let fine = (0..=200).map(|point| low + (high - low) * f64::from(point) / 200.0);

    let (mut bars, mut tail, mut tallest) = (Vec::new(), Vec::new(), 0.0_f64);
    let rarest = Axis::of_shares("share that scores as much or more", 1.0 / count);
    for start in starts {
        let seen = seen_from(start) - seen_from(start + width);
        let middle = start + (width - step) / 2.0;
        let corners = [[middle - 0.45 * width, 0.0], [middle + 0.45 * width, seen]];
        bars.push(Mark::Bar(corners, PALE_BLUE));
        let dot = vec![[start, seen_from(start) / count]];
        tail.push(Mark::line(dot, BLUE, 5.0));
        tallest = tallest.max(seen);
    }
    let in_bar = |middle: f64| {
        let start = middle - (width - step) / 2.0;
        [
            middle,
            count * (fitted_from(start) - fitted_from(start + width)),
        ]
    };
    let curve: Vec<Point> = fine.clone().map(in_bar).collect();
    let top = 1.05 * curve.iter().map(|point| point[1]).fold(tallest, f64::max);
    bars.push(Mark::line(curve, ORANGE, 2.0));
    let fitted_tail = fine.map(|score| [score, fitted_from(score)]);
    let fitted_tail = fitted_tail.filter(|point| rarest.covers(point[1]));
    tail.push(Mark::line(fitted_tail.collect(), ORANGE, 2.0));

    let mut legend = vec![
        (PALE_BLUE, "simulated".into()),
        (ORANGE, "Gumbel fit".into()),
    ];
    if let Some(own) = marked {
        bars.push(Mark::line(vec![[own, 0.0], [own, top]], GREEN, 2.0));
        tail.push(Mark::line(vec![[own, 0.0], [own, 1.0]], GREEN, 2.0));
        legend.push((GREEN, "the two sequences".into()));
    }
    let (lambda, k) = (general(fit.lambda.value, 3), general(fit.k.value, 3));
    let remark = own.map(|own| format!(". The two sequences score {own}"));
    let panel = |height, y, marks| Panel {
        height,
        x: Axis::counting("best local score", low, high),
        y,
        marks,
    };
    let chart = Chart {
        title: format!("Scores of {} random pairs", with_commas(count as u64)),
        subtitle: format!(
            "{scheme}; λ = {lambda}, K = {k}{}",
            remark.unwrap_or_default()
        ),
        legend,
        panels: vec![
            panel(320.0, Axis::counting("pairs", 0.0, top), bars),
            panel(220.0, rarest, tail),
        ],
    };
    chart.svg()
}

/// The share of alignments that seeds miss, from points of a score and that share, in order.
pub fn miss_curve(points: &[Point], asked: Option<Point>, subtitle: String) -> String {
    let highest = points.last().map_or(1.0, |point| point[0]);
    let seen = Vec::from_iter(points.iter().copied().filter(|point| point[1] > 0.0));
    let shares = seen.iter().chain(&asked).map(|point| point[1]);
    let least = shares.filter(|&share| share > 0.0).fold(1.0, f64::min);
    let dots = seen.iter().map(|&point| Mark::line(vec![point], BLUE, 6.0));
    let mut marks: Vec<_> = dots.collect();
    marks.push(Mark::line(seen, BLUE, 2.0));
    let mut legend = vec![(BLUE, "simulated".into())];
    if let Some([score, share]) = asked {
        marks.push(Mark::line(vec![[score, share]], ORANGE, 11.0));
        let percent = general(100.0 * share, 2);
        legend.push((ORANGE, format!("{percent}% at score {score}")));
    }
    let panel = Panel {
        height: 400.0,
        x: Axis::counting("raw score of the alignment", 0.0, highest),
        y: Axis::of_shares("share missed", least),
        marks,
    };
    let chart = Chart {
        title: "Alignments that hold no seed".into(),
        subtitle,
        legend,
        panels: vec![panel],
    };
    chart.svg()
}
