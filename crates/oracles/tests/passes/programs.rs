//! Random LLVM modules with defined behaviour, full of odd types. Each prints all that it computes.

use std::collections::BTreeSet;
use std::fmt::{self, Display};

const WIDTHS: [u32; 16] = [1, 3, 8, 8, 16, 17, 24, 32, 32, 48, 64, 64, 65, 96, 128, 128];
const LENGTHS: [u32; 12] = [0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5, 8];
const FLOATS: [&str; 14] = [
    "0.0",
    "-0.0",
    "0.5",
    "-1.5",
    "2.5",
    "-7.75",
    "255.5",
    "1.0e10",
    "0x47E0000000000000",
    "0xC690000000000000",
    "0x37D0000000000000",
    "0x7FF0000000000000",
    "0xFFF0000000000000",
    "0x7FF8000000000000",
];

/// An integer or a float, or with `lanes` other than 0 a vector of them.
#[derive(Clone, Copy, PartialEq)]
struct Type {
    bits: u32,
    is_float: bool,
    lanes: u32,
}

impl Type {
    const fn int(bits: u32) -> Self {
        Self { bits, is_float: false, lanes: 0 }
    }

    fn with_bits(self, bits: u32) -> Self {
        Self { bits, is_float: false, ..self }
    }

    fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    fn total_bits(self) -> u32 {
        self.bits * self.lanes.max(1)
    }

    fn overload(self) -> String {
        let vector = if self.lanes == 0 { String::new() } else { format!("v{}", self.lanes) };
        format!("{vector}{}{}", if self.is_float { 'f' } else { 'i' }, self.bits)
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.lanes, self.is_float) {
            (0, true) => f.write_str(if self.bits == 32 { "float" } else { "double" }),
            (0, false) => write!(f, "i{}", self.bits),
            (lanes, _) => write!(f, "<{lanes} x {}>", self.with_lanes(0)),
        }
    }
}

const BOOL: Type = Type::int(1);
const WORD: Type = Type::int(32);

#[derive(Default)]
struct Generator {
    state: u64,
    names: u32,
    slots: String,
    code: String,
    globals: BTreeSet<String>,
    /// Values that dominate the end of the code.
    values: Vec<(Type, String)>,
}

/// The text of the module for this seed.
pub fn generate(seed: u64) -> String {
    let mut generator = Generator { state: seed, ..Generator::default() };
    (0..60).for_each(|_| generator.statement());
    let Generator { slots, code, globals, .. } = generator;
    let globals = Vec::from_iter(globals).join("\n");
    format!(
        "target datalayout = \"e-i64:64-i128:128\"\n@format = constant [9 x i8] c\"%d %llx\\0A\\00\"\n{globals}\n\
         declare i32 @printf(ptr, ...)\ndefine i32 @main() {{\n{slots}{code}  ret i32 0\n}}\n"
    )
}

