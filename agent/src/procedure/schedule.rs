//! When a schedule is next due, and which changes are worth telling.

use protocol::{
    Timestamp,
    procedure::{Rhythm, Schedule, Values, Watch},
    text::clip,
};

use super::condition::number;

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;
const YEAR_MINUTES: u32 = 366 * 24 * 60;

pub fn check(schedule: &Schedule) -> Result<(), &'static str> {
    match schedule.rhythm {
        _ if !schedule.days.contains(&true) => Err("Choose at least one day."),
        Rhythm::Every { minutes: 1..=YEAR_MINUTES } | Rhythm::At { minute: 0..1440 } => Ok(()),
        Rhythm::Every { .. } => Err("The interval must lie between a minute and a year."),
        Rhythm::At { .. } => Err("That is not a time of day."),
    }
}

/// The first time after `now` at which a checked schedule is due. `offset` gives the
/// milliseconds by which local time is ahead of UTC at a moment.
pub fn next(schedule: &Schedule, now: Timestamp, offset: &dyn Fn(i64) -> i64) -> Timestamp {
    let day_of = |moment: i64| (moment + offset(moment)).div_euclid(DAY);
    // Day 0 was a Thursday.
    let allowed = |day: &i64| schedule.days[(day + 3).rem_euclid(7) as usize];
    // A time that occurs twice is its first occurrence, and one that is skipped comes an hour late.
    let moment = |local: i64| {
        let [before, after] = [offset(local - DAY), offset(local + DAY)];
        local
            - [before, after]
                .into_iter()
                .find(|ahead| offset(local - ahead) == *ahead)
                .unwrap_or(before)
    };
    let (earliest, minute) = match schedule.rhythm {
        Rhythm::Every { minutes } => (now as i64 + i64::from(minutes) * MINUTE, None),
        Rhythm::At { minute } => (now as i64 + 1, Some(i64::from(minute) * MINUTE)),
    };
    let days = (day_of(earliest)..).take(9).filter(allowed);
    let mut times = days.map(|day| {
        minute.map_or(moment(day * DAY).max(earliest), |minute| moment(day * DAY + minute))
    });
    times.find(|time| *time >= earliest).unwrap_or(earliest) as Timestamp
}

/// One line for each value whose change `watch` cares about. A change that cannot be judged as
/// a number, such as to "Sold out", is told too.
pub fn changes(watch: Watch, before: &Values, after: &Values) -> Vec<String> {
    let tell = |(name, new): (&String, &String)| {
        let old = before.get(name).filter(|old| *old != new)?;
        let wanted = match (watch, number(old), number(new)) {
            (Watch::Nothing, ..) => false,
            (Watch::Falls, Ok(old), Ok(new)) => new < old,
            (Watch::Rises, Ok(old), Ok(new)) => new > old,
            _ => true,
        };
        wanted.then(|| format!("{name}: {} → {}", clip(old, 60), clip(new, 60)))
    };
    after.iter().filter_map(tell).collect()
}
