use coppice_testkit::json;

use crate::project;
use crate::screen::Screen;

#[test]
fn a_terminal_is_made_listed_typed_into_read_and_closed() {
    let (sandbox, repository, engine) = project(&[]);
    let coppice = |args: &str| sandbox.sh(&repository, &format!("'{}' terminal {args}", sandbox.program.display()));
    let key = engine.create_session(&repository, json!({ "title": "Fix login" }));

    let handle = coppice(r#"create -s fix 'read name; printf "10%%\r\033[32mHello %s\033[0m\n" "$name"; exit 4'"#);
    coppice(&format!("send {handle} -Ada"));
    assert_eq!(Screen::of(&engine, &handle).exit_code(), 4);
    assert_eq!(coppice(&format!("read {handle}")), "-Ada\nHello -Ada");
    let listed = coppice("ls");
    assert!([&handle, "(ended with 4)", &key[..8]].iter().all(|cell| listed.contains(cell)), "{listed}");
    assert_eq!(coppice(&format!("close {handle}")), format!("Closed {handle}."));
    assert!(coppice("ls").starts_with("No terminal is open."));

    Screen::of(&engine, &coppice("create ls -1 README.md")).until("README.md\r\n");
}
