//! Streams the messages of a source of any format, past its bad rows.
#![no_main]

use std::io::Cursor;

use aggro_profile::ReadOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = ReadOptions::new().skip_bad_rows(true);
    if let Ok(messages) = options.messages_from(Cursor::new(bytes.to_vec()), "input") {
        for message in messages.flatten() {
            assert!(!(message.has_own_id && message.id.is_empty()));
        }
    }
});
