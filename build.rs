//! Names the shared library and generates its C header.

const HEADER: &str = "include/spredict.h";
const SOURCES: [&str; 2] = ["src/ffi/mod.rs", "src/controller/ffi.rs"];

fn main() {
    // A thread that the library started may outlive `dlclose`, so the library is never unloaded.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libspredict.so.0,-z,nodelete");
    for input in ["src/ffi", "src/controller", "cbindgen.toml", HEADER] {
        println!("cargo::rerun-if-changed={input}");
    }
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    let builder = SOURCES
        .into_iter()
        .filter(|source| std::path::Path::new(source).exists())
        .fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    builder.generate().expect("the C ABI can be expressed in C").write_to_file(HEADER);
}
