//! Runs `examples/saxpy.cl` on the first Vulkan device, and checks its result.
//!
//! ```sh
//! clang --target=spir64 -O2 -g -c -emit-llvm examples/saxpy.cl -o saxpy.bc
//! throughline compile saxpy.bc --target vulkan -o saxpy.spv --reflect saxpy.json
//! cargo run -p vulkan-host -- saxpy.spv saxpy.json
//! ```

use vulkan_host::{Data, Gpu, Launch, Result};

const GROUPS: u32 = 4;
const GROUP_SIZE: u32 = 64;

fn floats(value_at: impl Fn(f32) -> f32) -> Vec<u8> {
    (0..GROUPS * GROUP_SIZE).flat_map(|index| value_at(index as f32).to_le_bytes()).collect()
}

fn main() -> Result<()> {
    let paths: Vec<String> = std::env::args().skip(1).collect();
    let [module, reflection] = &paths[..] else { return Err("usage: vulkan-host saxpy.spv saxpy.json".into()) };

    let mut launch = Launch::new(&std::fs::read_to_string(reflection)?, "saxpy")?;
    launch.set_size([GROUPS, 1, 1], [GROUP_SIZE, 1, 1]);
    launch.set_argument(0, Data::Bytes(floats(|_| 1.0)))?;
    launch.set_argument(1, Data::Bytes(floats(|index| index)))?;
    launch.set_argument(2, Data::Bytes(2.5f32.to_le_bytes().to_vec()))?;
    Gpu::open()?.run(&std::fs::read(module)?, &mut launch)?;

    if launch.argument(0) != Some(&floats(|index| 2.5 * index + 1.0)[..]) {
        return Err("the result is wrong".into());
    }
    println!("all {} results are right", GROUPS * GROUP_SIZE);
    Ok(())
}
