//! What a word of the command line gives to an argument.

use std::path::Path;

use throughline_cli::files::Input;
use throughline_run::reflection::{Addressing, Filter, SamplerState};
use throughline_run::{Data, Format};

use crate::npy;
use crate::scalar::{Class, Scalar};

const LARGEST: usize = throughline::MAX_INPUT_BYTES;

/// Bytes, with what is known of the numbers in them.
pub struct Numbers {
    pub bytes: Vec<u8>,
    pub scalar: Option<Scalar>,
    /// From a `.npy` file, or from `zeros:4x4`.
    pub shape: Option<Vec<usize>>,
}

fn read_file(path: &str) -> Result<Vec<u8>, String> {
    let input =
        Input::read(Path::new(path)).map_err(|failure| failure.text.trim_start_matches("error: ").to_owned())?;
    if input.bytes.len() > LARGEST { Err(too_large()) } else { Ok(input.bytes.to_vec()) }
}

fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", LARGEST >> 20)
}

/// Takes a type such as `f32:` off the start of an item.
fn split_type(item: &str) -> (Option<Scalar>, &str) {
    let typed = item.split_once(':').and_then(|(name, rest)| Some((Some(Scalar::named(name)?), rest)));
    typed.unwrap_or((None, item))
}

impl Numbers {
    /// `declared` is the type in the source. It holds until an item names another.
    pub fn parse(word: &str, declared: Option<Scalar>) -> Result<Self, String> {
        let (stated, rest) = split_type(word);
        if rest.ends_with(".npy") {
            let array = npy::read(&read_file(rest.trim_start_matches('@'))?)?;
            let is_float = |scalar: Scalar| scalar.class == Class::Float;
            let differs =
                |wanted: &Scalar| wanted.bytes != array.scalar.bytes || is_float(*wanted) != is_float(array.scalar);
            return match stated.or(declared).filter(differs) {
                Some(wanted) => Err(format!(
                    "it holds {0}, and {wanted} is wanted; `{0}:` before it passes it as it is",
                    array.scalar
                )),
                None => Ok(Self { bytes: array.bytes, scalar: Some(array.scalar), shape: Some(array.shape) }),
            };
        }
        if let Some(path) = rest.strip_prefix('@') {
            return Ok(Self { bytes: read_file(path)?, scalar: stated.or(declared), shape: None });
        }
        let mut numbers = Self { bytes: Vec::new(), scalar: stated.or(declared), shape: None };
        let mut current = numbers.scalar;
        for item in word.split(',') {
            let (stated, item) = split_type(item.trim());
            current = stated.or(current);
            let scalar = current.ok_or("the type of its numbers is not known; put one such as `f32:` before them")?;
            numbers.scalar = numbers.scalar.filter(|&first| first == scalar);
            numbers.shape = numbers.push(item, scalar)?.filter(|_| !word.contains(','));
        }
        Ok(numbers)
    }

    /// Gives the shape of an item that has one.
    fn push(&mut self, item: &str, scalar: Scalar) -> Result<Option<Vec<usize>>, String> {
        let Some((kind @ ("zeros" | "range"), sides)) = item.split_once(':') else {
            return scalar.push(item, &mut self.bytes).map(|()| None).ok_or_else(|| format!("`{item}` is no {scalar}"));
        };
        let shape: Vec<usize> =
            sides.split('x').map(str::parse).collect::<Result<_, _>>().map_err(|_| format!("`{sides}` is no count"))?;
        let count = shape.iter().fold(1_usize, |count, &side| count.saturating_mul(side));
        let end =
            Some(count.saturating_mul(scalar.bytes).saturating_add(self.bytes.len())).filter(|&end| end <= LARGEST);
        let end = end.ok_or_else(too_large)?;
        if kind == "range" {
            (0..count).for_each(|index| scalar.push_count(index, &mut self.bytes));
        }
        self.bytes.resize(end, 0);
        Ok(Some(shape))
    }

    /// The last side of the shape is the channels, and the one before it the width. Bytes are fractions of 255.
    pub fn into_image(self) -> Result<Data, String> {
        let formats = match self.scalar.map(|scalar| scalar.to_string()).as_deref() {
            Some("f32") => [Format::R32_SFLOAT, Format::R32G32_SFLOAT, Format::R32G32B32A32_SFLOAT],
            Some("f16") => [Format::R16_SFLOAT, Format::R16G16_SFLOAT, Format::R16G16B16A16_SFLOAT],
            Some("i32") => [Format::R32_SINT, Format::R32G32_SINT, Format::R32G32B32A32_SINT],
            Some("u32") => [Format::R32_UINT, Format::R32G32_UINT, Format::R32G32B32A32_UINT],
            Some("u8") => [Format::R8_UNORM, Format::R8G8_UNORM, Format::R8G8B8A8_UNORM],
            _ => return Err("an image holds f32, f16, i32, u32 or u8".to_owned()),
        };
        let Some(&[ref sides @ .., channels @ (1 | 2 | 4)]) =
            self.shape.as_deref().filter(|it| (2..=4).contains(&it.len()))
        else {
            return Err(
                "an image needs a shape that ends with its 1, 2 or 4 channels, as in `f32:zeros:8x8x4`".to_owned()
            );
        };
        let size = [0, 1, 2].map(|axis| sides.iter().rev().nth(axis).map_or(1, |&side| side as u32));
        Ok(Data::Texels { format: formats[channels.min(3) - 1], size, bytes: self.bytes })
    }
}

/// From words such as `linear,repeat,normalized`.
pub fn sampler(word: &str) -> Result<Data, String> {
    let mut state = SamplerState { normalized: false, addressing: Addressing::ClampToEdge, filter: Filter::Nearest };
    for item in word.split(',') {
        match item {
            "nearest" => state.filter = Filter::Nearest,
            "linear" => state.filter = Filter::Linear,
            "normalized" => state.normalized = true,
            "edge" => state.addressing = Addressing::ClampToEdge,
            "border" => state.addressing = Addressing::ClampToBorder,
            "repeat" => state.addressing = Addressing::Repeat,
            "mirror" => state.addressing = Addressing::MirroredRepeat,
            _ => return Err(
                "a sampler is `nearest` or `linear`, `edge`, `border`, `repeat` or `mirror`, and maybe `normalized`"
                    .to_owned(),
            ),
        }
    }
    match matches!(state.addressing, Addressing::Repeat | Addressing::MirroredRepeat) && !state.normalized {
        true => Err("a sampler that repeats must be `normalized`".to_owned()),
        false => Ok(Data::Sampler(state)),
    }
}
