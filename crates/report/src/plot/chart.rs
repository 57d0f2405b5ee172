//! Panels with axes, one above another, written as SVG.

use crate::print::number::{general, with_commas};
use crate::print::{printable, put, shortened};
use quick_xml::Writer;
use quick_xml::events::{BytesEnd, BytesStart, BytesText, Event};

pub type Point = [f64; 2];
pub type Colour = &'static str;

pub const BLUE: Colour = "#1757a6";
pub const PALE_BLUE: Colour = "#a9c6e8";
pub const ORANGE: Colour = "#d9620f";
pub const GREY: Colour = "#9aa5b5";
const INK: Colour = "#1c2430";
const QUIET: Colour = "#5b6675";
const RULE: Colour = "#e3e7ee";

const WIDTH: f64 = 800.0;
const RIGHT: f64 = WIDTH - 40.0;
const MARGIN: f64 = 16.0;
/// The least room between two labels of an axis, and about what a letter takes.
const LINE_HEIGHT: f64 = 15.0;
const LETTER_WIDTH: f64 = 7.0;
const LONGEST_NAME: usize = 22;

pub struct Chart {
    pub title: String,
    pub subtitle: String,
    pub legend: Vec<(Colour, String)>,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    pub height: f64,
    pub x: Axis,
    pub y: Axis,
    pub marks: Vec<Mark>,
}

pub enum Mark {
    /// A single point is drawn as a dot.
    Line {
        points: Vec<Point>,
        colour: Colour,
        width: f64,
        tip: Option<String>,
    },
    /// Between two opposite corners.
    Bar([Point; 2], Colour),
}

impl Mark {
    pub fn line(points: Vec<Point>, colour: Colour, width: f64) -> Self {
        Self::Line {
            points,
            colour,
            width,
            tip: None,
        }
    }
}

pub struct Axis {
    label: String,
    ends: [f64; 2],
    is_log: bool,
    rules: Vec<f64>,
    names: Vec<(f64, String)>,
}

impl Axis {
    /// With round whole numbers from `low` to `high`.
    pub fn counting(label: impl Into<String>, low: f64, high: f64) -> Self {
        let high = high.max(low + 1.0);
        let round = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_i64.pow(power)));
        let mut steps = round.map(|step| step as f64);
        let step = steps.find(|step| (high - low) / step <= 8.0).unwrap_or(1.0);
        let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
        let name = |value: f64| {
            let sign = if value < 0.0 { "−" } else { "" };
            format!("{sign}{}", with_commas(value.abs() as u64))
        };
        let values = multiples.map(|multiple| multiple as f64 * step);
        Self::numbered(label.into(), [low, high], false, values, name)
    }

    /// Powers of ten, from below `least` up to 1.
    pub fn of_shares(label: impl Into<String>, least: f64) -> Self {
        let share = |power: i32| 1.0 / 10_u64.pow(power as u32) as f64;
        let powers = (1..12).find(|&power| share(power) <= least).unwrap_or(12);
        let name = |value: f64| format!("{}%", general(100.0 * value, 3));
        let values = (0..=powers).map(share);
        Self::numbered(label.into(), [share(powers), 1.0], true, values, name)
    }

    fn numbered(
        label: String,
        ends: [f64; 2],
        is_log: bool,
        values: impl Iterator<Item = f64>,
        name: impl Fn(f64) -> String,
    ) -> Self {
        let rules: Vec<_> = values.collect();
        let names = rules.iter().map(|&value| (value, name(value))).collect();
        Self {
            label,
            ends,
            is_log,
            rules,
            names,
        }
    }

    /// Sequences laid end to end, each with its name and length. One alone gets numbers.
    pub fn of_sequences(plural: &str, sequences: &[(&str, usize)]) -> Self {
        match sequences {
            [] => return Self::counting(plural, 0.0, 1.0),
            [(name, length)] => return Self::counting(shortened(name, 60), 0.0, *length as f64),
            _ => {}
        }
        let (mut rules, mut names, mut start) = (Vec::new(), Vec::new(), 0.0);
        for &(name, length) in sequences {
            rules.push(start);
            names.push((start + length as f64 / 2.0, shortened(name, LONGEST_NAME)));
            start += length as f64;
        }
        let letters = with_commas(start as u64);
        Self {
            label: format!("{} {plural}, {letters} letters", sequences.len()),
            ends: [0.0, start.max(1.0)],
            is_log: false,
            rules,
            names,
        }
    }

    pub fn covers(&self, value: f64) -> bool {
        (self.ends[0]..=self.ends[1]).contains(&value)
    }

    /// Where a value lies, between two places on the page.
    fn place(&self, value: f64, [from, to]: [f64; 2]) -> f64 {
        let scale = |value: f64| if self.is_log { libm::log(value) } else { value };
        let [low, high] = self.ends.map(scale);
        from + (to - from) * ((scale(value) - low) / (high - low)).clamp(0.0, 1.0)
    }

    /// The names that have `room` between them, with their places.
    fn spaced_names(&self, span: [f64; 2], room: f64) -> Vec<(f64, &str)> {
        let mut kept: Vec<(f64, &str)> = Vec::new();
        for (value, name) in &self.names {
            let place = self.place(*value, span);
            if kept
                .last()
                .is_none_or(|last| (place - last.0).abs() >= room)
            {
                kept.push((place, name));
            }
        }
        kept
    }

    fn name_width(&self) -> f64 {
        let letters = self.names.iter().map(|(_, name)| name.chars().count());
        letters.max().unwrap_or(0) as f64 * LETTER_WIDTH
    }

    /// Whether the names must be slanted to fit side by side.
    fn is_crowded(&self, span: [f64; 2]) -> bool {
        self.spaced_names(span, self.name_width()).len() < self.names.len()
    }
}

