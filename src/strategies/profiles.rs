//! Filling a block in bulk with one kind of contents.

use half::{bf16, f16, vec::HalfFloatVecExt};
use num_complex::Complex;
use rand::{Rng as _, RngExt};

use crate::{
    array::{DType, Data, Element, Scalar, each_data, each_dtype},
    engine::{Bounds, Domain, Rng},
};

/// A kind of contents. Each array draws one, since faults live where code paths change.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// Everyday magnitudes: floats up to about 10, integers up to about 100.
    Ordinary,
    /// Evenly spread between the bounds, or over an everyday range if floats have none.
    Uniform,
    /// Evenly spread around zero at one scale, which may be tiny or huge.
    Scaled,
    /// Every exponent, or every number of bits, as likely as the next.
    EveryExponent,
    /// A large offset with a small spread.
    Offset,
    /// Whole numbers up to 8, whose sums and products are exact in any order.
    SmallIntegers,
    /// Multiples of one half.
    Halves,
    /// One to four values, repeated.
    Ties,
    /// Only special values: zeros, NaN, infinities, extremes, powers of two and their neighbours.
    Specials,
    /// One special value among ordinary ones.
    OneSpecial,
    /// Special values scattered among others.
    Mixed,
    /// Mostly zero.
    Sparse,
}

/// How often each profile comes, out of 64.
const SHARES: [(Profile, usize); 12] = [
    (Profile::Ordinary, 6),
    (Profile::Uniform, 11),
    (Profile::Scaled, 5),
    (Profile::EveryExponent, 8),
    (Profile::Offset, 4),
    (Profile::SmallIntegers, 6),
    (Profile::Halves, 2),
    (Profile::Ties, 4),
    (Profile::Specials, 4),
    (Profile::OneSpecial, 6),
    (Profile::Mixed, 6),
    (Profile::Sparse, 2),
];

const LOTTERY: [Profile; 64] = {
    let (mut lots, mut lot, mut row) = ([Profile::Uniform; 64], 0, 0);
    while row < SHARES.len() {
        let end = lot + SHARES[row].1;
        while lot < end {
            lots[lot] = SHARES[row].0;
            lot += 1;
        }
        row += 1;
    }
    assert!(lot == lots.len());
    lots
};

impl Profile {
    /// A profile, most often one whose values are mostly distinct.
    #[inline]
    pub fn random(rng: &mut Rng) -> Self {
        LOTTERY[(rng.next_u64() >> 58) as usize]
    }
}

/// How random bits become one value. Each is a loop without branches.
#[derive(Clone, Copy)]
enum Kernel {
    /// Integers from `first`, `width + 1` of them.
    Integers { first: u64, width: u64 },
    /// Integers whose distance from `origin` has any number of bits.
    Magnitudes { origin: u64, below: u64, above: u64 },
    /// Floats evenly spread from `min` to `max`.
    Spread { min: f64, max: f64 },
    /// `count` multiples of `step`, from `first` on.
    Multiples { first: f64, count: u64, step: f64 },
    /// Floats by their ordinals, `width + 1` of them from `first`.
    Ordinals { first: i64, width: u64 },
}

impl Domain {
    /// `len` valid values of a random profile.
    pub fn sample(&self, rng: &mut Rng, len: usize) -> Data {
        self.sample_as(Profile::random(rng), rng, len)
    }

    /// `len` valid values of a profile.
    pub fn sample_as(&self, profile: Profile, rng: &mut Rng, len: usize) -> Data {
        if self.dtype.is_complex() {
            return self.sample_complex(profile, rng, len);
        }
        match profile {
            Profile::Ties
            | Profile::Specials
            | Profile::OneSpecial
            | Profile::Mixed
            | Profile::Sparse => self.sample_layered(profile, rng, len),
            _ => self.sample_dense(profile, rng, len),
        }
    }

    /// The profiles that are made from others.
    #[inline(never)]
    fn sample_layered(&self, profile: Profile, rng: &mut Rng, len: usize) -> Data {
        let plain = [Profile::Ordinary, Profile::Uniform, Profile::Uniform, Profile::Uniform];
        match profile {
            _ if len == 0 => Data::full(self.dtype, 0, self.simplest()),
            Profile::Ties => {
                let count = 1 + quarter(rng);
                let inner = [
                    Profile::Uniform,
                    Profile::SmallIntegers,
                    Profile::EveryExponent,
                    Profile::Specials,
                ];
                repeat(&self.sample_as(inner[quarter(rng)], rng, count), rng, len)
            }
            Profile::Specials => {
                let specials = self.landmarks(rng, len.min(64));
                if specials.len() == len { specials } else { repeat(&specials, rng, len) }
            }
            Profile::OneSpecial => {
                let mut data = self.sample_as(plain[quarter(rng)], rng, len);
                let at = [0, len - 1, below(rng.next_u64(), len as u64 - 1) as usize]
                    [quarter(rng).min(2)];
                data.set(at, self.landmark(rng));
                data
            }
            Profile::Mixed => {
                let base = self.sample_as(plain[quarter(rng)], rng, len);
                self.scatter(base, Profile::Specials, rng)
            }
            _ => self.scatter(Data::full(self.dtype, len, self.simplest()), Profile::Uniform, rng),
        }
    }

