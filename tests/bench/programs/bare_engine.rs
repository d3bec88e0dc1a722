//! The least that an engine could be: SQLite behind a socket, with no logic. It is the floor of the engine's figures.
//!
//! `hold` sets the result of later calls, and `commit` stores its params with a sync before it answers.

use std::error::Error;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;

use coppice_api::wire::{self, EngineInfo, Request};

fn main() -> Result<(), Box<dyn Error>> {
    let home = wire::home()?;
    let store = rusqlite::Connection::open(home.join("bare.db"))?;
    store
        .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE IF NOT EXISTS log (text)")?;
    let info = EngineInfo { pid: std::process::id(), socket: home.join("bare.sock"), token: String::new() };
    let listener = UnixListener::bind(&info.socket)?;
    std::fs::write(EngineInfo::path(&home), serde_json::to_vec(&info)?)?;

    let (mut stream, _) = listener.accept()?;
    let mut held = "{}".to_owned();
    for line in BufReader::new(stream.try_clone()?).lines() {
        let request: Request = serde_json::from_str(&line?)?;
        let params = request.params.as_ref().map_or("{}", |params| params.get());
        match request.method.as_str() {
            "hold" => held = params.to_owned(),
            "commit" => drop(store.prepare_cached("INSERT INTO log VALUES (?)")?.execute([params])?),
            _ => {}
        }
        stream.write_all(format!("{{\"id\":{},\"ok\":true,\"result\":{held}}}\n", request.id).as_bytes())?;
    }
    std::fs::remove_file(EngineInfo::path(&home))?;
    Ok(std::fs::remove_file(info.socket)?)
}
