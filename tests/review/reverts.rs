use crate::*;

impl Chat<'_> {
    #[track_caller]
    fn revert(&self, path: &str, hunk: Option<u32>) {
        self.call("changes.revert", json!({ "path": path, "after": self.file(path)["after"], "hunk": hunk }));
    }
}

#[test]
fn every_kind_of_change_is_reverted_and_comes_back() {
    let desk = Desk::new(&[("edited", "a\n"), ("deep/gone", "b\n"), ("old", &numbered(30)), ("run", "c\n")]);
    let chat = desk.chat();
    let clean = chat.state();
    chat.sh(
        "echo z > edited; rm -r deep; mv old new; chmod +x run; mkdir -p x/y; echo n > x/y/added; ln -s edited link",
    );
    let (dirty, paths) = (chat.state(), chat.changed(json!({})));
    paths.iter().for_each(|path| chat.revert(path, None));
    assert_eq!((chat.state(), chat.folder.join("x").exists()), (clean, false));
    paths.iter().for_each(|_| drop(chat.call("changes.undoRevert", json!({}))));
    assert_eq!(chat.state(), dirty);
    assert_eq!(chat.refusal("changes.undoRevert", json!({}))["code"], "not_found");
}

#[test]
fn one_hunk_is_reverted_with_the_file_s_own_line_ends() {
    let desk = Desk::new(&[
        (".gitattributes", "*.bat text eol=crlf\n"),
        ("a.bat", &numbered(30)),
        ("a.txt", numbered(30).trim_end()),
    ]);
    let chat = desk.chat();
    for (path, end) in [("a.txt", "\n"), ("a.bat", "\r\n")] {
        let read = || std::fs::read_to_string(chat.folder.join(path)).unwrap();
        let original = read();
        let top = original.replacen(&format!("2{end}"), &format!("two{end}and more{end}"), 1);
        write(chat.folder.join(path), top.replace(&format!("29{end}30"), "the end"));
        chat.revert(path, Some(1));
        assert_eq!(read(), top);
        chat.revert(path, Some(0));
        assert_eq!(read(), original);
    }
}

#[test]
fn neither_a_revert_nor_its_undo_overwrites_a_later_edit() {
    let desk = Desk::new(&[("a.txt", "0\n")]);
    let chat = desk.chat();
    let turn = chat.turn("@@exec echo 1 > a.txt");
    let seen = chat.file("a.txt")["after"].take();
    chat.turn("@@exec echo 2 > a.txt");
    for scope in [json!(null), json!(turn)] {
        assert_mentions(
            &chat.refusal("changes.revert", json!({ "path": "a.txt", "after": seen, "runId": scope })),
            "has changed since",
        );
    }
    let current = chat.file("a.txt")["after"].take();
    assert_mentions(
        &chat.refusal("changes.revert", json!({ "path": "a.txt", "after": current, "hunk": 7 })),
        "no such hunk",
    );
    assert_eq!(chat.refusal("changes.revert", json!({ "path": "../a.txt" }))["code"], "not_found");
    chat.revert("a.txt", None);
    chat.sh("echo 3 > a.txt");
    assert_mentions(&chat.refusal("changes.undoRevert", json!({})), "has changed since the revert");
    assert_eq!(chat.sh("cat a.txt"), "3");
}
