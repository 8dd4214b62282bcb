//! Splits struct and array values into the scalars and vectors at their leaves.

use throughline_ir::edit::{Builder, Editor};
use throughline_ir::*;

use super::Legal;
use super::parts::{MOST_PARTS, Outcome, Part, Rule, Splitter, access_parts};
use super::rewrite::{Values, members};
use super::survey::{Needs, Survey};

pub(super) fn run(survey: &mut Survey, edit: &mut Editor) -> Result<()> {
    Splitter::<Leaves>::run(survey, edit)
}

struct Leaves;

impl Rule for Leaves {
    const NEEDS: Needs = Needs::AGGREGATES;

    fn lay_out(_: &Legal, module: &mut Module, ty: Type, parts: &mut Vec<Part>) -> Result<(), String> {
        let mut budget = 4 * MOST_PARTS;
        let fits = add_leaves(module, ty, 0, parts, &mut budget).is_some() && parts.len() <= MOST_PARTS;
        fits.then_some(()).ok_or_else(|| format!("a value of type `{}` has too many members", module.display_type(ty)))
    }

    fn split(build: &mut Builder, whole: Value, _: &[Part]) -> Values {
        if !build.edit.module.types.is_aggregate(build.type_of(whole)) {
            return Values::from_slice(&[whole]);
        }
        members(build, whole).into_iter().flat_map(|member| Self::split(build, member, &[])).collect()
    }

    fn join(build: &mut Builder, ty: Type, parts: &[Value]) -> Value {
        assemble(build, ty, &mut parts.iter().copied())
    }

    fn rewrite(splitter: &mut Splitter<Self>, edit: &mut Editor, inst: Inst) -> Result<Outcome> {
        let ty = edit[inst].ty;
        let operands = edit.copy_operands(inst);
        let parts = match edit[inst].op {
            Op::Load(_) | Op::Store(_) => return access_parts(splitter, edit, inst),
            Op::Select | Op::Freeze => splitter.partwise(edit, inst)?,
            Op::ExtractValue(_)
                if splitter.is_whole(operands[0]) && !operands[0].is_const() && !splitter.splits(edit.module, ty) =>
            {
                return Ok(Outcome::Stays);
            }
            Op::ExtractValue(path) => {
                let all = splitter.parts(edit, operands[0])?;
                let first = first_leaf(splitter, edit, operands[0], path)?;
                all[first..][..splitter.layout(edit.module, ty)?.len()].into()
            }
            Op::InsertValue(path) => {
                let mut all = splitter.parts(edit, operands[0])?;
                let new = splitter.parts(edit, operands[1])?;
                let first = first_leaf(splitter, edit, operands[0], path)?;
                all[first..][..new.len()].copy_from_slice(&new);
                all
            }
            _ => return Ok(Outcome::Stays),
        };
        if splitter.splits(edit.module, ty) {
            return Ok(Outcome::Parts(parts));
        }
        Ok(Outcome::Parts(Values::from_slice(&[Self::join(&mut edit.instead_of(inst), ty, &parts)])))
    }
}

/// `None` when the budget of types to visit runs out.
fn add_leaves(module: &Module, ty: Type, offset: u64, parts: &mut Vec<Part>, budget: &mut usize) -> Option<()> {
    *budget = budget.checked_sub(1)?;
    if !module.types.is_aggregate(ty) {
        parts.push(Part { ty, offset: offset.saturating_mul(8), bits: module.bits_of(ty) });
        return Some(());
    }
    (0..module.types.member_count(ty)?).try_for_each(|index| {
        let offset = offset.saturating_add(module.member_offset(ty, index));
        add_leaves(module, module.types.member(ty, index)?, offset, parts, budget)
    })
}

fn assemble(build: &mut Builder, ty: Type, leaves: &mut impl Iterator<Item = Value>) -> Value {
    if !build.types().is_aggregate(ty) {
        return leaves.next().expect("there is a part for each leaf");
    }
    let count = build.types().member_count(ty).expect("the verifier allows no value of an opaque struct");
    let assemble_member = |index| {
        let member = build.types().member(ty, index).expect("the index is below the count");
        assemble(build, member, leaves)
    };
    let members: Values = (0..count).map(assemble_member).collect();
    build.compose(ty, &members)
}

/// How many leaves of `whole` come before the member at `path`.
fn first_leaf(splitter: &mut Splitter<Leaves>, edit: &mut Editor, whole: Value, path: List<u32>) -> Result<usize> {
    let mut ty = edit.type_of(whole);
    let mut first = 0;
    let module = &mut *edit.module;
    for depth in 0..module.paths[path].len() {
        let index = u64::from(module.paths[path][depth]);
        let member = |module: &Module, index| module.types.member(ty, index).expect("the path fits the type");
        if module.types.fields(ty).is_none() {
            first += index as usize * splitter.layout(module, member(module, 0))?.len();
        } else {
            for earlier in 0..index {
                first += splitter.layout(module, member(module, earlier))?.len();
            }
        }
        ty = member(module, index);
    }
    Ok(first)
}
