//! Changes LLVM text a word or a line at a time. Changed bytes rarely get past the parser.

use fastrand::Rng;

/// A mutator for libFuzzer. Binary input, and some of the text, is left to libFuzzer's own.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut rng = Rng::with_seed(seed.into());
    let text = std::str::from_utf8(&data[..size]).ok().filter(|text| !text.is_empty() && rng.u8(..8) != 0);
    match text.and_then(|text| changed(text, &mut rng)).filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

const TYPES: &[&str] = &[
    "i1",
    "i8",
    "i16",
    "i32",
    "i64",
    "i7",
    "i48",
    "i128",
    "half",
    "float",
    "double",
    "bfloat",
    "fp128",
    "ptr",
    "void",
    "<2 x i1>",
    "<4 x i8>",
    "<3 x float>",
    "<5 x i32>",
    "<1 x i64>",
    "<8 x half>",
    "[0 x i32]",
    "[3 x i16]",
    "{}",
    "{ i32, float }",
    "ptr addrspace(1)",
    "ptr addrspace(2)",
];
const NUMBERS: &[&str] = &[
    "0",
    "1",
    "2",
    "3",
    "4",
    "5",
    "7",
    "16",
    "33",
    "64",
    "255",
    "65536",
    "-1",
    "2147483648",
    "4294967295",
    "9223372036854775807",
    "undef",
    "poison",
    "null",
    "zeroinitializer",
];

fn changed(text: &str, rng: &mut Rng) -> Option<String> {
    if rng.u8(..16) == 0 {
        return crate::declarations::miscalled(text, TYPES, rng);
    }
    if rng.u8(..4) == 0 {
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
let from = rng.usize(..lines.len());
let to = rng.usize(..lines.len());
        match rng.u8(..3) {
            0 => drop(lines.remove(from)),
            1 => lines.insert(to, lines[from]),
            _ => lines.swap(from, from.saturating_sub(1 + to % 3)),
        }
        return Some(lines.concat());
    }
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || "%@!#_.-".contains(letter);
    let mut words: Vec<&str> = Vec::new();
    for mut rest in text.split_inclusive('\n').filter(|line| !line.starts_with(';')) {
        while let Some(first) = rest.chars().next() {
            let (word, after) = rest.split_at(rest.find(|next| is_word(next) != is_word(first)).unwrap_or(rest.len()));
            words.push(word);
            rest = after;
        }
    }
    let position = rng.choice((0..words.len()).filter(|&at| words[at].starts_with(is_word)).collect::<Vec<_>>())?;
    let old = words[position];
    let new = match class(old) {
        'T' if rng.bool() => *rng.choice(TYPES)?,
        '0' if rng.bool() => *rng.choice(NUMBERS)?,
        '%' | '!' if rng.u8(..4) == 0 => *rng.choice(NUMBERS)?,
        wanted => rng.choice(words.iter().copied().filter(|word| class(word) == wanted).collect::<Vec<_>>())?,
    };
    // A type is likelier to fit if it changes everywhere.
    let span = if class(old) == 'T' && rng.bool() { 0..words.len() } else { position..position + 1 };
    words[span].iter_mut().filter(|word| **word == old).for_each(|word| *word = new);
    Some(words.concat())
}

/// Words of one class can stand in for each other.
fn class(word: &str) -> char {
    match word.chars().next().unwrap_or(' ') {
        _ if TYPES.contains(&word) => 'T',
        '-' | '0'..='9' => '0',
        'a'..='z' => 'a',
        first => first,
    }
}
