//! Logs what the `ILDB` part of a container says, as LLVM itself reads it, by running it on the CPU.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::instrument::{Binding, Site};
use crate::dxil;
use crate::tools::{self, run};

const RUNTIME: &str = include_str!("../../drivers/watch-dxil.ll");

/// The names of all local variables in a container's debug info.
pub fn variables(container: &Path) -> Result<Vec<String>> {
    let name = |line: &str| Some(line.split_once("!DILocalVariable(name: \"")?.1.split_once('"')?.0.to_owned());
    Ok(dxil::debug_module(container)?.lines().filter_map(name).collect())
}

/// The sites of a container, and the log of one run.
pub fn sites_and_log(container: &Path) -> Result<(Vec<Site>, Vec<u32>)> {
    let text = dxil::debug_module(container)?.replace("@main", "@test");
    let nodes = text.lines().filter_map(|line| line.split_once(" = ")).filter(|node| node.0.starts_with('!')).collect();
    let mut rewriter = Rewriter { nodes, sites: Vec::new(), slots: Vec::new(), code: RUNTIME.to_owned() };
    text.lines().try_for_each(|line| rewriter.line(line))?;
    let code = rewriter
        .code
        .replace("%dx.types.Handle", "{ ptr }")
        .replace("%dx.types.ResRet.i32", "{ i32, i32, i32, i32, i32 }");

    let [source, object, program] = ["watched.ll", "o", "watched"].map(|extension| container.with_extension(extension));
    fs::write(&source, code)?;
    run(tools::clang().args(["-w", "-c", "-fPIE"]).arg(&source).arg("-o").arg(&object))?;
    run(Command::new("cc").arg(&object).arg("-o").arg(&program))?;
    let log = run(&mut Command::new(&program))?.lines().map(str::parse).collect::<Result<_, _>>()?;
    Ok((rewriter.sites, log))
}

struct Rewriter<'a> {
    nodes: HashMap<&'a str, &'a str>,
    sites: Vec<Site>,
    /// The variables that live in memory, with their addresses.
    slots: Vec<(Binding, &'a str)>,
    code: String,
}

impl<'a> Rewriter<'a> {
    fn field(&self, node: &str, name: &str) -> Option<&'a str> {
        let text = self.nodes.get(node)?;
        let (_, value) = text.split_once(&format!("({name}: ")).or(text.split_once(&format!(" {name}: ")))?;
        value.split([',', ')']).next()
    }

    fn number(&self, node: &str, name: &str) -> Option<u32> {
        self.field(node, name)?.parse().ok()
    }

    /// The number of the node of the call that a location was inlined through, or 0.
    fn inlined_at(&self, location: &str) -> u32 {
        self.field(location, "inlinedAt").and_then(|call| call[1..].parse().ok()).unwrap_or(0)
    }

    fn line(&mut self, line: &'a str) -> Result<()> {
        if let Some((kind, arguments)) =
            line.trim_start().strip_prefix("#dbg_").and_then(|record| record.split_once('('))
        {
            return self.record(kind, arguments).with_context(|| format!("in `{line}`"));
        }
        let (code, location) = line.split_once(" !dbg ").unwrap_or((line, ""));
        if let Some(number @ 1..) = self.number(location, "line").filter(|_| !code.contains(" = phi ")) {
            for (binding, address) in self.slots.clone() {
                self.log(Site::Binding(binding), address)?;
            }
            let call_line = self.field(location, "inlinedAt").and_then(|call| self.number(call, "line")).unwrap_or(0);
            self.log(Site::Line { line: number, inlined_at: self.inlined_at(location), call_line }, "")?;
        }
        let is_header = ["!", "target ", "source_filename", "%dx.types.Handle =", "%dx.types.ResRet.i32 =", "declare "];
        if !is_header.iter().any(|start| line.starts_with(start)) {
            let brace = if location.ends_with('{') { " {" } else { "" };
            writeln!(self.code, "{}{brace}", code.trim_end_matches(','))?;
        }
        Ok(())
    }

    /// Logs a site, and for a binding the words at `address`.
    fn log(&mut self, site: Site, address: &str) -> Result<()> {
        writeln!(self.code, "  call void @watch.word(i32 {})", self.sites.len())?;
        if let Site::Binding(binding) = &site {
            for offset in (0..binding.logged_bytes).step_by(4) {
                writeln!(self.code, "  call void @watch.memory({address}, i32 {offset})")?;
            }
        }
        self.sites.push(site);
        Ok(())
    }

    fn record(&mut self, kind: &str, arguments: &'a str) -> Result<()> {
        let (start, rest) = arguments.split_once(", !DIExpression(").context("no expression")?;
        let (value, variable) = start.rsplit_once(", ").context("no variable")?;
        let (expression, location) = rest.trim_end_matches(')').rsplit_once("), ").context("no location")?;
        let mut types = std::iter::successors(self.field(variable, "type"), |ty| self.field(ty, "baseType"));
        let bits = types.find_map(|ty| self.number(ty, "size")).unwrap_or(32);
        let mut binding = Binding {
            name: self.field(variable, "name").unwrap_or_default().trim_matches('"').to_owned(),
            inlined_at: self.inlined_at(location),
            piece: (0, bits as usize / 8),
            operations: Vec::new(),
            logged_bytes: 0,
        };
        let mut words = expression.split(", ").filter(|word| !word.is_empty());
        while let Some(word) = words.next() {
            let mut argument = || anyhow::Ok(words.next().context("no argument")?.parse::<u32>()?);
            match word {
                "DW_OP_LLVM_fragment" => binding.piece = (argument()? as usize / 8, argument()? as usize / 8),
                // As SPIR-V numbers them.
                "DW_OP_plus_uconst" => binding.operations.push(vec![3, argument()?]),
                "DW_OP_constu" => binding.operations.push(vec![8, argument()?]),
                "DW_OP_minus" => binding.operations.push(vec![2]),
                "DW_OP_stack_value" => {}
                _ => bail!("the operation `{word}` is not known here"),
            }
        }
        let is_undefined = value.ends_with(" undef") || value.ends_with(" poison");
        if kind == "declare" && !is_undefined {
            self.slots.push((Binding { logged_bytes: binding.piece.1, ..binding }, value));
            return Ok(());
        }
        if !is_undefined {
            writeln!(self.code, "  store i64 0, ptr @watch.value\n  store {value}, ptr @watch.value")?;
            binding.logged_bytes = 8;
        }
        self.log(Site::Binding(binding), "ptr @watch.value")
    }
}
