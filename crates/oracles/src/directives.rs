//! What a file test expects, as its comments say. `docs/testing.md` lists the directives.

use anyhow::{Context, Result, bail, ensure};

/// The name and the value of each directive of a file, in order.
#[derive(Clone)]
pub struct Directives(Vec<(String, String)>);

const NAMES: &[&str] = &[
    "EXPECT",
    "ITEMS",
    "TARGETS",
    "FLAGS",
    "CLANG",
    "FRONTS",
    "LINK",
    "RUN",
    "CHECK",
    "CHECK-NEXT",
    "CHECK-NOT",
    "ERROR",
    "WARNING",
    "PRINTS",
    "PRINTS-JUST",
    "SHOWS",
];

/// Whether `line` holds `pattern`, in which `*` stands for any text.
fn matches(pattern: &str, mut line: &str) -> bool {
    pattern.split('*').all(|part| line.split_once(part).map(|(_, rest)| line = rest).is_some())
}

/// Whether a word before a colon looks like a directive.
fn is_shouted(word: &str) -> bool {
    let is_part = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '-' || c == '_';
    word.len() > 1 && word.starts_with(|c: char| c.is_ascii_uppercase()) && word.chars().all(is_part)
}

impl Directives {
    /// Refuses a directive that it does not know, since nothing would check it.
    pub fn parse(text: &str) -> Result<Self> {
        let comments = text.lines().filter_map(|line| line.trim().strip_prefix(';').or(line.trim().strip_prefix("//")));
        let pairs =
            comments.filter_map(|comment| comment.split_once(':')).map(|(name, value)| (name.trim(), value.trim()));
        let mut directives = Vec::new();
        for (name, value) in pairs.filter(|pair| is_shouted(pair.0)) {
            ensure!(NAMES.contains(&name), "`{name}:` is no directive");
            ensure!(!value.is_empty(), "`{name}:` says nothing");
            directives.push((name.to_owned(), value.to_owned()));
        }
        Ok(Self(directives))
    }

    pub fn all(&self, name: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |directive| directive.0 == name).map(|directive| directive.1.as_str())
    }

    pub fn has(&self, name: &'static str) -> bool {
        self.all(name).next().is_some()
    }

    /// The words of every directive with this name.
    pub fn words(&self, name: &'static str) -> Vec<&str> {
        self.all(name).flat_map(str::split_whitespace).collect()
    }

    pub fn numbers(&self, name: &'static str) -> Result<Vec<u32>> {
        self.words(name).into_iter().map(number).collect()
    }

    /// Checks the `CHECK` directives, in order, against the lines of `output`.
    pub fn check(&self, output: &str) -> Result<()> {
        let lines: Vec<&str> = output.lines().collect();
        let mut next = 0;
        let mut forbidden = Vec::new();
        let check_absent = |forbidden: &mut Vec<&String>, lines: &[&str]| {
            let found = forbidden.drain(..).find_map(|pattern| lines.iter().find(|line| matches(pattern, line)));
            found.map_or(Ok(()), |line| Err(anyhow::anyhow!("CHECK-NOT matches `{line}` in:\n{output}")))
        };
        for (name, pattern) in &self.0 {
            let reach = match name.as_str() {
                "CHECK" => lines.len(),
                "CHECK-NEXT" => 1,
                "CHECK-NOT" => {
                    forbidden.push(pattern);
                    continue;
                }
                _ => continue,
            };
            let Some(skipped) = lines[next..].iter().take(reach).position(|line| matches(pattern, line)) else {
                bail!("{name} `{pattern}` does not match after line {next} of:\n{output}");
            };
            check_absent(&mut forbidden, &lines[next..next + skipped])?;
            next += skipped + 1;
        }
        check_absent(&mut forbidden, &lines[next..])
    }

    /// Checks that `text` is a line for each directive with this name, in order, if there are any.
    pub fn check_lines(&self, name: &'static str, text: &str) -> Result<()> {
        let mut lines = text.lines();
        for pattern in self.all(name) {
            let is_next = lines.next().is_some_and(|line| matches(&format!("{pattern}\n"), &format!("{line}\n")));
            ensure!(is_next, "{name} `{pattern}` is not next in:\n{text}");
        }
        ensure!(!self.has(name) || lines.next().is_none(), "there are more lines than {name} has in:\n{text}");
        Ok(())
    }

    /// Checks that `text` holds what each directive with this name says.
    pub fn check_mentions(&self, name: &'static str, text: &str) -> Result<()> {
        for pattern in self.all(name) {
            ensure!(text.lines().any(|line| matches(pattern, line)), "{name} `{pattern}` is not in:\n{text}");
        }
        Ok(())
    }
}

/// A word in decimal, with or without a sign, in hexadecimal, or as a float such as `1.5f`.
pub fn number(text: &str) -> Result<u32> {
    let parsed = match (text.strip_prefix("0x"), text.strip_suffix('f')) {
        (Some(digits), _) => u32::from_str_radix(digits, 16).ok(),
        (_, Some(float)) => float.parse().ok().map(f32::to_bits),
        _ => text.parse::<i64>().ok().map(|number| number as u32),
    };
    parsed.with_context(|| format!("`{text}` is no number"))
}
