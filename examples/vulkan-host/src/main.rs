//! Runs `examples/tonemap.cl` on the first device of the API that it was compiled for, and checks its result against the CPU's.
//!
//! ```sh
//! throughline compile examples/tonemap.ll --target vulkan -o tonemap.spv --reflect tonemap.json
//! cargo run -p throughline-vulkan-host -- tonemap.spv tonemap.json
//! ```

use std::process::ExitCode;

use throughline_run::{Data, Device, Launch};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const GROUPS: u32 = 4;
const GROUP_SIZE: u32 = 64;
const PIXELS: u32 = GROUPS * GROUP_SIZE;
const EXPOSURE: f32 = 0.18;
const WHITE: f32 = 3.0;

type Pixel = [f32; 4];

fn bytes(floats: &[f32]) -> Data {
    Data::Bytes(floats.iter().flat_map(|float| float.to_le_bytes()).collect())
}

fn luminance([red, green, blue, _]: Pixel) -> f32 {
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// What one work-group should write.
fn tone_map(group: &[Pixel]) -> impl Iterator<Item = u8> {
    let mean = (group.iter().map(|&pixel| (luminance(pixel) + 1e-4).ln()).sum::<f32>() / group.len() as f32).exp();
    group.iter().flat_map(move |&pixel| {
        let level = luminance(pixel) * EXPOSURE / mean;
        let gain = level * (1.0 + level / (WHITE * WHITE)) / (1.0 + level) / luminance(pixel).max(1e-4);
        let [red, green, blue] = [0, 1, 2].map(|channel| (pixel[channel] * gain).clamp(0.0, 1.0).powf(1.0 / 2.2));
        [red, green, blue, pixel[3]].map(|channel| (255.0 * channel).round() as u8)
    })
}

fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn read(path: &str) -> Result<Vec<u8>> {
    Ok(std::fs::read(path).map_err(|error| format!("cannot read {path}: {error}"))?)
}

fn run() -> Result<()> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let [module, reflection] = &paths[..] else { return Err("usage: vulkan-host tonemap.spv tonemap.json".into()) };
    let image: Vec<Pixel> =
        (0..PIXELS).map(|index| [1.03_f32.powi(index as i32), (index % 7) as f32, 0.5, 1.0]).collect();

    let mut launch = Launch::new(&String::from_utf8(read(reflection)?)?, "tonemap")?;
    launch.set_size([GROUPS, 1, 1], [GROUP_SIZE, 1, 1]);
    launch.set_argument(0, bytes(image.as_flattened()))?;
    launch.set_argument(1, Data::Bytes(vec![0; 4 * image.len()]))?;
    launch.set_argument(2, Data::Bytes(PIXELS.to_le_bytes().to_vec()))?;
    launch.set_argument(3, bytes(&[EXPOSURE, WHITE]))?;
    let outcome = Device::first(launch.api())?.run(&read(module)?, &mut launch)?;
    print!("{}", outcome.printed);

    // A device's logarithm and power may tip a channel to the next level.
    let screen = launch.argument(1).ok_or("the screen is no buffer")?;
    let wanted = image.chunks(GROUP_SIZE as usize).flat_map(tone_map);
    if let Some(position) = screen.iter().zip(wanted).position(|(got, wanted)| got.abs_diff(wanted) > 1) {
        return Err(format!("pixel {} is wrong", position / 4).into());
    }
    println!("all {PIXELS} pixels are right");
    Ok(())
}
