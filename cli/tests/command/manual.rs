use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Stdio;
use std::{env, fs};

use crate::{ERRWARDEN, Folder, Run, project};

/// Runs each `$` line of a page's `console` blocks. It must print the lines under it, where `…` stands for any text.
fn follow(page: &str) {
    let folder = Folder::new();
    symlink(project("examples"), folder.path("examples")).unwrap();
    let path = format!("{}:{}", Path::new(ERRWARDEN).parent().unwrap().display(), env::var("PATH").unwrap());
    let page = fs::read_to_string(project(page)).unwrap();
    let blocks = page.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let examples: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
        let mut shell = folder.command("sh");
        let run = Run::from(shell.args(["-c", command]).env("PATH", &path).stdin(Stdio::null()).output().unwrap());
        let printed = format!("{}{}", run.out, run.err);
        assert!(matches(shown.trim_end(), printed.trim_end()), "`{command}` printed:\n{printed}");
    }
}

fn matches(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once('…') else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    (0..=printed.len()).any(|skip| printed.get(skip..).is_some_and(|printed| matches(rest, printed)))
}

#[test]
fn the_examples_of_the_command_print_what_is_shown() {
    follow("docs/cli.md");
}

#[test]
fn the_example_of_the_readme_prints_what_is_shown() {
    follow("README.md");
}

#[test]
fn the_examples_of_wrap_print_what_is_shown() {
    follow("docs/wrap.md");
}
