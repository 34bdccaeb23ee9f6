//! Compiles reproducers in a crate that does not know xpcheck, and runs them.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use xpcheck::{
    array::Value,
    backends::{Candle, Ndarray},
    engine::Fresh,
    ops::{self, Scope},
    report::Report,
    runtime::{Fault, Mode, Native, Outcome, Runtime},
    verdict::{self, Accept, FindingKind, Mismatch},
};

struct Program {
    name: String,
    source: String,
    should_fail: bool,
}

/// For each op, a program that asserts the very value that the backend gave.
fn passing(backend: &dyn Runtime) -> Vec<Program> {
    let scope = Scope { max_size: 30, ..backend.info().scope() };
    let supported = ops::catalogue().iter().filter(|op| backend.supports(op));
    let program = |op: &ops::Op| {
        let source = &mut Fresh::new(0);
        let mut calls = (0..1000).filter_map(|_| op.generate(source, &scope).ok());
        let source = calls.find_map(|call| {
            let Outcome::Returned(returned) = backend.run(op, &call, Mode::Plain) else {
                return None;
            };
            let result = *returned.value.arrays().first().filter(|result| result.size() > 1)?;
            let last = result.shape().iter().map(|side| side - 1).collect();
            let check =
                verdict::Check::Element(last, Accept::Exactly(result.get(result.size() - 1)));
            let mut mismatch = Mismatch::new(FindingKind::Value, "", "", "", check);
            mismatch.path.extend(returned.value.as_items().map(|_| Value::int(0)));
            Some(backend.reproducer(op, &call, Mode::Plain, Fault::Wrong(&mismatch)))
        });
        let name = format!("{}:{}", backend.info().name, op.name);
        Program {
            source: source.unwrap_or_else(|| panic!("{name} took no case")),
            name,
            should_fail: false,
        }
    };
    supported.map(program).collect()
}

/// The reproducers of the command line's findings.
fn failing(folder: &Path) -> Vec<Program> {
    let json = folder.join("report.json");
    let mut fuzz = Command::new(env!("CARGO_BIN_EXE_xpcheck"));
    let run = fuzz.args(["fuzz", "ndarray", "candle", "--json"]).arg(&json).output().unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stdout));
    let findings = Report::read(&json).unwrap().findings.into_iter();
    findings.map(|it| Program { name: it.id, source: it.reproducer, should_fail: true }).collect()
}

/// Builds one binary, whose argument picks the program to run.
fn build(programs: &[Program], folder: &Path) {
    let headers = programs
        .iter()
        .flat_map(|it| it.source.lines().skip(1).map_while(|line| line.strip_prefix("// ")));
    let dependencies = Vec::from_iter(headers.collect::<BTreeSet<_>>()).join("\n");
    let package = "[workspace]\n[package]\nname = 'reproducers'\nedition = '2024'\n[profile.dev]\ndebug = false";
    fs::write(folder.join("Cargo.toml"), format!("{package}\n[dependencies]\n{dependencies}\n"))
        .unwrap();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.lock"), folder.join("Cargo.lock"))
        .unwrap();
    let (mut modules, mut arms) = (String::new(), String::new());
    for (number, program) in programs.iter().enumerate() {
        let source = program.source.replace("\nfn main()", "\npub fn main()");
        fs::write(folder.join(format!("src/p{number}.rs")), source).unwrap();
        modules += &format!("mod p{number};\n");
        arms += &format!("\"{number}\" => p{number}::main().unwrap(),\n");
    }
    let main = format!(
        "{modules}fn main() {{ match &*std::env::args().nth(1).unwrap() {{ {arms} _ => {{}} }} }}"
    );
    fs::write(folder.join("src/main.rs"), main).unwrap();
    let arguments = ["build", "--quiet", "--offline", "--target-dir", "target"];
    assert!(
        Command::new(env!("CARGO")).args(arguments).current_dir(folder).status().unwrap().success()
    );
}

#[test]
fn a_reproducer_fails_on_its_fault_and_passes_on_the_right_answer() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("reproducers");
    fs::create_dir_all(folder.join("src")).unwrap();
    let programs =
        [passing(&Native::new(Ndarray)), passing(&Native::new(Candle)), failing(&folder)];
    assert!(programs.iter().all(|some| !some.is_empty()));
    let programs: Vec<_> = programs.into_iter().flatten().collect();
    build(&programs, &folder);
    let mut untrue = Vec::new();
    for (number, program) in programs.iter().enumerate() {
        let run = Command::new(folder.join("target/debug/reproducers"))
            .arg(number.to_string())
            .output()
            .unwrap();
        println!("p{number} {}: {}", program.name, String::from_utf8_lossy(&run.stderr).trim());
        if run.status.success() == program.should_fail {
            untrue.push(&program.name);
        }
    }
    assert!(untrue.is_empty(), "{untrue:?}");
}
