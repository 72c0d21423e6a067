//! Prints the rows of the table.

use std::io::Write;

use anyhow::Result;

const REPEATS: usize = 5;

pub fn row(cells: [&str; 5], is_met: Option<bool>) -> Result<()> {
    let verdict = is_met.map_or("", |is_met| if is_met { "met" } else { "**missed**" });
    Ok(writeln!(std::io::stdout(), "| {} | {verdict} |", cells.join(" | "))?)
}

pub fn time(seconds: f64) -> String {
    if seconds < 1.0 { format!("{:.0} ms", seconds * 1000.0) } else { format!("{seconds:.1} s") }
}

pub fn at_most(measure: &str, [ours, theirs]: [f64; 2], most: f64) -> Result<()> {
    let (ratio, target) = (format!("{:.1}× the time", ours / theirs), format!("at most {most}×"));
    row([measure, &time(ours), &time(theirs), &ratio, &target], Some(ours / theirs <= most))
}

pub fn at_least(measure: &str, [ours, theirs]: [f64; 2], least: f64) -> Result<()> {
    let (ratio, target) = (format!("{:.0}× faster", theirs / ours), format!("at least {least}×"));
    row([measure, &time(ours), &time(theirs), &ratio, &target], Some(theirs / ours >= least))
}

/// The median of each measurement. They take turns, so that a busy moment hits them alike.
pub fn medians<const N: usize>(measurements: [&dyn Fn() -> Result<f64>; N]) -> Result<[f64; N]> {
    let mut all = [[0.0; REPEATS]; N];
    for repeat in 0..REPEATS {
        for (times, measure) in all.iter_mut().zip(measurements) {
            times[repeat] = measure()?;
        }
    }
    Ok(all.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[REPEATS / 2]
    }))
}
