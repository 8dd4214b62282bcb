//! Gives each type of each part its counterpart in the whole.
//!
//! Only named structs take thought. One becomes a struct of an earlier part if the two have the same shape, and either
//! stand in the same place of one symbol's type or share their name.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Part;
use super::symbols::{Member, Symbols};
use crate::entity::SideTable;
use crate::{Module, Type, TypeKind, Types};

/// How many steps failed comparisons may take, for each type of a part. Past that, its structs stay apart. With typed
/// pointers each comparison may walk all types, which would otherwise be quadratic.
const PATIENCE: usize = 64;

/// The types of the whole, by those of one part.
#[derive(Default)]
pub(super) struct TypeMap(SideTable<Type, Option<Type>>);

impl TypeMap {
    pub fn get(&self, ty: Type) -> Type {
        self.0[ty].expect("each type is mapped before those that are made of it")
    }
}

/// A module that has only types, and the map for each part.
pub(super) fn merge(parts: &[Part], symbols: &Symbols) -> (Module, Vec<TypeMap>) {
    if parts.iter().all(|part| part.module.dialect.typed_pointers) {
        let (module, maps) = merge_as(true, parts, symbols);
        let type_of = |member: &Member| maps[member.part].get(member.global(parts).ty);
        // Otherwise uses would need casts, and a call through a cast cannot be inlined.
        let mut plain = symbols.all.iter().filter(|symbol| !symbol.is_appending);
        if plain.all(|symbol| symbol.members.iter().all(|member| type_of(member) == type_of(&symbol.winner))) {
            return (module, maps);
        }
    }
    merge_as(false, parts, symbols)
}

/// A name without the number that LLVM adds to keep it apart from another.
fn stem(name: &[u8]) -> &[u8] {
    match name.iter().rposition(|byte| !byte.is_ascii_digit()) {
        Some(dot) if name[dot] == b'.' && dot + 1 < name.len() => &name[..dot],
        _ => name,
    }
}

fn merge_as(typed_pointers: bool, parts: &[Part], symbols: &Symbols) -> (Module, Vec<TypeMap>) {
    let mut module = Module::default();
    module.dialect.typed_pointers = typed_pointers;
    let mut maps: Vec<TypeMap> = Vec::new();
    let mut by_name = FxHashMap::<&[u8], Type>::default();
    for (part, Part { module: source, .. }) in parts.iter().enumerate() {
        let mut merger = Merger {
            whole: &mut module,
            source,
            map: TypeMap::default(),
            definitions: FxHashMap::default(),
            patience: PATIENCE * source.types.count(),
        };
        for &id in source.globals() {
            let first = symbols.of(Member { part, id }).members[0];
            if first.part != part {
                merger.try_as(source[id].ty, maps[first.part].get(first.global(parts).ty));
            }
        }
        let is_named = |&(_, kind): &(Type, &TypeKind)| matches!(kind, TypeKind::Named(_));
        let structs: Vec<(Type, &[u8])> =
            source.types.iter().filter(is_named).map(|(ty, _)| (ty, &source.strings[source.types.name(ty)])).collect();
        for &(ty, name) in &structs {
            for &namesake in [name, stem(name)].iter().filter_map(|name| by_name.get(name)) {
                merger.try_as(ty, namesake);
            }
        }
        for &(ty, name) in &structs {
            if merger.map.0[ty].is_none() {
                let suffix = if by_name.contains_key(name) { format!(".{part}") } else { String::new() };
                merger.add_struct(ty, &[name, suffix.as_bytes()].concat());
            }
        }
        let map = merger.finish();
        for &(ty, name) in structs.iter().filter(|(_, name)| !name.is_empty()) {
            by_name.entry(name).or_insert(map.get(ty));
        }
        for &(ty, name) in structs.iter().filter(|(_, name)| !stem(name).is_empty()) {
            by_name.entry(stem(name)).or_insert(map.get(ty));
        }
        maps.push(map);
    }
    (module, maps)
}

struct Merger<'a> {
    whole: &'a mut Module,
    source: &'a Module,
    map: TypeMap,
    /// The structs of the whole that have no fields yet, each with the struct of the part that supplies them.
    definitions: FxHashMap<Type, Type>,
    patience: usize,
}

