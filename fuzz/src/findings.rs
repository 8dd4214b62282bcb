//! Keeps the smallest input for each kind of fault and goes on, so that one run finds many kinds.
//!
//! Hangs, stack overflows and lack of memory still end the run: libFuzzer saves those itself.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{self, UnwindSafe};
use std::path::Path;
use std::sync::{Mutex, Once};

static LAST_PANIC: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));
static SMALLEST: Mutex<BTreeMap<String, usize>> = Mutex::new(BTreeMap::new());

/// Runs `check` on `input`. A panic or an error is a finding, which `flags` help to reproduce.
pub fn watch(input: &[u8], flags: &str, check: impl FnOnce() -> Result<(), String> + UnwindSafe) {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|info| {
            *LAST_PANIC.lock().unwrap() = (format!("{:?}", info.location()), info.to_string());
        }));
    });
    let (kind, message) = match panic::catch_unwind(check) {
        Ok(Ok(())) => return,
        Ok(Err(message)) => (kind_of(&message), message),
        Err(_) => LAST_PANIC.lock().unwrap().clone(),
    };
    let mut hasher = DefaultHasher::new();
    kind.hash(&mut hasher);
    let mut smallest = SMALLEST.lock().unwrap();
    let size = smallest.entry(kind).or_insert(usize::MAX);
    if input.len() < *size {
        *size = input.len();
        let folder = std::env::var("FINDINGS").expect("scripts/fuzz names a folder in FINDINGS");
        let path = Path::new(&folder).join(format!("{:016x}", hasher.finish()));
        std::fs::write(&path, input).unwrap();
        std::fs::write(path.with_extension("txt"), format!("{flags}\n{message}\n")).unwrap();
    }
}

/// The plain words of a message's first line. Those with a digit, a sigil or quotes belong to one input.
fn kind_of(message: &str) -> String {
    let words = message.lines().next().unwrap_or_default().split(' ');
    words.filter(|word| word.chars().all(|letter| letter.is_ascii_alphabetic())).collect()
}