/// Choosing and writing.
impl Generator {
    /// SplitMix64.
    fn next(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: u32) -> u32 {
        (self.next() % u64::from(limit)) as u32
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&Vec::from_iter(words.split(' ')))
    }

    fn int_type(&mut self) -> Type {
        Type::int(self.pick(&WIDTHS)).with_lanes(self.pick(&LENGTHS))
    }

    fn float_type(&mut self) -> Type {
        Type { bits: self.pick(&[32, 64]), is_float: true, lanes: self.pick(&LENGTHS) }
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn line(&mut self, text: String) {
        self.code += &format!("  {text}\n");
    }

    fn inst(&mut self, text: String) -> String {
        let name = self.name();
        self.line(format!("%{name} = {text}"));
        format!("%{name}")
    }

    fn call(&mut self, name: String, result: impl Display, arguments: &[(Type, &str)]) -> String {
        let types = Vec::from_iter(arguments.iter().map(|argument| argument.0.to_string())).join(", ");
        let arguments = Vec::from_iter(arguments.iter().map(|(ty, value)| format!("{ty} {value}"))).join(", ");
        self.globals.insert(format!("declare {result} @llvm.{name}({types})"));
        self.inst(format!("call {result} @llvm.{name}({arguments})"))
    }

    fn constant(&mut self, ty: Type) -> String {
        if ty.lanes != 0 {
            let lane = ty.with_lanes(0);
            return format!(
                "<{}>",
                Vec::from_iter((0..ty.lanes).map(|_| format!("{lane} {}", self.constant(lane)))).join(", ")
            );
        } else if ty.is_float {
            return self.pick(&FLOATS).to_owned();
        }
        let random = u128::from(self.next()) << 64 | u128::from(self.next());
        let sign = 1 << (ty.bits - 1).min(127);
        let shortened = random >> self.below(128);
        (self.pick(&[random, random, random, shortened, 0, 1, u128::MAX, sign, sign - 1]) & (sign | (sign - 1)))
            .to_string()
    }

    fn splat(&mut self, ty: Type, number: impl Display) -> String {
        if ty.lanes == 0 { number.to_string() } else { format!("splat ({} {number})", ty.with_lanes(0)) }
    }

    /// An earlier value, a constant, or one that no pass can know.
    fn value(&mut self, ty: Type) -> String {
        let earlier = self.values.iter().rfind(|value| value.0 == ty).map(|value| value.1.clone());
        match (self.below(5), earlier) {
            (0, _) => self.constant(ty),
            (1, Some(earlier)) => earlier,
            _ => {
                let name = self.name();
                let constant = self.constant(ty);
                self.globals.insert(format!("@{name} = global {{ i8, {ty} }} {{ i8 1, {ty} {constant} }}"));
                self.inst(format!("load {ty}, ptr getelementptr ({{ i8, {ty} }}, ptr @{name}, i32 0, i32 1)"))
            }
        }
    }

    /// A value under `limit`, which the type must be able to hold.
    fn value_below(&mut self, ty: Type, limit: u32) -> String {
        if ty.bits == 1 || self.below(3) == 0 {
            let number = self.below(limit);
            return self.splat(ty, number);
        }
        let value = self.value(ty);
        let limit = self.splat(ty, limit);
        self.inst(format!("urem {ty} {value}, {limit}"))
    }

    /// Prints a value, with the number of the instruction that made it. NaNs differ in their bits.
    fn show(&mut self, ty: Type, mut value: String) {
        let label = self.names;
        let int = ty.with_bits(ty.bits);
        if ty.is_float {
            let is_nan = self.inst(format!("fcmp uno {ty} {value}, {value}"));
            let mark = self.splat(ty, "42.0");
            value = self.inst(format!("select {} {is_nan}, {ty} {mark}, {ty} {value}", ty.with_bits(1)));
        }
        let bits = self.inst(format!("bitcast {ty} {value} to {int}"));
        for lane in 0..ty.lanes.max(1) {
            let scalar = int.with_lanes(0);
            let lane = if ty.lanes == 0 {
                bits.clone()
            } else {
                self.inst(format!("extractelement {int} {bits}, i32 {lane}"))
            };
            for shift in (0..ty.bits).step_by(64) {
                let part = self.inst(format!("lshr {scalar} {lane}, {shift}"));
                let part = self.resize(scalar, &part, Type::int(64), "zext");
                self.line(format!("call i32 (ptr, ...) @printf(ptr @format, i32 {label}, i64 {part})"));
            }
        }
        self.values.push((ty, value));
    }

    fn resize(&mut self, from: Type, value: &str, to: Type, widen: &str) -> String {
        let cast = [(from.bits < to.bits, widen), (from.bits > to.bits, "trunc")].into_iter().find(|cast| cast.0);
        self.inst(format!("{} {from} {value} to {to}", cast.map_or("bitcast", |cast| cast.1)))
    }
}

/// Statements.
impl Generator {
    fn statement(&mut self) {
        let kinds = [Self::arithmetic, Self::arithmetic, Self::intrinsic, Self::intrinsic, Self::float, Self::float];
        let others = [Self::vector, Self::control, Self::aggregate, Self::memory, Self::memory, Self::atomic];
        let kind = if self.below(2) == 0 { self.pick(&kinds) } else { self.pick(&others) };
        let (ty, value) = kind(self);
        self.show(ty, value);
    }

    fn arithmetic(&mut self) -> (Type, String) {
        let ty = self.int_type();
        let a = self.value(ty);
        let mut b = self.value(ty);
        let op = self.word("add sub mul mul and or xor shl lshr ashr udiv urem sdiv srem icmp icmp zext sext");
        match op {
            "icmp" => {
                let predicate = self.word("eq ne ult ule ugt uge slt sle sgt sge");
                return (ty.with_bits(1), self.inst(format!("icmp {predicate} {ty} {a}, {b}")));
            }
            "zext" | "sext" => {
                let to = ty.with_bits(self.pick(&WIDTHS));
                return (to, self.resize(ty, &a, to, op));
            }
            "shl" | "lshr" | "ashr" => b = self.value_below(ty, ty.bits),
            "udiv" | "urem" | "sdiv" | "srem" if ty.bits == 1 => return (ty, a),
            // Neither 0 nor -1.
            "udiv" | "urem" | "sdiv" | "srem" => {
                let set = self.splat(ty, 1);
                let cleared = self.splat(ty, -3);
                b = self.inst(format!("or {ty} {b}, {set}"));
                b = self.inst(format!("and {ty} {b}, {cleared}"));
            }
            _ => {}
        }
        (ty, self.inst(format!("{op} {ty} {a}, {b}")))
    }