    /// `len` valid values, no two of them equal. The domain must hold that many.
    pub(super) fn sample_unique(&self, profile: Profile, rng: &mut Rng, len: usize) -> Data {
        let count = self.count();
        if count <= 4 * len as u128 {
            let chosen = rand::seq::index::sample(rng, count as usize, len);
            return Data::from_scalars(
                self.dtype,
                chosen.into_iter().map(|index| self.nth(index as u128)),
            );
        }
        // Nearly every value of these would be a repeat to replace.
        let has_few_values = matches!(
            profile,
            Profile::SmallIntegers
                | Profile::Halves
                | Profile::Ties
                | Profile::Specials
                | Profile::Sparse
        );
        let profile = if has_few_values && len > 256 { Profile::Mixed } else { profile };
        let mut data = self.sample_as(profile, rng, len);
        let mut profiles =
            std::iter::once(Profile::Uniform).chain(std::iter::repeat(Profile::EveryExponent));
        let mut batch = Vec::new();
        let mut spares = std::iter::from_fn(|| {
            if batch.is_empty() {
                // Integers of every magnitude repeat too often to end soon.
                let profile = profiles
                    .next()
                    .filter(|_| self.dtype.is_floating())
                    .unwrap_or(Profile::Uniform);
                batch.extend(self.sample_as(profile, rng, len.min(256)).iter());
                batch.push(self.nth(rng.random_range(0..count)));
            }
            batch.pop()
        });
        self.replace_repeats(&mut data, &mut spares);
        data
    }

    #[inline(never)]
    fn sample_complex(&self, profile: Profile, rng: &mut Rng, len: usize) -> Data {
        fn pair<T: Element + bytemuck::Pod>(
            parts: Data,
            zeroed: Option<(usize, Scalar)>,
        ) -> Vec<Complex<T>> {
            let mut parts = T::vec_of(parts).expect("the parts have this dtype");
            if let Some((part, zero)) = zeroed {
                parts
                    .iter_mut()
                    .skip(part)
                    .step_by(2)
                    .for_each(|part| *part = T::from_scalar(zero));
            }
            bytemuck::cast_vec(parts)
        }
        let parts = self.parts().sample_as(profile, rng, 2 * len);
        // On an axis, where the branch cuts are.
        let axis = [(1, 0.0), (1, -0.0), (0, 0.0), (0, -0.0)].get(rng.random_range(0..32)).copied();
        let zeroed = axis
            .filter(|&(_, zero)| self.holds(zero))
            .map(|(part, zero)| (part, Scalar::Float(zero)));
        if self.dtype == DType::Complex64 {
            pair::<f32>(parts, zeroed).into()
        } else {
            pair::<f64>(parts, zeroed).into()
        }
    }

    /// Overwrites up to a third of a small block, and less of a large one, with another profile.
    fn scatter(&self, mut data: Data, profile: Profile, rng: &mut Rng) -> Data {
        fn write<T: Element>(target: &mut [T], values: &Data, rng: &mut Rng) {
            for &value in T::slice_of(values).expect("the dtypes are equal") {
                target[below(rng.next_u64(), target.len() as u64 - 1) as usize] = value;
            }
        }
        let most = (data.len() / 3).min(32 + data.len() / 32).max(1);
        let count = 1 + below(rng.next_u64(), most as u64 - 1) as usize;
        if profile == Profile::Specials && count <= 8 {
            (0..count).for_each(|_| {
                data.set(below(rng.next_u64(), data.len() as u64 - 1) as usize, self.landmark(rng))
            });
            return data;
        }
        let values = self.sample_as(profile, rng, count);
        each_data!(&mut data, target => write(target, &values, rng));
        data
    }

