//! The special registers.

use throughline_ir::Type;

use crate::formula::Term;
use crate::source::device::Gpu;

/// `name` has no `%`. A launch has no clusters, so each work-group is one.
pub(in crate::source) fn special_register<'c>(gpu: Gpu<'c>, name: &str) -> Option<Term<'c>> {
    let code = gpu.code;
    if let Some((vector, axis)) =
        name.rsplit_once('.').and_then(|(vector, axis)| Some((vector, "xyz".find(axis).filter(|_| axis.len() == 1)?)))
    {
        let query = |name: &str| Some(gpu.query(name, code.i32(axis as u32)));
        return match vector {
            "tid" => query("get_local_id"),
            "ntid" => query("get_local_size"),
            "ctaid" | "clusterid" => query("get_group_id"),
            "nctaid" | "nclusterid" => query("get_num_groups"),
            "cluster_ctaid" | "cluster.ctaid" => Some(code.i32(0)),
            "cluster_nctaid" | "cluster.nctaid" => Some(code.i32(1)),
            _ => None,
        };
    }
    let own_bit = || code.i32(1) << gpu.lane();
    Some(match name.replace('.', "_").as_str() {
        "warpsize" => code.i32(gpu.lane_count()),
        "laneid" => gpu.lane(),
        "warpid" => gpu.of_warp("get_sub_group_id", "v", Type::I32, &[]),
        "nwarpid" => gpu.of_warp("get_num_sub_groups", "v", Type::I32, &[]),
        "lanemask_eq" => own_bit(),
        "lanemask_lt" => own_bit() - 1,
        "lanemask_le" => (own_bit() << 1) - 1,
        "lanemask_ge" => -own_bit(),
        "lanemask_gt" => -(own_bit() << 1),
        "cluster_ctarank" => code.i32(0),
        "cluster_nctarank" => code.i32(1),
        "clock" => gpu.clock().resize(Type::I32, false),
        "clock64" => gpu.clock(),
        _ => return None,
    })
}
