/// A number that a model file can hold arrays of.
pub trait Element: sealed::LittleEndian {}

pub(crate) mod sealed {
    use safetensors::Dtype;

    pub trait LittleEndian: bytemuck::Pod {
        const DTYPE: Dtype;
        fn encode(values: &[Self]) -> Vec<u8>;
        fn decode(bytes: &[u8]) -> Vec<Self>;
    }
}

macro_rules! elements {
    ($($number:ty => $dtype:ident),*) => {$(
        impl Element for $number {}

        impl sealed::LittleEndian for $number {
            const DTYPE: safetensors::Dtype = safetensors::Dtype::$dtype;

            fn encode(values: &[Self]) -> Vec<u8> {
                let encoded: Vec<_> = values.iter().map(|value| value.to_le_bytes()).collect();
                encoded.into_flattened()
            }

            fn decode(bytes: &[u8]) -> Vec<Self> {
                let (encoded, _) = bytes.as_chunks();
                encoded.iter().map(|&value| Self::from_le_bytes(value)).collect()
            }
        }
    )*};
}

elements!(
    f32 => F32, f64 => F64,
    u8 => U8, u16 => U16, u32 => U32, u64 => U64,
    i8 => I8, i16 => I16, i32 => I32
);
