//! Turns the system-value parameters of a compute entry, in DXC's high-level IR, into `dx.op` calls.

use throughline_ir::edit::{Builder, Editor, Origin};
use throughline_ir::*;

use crate::source;

/// The tag of an operand of `!dx.typeAnnotations` that describes functions.
const FUNCTION_ANNOTATIONS: u64 = 1;
/// The tag of a parameter's semantic.
const SEMANTIC: u64 = 4;

struct Input {
    semantic: &'static str,
    function: &'static str,
    opcode: u32,
    components: u32,
}

const INPUTS: [Input; 4] = [
    Input { semantic: "SV_DispatchThreadID", function: "dx.op.threadId.i32", opcode: 93, components: 3 },
    Input { semantic: "SV_GroupID", function: "dx.op.groupId.i32", opcode: 94, components: 3 },
    Input { semantic: "SV_GroupThreadID", function: "dx.op.threadIdInGroup.i32", opcode: 95, components: 3 },
    Input { semantic: "SV_GroupIndex", function: "dx.op.flattenedThreadIdInGroup.i32", opcode: 96, components: 1 },
];

pub(super) fn run(module: &mut Module) -> Result<()> {
    for entry in source::high_level_compute_entries(module) {
        if module.types.params(module[entry].ty).is_empty() {
            continue;
        }
        let place = annotation_place(module, entry);
        let annotations = place.map_or(Md::NULL, |(node, position)| module.metadata.element(node, position));
        if is_called(module, entry) {
            return Err(Error::unsupported("an entry that is also called cannot lose its parameters")
                .in_function(module, entry));
        }
        lower(&mut module.edit(entry), annotations)?;
        if let Some((node, position)) = place {
            let only_result = module.metadata.tuple(&[module.metadata.element(annotations, 0)]);
            module.metadata.set_element(node, position, only_result);
        }
    }
    Ok(())
}

fn function_in(module: &Module, md: Md) -> Option<GlobalId> {
    module.as_global(md.as_value()?).filter(|&id| module[id].has_body())
}

/// The node, and the position in it, of the list that describes a function's result and parameters.
fn annotation_place(module: &Module, function: GlobalId) -> Option<(Md, usize)> {
    module.named_metadata("dx.typeAnnotations").iter().find_map(|&node| {
        let (&tag, pairs) = module.metadata.elements(node).split_first()?;
        let pair = pairs.chunks_exact(2).position(|pair| function_in(module, pair[0]) == Some(function))?;
        (module.md_u64(tag) == Some(FUNCTION_ANNOTATIONS)).then_some((node, 2 * pair + 2))
    })
}

fn is_called(module: &Module, function: GlobalId) -> bool {
    let mut bodies = module.globals().iter().filter_map(|&id| module.body(id));
    bodies.any(|body| body.scan().any(|(inst, _)| module.callee(body, inst) == Some(function)))
}

fn lower(edit: &mut Editor, annotations: Md) -> Result<()> {
    let inputs = (0..edit.params.len()).map(|position| input_of(edit, annotations, position));
    let inputs: Vec<&Input> = inputs.collect::<Result<_>>()?;
    let mut build = edit.at_entry(Origin::Prologue);
    let values: Vec<Value> =
        inputs.iter().enumerate().map(|(position, input)| read(&mut build, input, position)).collect();
    values.into_iter().enumerate().for_each(|(position, value)| edit.replace_uses(Value::param(position), value));
    edit.keep_params(&[]);
    Ok(())
}

fn input_of(edit: &Editor, annotations: Md, position: usize) -> Result<&'static Input> {
    let module = &*edit.module;
    let ty = edit.params[position].ty;
    let refuse = |why: String| {
        Error::unsupported(format!("parameter {} {why}", position + 1)).in_function(module, edit.function())
    };
    let fields =
        module.metadata.elements(module.metadata.element(module.metadata.element(annotations, position + 1), 1));
    let semantic = fields.chunks_exact(2).find(|field| module.md_u64(field[0]) == Some(SEMANTIC));
    let semantic =
        String::from_utf8_lossy(module.md_bytes(semantic.ok_or_else(|| refuse("has no semantic".into()))?[1]));
    let input = INPUTS.iter().find(|input| input.semantic.eq_ignore_ascii_case(&semantic));
    let input =
        input.ok_or_else(|| refuse(format!("has the semantic `{semantic}`, which is no input of a compute shader")))?;
    if module.types.int_bits(ty).is_none() || module.types.lanes(ty).unwrap_or(1) > input.components {
        return Err(refuse(format!("has the type `{}`, which `{semantic}` cannot have", module.display_type(ty))));
    }
    Ok(input)
}

fn read(build: &mut Builder, input: &Input, position: usize) -> Value {
    let ty = build.edit.params[position].ty;
    let module = build.module();
    let count = if input.components == 1 { 1 } else { 2 };
    let signature = module.types.function(Type::I32, &[Type::I32; 2][..count], false);
    let known = module.find_global(input.function).filter(|&id| module[id].ty == signature);
    let callee = known.unwrap_or_else(|| {
        let name = module.strings.add(input.function);
        let mut function = Global::new(GlobalKind::Function, name, signature, Space::DEFAULT);
        for name in ["nounwind", "readnone"] {
            function.attributes =
                module.with_attribute(function.attributes, Slot::Function, name, Some(AttributeValue::Flag));
        }
        module.add_global(function)
    });
    let element = module.types.scalar(ty);
    let lanes = module.types.lanes(ty).unwrap_or(1);
    let component = |axis| {
        let arguments = [build.i32(input.opcode), build.i32(axis)];
        let value = build.call(callee, &arguments[..count]);
        build.resize(value, element, false)
    };
    let components: Vec<Value> = (0..lanes).map(component).collect();
    build.compose(ty, &components)
}
