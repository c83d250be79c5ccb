//! Parsing the numbers of a text vector file, which is nearly all the time that reading one takes.

/// The number that `text` starts with and its length in bytes, if it is finite and a space or the
/// end of the text follows it.
#[inline]
pub(super) fn parse(text: &[u8]) -> Option<(f32, usize)> {
    text.first_chunk()
        .and_then(parse_common)
        .or_else(|| parse_any(text))
}

fn parse_any(text: &[u8]) -> Option<(f32, usize)> {
    let (value, length) = fast_float2::parse_partial::<f32, _>(text).ok()?;
    let is_whole_field = text.get(length).is_none_or(|&next| next == b' ');
    (value.is_finite() && is_whole_field).then_some((value, length))
}

/// With more decimals than this, the scaled integer would not be exact in an `f64`.
const MAX_DECIMALS: usize = 12;

const fn each_byte(byte: u8) -> u128 {
    u128::from_le_bytes([byte; 16])
}

/// Reads the shape `-0.0123 ` with no branch on the sign or the length. Both change from one number
/// to the next, and a general parser spends most of its time mispredicting them.
#[inline]
fn parse_common(text: &[u8; 19]) -> Option<(f32, usize)> {
    let sign = usize::from(text[0] == b'-');
    let (units, point) = (text[sign].wrapping_sub(b'0'), text[sign + 1]);
    let digits = u128::from_le_bytes(*text[sign + 2..].first_chunk()?) ^ each_byte(b'0');

    // Adding 118 takes every byte above 9 to the top bit. A carry spoils only later bytes.
    let non_digits = (digits | digits.wrapping_add(each_byte(118))) & each_byte(0x80);
    let decimals = non_digits.trailing_zeros() as usize / 8;
    let length = sign + 2 + decimals;
    if units > 9 || point != b'.' || decimals > MAX_DECIMALS || text[length] != b' ' {
        return None;
    }

    // Zeros in place of what follows make sixteen decimals of any number.
    let digits = digits & ((non_digits ^ (non_digits - 1)) >> 8);
    let (high, low) = (
        eight_digits(digits as u64),
        eight_digits((digits >> 64) as u64),
    );
    let scaled = (i64::from(units) * 100_000_000 + high) * 100_000_000 + low;
    let magnitude = (scaled as f64 / 1e16) as f32;
    Some((
        f32::from_bits(magnitude.to_bits() | (sign as u32) << 31),
        length,
    ))
}

/// Joins eight digits, the first in the lowest byte, into pairs, then fours, then one number.
#[inline]
fn eight_digits(digits: u64) -> i64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 4000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn agrees_with_the_standard_parser(
            field in r"-?[0-9]\.[0-9]{0,18}|-?[0-9]{1,2}\.?[0-9]{0,9}(e-?[0-9]{1,2})?|-?[0-9]\.[-+.,/:eñ\t0-9]{0,6}",
            rest in "( [-.0-9 ]{0,30})?",
        ) {
            let expected = field.parse::<f32>().ok().filter(|value| value.is_finite());
            let found = parse(format!("{field}{rest}").as_bytes());
            prop_assert_eq!(
                found.map(|(value, length)| (value.to_bits(), length)),
                expected.map(|value| (value.to_bits(), field.len()))
            );
        }
    }

    #[test]
    fn the_common_shape_takes_the_short_path() {
        assert_eq!(parse_common(b"-1.25 0.5 0.5 0.5 0"), Some((-1.25, 5)));
        assert_eq!(
            parse_common(b"0.123456789012 0.5 "),
            Some((0.123_456_79, 14))
        );
    }
}
