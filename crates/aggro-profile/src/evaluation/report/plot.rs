//! Plots on the unit square, as inline SVG.

/// The side of the square, and the room around it for the scales.
const SIDE: f64 = 300.0;
const LEFT: f64 = 52.0;
const TOP: f64 = 12.0;

pub(super) struct Plot(String);

fn place((x, y): (f64, f64)) -> (f64, f64) {
    (LEFT + x * SIDE, TOP + (1.0 - y) * SIDE)
}

impl Plot {
    /// The titles are ours, never a user's text.
    pub fn new(across: &'static str, up: &'static str) -> Self {
        let mut plot = Self(format!(
            r#"<svg viewBox="0 0 370 360" role="img" aria-label="{up} against {across}">"#
        ));
        for tick in [0.0, 0.2, 0.4, 0.6, 0.8, 1.0] {
            plot.line("grid", [(tick, 0.0), (tick, 1.0)]);
            plot.line("grid", [(0.0, tick), (1.0, tick)]);
            plot.text((tick, -0.06), 0, &format!("{tick:.1}"));
            plot.text((-0.055, tick - 0.013), 0, &format!("{tick:.1}"));
        }
        plot.text((0.5, -0.13), 0, across);
        plot.text((-0.125, 0.5), -90, up);
        plot
    }

    pub fn line(&mut self, class: &str, points: impl IntoIterator<Item = (f64, f64)>) {
        let points: String = points
            .into_iter()
            .map(place)
            .map(|(x, y)| format!("{x:.1},{y:.1} "))
            .collect();
        self.0 += &format!(r#"<polyline class="{class}" points="{points}"/>"#);
    }

    pub fn dot(&mut self, class: &str, point: (f64, f64), radius: f64) {
        let (x, y) = place(point);
        self.0 += &format!(r#"<circle class="{class}" cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#);
    }

    fn text(&mut self, point: (f64, f64), turn: i32, text: &str) {
        let (x, y) = place(point);
        self.0 +=
            &format!(r#"<text transform="translate({x:.1} {y:.1}) rotate({turn})">{text}</text>"#);
    }

    pub fn finish(self) -> String {
        self.0 + "</svg>"
    }
}
