//! Samples, and the table that is made of them.

use std::{fmt, time::Duration};

use anyhow::Result;

/// One run of one work, whose result was checked.
#[derive(Clone, Debug, Default)]
pub struct Sample {
    pub time: Duration,
    pub calls: usize,
    pub tokens: usize,
    /// For a work in which missing something is a measurement rather than a fault.
    pub missed: bool,
    /// The tokens of the text that the page shows.
    pub page_tokens: usize,
}

/// One contender's samples, or its first wrong result.
pub type Samples = Result<Vec<Sample>>;

/// Rows of a table that has one column, each with its title.
pub type Figures = Vec<(String, f64)>;

pub fn tokens(text: &str) -> usize {
    tiktoken_rs::o200k_base_singleton().count_ordinary(text)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let middle = |index: usize| values.get(index).copied().unwrap_or(f64::NAN);
    middle(values.len().saturating_sub(1) / 2).midpoint(middle(values.len() / 2))
}

pub fn millis(samples: &[Sample]) -> f64 {
    median(samples.iter().map(|sample| sample.time.as_secs_f64() * 1e3))
}

pub struct Table {
    /// How many of the first columns are Outrigger's. The others are its peers'.
    ours: usize,
    contenders: Vec<String>,
    rows: Vec<Vec<String>>,
    faults: Vec<(usize, String)>,
}

impl Table {
    pub fn new(contenders: Vec<String>) -> Self {
        Self { ours: 1, contenders, rows: Vec::new(), faults: Vec::new() }
    }

    pub fn of_ours(columns: Vec<String>) -> Self {
        Self { ours: columns.len(), ..Self::new(columns) }
    }

    /// Adds a row in which less is better. A contender without samples, or a NaN, shows a dash.
    pub fn row(&mut self, title: &str, all: &[Samples], figure: impl Fn(&[Sample]) -> f64) {
        let mut cells = vec![title.to_owned()];
        let mut figures = Vec::new();
        for (column, samples) in all.iter().enumerate() {
            let measured = samples.as_ref().ok().filter(|samples| !samples.is_empty());
            let value = measured.map_or(f64::NAN, |samples| figure(samples));
            figures.push(value);
            cells.push(match samples {
                Err(error) => {
                    self.faults.push((column, format!("{title}: {error:#}")));
                    "wrong".into()
                }
                Ok(_) => cell(value),
            });
        }
        if figures.len() > self.ours {
            let ratio = figures[1..].iter().copied().fold(f64::NAN, f64::min) / figures[0];
            cells.push(if ratio.is_finite() { format!("{ratio:.1}×") } else { "–".into() });
        }
        self.rows.push(cells);
    }

    pub fn figures(&mut self, figures: Result<Figures>) {
        match figures {
            Ok(figures) => {
                self.rows
                    .extend(figures.into_iter().map(|(title, value)| vec![title, cell(value)]));
            }
            Err(error) => self.faults.push((0, format!("{error:#}"))),
        }
    }

    pub fn ours_are_right(&self) -> bool {
        self.faults.iter().all(|(column, _)| *column >= self.ours)
    }
}

fn cell(value: f64) -> String {
    match value {
        _ if value.is_nan() => "–".into(),
        ..20.0 if value.fract() != 0.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut heads = self.contenders.clone();
        heads.extend((heads.len() > self.ours).then(|| "Best peer ÷ Outrigger".to_owned()));
        writeln!(f, "| Work | {} |\n|---|{}", heads.join(" | "), "--:|".repeat(heads.len()))?;
        for row in &self.rows {
            writeln!(f, "| {} |", row.join(" | "))?;
        }
        for (column, fault) in &self.faults {
            write!(f, "\n{}, {}", self.contenders[*column], protocol::text::clip(fault, 400))?;
        }
        Ok(())
    }
}
