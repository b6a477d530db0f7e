//! Holds the Java and the Python package to what Rust does. `bindings/run` starts it.
//!
//! It makes random projects with several releases each, generates their classes, and writes a script of messages and
//! streams. A driver in each language follows the script, and its answers must be those of Rust's registry.

mod cases;
mod codec;
mod edits;
mod history;
mod judge;
mod leaves;
mod model;
mod oracle;
mod render;
mod samples;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tuplewire_generate::{Selection, java, python};

use crate::cases::Script;
use crate::history::Release;
use crate::oracle::{Outcome, key};
use crate::render::Style;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

const USAGE: &str = "usage: conformance DIRECTORY CLASS_PATH PYTHON FIRST_SEED HISTORIES";

fn main() -> Result<()> {
    let [directory, class_path, python, first, count] = &Vec::from_iter(std::env::args().skip(1))[..] else {
        return Err(USAGE.into());
    };
    let (directory, first, count): (_, u64, u64) = (Path::new(directory), first.parse()?, count.parse()?);
    let histories: Vec<_> = (first..first + count).map(history::releases).collect();
    let sources = generate(directory, &histories)?;
    let drivers = Path::new(env!("CARGO_MANIFEST_DIR")).join("drivers");

    let (script, java, python) = std::thread::scope(|scope| -> Result<_> {
        let compiling = scope.spawn(|| compile_java(directory, class_path, &sources, &drivers));
        let mut script = Script::default();
        for (index, releases) in histories.iter().enumerate() {
            script.add(index, releases);
        }
        fs::write(directory.join("script"), &script.text)?;
        let python = answers(Command::new(python).arg(drivers.join("driver.py")).arg("script"), directory)?;
        compiling.join().unwrap()?;
        let java = ["-XX:TieredStopAtLevel=1", "-cp", &format!("classes:{class_path}"), "tuplewire.Driver", "script"];
        Ok((script, answers(Command::new("java").args(java), directory)?, python))
    })?;

    let disagreements = std::thread::scope(|scope| {
        let of_java = scope.spawn(|| compare(&script, &histories, &java, |history| vec![java_style(history)]));
        let of_python = compare(&script, &histories, &python, |_| vec![Style::PythonClasses, Style::PythonPlain]);
        of_java.join().unwrap() + of_python
    });
    summarize(&script, &histories)?;
    if disagreements > 0 {
        return Err(format!("there are {disagreements} disagreements; the script is in {}", directory.display()).into());
    }
    println!("Java and Python agree with Rust on all of them");
    Ok(())
}

fn java_style(history: usize) -> Style {
    Style::Java { exact_times: history % 3 == 2 }
}

/// Returns the paths of the Java files.
fn generate(directory: &Path, histories: &[Vec<Release>]) -> Result<Vec<PathBuf>> {
    let mut sources = Vec::new();
    for (index, releases) in histories.iter().enumerate() {
        for Release { name, lock, .. } in releases {
            let selection = Selection::new(lock, &[])?;
            let exact_times = java_style(index) == Style::Java { exact_times: true };
            fs::create_dir_all(directory.join(name))?;
            for (file, text) in java::files(&selection, java::Options { package: name, exact_times })? {
                sources.push(Path::new(name).join(file));
                fs::write(directory.join(sources.last().unwrap()), text)?;
            }
            fs::write(directory.join(format!("{name}.py")), python::file(&selection))?;
            fs::write(directory.join(format!("{name}.lock")), lock.to_string())?;
        }
    }
    Ok(sources)
}

fn compile_java(directory: &Path, class_path: &str, sources: &[PathBuf], drivers: &Path) -> Result<()> {
    fs::write(
        directory.join("sources"),
        sources.iter().map(|path| format!("{}\n", path.display())).collect::<String>(),
    )?;
    let mut javac = Command::new("javac");
    javac.args([
        "-J-XX:TieredStopAtLevel=1",
        "-J-XX:+UseSerialGC",
        "-proc:none",
        "-Xlint:all,-path",
        "-Xdoclint:all,-missing",
        "-Werror",
    ]);
    javac
        .args(["-d", "classes", "-cp", class_path, "@sources"])
        .arg(drivers.join("Driver.java"))
        .current_dir(directory);
    if javac.status()?.success() { Ok(()) } else { Err("the generated Java does not compile".into()) }
}

fn answers(driver: &mut Command, directory: &Path) -> Result<String> {
    let output = driver.current_dir(directory).stderr(std::process::Stdio::inherit()).output()?;
    if output.status.success() {
        Ok(String::from_utf8(output.stdout)?)
    } else {
        Err(format!("{driver:?} has failed").into())
    }
}

/// A driver answers each case with one line for each of its styles. Returns how many are wrong.
fn compare(script: &Script, histories: &[Vec<Release>], answers: &str, styles: impl Fn(usize) -> Vec<Style>) -> usize {
    let mut lines = answers.lines();
    let mut wrong = 0;
    for case in &script.cases {
        for style in styles(case.history) {
            let line = lines.next().unwrap_or("\"no answer\"");
            let answer = serde_json::from_str(line).map_err(|why| why.to_string());
            if let Err(why) = answer.and_then(|answer| judge::judge(case, &histories[case.history], style, &answer)) {
                wrong += 1;
                if wrong <= 10 {
                    let name = &histories[case.history][case.release].name;
                    println!("line {} ({:?}, {name}): {why:.500}\n{style:?} says {line:.500}\n", case.line, case.topic);
                }
            }
        }
    }
    wrong + lines.count()
}

/// It fails if a kind of case has become so rare that it proves little.
fn summarize(script: &Script, histories: &[Vec<Release>]) -> Result<()> {
    let messages = histories.iter().flatten().flat_map(|release| &release.messages);
    let schemas: BTreeSet<_> = messages.map(|message| key(&message.bytes)).collect();
    println!("{} schemas in {} releases", schemas.len(), histories.iter().flatten().count());
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    for case in &script.cases {
        for outcome in &case.outcomes {
            counts.entry(case.topic).or_default()[usize::from(matches!(outcome, Outcome::Refusal { .. }))] += 1;
        }
    }
    for (topic, [values, refusals]) in &counts {
        println!("{topic:?}: {values} values, {refusals} refusals");
        let has_no_refusals = matches!(topic, cases::Topic::SameVersion | cases::Topic::WrittenStream);
        if *values < 5 * histories.len() || (*refusals < 5 * histories.len() && !has_no_refusals) {
            return Err(format!("there are too few cases of {topic:?}").into());
        }
    }
    Ok(())
}