impl Panel {
    fn room_below(&self, across: [f64; 2]) -> f64 {
        match self.x.is_crowded(across) {
            true => 56.0 + 0.7 * self.x.name_width(),
            false => 60.0,
        }
    }

    fn draw(&self, across: [f64; 2], top: f64, svg: &mut Svg) {
        let ([left, right], bottom) = (across, top + self.height);
        let up = [bottom, top];
        for (axis, span, is_x) in [(&self.x, across, true), (&self.y, up, false)] {
            let mut places: Vec<_> = axis.rules.iter().map(|&at| axis.place(at, span)).collect();
            places.dedup_by(|next, last| (*next - *last).abs() < 3.0);
            for at in places {
                let ends = match is_x {
                    true => [[at, top], [at, bottom]],
                    false => [[left, at], [right, at]],
                };
                svg.line(&ends, RULE, 1.0, None);
            }
        }
        let frame = [[left, top], [left, bottom], [right, bottom], [right, top]];
        svg.line(&[&frame[..], &frame[..1]].concat(), GREY, 1.0, None);

        let is_crowded = self.x.is_crowded(across);
        for (x, name) in self.x.spaced_names(across, 1.3 * LINE_HEIGHT) {
            match is_crowded {
                true => svg.text(name, [x + 4.0, bottom + 12.0], "end", -45, QUIET),
                false => svg.text(name, [x, bottom + 18.0], "middle", 0, QUIET),
            }
        }
        for (y, name) in self.y.spaced_names(up, LINE_HEIGHT) {
            svg.text(name, [left - 8.0, y + 4.0], "end", 0, QUIET);
        }
        let under = [
            left.midpoint(right),
            bottom + self.room_below(across) - 22.0,
        ];
        svg.text(&self.x.label, under, "middle", 0, INK);
        let beside = [MARGIN + 10.0, top.midpoint(bottom)];
        svg.text(&self.y.label, beside, "middle", -90, INK);

        let on_page = |&[x, y]: &Point| [self.x.place(x, across), self.y.place(y, up)];
        for mark in &self.marks {
            match mark {
                Mark::Line {
                    points,
                    colour,
                    width,
                    tip,
                } => {
                    let points: Vec<_> = points.iter().map(on_page).collect();
                    svg.line(&points, colour, *width, tip.as_deref());
                }
                Mark::Bar(corners, colour) => svg.bar(corners.each_ref().map(on_page), colour),
            }
        }
    }
}

