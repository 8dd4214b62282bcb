//! The names that people know their kernels by.

use cpp_demangle::{DemangleOptions, Symbol};

/// A symbol as its source has it, if it is mangled by C++ or Rust.
pub(crate) fn demangled(symbol: &str) -> Option<String> {
    spelled(symbol, DemangleOptions::new())
}

/// Whether `wanted` is the demangled name, with its parameters or without.
pub(super) fn is_known_as(symbol: &str, wanted: &str) -> bool {
    let plain = DemangleOptions::new().no_return_type();
    [DemangleOptions::new(), plain, plain.no_params()]
        .into_iter()
        .any(|options| spelled(symbol, options).is_some_and(|name| name == wanted))
}

fn spelled(symbol: &str, options: DemangleOptions) -> Option<String> {
    /// Substitutions can make a name grow exponentially.
    const LONGEST: usize = 1 << 14;
    struct Bounded(String);
    impl std::fmt::Write for Bounded {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.push_str(text);
            if self.0.len() > LONGEST { Err(std::fmt::Error) } else { Ok(()) }
        }
    }
    let mut name = Bounded(String::new());
    match rustc_demangle::try_demangle(symbol) {
        // The alternate form leaves out the hash.
        Ok(rust) => std::fmt::write(&mut name, format_args!("{rust:#}")).ok()?,
        Err(_) => Symbol::new(symbol)
            .ok()
            .filter(|_| symbol.starts_with("_Z"))?
            .structured_demangle(&mut name, &options)
            .ok()?,
    }
    Some(name.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kernel_is_known_with_its_parameters_and_without() {
        assert_eq!(demangled("_Z5scaleIfEvPT_").as_deref(), Some("void scale<float>(float*)"));
        for name in ["void scale<float>(float*)", "scale<float>(float*)", "scale<float>"] {
            assert!(is_known_as("_Z5scaleIfEvPT_", name), "{name}");
        }
        assert_eq!(demangled("_ZN4demo5saxpy17h0123456789abcdefE").as_deref(), Some("demo::saxpy"));
        // To a demangler, this is the type `float`.
        assert_eq!(demangled("f"), None);
    }
}
