//! A GPU compiler back end.

mod intrinsics;