    #[inline(always)]
    fn sample_dense(&self, profile: Profile, rng: &mut Rng, len: usize) -> Data {
        let Bounds::Float { min, max, subnormal, .. } = self.bounds else {
            let kernel = self.integer_kernel(profile, rng);
            return each_dtype!(self.dtype, T => integers::<T>(kernel, rng, len).into());
        };
        let kernel = self.float_kernel(profile, min, max, rng);
        let mut data: Data = match self.dtype {
            DType::Float16 => halves::<f16>(kernel, rng, len).into(),
            DType::BFloat16 => halves::<bf16>(kernel, rng, len).into(),
            DType::Float32 => floats::<f32>(kernel, rng, len).into(),
            _ => floats::<f64>(kernel, rng, len).into(),
        };
        // Rounding can reach a subnormal or the wrong zero, and these are the domains that mind.
        if !subnormal || (max == 0.0 && max.is_sign_negative()) {
            each_data!(&mut data, values => self.replace_invalid_tiny(values));
        }
        data
    }

    #[inline(never)]
    fn replace_invalid_tiny<T: Element>(&self, values: &mut [T]) {
        let (simplest, smallest) = (T::from_scalar(self.simplest()), self.smallest_normal());
        let invalid = |value: f64| value.abs() < smallest && !self.holds(value);
        values
            .iter_mut()
            .filter(|value| invalid(value.to_scalar().to_f64()))
            .for_each(|value| *value = simplest);
    }

    fn integer_kernel(&self, profile: Profile, rng: &mut Rng) -> Kernel {
        let (min, max) = match self.bounds {
            Bounds::Int { min, max } => (min, max),
            _ => (0, u64::MAX.into()),
        };
        let (width, origin) = ((max - min) as u64, (0.clamp(min, max) - min) as u64);
        if profile == Profile::EveryExponent && width > 1 {
            return Kernel::Magnitudes {
                origin: origin.wrapping_add(min as u64),
                below: origin,
                above: width - origin,
            };
        }
        // Chosen from a table, since a branch on the profile would always be mispredicted.
        let bits = rng.next_u64();
        let small = (origin, 1 + (bits & 7));
        let offset = [0, width, below(bits, width), below(bits, width)][(bits >> 3 & 3) as usize];
        let mut ranges = [(origin, width); SHARES.len()];
        ranges[Profile::Ordinary as usize] = (origin, 100);
        ranges[Profile::Scaled as usize] = (origin, 1 << below(bits, (width | 1).ilog2().into()));
        ranges[Profile::Offset as usize] = (offset, 1 << (bits & 7));
        ranges[Profile::SmallIntegers as usize] = small;
        ranges[Profile::Halves as usize] = small;
        let (centre, reach) = ranges[profile as usize];
        let (first, last) = (centre.saturating_sub(reach), centre.saturating_add(reach).min(width));
        Kernel::Integers { first: first.wrapping_add(min as u64), width: last - first }
    }

    #[inline(never)]
    fn float_kernel(&self, profile: Profile, min: f64, max: f64, rng: &mut Rng) -> Kernel {
        let info = self.dtype.float_info().expect("the dtype is floating");
        let (least, greatest) = (min.max(-info.max).min(max), max.min(info.max).max(min));
        let origin = 0f64.clamp(least, greatest);
        let ordinals = || {
            let (first, last) = (self.dtype.ordinal(least), self.dtype.ordinal(greatest));
            Kernel::Ordinals { first, width: last.abs_diff(first) }
        };
        let around = |centre: f64, reach: f64| {
            let (min, max) = ((centre - reach).max(least), (centre + reach).min(greatest));
            if min < max && (max - min).is_finite() {
                Kernel::Spread { min, max }
            } else {
                ordinals()
            }
        };
        let multiples = |step: f64, reach: f64| {
            let first = ((origin - reach).max(least) / step).ceil();
            let last = ((origin + reach).min(greatest) / step).floor();
            let fits = first <= last && origin.abs() < 0.25 / info.eps;
            if fits {
                Kernel::Multiples { first, count: (last - first) as u64, step }
            } else {
                around(origin, reach)
            }
        };
        let power = |exponent: i32| f64::from_bits(((1023 + exponent) as u64) << 52);
        let top = (info.max.to_bits() >> 52) as i32 - 1023;
        match profile {
            Profile::Ordinary => around(origin, [1.0, 2.0, 10.0, 10.0][quarter(rng)]),
            Profile::Uniform if greatest.max(-least) < info.max => around(origin, f64::INFINITY),
            Profile::Uniform => around(origin, [1.0, 10.0, 100.0, 1000.0][quarter(rng)]),
            Profile::Scaled => {
                let far = if rng.random() { top } else { top.min(2 * info.precision as i32) };
                around(origin, power(rng.random_range(1 - far..far)))
            }
            Profile::Offset => {
                let size = power(rng.random_range(0..top.min(info.precision as i32 + 8)));
                let centre = if rng.random() { size } else { -size }.clamp(least, greatest);
                around(
                    centre,
                    centre.abs() * power(-rng.random_range(3..info.precision as i32 - 2)),
                )
            }
            Profile::SmallIntegers => multiples(1.0, rng.random_range(1..=8i32).into()),
            Profile::Halves => multiples(0.5, 8.0),
            _ => ordinals(),
        }
    }
}

