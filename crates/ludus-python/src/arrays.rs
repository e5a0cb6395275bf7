//! Arrays, which Python passes as bytes.

/// The values are copied, since the bytes need not be aligned for `T`.
pub fn values<T: bytemuck::Pod>(bytes: &[u8]) -> Vec<T> {
    bytemuck::pod_collect_to_vec(bytes)
}