    fn intrinsic(&mut self) -> (Type, String) {
        let ty = self.int_type();
        let a = self.value(ty);
        let b = self.value(ty);
        let c = self.value(ty);
        let flags = ty.with_bits(1);
        let named = |name: &str| format!("{name}.{}", ty.overload());
        let value = match self.below(8) {
            0 => {
                let name =
                    self.word(if ty.bits.is_multiple_of(16) { "ctpop bitreverse bswap" } else { "ctpop bitreverse" });
                self.call(named(name), ty, &[(ty, &a)])
            }
            1 => {
                let name = named(self.word("ctlz cttz abs"));
                self.call(name, ty, &[(ty, &a), (BOOL, "false")])
            }
            2 => {
                let name = named(self.word("fshl fshr"));
                self.call(name, ty, &[(ty, &a), (ty, &b), (ty, &c)])
            }
            3 => {
                let name = named(self.word("sshl.sat ushl.sat"));
                let amount = self.value_below(ty, ty.bits);
                self.call(name, ty, &[(ty, &a), (ty, &amount)])
            }
            4 => {
                let name = named(&format!("{}.with.overflow", self.word("sadd uadd ssub usub smul umul")));
                let pair = self.call(name, format!("{{ {ty}, {flags} }}"), &[(ty, &a), (ty, &b)]);
                let overflows = self.inst(format!("extractvalue {{ {ty}, {flags} }} {pair}, 1"));
                self.show(flags, overflows);
                self.inst(format!("extractvalue {{ {ty}, {flags} }} {pair}, 0"))
            }
            5 if ty.bits > 1 => {
                let name = named(&named(self.word("scmp ucmp")));
                self.call(name, ty, &[(ty, &a), (ty, &b)])
            }
            _ => {
                let name = named(self.word("smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat"));
                self.call(name, ty, &[(ty, &a), (ty, &b)])
            }
        };
        (ty, value)
    }

    fn float(&mut self) -> (Type, String) {
        let ty = self.float_type();
        let int = ty.with_bits(self.pick(&WIDTHS));
        let words = ty.with_bits(32);
        let x = self.value(ty);
        let y = self.value(ty);
        let named = |name: &str| format!("{name}.{}", ty.overload());
        let value = match self.below(9) {
            0 => {
                let cast = self.word("sitofp uitofp");
                let number = self.value(int);
                self.inst(format!("{cast} {int} {number} to {ty}"))
            }
            1 => {
                let name = named(&format!("{}.sat.{}", self.word("fptosi fptoui"), int.overload()));
                return (int, self.call(name, int, &[(ty, &x)]));
            }
            2 => {
                let name = named(self.word("fabs floor ceil trunc round roundeven rint"));
                self.call(name, ty, &[(ty, &x)])
            }
            3 => {
                let name = named(self.word("minimum maximum minimumnum maximumnum"));
                self.call(name, ty, &[(ty, &x), (ty, &y)])
            }
            4 => {
                let classes = self.below(1024).to_string();
                return (
                    ty.with_bits(1),
                    self.call(named("is.fpclass"), ty.with_bits(1), &[(ty, &x), (WORD, &classes)]),
                );
            }
            5 => {
                let range = self.pick(&[20, 300, 2200]);
                let exponent = self.value_below(words, 2 * range);
                let middle = self.splat(words, range);
                let exponent = self.inst(format!("sub {words} {exponent}, {middle}"));
                self.call(format!("{}.{}", named("ldexp"), words.overload()), ty, &[(ty, &x), (words, &exponent)])
            }
            6 => {
                let ty = ty.with_lanes(0);
                let pair = format!("{{ {ty}, i32 }}");
                let x = self.value(ty);
                let parts = self.call(format!("frexp.{}.i32", ty.overload()), &pair, &[(ty, &x)]);
                let [fraction, exponent] =
                    [0, 1].map(|index| self.inst(format!("extractvalue {pair} {parts}, {index}")));
                self.show(ty, fraction.clone());
                return (
                    ty,
                    self.call(format!("ldexp.{}.i32", ty.overload()), ty, &[(ty, &fraction), (WORD, &exponent)]),
                );
            }
            7 => {
                let predicate = self.word("oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une");
                return (ty.with_bits(1), self.inst(format!("fcmp {predicate} {ty} {x}, {y}")));
            }
            _ => {
                let op = self.word("fadd fsub fmul fdiv");
                self.inst(format!("{op} {ty} {x}, {y}"))
            }
        };
        (ty, value)
    }

