//! Figures of the models: their traits, and their ranks before and after purifying.

use std::cmp::Reverse;

use super::Figure;
use super::chart::{Rows, Scale};
use super::svg::{BLUE, GREY, INK, Mark, RED, Svg};
use crate::audit::{Audit, Standings};
use crate::irt::Construct;
use crate::report::wording::verdicts;
use crate::stats::dot;
use crate::words::thousands;

/// Of more models than rows, the leaders are shown and then a selection.
const MOST_ROWS: usize = 28;
const LEADERS: usize = 14;
const Z: f64 = 1.96;

pub(super) fn traits(audit: &Audit) -> impl Iterator<Item = Figure> {
    audit.fit.context.constructs.iter().map(|construct| one_trait(audit, construct))
}

fn one_trait(audit: &Audit, Construct { name, weights }: &Construct) -> Figure {
    let (traits, names) = (&audit.fit.parameters.traits, &audit.suite.models.names);
    let level = |m: usize| dot(weights, traits.mean(m));
    let ends = |m: usize| [-Z, Z].map(|z| level(m) + z * traits.variance_along(m, weights).sqrt());
    let mut order: Vec<usize> = (0..names.len()).collect();
    order.sort_by(|&a, &b| level(b).total_cmp(&level(a)));
    let (places, note): (Vec<usize>, _) = if order.len() <= MOST_ROWS {
        ((0..order.len()).collect(), String::new())
    } else {
        let (rest, rows) = (order.len() - LEADERS, MOST_ROWS - LEADERS);
        let spaced = (1..=rows).map(|k| LEADERS - 1 + k * rest / rows);
        let note = format!(
            "The first {LEADERS} of {} models, then evenly spaced ranks down to the last. The model_traits table has them all.",
            thousands(order.len())
        );
        ((0..LEADERS).chain(spaced).collect(), note)
    };
    let shown = || places.iter().map(|&place| order[place]);
    let rows: Vec<_> =
        places.iter().map(|&p| (names[order[p]].as_str(), format!("#{}", p + 1))).collect();
    let scale = Scale::over(shown().flat_map(ends).chain(shown().map(level))).padded();
    let mut svg = Svg::new(&format!("Each model's level of {name}, with its 95% interval"));
    let frame = Rows::draw(&mut svg, &rows, (scale, &format!("Level of {name} (0 is average)")));
    if order.len() > MOST_ROWS {
        frame.divide(&mut svg, LEADERS);
    }
    for (row, m) in shown().enumerate() {
        svg.line(&ends(m).map(|end| frame.at(row, end)), BLUE, 1.5);
        svg.mark(
            frame.at(row, level(m)),
            Mark::Dot,
            BLUE,
            &format!("{}: {:.2}", names[m], level(m)),
        );
    }
    Figure::new(name, svg, note)
}

/// Those whose purified scores can be trusted come first, and among them the largest move.
pub(super) fn leaderboards(audit: &Audit) -> impl Iterator<Item = Figure> {
    let mut boards: Vec<&Standings> = audit.standings.iter().collect();
    boards.sort_by_cached_key(|board| {
        (board.doubt.is_some(), Reverse((board.moved.is_some(), board.left_out)))
    });
    boards.into_iter().filter_map(|board| leaderboard(board, &audit.suite.models.names))
}

fn leaderboard(board: &Standings, names: &[String]) -> Option<Figure> {
    let ranked = |m: usize| Some((m, board.raw[m].rank?, board.purified[m].rank?));
    let mut moves: Vec<(usize, usize, usize)> = (0..names.len()).filter_map(ranked).collect();
    let mut notes = Vec::new();
    if board.doubt.is_some() {
        notes.push(format!("Careful: {}.", verdicts::purified(board)));
    }
    moves.sort_by_key(|&(_, before, after)| (after, before));
    let selected = moves.len() > MOST_ROWS;
    if selected {
        notes.push(format!(
            "The first {LEADERS} of {} models after purifying, then those that move most. The model_scores table has them all.",
            thousands(moves.len())
        ));
        moves[LEADERS..].sort_by_key(|&(_, before, after)| Reverse(before.abs_diff(after)));
        moves.truncate(MOST_ROWS);
        moves.sort_by_key(|&(_, before, after)| (after, before));
    }
    let last = moves.iter().map(|&(_, before, after)| before.max(after)).max()?;
    let rows: Vec<_> =
        moves.iter().map(|&(m, a, b)| (names[m].as_str(), format!("{a} → {b}"))).collect();
    let title = format!("Rank on {}", board.benchmark);
    let mut svg = Svg::new(&format!("{title}, before and after flagged items are removed"));
    svg.legend([
        (Mark::Ring, INK, "all items"),
        (Mark::Dot, INK, "without flagged items"),
        (Mark::Dash("none"), BLUE, "rises"),
        (Mark::Dash("none"), RED, "falls"),
    ]);
    let frame =
        Rows::draw(&mut svg, &rows, (Scale::over([1.0, last as f64]).padded().whole(), &title));
    if selected {
        frame.divide(&mut svg, LEADERS);
    }
    for (row, &(m, before, after)) in moves.iter().enumerate() {
        let (from, to) = (frame.at(row, before as f64), frame.at(row, after as f64));
        let colour = [RED, GREY, BLUE][(before.cmp(&after) as isize + 1) as usize];
        svg.line(&[from, to], colour, 2.0);
        svg.mark(from, Mark::Ring, colour, &format!("Score {:.3}", board.raw[m].score));
        svg.mark(to, Mark::Dot, colour, &format!("Purified score {:.3}", board.purified[m].score));
    }

    Some(Figure::new(&board.benchmark, svg, notes.join(" ")))
}
