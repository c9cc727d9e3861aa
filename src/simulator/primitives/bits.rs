//! Bit permutations, carry-less products, and the mixing functions of hashes.

/// `left` and `right` are zero-extended from `width` bits.
pub fn primitive(name: &str, width: u32, left: u64, right: u64) -> Option<u64> {
    let each_byte = |change: fn(u8) -> u8| u64::from_le_bytes(left.to_le_bytes().map(change));
    let gather = |source: fn(u32) -> u32| (0..32).fold(0, |result, bit| result | (left >> source(bit) & 1) << bit);
    let product = || (0..width).filter(|bit| right >> bit & 1 != 0).fold(0, |sum, bit| sum ^ u128::from(left) << bit);
    let permute = |size: u32| {
        let element = |word: u64, index: u64| {
            if index < (width / size).into() { word >> (index as u32 * size) & ((1 << size) - 1) } else { 0 }
        };
        (0..width / size)
            .fold(0, |result, index| result | element(left, element(right, index.into())) << (index * size))
    };
    let word = left as u32;
    Some(match name {
        "or_combine_bytes" => each_byte(|byte| if byte == 0 { 0 } else { 0xff }),
        "brev8" => each_byte(u8::reverse_bits),
        "zip" => gather(|bit| bit / 2 + bit % 2 * 16),
        "unzip" => gather(|bit| bit % 16 * 2 + bit / 16),
        "clmul" => product() as u64,
        "clmulh" => (product() >> width) as u64,
        "clmulr" => (product() >> (width - 1)) as u64,
        "xperm4" => permute(4),
        "xperm8" => permute(8),
        "sha256sum0" => (word.rotate_right(2) ^ word.rotate_right(13) ^ word.rotate_right(22)).into(),
        "sha256sum1" => (word.rotate_right(6) ^ word.rotate_right(11) ^ word.rotate_right(25)).into(),
        "sha256sig0" => (word.rotate_right(7) ^ word.rotate_right(18) ^ word >> 3).into(),
        "sha256sig1" => (word.rotate_right(17) ^ word.rotate_right(19) ^ word >> 10).into(),
        "sm3p0" => (word ^ word.rotate_left(9) ^ word.rotate_left(17)).into(),
        "sm3p1" => (word ^ word.rotate_left(15) ^ word.rotate_left(23)).into(),
        "sha512sum0" => left.rotate_right(28) ^ left.rotate_right(34) ^ left.rotate_right(39),
        "sha512sum1" => left.rotate_right(14) ^ left.rotate_right(18) ^ left.rotate_right(41),
        "sha512sig0" => left.rotate_right(1) ^ left.rotate_right(8) ^ left >> 7,
        "sha512sig1" => left.rotate_right(19) ^ left.rotate_right(61) ^ left >> 6,
        // RV32 computes one half of those from both halves of the operand.
        "sha512sum0r" | "sha512sum1r" | "sha512sig0l" | "sha512sig1l" => {
            primitive(&name[..10], 64, right << 32 | left, 0)?
        }
        "sha512sig0h" | "sha512sig1h" => primitive(&name[..10], 64, left << 32 | right, 0)? >> 32,
        _ => return None,
    })
}
