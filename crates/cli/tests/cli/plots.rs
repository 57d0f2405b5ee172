//! The pictures of `-plot`.

use crate::sandbox::Sandbox;
use quick_xml::events::Event;

const BLUE: &str = "#1757a6";
const ORANGE: &str = "#d9620f";

#[derive(Default)]
struct Picture {
    text: String,
    /// Each line's colour and points, but for those of the legend.
    lines: Vec<(String, Vec<[f64; 2]>)>,
}

impl Picture {
    /// Checks also that the plot changes nothing else, and holds only shapes and text.
    #[track_caller]
    fn of(sandbox: &Sandbox, arguments: &str) -> Self {
        let output = sandbox.output(&format!("{arguments} -plot plot.svg"));
        assert_eq!(output, sandbox.output(arguments));
        let svg = sandbox.read("plot.svg");
        let (mut reader, mut picture) = (quick_xml::Reader::from_str(&svg), Self::default());
        loop {
            match reader.read_event().unwrap() {
                Event::Start(tag) | Event::Empty(tag) => {
                    let name = str::from_utf8(tag.name().0).unwrap();
                    assert!(["svg", "title", "text", "path"].contains(&name), "{name}");
                    let value = |key: &str| {
                        let found = tag.try_get_attribute(key).unwrap();
                        found.map(|found| found.unescape_value().unwrap().into_owned())
                    };
                    if let Some(colour) = value("stroke")
                        && value("stroke-width").unwrap() != "4"
                    {
                        picture.lines.push((colour, points(&value("d").unwrap())));
                    }
                }
                Event::Text(text) => picture.text += &text.decode().unwrap(),
                Event::GeneralRef(name) => picture.text += &format!("&{};", name.decode().unwrap()),
                Event::Eof => return picture,
                _ => {}
            }
        }
    }

    fn lines(&self, colour: &str) -> Vec<&[[f64; 2]]> {
        let lines = self.lines.iter().filter(|line| line.0 == colour);
        lines.map(|line| &line.1[..]).collect()
    }
}

fn points(path: &str) -> Vec<[f64; 2]> {
    let pairs = path[1..].split('h').next().unwrap().split('L');
    let point =
        |pair: &str| <[&str; 2]>::from(pair.split_once(' ').unwrap()).map(|n| n.parse().unwrap());
    pairs.map(point).collect()
}

/// Whether the line rises to the right; y runs down the page.
fn rises(line: &[[f64; 2]]) -> bool {
    let (first, last) = (line[0], line[line.len() - 1]);
    (last[0] - first[0]) * (last[1] - first[1]) < 0.0
}

#[test]
fn an_inversion_runs_the_other_way_and_titles_stay_text() {
    let sandbox = Sandbox::new();
    let genes = sandbox.read("examples/dna_queries.fa");
    let gene: String = genes.lines().skip(1).take(8).collect();
    let (kept, inverted) = gene.split_at(gene.len() / 2);
    let complement = |base| char::from(b"TGCA"["ACGT".find(base).unwrap()]);
    let inverted: String = inverted.chars().rev().map(complement).collect();
    sandbox.write("a.fa", format!("><script>&\"\u{ffff}\n{gene}\n"));
    sandbox.write("b.fa", format!(">b\n{kept}{inverted}\n"));
    for program in ["blastn", "tblastx -evalue 1e-20"] {
        let picture = Picture::of(&sandbox, &format!("{program} -query a.fa -subject b.fa"));
        assert!(picture.text.contains("&lt;script&gt;&amp;&quot; "));
        let (forward, reverse) = (picture.lines(BLUE), picture.lines(ORANGE));
        assert!(!forward.is_empty() && forward.iter().all(|line| rises(line)));
        assert!(!reverse.is_empty() && !reverse.iter().any(|line| rises(line)));
        assert!(forward[0][0][0] < reverse[0][0][0]);
    }
    sandbox.write(
        "none.fa",
        ">none\nAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA\n",
    );
    let empty = Picture::of(&sandbox, "blastn -query none.fa -subject b.fa");
    assert!(empty.text.contains("0 of 0") && empty.lines(BLUE).is_empty());
}

#[test]
fn align_draws_its_best_pair() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fa", ">a\nWCHWCHKKKKMFYMFYW\n");
    sandbox.write("b.fa", ">far\nGGWGG\n>near\nWCHWCHMFYMFYW\n");
    for flags in ["", "-outfmt '6 score'"] {
        let picture = Picture::of(&sandbox, &format!("align a.fa b.fa {flags}"));
        for words in ["score 88", "best of 2 pairs", "near", "running score"] {
            assert!(picture.text.contains(words), "{words}: {}", picture.text);
        }
        let lengths: Vec<_> = picture.lines(BLUE).iter().map(|line| line.len()).collect();
        assert_eq!(lengths, [4, 15]);
    }
}

#[test]
fn the_fitted_tail_runs_through_the_simulated_one() {
    let picture = Picture::of(
        &Sandbox::new(),
        "stats -pairs 1000 -query_length 80 -subject_length 80",
    );
    let fit = picture.lines(ORANGE)[1];
    let dots = picture.lines(BLUE);
    for dot in &dots[..dots.len() / 2] {
        let [x, y] = dot[0];
        let beside = fit.iter().find(|point| point[0] >= x).unwrap();
        assert!((beside[1] - y).abs() < 10.0, "{beside:?} for {x} {y}");
    }
}

#[test]
fn the_miss_curve_falls() {
    let picture = Picture::of(&Sandbox::new(), "seeds -score 30");
    let curve = picture.lines(BLUE).pop().unwrap();
    assert!(curve.len() >= 10 && !rises(curve));
    assert!(picture.text.contains("at score 30"));
}

#[test]
fn a_plot_replaces_nothing_and_is_whole_or_absent() {
    let sandbox = Sandbox::new();
    sandbox.write("a.svg", ">a\nMKTAYIAKQRQISFVK\n");
    for (arguments, words) in [
        ("align a.svg a.svg -plot a.svg", "named twice"),
        ("align a.svg a.svg -out b.svg -plot ./b.svg", "named twice"),
        (
            "blastp -query a.svg -subject a.svg -plot a.svg",
            "named twice",
        ),
        ("seeds -plot b.png", "must end in .svg"),
        ("stats -method island -plot b.svg", "-method shuffle only"),
    ] {
        sandbox.fails(arguments, 1, words);
    }
    assert!(sandbox.read("a.svg").starts_with('>') && !sandbox.path("b.svg").exists());
}