    fn vector(&mut self) -> (Type, String) {
        let ty = self.int_type().with_lanes(1 + self.below(8));
        let lane = ty.with_lanes(0);
        let a = self.value(ty);
        let b = self.value(ty);
        let index = self.value_below(Type::int(5), ty.lanes);
        match self.below(5) {
            0 => (lane, self.inst(format!("extractelement {ty} {a}, i5 {index}"))),
            1 => {
                let new = self.value(lane);
                (ty, self.inst(format!("insertelement {ty} {a}, {lane} {new}, i5 {index}")))
            }
            2 => {
                let to = ty.with_lanes(1 + self.below(8));
                let mask =
                    Vec::from_iter((0..to.lanes).map(|_| format!("i32 {}", self.below(2 * ty.lanes)))).join(", ");
                (to, self.inst(format!("shufflevector {ty} {a}, {ty} {b}, {} <{mask}>", to.with_bits(32))))
            }
            3 => {
                let name =
                    format!("vector.reduce.{}.{}", self.word("add mul and or xor smin smax umin umax"), ty.overload());
                (lane, self.call(name, lane, &[(ty, &a)]))
            }
            _ => {
                let fits =
                    |&lanes: &u32| ty.total_bits().is_multiple_of(lanes) && WIDTHS.contains(&(ty.total_bits() / lanes));
                let lanes = self.pick(&Vec::from_iter((1..=16).filter(fits)));
                let to = Type::int(ty.total_bits() / lanes).with_lanes(if lanes == 1 { 0 } else { lanes });
                (to, self.inst(format!("bitcast {ty} {a} to {to}")))
            }
        }
    }

    /// A loop around a choice, with its state partly in a phi and partly in a slot.
    fn control(&mut self) -> (Type, String) {
        let ty = self.int_type();
        let selector_type = Type::int(self.pick(&WIDTHS[1..]));
        let n = self.name();
        let a = self.value(ty);
        let b = self.value(ty);
        let selector = self.value_below(selector_type, 3);
        let flag = self.value(BOOL);
        self.slots += &format!("  %{n}.slot = alloca {ty}\n");
        self.globals.insert(format!(
            "define internal {ty} @{n}({ty} %a, {ty} %b, i1 %flag) {{\n  br i1 %flag, label %yes, label %no\nyes:\n  \
             ret {ty} %a\nno:\n  %sum = add {ty} %a, %b\n  ret {ty} %sum\n}}"
        ));
        let branch = match self.below(2) {
            0 => format!("br i1 {flag}, label %{n}.one, label %{n}.two"),
            _ => format!(
                "switch {selector_type} {selector}, label %{n}.join [{selector_type} 1, label %{n}.one {selector_type} 2, label %{n}.two]"
            ),
        };
        self.line(format!(
            "store {ty} {b}, ptr %{n}.slot\n  br label %{n}.enter\n{n}.enter:\n  br label %{n}.head\n{n}.head:\n  \
             %{n}.i = phi i3 [0, %{n}.enter], [%{n}.next, %{n}.join]\n  \
             %{n}.x = phi {ty} [{a}, %{n}.enter], [%{n}.y, %{n}.join]\n  {branch}\n\
             {n}.one:\n  %{n}.mixed = xor {ty} %{n}.x, {b}\n  store {ty} %{n}.mixed, ptr %{n}.slot\n  br label %{n}.join\n\
             {n}.two:\n  br label %{n}.join\n{n}.join:\n  %{n}.kept = load {ty}, ptr %{n}.slot\n  \
             %{n}.next = add i3 %{n}.i, 1\n  %{n}.again = icmp ult i3 %{n}.next, 5\n  \
             %{n}.odd = trunc i3 %{n}.i to i1\n  %{n}.y = call {ty} @{n}({ty} %{n}.x, {ty} %{n}.kept, i1 %{n}.odd)\n  \
             br i1 %{n}.again, label %{n}.head, label %{n}.exit\n{n}.exit:"
        ));
        (ty, format!("%{n}.y"))
    }