/// Maps random bits onto `0..=width`. The bias is below anything that a test could notice.
#[inline(always)]
pub(super) fn below(bits: u64, width: u64) -> u64 {
    ((u128::from(bits) * (u128::from(width) + 1)) >> 64) as u64
}

#[inline(always)]
fn quarter(rng: &mut Rng) -> usize {
    (rng.next_u64() >> 62) as usize
}

#[inline(always)]
fn fill<T: Copy>(rng: &mut Rng, len: usize, value: impl Fn(u64) -> T) -> Vec<T> {
    // A local copy keeps the generator's state in registers.
    let mut local = rng.clone();
    let mut values = Vec::with_capacity(len.next_multiple_of(2));
    if size_of::<T>() > 4 {
        values.extend((0..len).map(|_| value(local.next_u64())));
    } else {
        // A narrow value needs only the high half of the bits, so one word gives two.
        let pair = |bits: u64| [value(bits), value(bits.rotate_left(32))];
        if len < 16 {
            for _ in 0..len.div_ceil(2) {
                values.extend_from_slice(&pair(local.next_u64()));
            }
        } else {
            values.resize(len.next_multiple_of(2), value(0));
            values.as_chunks_mut().0.fill_with(|| pair(local.next_u64()));
        }
        values.truncate(len);
    }
    *rng = local;
    values
}

fn repeat(palette: &Data, rng: &mut Rng, len: usize) -> Data {
    each_data!(palette, values => fill(rng, len, |bits| values[below(bits, values.len() as u64 - 1) as usize]).into())
}

#[inline(never)]
fn integers<T: Element>(kernel: Kernel, rng: &mut Rng, len: usize) -> Vec<T> {
    let wrap = |value: u64| T::from_scalar(Scalar::Int(value.into()));
    match kernel {
        _ if T::DTYPE.is_floating() => unreachable!("floats have their own kernels"),
        Kernel::Integers { first, width } => {
            fill(rng, len, |bits| wrap(first.wrapping_add(below(bits, width))))
        }
        Kernel::Magnitudes { origin, below: down, above: up } => {
            let shifts = u64::from(down.max(up).ilog2() + 1);
            // With no room on one side, every value goes to the other.
            let (negative_mask, negative_always) = (u64::from(down > 0), u64::from(up == 0));
            fill(rng, len, |bits| {
                let negative = (bits >> 6 & negative_mask | negative_always).wrapping_neg();
                let distance =
                    below(bits, down & negative | up & !negative) >> (((bits & 63) * shifts) >> 6);
                wrap(origin.wrapping_add((distance ^ negative).wrapping_sub(negative)))
            })
        }
        _ => unreachable!("integers have their own kernels"),
    }
}

#[inline(never)]
fn floats<T: Element>(kernel: Kernel, rng: &mut Rng, len: usize) -> Vec<T> {
    let narrow = |value: f64| T::from_scalar(Scalar::Float(value));
    match kernel {
        Kernel::Spread { min, max } => {
            let width = max - min;
            fill(rng, len, |bits| {
                let value = min + (bits >> 11) as i64 as f64 * (0.5 * f64::EPSILON) * width;
                narrow(if value < max { value } else { max })
            })
        }
        Kernel::Multiples { first, count, step } => {
            fill(rng, len, |bits| narrow((first + below(bits, count) as i64 as f64) * step))
        }
        Kernel::Ordinals { first, width } => fill(rng, len, |bits| {
            narrow(T::DTYPE.at_ordinal(first.wrapping_add_unsigned(below(bits, width))))
        }),
        _ => unreachable!("floats have their own kernels"),
    }
}

/// 16-bit floats, which are converted many times faster in bulk than one by one.
fn halves<T: Element + bytemuck::Pod>(kernel: Kernel, rng: &mut Rng, len: usize) -> Vec<T>
where
    Vec<T>: HalfFloatVecExt,
{
    let Kernel::Ordinals { first, width } = kernel else {
        return Vec::from_f32_slice(&floats::<f32>(kernel, rng, len));
    };
    fill(rng, len, |bits| {
        let ordinal = first.wrapping_add_unsigned(below(bits, width)) as i16;
        bytemuck::cast(ordinal ^ (ordinal >> 15 & i16::MAX))
    })
}