impl Merger<'_> {
    /// Maps `own` to `other`, with all that it is made of, if the two have the same shape. Otherwise nothing changes.
    fn try_as(&mut self, own: Type, other: Type) {
        let mut waiting = vec![(own, other)];
        let mut assumed = Vec::new();
        let mut steps = 0;
        while let Some((own, other)) = waiting.pop() {
            if self.map.0[own] == Some(other) {
                continue;
            }
            let before = waiting.len();
            if self.map.0[own].is_some() || self.patience == 0 || !self.compare(own, other, &mut waiting) {
                for (own, other) in assumed {
                    self.map.0[own] = None;
                    if self.definitions.get(&other) == Some(&own) {
                        self.definitions.remove(&other);
                    }
                }
                self.patience = self.patience.saturating_sub(steps);
                return;
            }
            steps += 1 + waiting.len() - before;
            // Taking this for granted is what ends the walk over a struct that points to itself.
            self.map.0[own] = Some(other);
            assumed.push((own, other));
        }
    }

    /// Whether two types agree but for their parts, which are added to `waiting`.
    fn compare(&mut self, own: Type, other: Type, waiting: &mut Vec<(Type, Type)>) -> bool {
        use TypeKind::*;
        let Self { source, whole, .. } = self;
        let has_same_stem =
            || stem(&source.strings[source.types.name(own)]) == stem(&whole.strings[whole.types.name(other)]);
        let fields = (source.types.fields(own).map(<[Type]>::len), whole.types.fields(other).map(<[Type]>::len));
        let agrees = match (source.types[own], whole.types[other]) {
            // An opaque struct has only its name, which for an image is its meaning.
            (Named(_), Named(_)) if fields.0.is_none() => return has_same_stem(),
            (Named(_), Named(_)) if fields.1.is_none() => {
                return has_same_stem() && *self.definitions.entry(other).or_insert(own) == own;
            }
            (Named(_), Named(_)) | (Struct { .. }, Struct { .. }) => {
                fields.0 == fields.1 && source.types.is_packed(own) == whole.types.is_packed(other)
            }
            (Pointer { space, pointee }, Pointer { space: other_space, pointee: other_pointee }) => {
                space == other_space && (pointee.is_some() && whole.dialect.typed_pointers) == other_pointee.is_some()
            }
            (Vector { len, .. }, Vector { len: other_len, .. })
            | (ScalableVector { len, .. }, ScalableVector { len: other_len, .. }) => len == other_len,
            (Array { len, .. }, Array { len: other_len, .. }) => len == other_len,
            (Function { variadic, .. }, Function { variadic: other_variadic, .. }) => {
                variadic == other_variadic && source.types.params(own).len() == whole.types.params(other).len()
            }
            (Target { name, types, ints }, Target { name: other_name, types: other_types, ints: other_ints }) => {
                source.strings[name] == whole.strings[other_name]
                    && source.types.ints[ints] == whole.types.ints[other_ints]
                    && source.types.lists[types].len() == whole.types.lists[other_types].len()
            }
            (kind @ (Void | Label | Metadata | Token | Int(_) | Float(_)), other_kind) => kind == other_kind,
            _ => false,
        };
        if agrees {
            waiting.extend(source.types.parts(own).zip(whole.types.parts(other)));
        }
        agrees
    }

    fn add_struct(&mut self, own: Type, name: &[u8]) {
        let name = self.whole.strings.intern(name);
        let new = self.whole.types.named_struct(name);
        self.map.0[own] = Some(new);
        self.definitions.insert(new, own);
    }

    /// Maps all other types, now that each named struct has its counterpart.
    fn finish(self) -> TypeMap {
        use TypeKind::*;
        let Self { source, whole, mut map, definitions, .. } = self;
        let own: &Types = &source.types;
        let all = |map: &TypeMap, list: &[Type]| list.iter().map(|&ty| map.get(ty)).collect::<SmallVec<[Type; 16]>>();
        for (ty, &kind) in own.iter() {
            let types = &mut whole.types;
            map.0[ty] = Some(match kind {
                Named(_) => continue,
                Void | Label | Metadata | Token | Int(_) | Float(_) => types.intern(kind),
                Pointer { space, pointee } => {
                    types.pointer(space, pointee.filter(|_| whole.dialect.typed_pointers).map(|ty| map.get(ty)))
                }
                Vector { element, len } => types.vector(map.get(element), len),
                ScalableVector { element, len } => types.intern(ScalableVector { element: map.get(element), len }),
                Array { element, len } => types.array(map.get(element), len),
                Struct { fields, packed } => types.literal_struct(&all(&map, &own.lists[fields]), packed),
                Function { result, params, variadic } => {
                    types.function(map.get(result), &all(&map, &own.lists[params]), variadic)
                }
                Target { name, types: params, ints } => types.target(
                    whole.strings.intern(&source.strings[name]),
                    &all(&map, &own.lists[params]),
                    &own.ints[ints],
                ),
            });
        }
        for (new, old) in definitions {
            if let Some(fields) = own.fields(old) {
                whole.types.define_struct(new, &all(&map, fields), own.is_packed(old));
            }
        }
        map
    }
}
