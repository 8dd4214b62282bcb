//! The messages that a module can log.

use std::collections::BTreeMap;

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Catalog {
    pub(super) version: u32,
    pub(super) messages: BTreeMap<u32, Vec<Part>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub(super) enum Part {
    Text(String),
    /// One conversion of `printf`, and the width of each lane of its value in the log.
    Field {
        format: String,
        bits: u32,
    },
}

impl Default for Catalog {
    fn default() -> Self {
        Self { version: VERSION, messages: BTreeMap::new() }
    }
}

impl Catalog {
    pub fn is_empty(&self) -> bool {
        self.messages.is_empty()
    }

    /// The number of a message. It is a hash, so that another module's log, or noise, is not taken for this one's.
    /// It is never 0, which is what a cleared log holds.
    pub(super) fn add(&mut self, parts: Vec<Part>) -> u32 {
        let digest = Md5::digest(serde_json::to_vec(&parts).expect("strings and numbers can be JSON"));
        let mut number = u32::from_le_bytes(std::array::from_fn(|position| digest[position]));
        while number == 0 || self.messages.get(&number).is_some_and(|other| *other != parts) {
            number = number.wrapping_add(1);
        }
        self.messages.insert(number, parts);
        number
    }
}
