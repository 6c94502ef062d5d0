//! An old capture holds text that was masked by the old patterns, so each of them must stay.

use hostkind_guest::needs;

const RELEASED: &str = include_str!("../../../tests/fixtures/released/0.1.0/needs.tsv");

#[test]
fn every_released_need_and_pattern_is_still_there() {
    let today = needs::all();
    for line in RELEASED.lines() {
        let fields: Vec<_> = line.split('\t').collect();
        let [subject, name, _extent, patterns @ ..] = &fields[..] else { panic!("{line}") };
        let need = today.iter().find(|need| need.subject.name() == *subject && need.name == *name);
        let kept = &need.expect(line).patterns;
        let is_lost = |pattern: &&&str| !kept.iter().any(|known| known == **pattern);
        let lost: Vec<_> = patterns.iter().filter(is_lost).collect();
        assert!(lost.is_empty(), "{line}: lost {lost:?}");
    }
}
