//! The round functions of AES and SM4. Their substitution boxes are computed from their definitions.

const AES_POLYNOMIAL: u16 = 0x11b;
const SM4_POLYNOMIAL: u16 = 0x1f5;

/// Multiplies in GF(2^8).
const fn multiply(left: u8, right: u8, polynomial: u16) -> u8 {
    let (mut product, mut bit) = (0_u16, 8);
    while bit > 0 {
        bit -= 1;
        product = (product << 1) ^ ((product >> 7) * polynomial) ^ (left as u16 * (right as u16 >> bit & 1));
    }
    product as u8
}

/// The 254th power is the inverse, and leaves zero as it is.
fn invert(value: u8, polynomial: u16) -> u8 {
    let step = |(power, product), _| {
        let power = multiply(power, power, polynomial);
        (power, multiply(product, power, polynomial))
    };
    (0..7).fold((value, 1), step).1
}

/// The sum of the rotations of a byte.
fn circulant(value: u8, rotations: &[u32]) -> u8 {
    rotations.iter().fold(0, |sum, &count| sum ^ value.rotate_left(count))
}

fn aes_substitute(byte: u8, decrypts: bool) -> u8 {
    if decrypts {
        invert(circulant(byte, &[1, 3, 6]) ^ 0x05, AES_POLYNOMIAL)
    } else {
        circulant(invert(byte, AES_POLYNOMIAL), &[0, 1, 2, 3, 4]) ^ 0x63
    }
}

fn sm4_substitute(byte: u8) -> u8 {
    let affine = |byte| circulant(byte, &[0, 1, 3, 6, 7]) ^ 0xd3;
    affine(invert(affine(byte), SM4_POLYNOMIAL))
}

fn mix_column(column: u32, decrypts: bool) -> u32 {
    let factors: [u8; 4] = if decrypts { [14, 9, 13, 11] } else { [2, 1, 1, 3] };
    let spread = |byte: u8| u32::from_le_bytes(factors.map(|factor| multiply(byte, factor, AES_POLYNOMIAL)));
    column.to_le_bytes().into_iter().zip(0..).fold(0, |sum, (byte, row)| sum ^ spread(byte).rotate_left(8 * row))
}

fn mix_columns(columns: u64, decrypts: bool) -> u64 {
    u64::from(mix_column((columns >> 32) as u32, decrypts)) << 32 | u64::from(mix_column(columns as u32, decrypts))
}

/// The first two columns of the state after its rows are shifted and its bytes substituted.
fn shift_and_substitute(low: u64, high: u64, decrypts: bool) -> u64 {
    let state = (u128::from(high) << 64 | u128::from(low)).to_le_bytes();
    let step = if decrypts { 12 } else { 4 };
    u64::from_le_bytes(std::array::from_fn(|index| aes_substitute(state[(index + index % 4 * step) % 16], decrypts)))
}

pub fn primitive(name: &str, left: u64, right: u64, selector: u64) -> Option<u64> {
    let shift = 8 * (selector as u32 & 3);
    let byte = (right >> shift) as u8;
    let accumulate = |word: u32| left ^ u64::from(word.rotate_left(shift));
    let decrypts = name.as_bytes().get(5) == Some(&b'd');
    Some(match name {
        "aes32esi" | "aes32dsi" => accumulate(aes_substitute(byte, decrypts).into()),
        "aes32esmi" | "aes32dsmi" => accumulate(mix_column(aes_substitute(byte, decrypts).into(), decrypts)),
        "aes64es" | "aes64ds" => shift_and_substitute(left, right, decrypts),
        "aes64esm" | "aes64dsm" => mix_columns(shift_and_substitute(left, right, decrypts), decrypts),
        "aes64im" => mix_columns(left, true),
        "aes64ks1i" => {
            let (word, is_last) = ((left >> 32) as u32, right == 10);
            let constant = if is_last { 0 } else { (0..right).fold(1, |power, _| multiply(power, 2, AES_POLYNOMIAL)) };
            let bytes = if is_last { word } else { word.rotate_right(8) }.to_le_bytes();
            u64::from(u32::from_le_bytes(bytes.map(|byte| aes_substitute(byte, false))) ^ u32::from(constant))
                * 0x1_0000_0001
        }
        "aes64ks2" => {
            let low = (left >> 32 ^ right) & 0xffff_ffff;
            (low ^ right >> 32) << 32 | low
        }
        "sm4ed" => {
            let x = u32::from(sm4_substitute(byte));
            accumulate(x ^ x << 8 ^ x << 2 ^ x << 18 ^ (x & 0x3f) << 26 ^ (x & 0xc0) << 10)
        }
        "sm4ks" => {
            let x = u32::from(sm4_substitute(byte));
            accumulate(x ^ (x & 0x07) << 29 ^ (x & 0xfe) << 7 ^ (x & 0x01) << 23 ^ (x & 0xf8) << 13)
        }
        _ => return None,
    })
}
