// Each sample becomes the mean of its neighbourhood. It is plain Rust, with slices, iterators and checked indexes.
// TARGETS: opencl vulkan dxil
// FLAGS: --workgroup-size 64,1,1
#![no_std]
#![feature(abi_ptx, stdarch_nvptx)]

use core::arch::nvptx::{_block_dim_x, _block_idx_x, _thread_idx_x};

fn mean_around(samples: &[f32], centre: usize, radius: usize) -> f32 {
    let window = &samples[centre.saturating_sub(radius)..samples.len().min(centre + radius + 1)];
    window.iter().sum::<f32>() / window.len() as f32
}

/// # Safety
/// Both buffers must hold `count` samples.
#[unsafe(no_mangle)]
pub unsafe extern "ptx-kernel" fn blur(blurred: *mut f32, samples: *const f32, count: u32, radius: u32) {
    let index = unsafe { _block_idx_x() * _block_dim_x() + _thread_idx_x() } as usize;
    let samples = unsafe { core::slice::from_raw_parts(samples, count as usize) };
    if index < samples.len() {
        unsafe { *blurred.add(index) = mean_around(samples, index, radius as usize) };
    }
}
