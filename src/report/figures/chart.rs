//! Scales, and the two frames that figures are drawn in: a plane, and a list of named rows.

use super::names::{cut, shorten, widest};
use super::svg::{ANY, GREY, GRID, Point, Svg, WIDTH};

/// The height of a row whose name is beside it, and of one whose name is too long for that.
const ROW: f64 = 17.0;
const TALL_ROW: f64 = 30.0;
/// The pixels that the names and remarks may take beside the rows.
const MOST_BESIDE: f64 = 0.55 * WIDTH;
pub(super) const MUTED: &str = r##"fill="#59636e""##;

/// A linear map from values to pixels.
#[derive(Clone, Copy)]
pub(super) struct Scale {
    values: (f64, f64),
    pixels: (f64, f64),
    /// Whether the values are counts or ranks, whose ticks are whole numbers from one.
    whole: bool,
}

impl Scale {
    /// Covers the finite ones of `values`.
    pub fn over(values: impl IntoIterator<Item = f64>) -> Self {
        let known = values.into_iter().filter(|value| value.is_finite());
        let ends = known.map(|v| (v, v)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = ends.unwrap_or((0.0, 1.0));
        let high = if high - low > 1e-9 { high } else { low + 1.0 };
        Self { values: (low, high), pixels: (0.0, 1.0), whole: false }
    }

    /// With a margin at each end, so that no point sits on the frame.
    pub fn padded(self) -> Self {
        let (low, high) = self.values;
        Self { values: (low - 0.04 * (high - low), high + 0.04 * (high - low)), ..self }
    }

    pub fn whole(self) -> Self {
        Self { whole: true, ..self }
    }

    pub fn onto(self, from: f64, to: f64) -> Self {
        Self { pixels: (from, to), ..self }
    }

    pub fn at(self, value: f64) -> f64 {
        let Self { values: (low, high), pixels: (from, to), .. } = self;
        from + (to - from) * (value - low) / (high - low)
    }

    /// Up to seven round values, each as its pixel and its label.
    pub fn ticks(self) -> Vec<(f64, String)> {
        let (low, high) = self.values;
        let rough = ((high - low) / 6.0).max(if self.whole { 1.0 } else { 0.0 });
        let unit = 10f64.powf(rough.log10().floor());
        let step = unit * [1.0, 2.0, 5.0].into_iter().find(|m| m * unit >= rough).unwrap_or(10.0);
        let decimals = (-step.log10() - 1e-9).ceil().max(0.0) as usize;
        let first =
            if self.whole { i64::from(step == 1.0) } else { (low / step - 1e-9).ceil() as i64 };
        let multiples = first..=(high / step + 1e-9).floor() as i64;
        let values = multiples.map(|k| if self.whole && k == 0 { 1.0 } else { k as f64 * step });
        values.map(|value| (self.at(value), format!("{value:.decimals$}"))).collect()
    }
}

/// Two axes with a grid.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub x: Scale,
    pub y: Scale,
}

impl Plane {
    /// Draws the grid, `tall` pixels high, and each axis's title.
    pub fn draw(svg: &mut Svg, tall: f64, x: (Scale, &str), y: (Scale, &str)) -> Self {
        let (top, bottom) = (svg.height + 10.0, svg.height + 10.0 + tall);
        let left = 30.0 + widest(y.0.ticks().into_iter().map(|tick| tick.1));
        let right = WIDTH - 14.0;
        let plane = Self { x: x.0.onto(left, right), y: y.0.onto(bottom, top) };
        for (at, label) in plane.y.ticks() {
            svg.line(&[(left, at), (right, at)], GRID, 1.0);
            svg.styled_text((left - 7.0, at), "end", &label, ANY, MUTED);
        }
        horizontal_axis(svg, plane.x, (top, bottom), x.1);
        svg.raw(format_args!(r#"<g class="y-title">"#));
        svg.turned_name(
            (9.0, (top + bottom) / 2.0),
            "middle",
            (&cut(y.1, tall + 16.0, 0.5), y.1),
            90,
        );
        svg.raw(format_args!("</g>"));
        plane
    }

    pub fn at(self, x: f64, y: f64) -> Point {
        (self.x.at(x), self.y.at(y))
    }
}

fn horizontal_axis(svg: &mut Svg, scale: Scale, (top, bottom): (f64, f64), title: &str) {
    for (at, label) in scale.ticks() {
        svg.line(&[(at, top), (at, bottom)], GRID, 1.0);
        svg.styled_text((at, bottom + 12.0), "middle", &label, ANY, MUTED);
    }
    svg.styled_text((WIDTH / 2.0, bottom + 31.0), "middle", title, WIDTH, r#"class="x-title""#);
    svg.height = bottom + 44.0;
}

/// Named rows along one scale.
#[derive(Clone, Copy)]
pub(super) struct Rows {
    x: Scale,
    top: f64,
    step: f64,
}

impl Rows {
    /// Draws the axis, and each row's remark on its right and name on its left or, if long, above it.
    pub fn draw(svg: &mut Svg, rows: &[(&str, String)], (scale, title): (Scale, &str)) -> Self {
        let names: Vec<&str> = rows.iter().map(|row| row.0).collect();
        let remarks = widest(rows.iter().map(|row| &row.1)).min(WIDTH / 3.0);
        let beside = widest(&names) + remarks <= MOST_BESIDE;
        let (left, step) = if beside { (widest(&names) + 14.0, ROW) } else { (14.0, TALL_ROW) };
        let frame =
            Self { x: scale.onto(left, WIDTH - remarks - 16.0), top: svg.height + 24.0, step };
        // Bands keep a name with the marks under it.
        for row in (0..rows.len()).step_by(2).filter(|_| !beside) {
            let y = frame.top + step * row as f64;
            svg.raw(format_args!(
                r##"<rect y="{y}" width="{WIDTH}" height="{step}" fill="#f3f5f8"/>"##
            ));
        }
        // The list can be long, so the scale is at both of its ends.
        for (at, label) in frame.x.ticks() {
            svg.styled_text((at, frame.top - 10.0), "middle", &label, ANY, MUTED);
        }
        horizontal_axis(svg, frame.x, (frame.top, frame.top + step * rows.len() as f64), title);
        for (row, ((name, remark), short)) in
            rows.iter().zip(shorten(&names, WIDTH - 4.0)).enumerate()
        {
            let y = frame.at(row, 0.0).1;
            match beside {
                true => svg.name((left - 10.0, y), "end", (&short, name), ""),
                false => svg.name((2.0, y - 12.5), "start", (&short, name), ""),
            }
            svg.styled_text((WIDTH - 2.0, y), "end", remark, remarks, MUTED);
        }
        frame
    }

    pub fn at(self, row: usize, value: f64) -> Point {
        (self.x.at(value), self.top + self.step * (row + 1) as f64 - ROW / 2.0)
    }

    /// Marks that rows are left out from `row` on.
    pub fn divide(self, svg: &mut Svg, row: usize) {
        let y = self.top + self.step * row as f64;
        svg.dashed_line(&[(0.0, y), (WIDTH, y)], GREY, 1.0, "3 3");
    }
}
