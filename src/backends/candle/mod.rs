//! Hugging Face's candle, on the CPU.

#[cfg(feature = "check")]
mod ops;

use candle_core::{DType as Stored, Device, Tensor};
use half::{bf16, f16};

use crate::{
    Backend, DType, DTypeSet, Error, HostArray, Result,
    array::{Data, View},
};

/// The `candle-core` backend.
#[derive(Debug, Clone, Copy, Default)]
pub struct Candle;

/// A tensor, to which it derefs. Candle has no `bool`, and keeps masks as `u8` zeros and ones.
#[derive(Debug, Clone)]
pub struct CandleArray {
    /// The values.
    pub tensor: Tensor,
    /// Whether the tensor stands for a `bool` array.
    pub is_mask: bool,
}

impl std::ops::Deref for CandleArray {
    type Target = Tensor;

    fn deref(&self) -> &Tensor {
        &self.tensor
    }
}

impl From<Tensor> for CandleArray {
    fn from(tensor: Tensor) -> Self {
        Self { tensor, is_mask: false }
    }
}

macro_rules! stored_dtypes {
    ($($ours:ident $theirs:ident $type:ty;)*) => {
        const DTYPES: DTypeSet = DTypeSet::of(&[DType::Bool, $(DType::$ours),*]);

        impl CandleArray {
            /// The dtype that the array stands for; `None` for candle's 8-bit and smaller floats.
            pub fn standard_dtype(&self) -> Option<DType> {
                match self.tensor.dtype() {
                    _ if self.is_mask => Some(DType::Bool),
                    $(Stored::$theirs => Some(DType::$ours),)*
                    _ => None,
                }
            }
        }

        fn store(data: Data, shape: &[usize]) -> Result<Tensor> {
            match data {
                Data::Bool(_) => return store(data.cast(DType::UInt8), shape),
                $(Data::$ours(values) => Tensor::from_vec(values, shape, &Device::Cpu),)*
                _ => {
                    let dtype = data.dtype();
                    return Err(Error::backend(format_args!("candle has no {dtype}; it has {DTYPES}")));
                }
            }
            .map_err(Error::backend)
        }

        fn load(tensor: &Tensor) -> candle_core::Result<Data> {
            Ok(match tensor.dtype() {
                $(Stored::$theirs => tensor.flatten_all()?.to_vec1::<$type>()?.into(),)*
                other => candle_core::bail!("{other:?} is no dtype of the standard"),
            })
        }
    };
}

stored_dtypes! {
    Int16 I16 i16;
    Int32 I32 i32;
    Int64 I64 i64;
    UInt8 U8 u8;
    UInt32 U32 u32;
    Float16 F16 f16;
    BFloat16 BF16 bf16;
    Float32 F32 f32;
    Float64 F64 f64;
}

impl Backend for Candle {
    type Array = CandleArray;

    fn name(&self) -> &str {
        "candle"
    }

    fn dtypes(&self) -> DTypeSet {
        DTYPES
    }

    fn asarray(&self, values: HostArray) -> Result<CandleArray> {
        let is_mask = values.dtype() == DType::Bool;
        let (shape, data) = values.into_parts();
        Ok(CandleArray { tensor: store(data, &shape)?, is_mask })
    }

    fn to_host(&self, array: &CandleArray) -> Result<HostArray> {
        let values = HostArray::new(array.dims(), load(array).map_err(Error::backend)?);
        Ok(if array.is_mask { values.cast(DType::Bool) } else { values })
    }

    fn view(&self, base: CandleArray, view: &View) -> Result<Option<CandleArray>> {
        let tensor = match view {
            View::PermuteDims(axes) => base.permute(&axes[..]),
            // Candle cannot read a narrowed empty tensor. `unstack` shows that one fault, which
            // would otherwise be laid at the door of every op.
            View::Slice { axis, slice } if slice.step.is_none() && base.elem_count() > 0 => {
                let kept = slice.resolve(base.dims()[*axis]);
                base.narrow(*axis, kept.start, kept.len)
            }
            View::BroadcastTo(shape) => base.broadcast_as(&shape[..]),
            View::Slice { .. } | View::Rechunk(_) => return Ok(None),
        };
        Ok(Some(CandleArray { tensor: tensor.map_err(Error::backend)?, ..base }))
    }
}
