//! hegel's vectors. Its engine owns the loop, so its time includes its runner's.

use std::hint::black_box;

use hegel::{HealthCheck, Hegel, PrintableGenerator, Settings, generators::vecs};

use crate::timing::Work;

pub fn vectors<T, G>(size: usize, elements: impl Fn() -> G + 'static) -> Work
where
    T: std::fmt::Debug + 'static,
    G: PrintableGenerator<T>,
{
    Box::new(move |count| {
        let settings = Settings::new().test_cases(count as u64).database(None).seed(Some(0));
        let settings = settings.unbounded_choices(true).suppress_health_check(HealthCheck::all());
        Hegel::new(|case| {
            drop(black_box(case.draw_silent(vecs(elements()).min_size(size).max_size(size))))
        })
        .settings(settings)
        .run();
    })
}