impl Chart {
    pub fn svg(&self) -> String {
        const HEADER: f64 = 90.0;
        let names = self.panels.iter().map(|panel| panel.y.name_width());
        let slanted = self.panels.iter().map(|panel| 0.7 * panel.x.name_width());
        let left = slanted.fold(MARGIN + 32.0 + names.fold(0.0, f64::max), f64::max);
        let across = [left, RIGHT];
        let room = |panel: &Panel| panel.height + panel.room_below(across);
        let height = (HEADER + self.panels.iter().map(room).sum::<f64>()).ceil();

        let mut svg = Svg(Writer::new_with_indent(Vec::new(), b' ', 1));
        let root = [
            ("xmlns", "http://www.w3.org/2000/svg"),
            ("width", &WIDTH.to_string()),
            ("height", &height.to_string()),
            ("viewBox", &format!("0 0 {WIDTH} {height}")),
            ("font-family", "Helvetica, Arial, sans-serif"),
            ("font-size", "12"),
            ("fill", "none"),
            ("stroke-linecap", "round"),
            ("stroke-linejoin", "round"),
        ];
        svg.open("svg", &root);
        svg.element("title", &[], &self.title);
        svg.bar([[0.0, 0.0], [WIDTH, height]], "#fff");
        let heading = [
            ("x", &*MARGIN.to_string()),
            ("y", "28"),
            ("fill", INK),
            ("font-size", "16"),
            ("font-weight", "bold"),
        ];
        svg.element("text", &heading, &shortened(&self.title, 80));
        let subtitle = shortened(&self.subtitle, 125);
        svg.text(&subtitle, [MARGIN, 48.0], "start", 0, QUIET);
        let mut x = left;
        for (colour, meaning) in &self.legend {
            svg.line(&[[x + 2.0, 72.0], [x + 16.0, 72.0]], colour, 4.0, None);
            svg.text(meaning, [x + 24.0, 76.0], "start", 0, INK);
            x += 36.0 + 0.9 * LETTER_WIDTH * meaning.chars().count() as f64;
        }
        let mut top = HEADER;
        for panel in &self.panels {
            panel.draw(across, top, &mut svg);
            top += room(panel);
        }
        svg.write(Event::End(BytesEnd::new("svg")));
        String::from_utf8(svg.0.into_inner()).expect("only text was written") + "\n"
    }
}

struct Svg(Writer<Vec<u8>>);

impl Svg {
    fn write(&mut self, event: Event) {
        self.0.write_event(event).expect("memory takes any write");
    }

    fn open(&mut self, name: &str, attributes: &[(&str, &str)]) {
        self.write(Event::Start(tag(name, attributes)));
    }

    fn element(&mut self, name: &str, attributes: &[(&str, &str)], text: &str) {
        self.open(name, attributes);
        self.write(Event::Text(BytesText::new(&printable(text))));
        self.write(Event::End(BytesEnd::new(name)));
    }

    fn text(&mut self, text: &str, [x, y]: Point, anchor: &str, degrees: i32, colour: Colour) {
        let place = format!("translate({x:.1} {y:.1}) rotate({degrees})");
        let attributes = [
            ("transform", &*place),
            ("text-anchor", anchor),
            ("fill", colour),
        ];
        self.element("text", &attributes, text);
    }

    fn line(&mut self, points: &[Point], colour: Colour, width: f64, tip: Option<&str>) {
        let Some((first, rest)) = points.split_first() else {
            return;
        };
        let mut path = format!("M{:.1} {:.1}", first[0], first[1]);
        let mut last = first;
        for (index, point) in rest.iter().enumerate() {
            let is_visible = (0..2).any(|side| (point[side] - last[side]).abs() >= 0.5);
            if is_visible || index + 1 == rest.len() {
                put!(&mut path, "L{:.1} {:.1}", point[0], point[1]);
                last = point;
            }
        }
        // Not every viewer gives round ends to a line of no length.
        path += "h.01";
        let width = width.to_string();
        let attributes = [("d", &*path), ("stroke", colour), ("stroke-width", &width)];
        let Some(tip) = tip else {
            return self.write(Event::Empty(tag("path", &attributes)));
        };
        self.open("path", &attributes);
        self.element("title", &[], tip);
        self.write(Event::End(BytesEnd::new("path")));
    }

    fn bar(&mut self, [[x, y], [far_x, far_y]]: [Point; 2], colour: Colour) {
        let path = format!("M{x:.1} {y:.1}H{far_x:.1}V{far_y:.1}H{x:.1}Z");
        self.write(Event::Empty(tag("path", &[("d", &path), ("fill", colour)])));
    }
}

fn tag<'a>(name: &'a str, attributes: &[(&str, &str)]) -> BytesStart<'a> {
    BytesStart::new(name).with_attributes(attributes.iter().copied())
}
