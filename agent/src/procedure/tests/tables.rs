//! Files of rows, and the arithmetic of schedules.

use protocol::procedure::{Rhythm, Schedule, Watch};

use super::values;
use crate::procedure::{Procedure, rows, schedule};

fn read(text: &str) -> Result<Vec<(usize, String)>, String> {
    let procedure = Procedure::parse("params: [full_name, zip]\nsteps: [Go]").unwrap();
    let table = rows::from_csv(text, &procedure, &values(&[]))?;
    Ok(table.rows.into_iter().map(|row| (row.number, row.cells.join("|"))).collect())
}

#[test]
fn rows_are_found_however_the_file_was_saved() {
    for (text, first, second) in [
        ("full_name,zip\n\"Lee, Ann\",007\nBo,\n", 2, 3),
        ("Zip ; Full Name;Note\r\n007;Lee, Ann;x\r\n\r\n;;\r\n ;Bo ;\r\n", 2, 5),
        ("Contacts, May\n\nFULL-NAME\tzip\nLee, Ann\t007\nFULL-NAME\tzip\nBo\t", 4, 6),
        ("sep=;\rfull_name;zip\rLee, Ann;007;\rBo;", 3, 4),
    ] {
        assert_eq!(
            read(text),
            Ok(vec![(first, "Lee, Ann|007".into()), (second, "Bo|".into())]),
            "{text}"
        );
    }
}

#[test]
fn a_doubtful_file_is_refused_with_its_cause() {
    for (text, cause) in [
        ("name,zip\na,1", "No column is named full_name"),
        ("full_name,zip\nLee, Ann,007", "Row 2 has more cells"),
        ("full_name,zip\na,1\nEnd", "Row 3 has 1 of"),
        ("full_name,zip\na,1\n\"b,2\nc,3\n", "Row 3 opens a quotation mark"),
        ("full_name,ZIP,Zip\na,1,2", "More than one column"),
        ("full_name,zip\na,1\nTotal:,1", "Row 3 looks like totals"),
        ("full_name,zip\n,(kg)\na,1", "Row 2 looks like units"),
        ("full_name,zip\n", "no rows"),
        ("", "no rows"),
        (&format!("full_name,zip\n{}", "a,1\n".repeat(60_000)), "more than 50000 rows"),
    ] {
        assert!(read(text).is_err_and(|error| error.contains(cause)), "{cause}");
    }
}

const HOUR: i64 = 3_600_000;
/// Monday 22 March 2027, at midnight UTC.
const MONDAY: i64 = 20_899 * 24 * HOUR;

/// Hours from that Monday to the next run, in a zone that goes from +1 to +2 on the Sunday.
fn next(rhythm: Rhythm, days: [bool; 7], now: i64) -> f64 {
    let schedule = Schedule {
        id: String::new(),
        procedure: String::new(),
        values: values(&[]),
        rhythm,
        days,
        watch: Watch::Changes,
        enabled: true,
    };
    let offset = |moment: i64| if moment < MONDAY + (6 * 24 + 1) * HOUR { HOUR } else { 2 * HOUR };
    (schedule::next(&schedule, (MONDAY + now * HOUR) as u64, &offset) as i64 - MONDAY) as f64
        / HOUR as f64
}

#[test]
fn the_next_run_keeps_local_time_and_its_weekdays() {
    let (weekdays, nine) =
        ([true, true, true, true, true, false, false], Rhythm::At { minute: 9 * 60 });
    assert_eq!(next(nine, weekdays, 0), 8.0);
    assert_eq!(next(nine, weekdays, 8), 24.0 + 8.0);
    assert_eq!(next(nine, weekdays, 4 * 24 + 9), 7.0 * 24.0 + 7.0);
    assert_eq!(next(Rhythm::At { minute: 150 }, [true; 7], 6 * 24 - 2), 6.0 * 24.0 + 1.5);
    assert_eq!(next(Rhythm::Every { minutes: 90 }, weekdays, 3), 4.5);
    assert_eq!(next(Rhythm::Every { minutes: 120 }, weekdays, 4 * 24 + 22), 7.0 * 24.0 - 2.0);
}

#[test]
fn only_the_changes_that_are_watched_are_told() {
    let before = values(&[("a", "$20"), ("b", "$20"), ("c", "$20"), ("d", "$20")]);
    let after =
        values(&[("a", "$18"), ("b", "$21"), ("c", "Sold out"), ("d", "$20"), ("e", "new")]);
    assert_eq!(
        schedule::changes(Watch::Falls, &before, &after),
        ["a: $20 → $18", "c: $20 → Sold out"]
    );
    assert_eq!(schedule::changes(Watch::Changes, &before, &after).len(), 3);
    assert!(schedule::changes(Watch::Nothing, &before, &after).is_empty());
}
