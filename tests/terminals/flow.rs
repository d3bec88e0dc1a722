use coppice_testkit::{Value, eventually, json};

use crate::project;
use crate::screen::{Screen, bytes};

const MIB: u64 = 1 << 20;

#[test]
fn a_flood_keeps_one_mebibyte_and_ends_at_ctrl_c() {
    let (_sandbox, repository, engine) = project(&[]);
    let screen = Screen::open(&engine, &repository, json!(["yes", "a line of an endless flood"]));
    let oldest = || screen.call("terminals.read", json!({}))["skipped"].as_u64().unwrap();
    eventually("the oldest output has been dropped", || oldest() > MIB);
    screen.press("\x03");
    assert_eq!(screen.exit_code(), 130);

    let end = screen.call("terminals.read", json!({ "from": oldest() + MIB }));
    assert_eq!((&end["data"], &end["ended"]), (&json!(""), &json!(true)));
}

#[test]
fn a_screen_misses_nothing_of_more_than_is_kept() {
    let (_sandbox, repository, engine) = project(&[]);
    let screen = Screen::open(&engine, &repository, json!("stty -echo; echo ready; read go; seq 400000"));
    let (mut shown, mut page) = (Vec::new(), json!({ "next": 0 }));
    while page["ended"] != true {
        page = screen.call("terminals.read", json!({ "from": page["next"], "wait": true, "screen": true }));
        shown.extend(bytes(&page));
        if shown == b"ready\r\n" {
            screen.enter("");
        }
    }
    let expected: String = (1..=400_000).map(|number| format!("{number}\r\n")).collect();
    assert!(shown == format!("ready\r\n{expected}").as_bytes(), "{} bytes were shown", shown.len());
}

#[test]
fn a_screen_that_has_gone_holds_nothing_up_and_a_new_one_gets_the_modes() {
    let (_sandbox, repository, engine) = project(&[]);
    let screen = Screen::open(&engine, &repository, json!(r"printf '\033[?2004h'; read go; seq 300000"));
    screen.call("terminals.read", json!({ "wait": true, "screen": true }));
    screen.enter("");
    assert_eq!(screen.exit_code(), 0);

    let page = screen.call("terminals.read", json!({ "screen": true }));
    assert!(page["skipped"] != 0 && bytes(&page).starts_with(b"\x1b[?2004h"));
}

#[test]
fn once_its_screen_has_stopped_reading_the_engine_answers_a_query_and_marks_it_as_old() {
    let (_sandbox, repository, engine) = project(&[]);
    let command = r"stty raw -echo; echo ready; head -c 1; printf '\033[6n'; head -c 6 | tr '\033' E";
    let mut screen = Screen::open(&engine, &repository, json!(command));
    screen.until("ready\n");
    let seen = screen.call("terminals.read", json!({ "screen": true }));
    screen.press("x");
    screen.until("E[1;1R");
    assert_eq!(screen.call("terminals.read", json!({ "from": seen["next"], "screen": true }))["replay"], true);
}

#[test]
fn a_program_that_reads_nothing_holds_up_only_the_writer() {
    let (_sandbox, repository, engine) = project(&[]);
    let mut screen = Screen::open(&engine, &repository, json!("stty raw -echo; echo ready; sleep 1000"));
    screen.until("ready");
    let writing = engine.begin("terminals.write", json!({ "handle": screen.handle, "text": "x".repeat(1 << 20) }));
    screen.call("terminals.close", json!({}));
    assert_eq!(writing.error()["code"], "invalid_state");
    assert_eq!(screen.record(), Value::Null);
}
