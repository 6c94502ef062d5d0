//! What `explain` tells someone whose sign-in hangs.

use crate::support::*;

fn explain(place: &str, options: &[&str]) -> String {
    hostkind(&["explain", "--place", place]).args(options).run().ok().to_owned()
}

fn unwrapped(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// All that comes before the details.
fn opening(place: &str, options: &[&str]) -> String {
    unwrapped(explain(place, options).split_once("What hostkind found").unwrap().0)
}

#[test]
fn it_fits_80_columns_in_every_place() {
    for place in hostkind::known_places() {
        for policy in ["refined", "classic"] {
            let text = explain(place.name, &["--policy", policy]);
            assert_eq!(text.lines().find(|line| line.chars().count() >= 80), None, "{text}");
        }
    }
}

#[test]
fn it_opens_with_the_login_its_reason_and_advice_that_agrees() {
    for place in hostkind::known_places() {
        let report = hostkind(&["--json", "--place", place.name]).run().json();
        let login = report["login"].as_str().unwrap();
        let is_yes = |question: &str| report["answers"][question] == "yes";
        let deciding = match login {
            "none" => "attended",
            _ if report["answers"]["callback"] != "no" && !is_yes("browser") => "browser",
            _ => "callback",
        };
        let text = opening(place.name, &[]);
        assert!(text.starts_with(&format!("login: {login} ")), "{text}");
        assert_has(&text, &[report["evidence"][deciding].as_str().unwrap(), "HOSTKIND_ASSUME="]);

        let may_paste = login == "device-code" && is_yes("prompt") && !is_yes("callback");
        assert!(may_paste || !text.contains("paste"), "{text}");
        assert_eq!(text.contains("device code"), login == "device-code", "{text}");
        assert!(login == "browser" || !text.contains("as usual"), "{text}");
        assert!(!text.contains("cookie"), "{text}");
    }
}

#[test]
fn each_remedy_is_given_only_where_it_helps() {
    let remedies =
        ["to paste", "ssh -L", "without sudo", "--network=host", "a token", "no display"];
    let places: [(&str, &[&str]); 11] = [
        ("desk", &[]),
        ("desk-mcp", &["no display"]),
        ("ssh", &["to paste"]),
        ("docker", &["to paste"]),
        ("ssh-command", &["ssh -L"]),
        ("windows-ssh", &["ssh -L"]),
        ("desk-sudo", &["without sudo"]),
        ("docker-detached", &["--network=host", "a token"]),
        ("kubernetes", &["a token"]),
        ("github-actions", &["a token"]),
        ("devcontainer", &[]),
    ];
    for (place, expected) in places {
        let text = opening(place, &[]);
        let given: Vec<_> = remedies.into_iter().filter(|remedy| text.contains(remedy)).collect();
        assert_eq!(given, expected, "{place}");
    }
}

#[test]
fn the_correction_that_it_offers_works_and_changes_the_advice() {
    let places = [
        ("ssh", "browser", "as usual"),
        ("desk", "device-code", "Ask the tool for a device code"),
        ("cron", "device-code", "Ask the tool for a device code"),
    ];
    for (place, login, advice) in places {
        let text = explain(place, &[]);
        let offered = text.lines().find_map(|line| line.trim().strip_prefix("HOSTKIND_ASSUME="));
        let corrected = opening(place, &["--assume", offered.unwrap()]);
        assert_has(&corrected, &[&format!("login: {login} "), advice]);
    }
}

#[test]
fn hostkind_is_not_offered_as_the_browser_of_another_user() {
    let text = opening("desk-sudo", &["--assume", "login=browser"]);
    assert!(!text.contains("BROWSER=hostkind"), "{text}");
}

#[test]
fn the_details_have_signals_tags_and_any_policy_that_disagrees() {
    let pod = r#"{"env":{"KUBERNETES_SERVICE_HOST":"192.0.2.1"}}"#;
    assert_has(
        on(pod, &["doctor", "--policy", "classic"]).ok(),
        &[
            "container:kubernetes  KUBERNETES_SERVICE_HOST is set",
            "headless",
            "Score 1 is below the threshold of 2",
            "refined policy disagrees and says server",
            "hostkind capture",
        ],
    );
    assert_has(on(pod, &["explain"]).ok(), &["classic policy disagrees"]);
    assert!(!on(SSH, &["explain"]).ok().contains("disagrees"));
    assert_has(&explain("ssh", &["--env", "local"]), &["your own computer, as set by --env"]);
}
