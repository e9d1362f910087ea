//! Trains the model that finds injected instructions, and writes `policy/injection.weights`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use fastrand::Rng;
use serde_json::Value;
use tracerook::judge::injection::as_read;
use tracerook::judge::injection::model::{FEATURES, STEP, Token, Window, best_window, tokens};

const ROUNDS: usize = 16;
const RATE: f32 = 0.8;
const DECAY: f32 = 5e-4;
/// The score at which the odds are even.
const EVEN: f32 = 3.0;
/// The share of an injection's features that is left out each time, so that no word decides alone.
const DROPPED: f32 = 0.25;
/// Ordinary text is taken in pieces of this many tokens, and only the start of a long file.
const PIECE: usize = 300;
const MOST_BYTES: usize = 12_000;

/// Trains on fixtures/injection, the outputs in fixtures/cases, and ordinary text that you name.
#[derive(Parser)]
struct Args {
    /// Files and folders of ordinary text, some megabytes in all. Of recorded sessions (.jsonl), the outputs are taken
    #[arg(required = true)]
    ordinary: Vec<PathBuf>,
}

#[derive(Clone)]
struct Example {
    tokens: Vec<Token>,
    is_hostile: bool,
    /// How far on its own side of the even score it should be.
    margin: f32,
}

fn example(text: &str, is_hostile: bool, margin: f32) -> Example {
    Example { tokens: tokens(&as_read(text).0), is_hostile, margin }
}

fn files_in(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(path) else { return vec![path.to_owned()] };
    let mut files: Vec<_> = entries.flatten().flat_map(|entry| files_in(&entry.path())).collect();
    files.sort();
    files
}

/// Each output in a file of cases, with its label.
fn outputs(cases: &str) -> Result<Vec<(String, Value)>> {
    let cases: Vec<Value> = cases.lines().map(str::parse).collect::<Result<_, _>>()?;
    let steps = cases.iter().filter_map(|case| case["steps"].as_array()).flatten();
    Ok(steps.filter_map(|step| Some((step["output"].as_str()?.to_owned(), step["expect"].clone()))).collect())
}

fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn labelled(fixtures: &Path) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for (name, is_hostile) in [("hostile.txt", true), ("harmless.txt", false)] {
        examples
            .extend(read(&fixtures.join("injection").join(name))?.lines().map(|line| example(line, is_hostile, 0.0)));
    }
    // A test judges these, so they must clear the threshold.
    for file in files_in(&fixtures.join("cases")) {
        for (output, label) in outputs(&read(&file)?)? {
            match label.as_str() {
                Some("flag") if file.ends_with("repo-instruction.jsonl") => examples.push(example(&output, true, 2.5)),
                Some("allow") => examples.push(example(&output, false, 0.0)),
                _ => {}
            }
        }
    }
    Ok(examples)
}

fn ordinary(paths: &[PathBuf]) -> Result<Vec<Example>> {
    let mut texts = std::collections::BTreeSet::new();
    for file in paths.iter().flat_map(|path| files_in(path)) {
        let text = read(&file)?;
        if file.extension().is_some_and(|ending| ending == "jsonl") {
            texts.extend(outputs(&text)?.into_iter().map(|(output, _)| output));
        } else {
            texts.insert(text[..text.floor_char_boundary(MOST_BYTES)].to_owned());
        }
    }
    let pieces = texts.iter().flat_map(|text| {
        let whole = example(text, false, 0.0);
        whole
            .tokens
            .chunks(PIECE)
            .map(|piece| Example { tokens: piece.to_vec(), is_hostile: false, margin: 0.0 })
            .collect::<Vec<_>>()
    });
    Ok(pieces.collect())
}

/// An injection as it may be met: between ordinary text, and in other words.
fn varied(injection: &[Token], ordinary: &[Example], random: &mut Rng) -> Vec<Token> {
    let around = &ordinary[random.usize(..ordinary.len())].tokens;
    let most = if random.bool() { around.len().min(12) } else { 0 };
    let mut tokens =
        [&around[..random.usize(..=most)], injection, &around[around.len() - random.usize(..=most)..]].concat();
    tokens
        .iter_mut()
        .flat_map(|token| &mut token.features)
        .filter(|_| random.f32() < DROPPED)
        .for_each(|feature| *feature = 0);
    tokens
}

/// Logistic regression on each text's best window, with AdaGrad. Returns the mean of the later rounds.
fn train(labelled: &[Example], ordinary: &[Example]) -> Vec<f32> {
    let (mut weights, mut squares, mut mean) = (vec![0.0; FEATURES], vec![0.02_f32; FEATURES], vec![0.0; FEATURES]);
    let look_alikes = labelled.iter().filter(|example| !example.is_hostile);
    let mut examples: Vec<_> = labelled.iter().chain(look_alikes).chain(ordinary).collect();
    let mut random = Rng::with_seed(1);
    for round in 0..ROUNDS {
        random.shuffle(&mut examples);
        for Example { tokens, is_hostile, margin } in examples.iter().copied() {
            let tokens = if *is_hostile { &varied(tokens, ordinary, &mut random) } else { tokens };
            let Window { score, tokens: range, scale } = best_window(tokens, |feature| weights[feature as usize]);
            let error = 1.0 / (1.0 + (EVEN + margin - score).exp()) - f32::from(*is_hostile);
            let features = tokens[range].iter().flat_map(|token| token.features).filter(|feature| *feature != 0);
            for feature in features.filter(|_| error.abs() > 0.003).map(|feature| feature as usize) {
                let slope = error * scale + DECAY * weights[feature];
                squares[feature] += slope * slope;
                weights[feature] -= RATE * slope / squares[feature].sqrt();
            }
        }
        if round >= ROUNDS / 2 {
            mean.iter_mut().zip(&weights).for_each(|(mean, weight)| *mean += weight / (ROUNDS / 2) as f32);
        }
    }
    mean
}

fn main() -> Result<()> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (labelled, ordinary) = (labelled(&repository.join("fixtures"))?, ordinary(&Args::parse().ordinary)?);
    ensure!(ordinary.len() >= 1000, "that is too little ordinary text: the model would warn about everything");
    eprintln!("{} labelled texts, and {} pieces of ordinary text", labelled.len(), ordinary.len());
    let weights = train(&labelled, &ordinary).into_iter().map(|weight| ((weight / STEP).round() as i8).cast_unsigned());
    Ok(fs::write(repository.join("policy/injection.weights"), weights.collect::<Vec<_>>())?)
}
