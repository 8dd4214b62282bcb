//! A GPU compiler back end.