    fn aggregate(&mut self) -> (Type, String) {
        let first = self.int_type();
        let element = self.int_type();
        let n = self.name();
        let ty = format!("{{ {first}, [2 x {element}], {{}} }}");
        let [a, b] = [0, 1].map(|index| {
            let head = self.value(first);
            let item = self.value(element);
            let partial = self.inst(format!("insertvalue {ty} zeroinitializer, {first} {head}, 0"));
            self.inst(format!("insertvalue {ty} {partial}, {element} {item}, 1, {index}"))
        });
        let flag = self.value(BOOL);
        let index = self.below(2);
        let chosen = self.inst(format!("select i1 {flag}, {ty} {a}, {ty} {b}"));
        self.slots += &format!("  %{n} = alloca {ty}\n");
        self.globals.insert(format!(
            "define {ty} @{n}(ptr byval({ty}) %copy) {{\n  %whole = load {ty}, ptr %copy\n  \
             store {ty} zeroinitializer, ptr %copy\n  ret {ty} %whole\n}}"
        ));
        self.line(format!("store {ty} {chosen}, ptr %{n}"));
        let returned = self.inst(format!("call {ty} @{n}(ptr byval({ty}) %{n})"));
        let head = self.inst(format!("extractvalue {ty} {returned}, 0"));
        self.show(first, head);
        let address = self.inst(format!("getelementptr {ty}, ptr %{n}, i32 0, i32 1, i3 {index}"));
        (element, self.inst(format!("load {element}, ptr {address}")))
    }

    /// Overlapping accesses to two slots, and between them.
    fn memory(&mut self) -> (Type, String) {
        let slots = [self.name(), self.name()];
        for slot in &slots {
            let ty = self.pick(&["[48 x i8]", "[12 x float]", "[3 x { i8, i16, i64 }]", "[3 x <4 x i32>]"]);
            let byte = self.value(Type::int(8));
            self.slots += &format!("  %{slot} = alloca {ty}, align 16\n");
            self.line(format!("call void @llvm.memset.p0.i32(ptr align 16 %{slot}, i8 {byte}, i32 48, i1 false)"));
        }
        self.globals.insert("declare void @llvm.memset.p0.i32(ptr, i8, i32, i1)".to_owned());
        self.globals.insert("declare void @llvm.memmove.p0.p0.i32(ptr, ptr, i32, i1)".to_owned());
        let align = self.pick(&[1, 4, 8, 8]);
        let mut last = (BOOL, "true".to_owned());
        for step in 0..10 {
            let [target, source] = [(); 2].map(|()| {
                let slot = self.below(2) as usize;
                let offset = self.below(24 / align) * align;
                self.inst(format!("getelementptr i8, ptr %{}, i32 {offset}", slots[slot]))
            });
            let (bits, lanes) =
                self.pick(&[(8, 0), (16, 0), (24, 0), (32, 0), (32, 0), (64, 0), (32, 2), (32, 3), (32, 4), (8, 5)]);
            let ty = Type::int(bits).with_lanes(lanes);
            match if step > 6 { 0 } else { self.below(6) } {
                0 => {
                    last = (ty, self.inst(format!("load {ty}, ptr {source}, align {align}")));
                    self.show(ty, last.1.clone());
                }
                1 => {
                    let length =
                        if self.below(3) == 0 { self.value_below(WORD, 25) } else { self.below(25).to_string() };
                    let sides = format!("ptr align {align} {target}, ptr align {align} {source}");
                    self.line(format!("call void @llvm.memmove.p0.p0.i32({sides}, i32 {length}, i1 false)"));
                }
                _ => {
                    let value = self.value(ty);
                    self.line(format!("store {ty} {value}, ptr {target}, align {align}"));
                }
            }
        }
        last
    }

    fn atomic(&mut self) -> (Type, String) {
        let ty = Type::int(self.pick(&[8, 16, 32, 64]));
        let whole = Type::int(64);
        let n = self.name();
        let start = self.value(whole);
        let operand = self.value(ty);
        let index = self.below(64 / ty.bits);
        let op = self.word("xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat");
        self.slots += &format!("  %{n} = alloca i64\n");
        self.line(format!("store i64 {start}, ptr %{n}"));
        let address = self.inst(format!("getelementptr {ty}, ptr %{n}, i32 {index}"));
        let old = self.inst(format!("atomicrmw {op} ptr {address}, {ty} {operand} seq_cst"));
        let pair = self.inst(format!("cmpxchg ptr {address}, {ty} {old}, {ty} 7 acq_rel monotonic"));
        let swapped = self.inst(format!("extractvalue {{ {ty}, i1 }} {pair}, 1"));
        self.show(ty, old);
        self.show(BOOL, swapped);
        (whole, self.inst(format!("load i64, ptr %{n}")))
    }
}
