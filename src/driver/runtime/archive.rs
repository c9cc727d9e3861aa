//! Writes an archive in the format of GNU `ar`, with its index of symbols.

use object::archive::MAGIC;
use object::{Object, ObjectSymbol};

use crate::Result;

const HEADER_BYTES: usize = 60;

pub struct Member {
    pub name: String,
    pub object: Vec<u8>,
}

fn append(archive: &mut Vec<u8>, name: &str, contents: &[u8]) {
    archive.extend(format!("{name:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 644, contents.len()).bytes());
    archive.extend(contents);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}

pub fn write(members: &[Member]) -> Result<Vec<u8>> {
    let mut archive = MAGIC.to_vec();
    if members.is_empty() {
        return Ok(archive);
    }
    let (mut body, mut member_names) = (Vec::new(), String::new());
    let (mut places, mut symbol_names) = (Vec::new(), Vec::new());
    for member in members {
        let file = object::File::parse(&member.object[..]).map_err(|error| format!("{}: {error}", member.name))?;
        for symbol in file.symbols().filter(|symbol| symbol.is_global() && !symbol.is_undefined()) {
            places.push(body.len());
            symbol_names.extend(symbol.name_bytes().unwrap_or_default().iter().chain(&[0]));
        }
        append(&mut body, &format!("/{}", member_names.len()), &member.object);
        member_names += &format!("{}/\n", member.name);
    }
    let index_bytes = size_of::<u32>() * (1 + places.len()) + symbol_names.len();
    let start =
        MAGIC.len() + 2 * HEADER_BYTES + index_bytes.next_multiple_of(2) + member_names.len().next_multiple_of(2);
    let numbers = [places.len()].into_iter().chain(places.iter().map(|place| start + place));
    let index: Vec<u8> = numbers.flat_map(|number| (number as u32).to_be_bytes()).chain(symbol_names).collect();
    append(&mut archive, "/", &index);
    append(&mut archive, "//", member_names.as_bytes());
    archive.extend(body);
    Ok(archive)
}
