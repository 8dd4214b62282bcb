//! What an instruction does besides giving a value.

use throughline_ir::entity::SideTable;
use throughline_ir::intrinsic::Intrinsic;
use throughline_ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// Its operands settle its value.
    None,
    /// Its value also depends on which work-items run it together.
    Converges,
    /// Its value depends on memory, or on where it stands.
    Reads,
    /// It must stay even if its value is unused.
    Any,
}

/// Remembers what each callee and each call site promises.
#[derive(Default)]
pub(super) struct Effects {
    callees: SideTable<GlobalId, Option<(Option<Intrinsic>, Promises)>>,
    sites: SideTable<CallSite, Option<Promises>>,
}

#[derive(Clone, Copy)]
struct Promises {
    memory: Effect,
    convergent: bool,
    returns: bool,
}

impl Promises {
    fn of(module: &Module, list: AttributeList) -> Self {
        let has = |name| module.has_attribute(list, Slot::Function, name);
        let memory = match module.attribute(list, Slot::Function, "memory") {
            Some(AttributeValue::Arguments(text)) => module.strings.text(text),
            _ if has("readnone") => "none".into(),
            _ if has("readonly") => "read".into(),
            _ => "write".into(),
        };
        let memory = [("write", Effect::Any), ("read", Effect::Reads)].into_iter().find(|kind| memory.contains(kind.0));
        Self {
            memory: memory.map_or(Effect::None, |kind| kind.1),
            convergent: has("convergent"),
            returns: has("willreturn"),
        }
    }
}

impl Effects {
    fn callee(&mut self, module: &Module, id: GlobalId) -> (Option<Intrinsic>, Promises) {
        *self.callees[id]
            .get_or_insert_with(|| (Intrinsic::of(module, id), Promises::of(module, module[id].attributes)))
    }

    /// The intrinsic that `inst` calls.
    pub fn intrinsic(&mut self, module: &Module, body: &Body, inst: Inst) -> Option<Intrinsic> {
        self.callee(module, module.callee(body, inst)?).0
    }

    pub fn of(&mut self, module: &Module, body: &Body, inst: Inst) -> Effect {
        match body[inst].op {
            Op::Alloca { .. } => Effect::Reads,
            Op::Load(access) if access.is_simple() => Effect::Reads,
            Op::Machine { pure: true, .. } => Effect::Converges,
            Op::Call { site, .. } => module.callee(body, inst).map_or(Effect::Any, |id| self.of_call(module, site, id)),
            Op::Fence(..) | Op::VaArg | Op::Machine { .. } => Effect::Any,
            op if op.is_terminator() || op.access().is_some() => Effect::Any,
            _ => Effect::None,
        }
    }

    fn of_call(&mut self, module: &Module, site: CallSite, callee: GlobalId) -> Effect {
        let (intrinsic, declared) = self.callee(module, callee);
        match intrinsic {
            Some(intrinsic) if intrinsic.is_pure() => return Effect::None,
            // An unused token of a loop still says which iterations run together.
            Some(Intrinsic::ConvergenceEntry | Intrinsic::ConvergenceAnchor) => return Effect::Reads,
            Some(_) => return Effect::Any,
            None => {}
        }
        let called = *self.sites[site].get_or_insert_with(|| Promises::of(module, module.call_sites[site].attributes));
        // Front ends from before `willreturn` still mean it of their builtins.
        if module[callee].has_body() && !(declared.returns || called.returns) {
            return Effect::Any;
        }
        let least = if declared.convergent || called.convergent { Effect::Converges } else { Effect::None };
        declared.memory.min(called.memory).max(least)
    }
}
