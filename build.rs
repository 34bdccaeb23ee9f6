//! Points binaries that embed Python at the library they were built for.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Without an rpath the loader silently takes the system's libpython.
    #[cfg(feature = "python")]
    pyo3_build_config::add_libpython_rpath_link_args();
}
