//! A summary as one page.

use super::{Author, Counts, Example, Figures, Period, Summary, Timeline, Unit};
use crate::html::{page, pair, section, text, tiles};

/// These keep the page small, however many people there are.
const SHOWN_AUTHORS: usize = 100;
const SHOWN_TARGETS: usize = 20;
const SHOWN_FOR_AN_AUTHOR: usize = 5;
const NAME_CHARACTERS: usize = 80;
/// How many authors' messages show without a click.
const OPEN_AUTHORS: usize = 3;

impl Summary {
    /// One self-contained page, with no script, of the first 100 authors and the first 20 targets.
    pub fn to_html(&self) -> String {
        let parts = [
            self.heading(),
            self.timeline.as_ref().map(timeline).unwrap_or_default(),
            pair(self.by_target(), self.by_category()),
            self.by_author(),
        ];
        page("Aggression by author", &parts)
    }

    fn heading(&self) -> String {
        let Figures { counts, .. } = &self.figures;
        let mut about = format!(
            "Judged by {}, which flags a message from a probability of {:.3}.",
            name(&self.model),
            self.threshold
        );
        if let Some(profiler) = &self.profiler {
            about += &format!(" Profiled by {}.", name(profiler));
        }
        about += " These are guesses from wording: read the messages before you act on them.";
        let named = self.authors.iter().filter(|author| author.name.is_some());
        let flagged = (named.clone()).filter(|author| author.figures.counts.aggressive > 0);
        let (messages, reposts) = (counts.messages, counts.reposts);
        let mut figures = vec![
            (
                "own messages",
                messages,
                format!("{} aggressive", counts.aggressive),
            ),
            (
                "authors",
                named.count() as u64,
                format!("{} with an aggressive one", flagged.count()),
            ),
            (
                "reposts",
                reposts,
                format!("{} aggressive", counts.aggressive_reposts),
            ),
            (
                "unjudged",
                counts.unjudged,
                "in another language".to_owned(),
            ),
            ("duplicates", self.duplicates, "left out".to_owned()),
        ];
        figures.retain(|&(_, count, _)| count > 0);
        let figures =
            (figures.into_iter()).map(|(name, count, remark)| (name, count.to_string(), remark));
        let interval = format!("95%: {}", self.figures.interval_text());
        let headline = [("aggressive", self.figures.share_text(), interval)];
        format!(
            "<p>{about}</p>{}",
            tiles(headline.into_iter().chain(figures))
        )
    }

    fn by_target(&self) -> String {
        if self.targets.is_empty() {
            return section(
                "Targets",
                "<p>No aggressive message answers or mentions anyone.</p>",
            );
        }
        let rows = self.targets.iter().take(SHOWN_TARGETS).map(|target| {
            let name = name(&target.name);
            format!("<tr><th>{name}<td>{}<td>{}", target.authors, target.attacks)
        });
        let body = format!(
            "<p>Whom aggressive messages answer or mention.{}</p>\
             <table class=\"names\"><tr><th>target<th>authors<th>attacks{}</table>",
            first_of(SHOWN_TARGETS, self.targets.len()),
            rows.collect::<String>(),
        );
        section("Targets", &body)
    }

    fn by_category(&self) -> String {
        let categories = self.figures.commonest_categories();
        if categories.is_empty() {
            return String::new();
        }
        let rows = categories.into_iter().map(|(category, count)| {
            let has_it = |author: &&Author| author.figures.categories.contains_key(category);
            let authors = self.authors.iter().filter(has_it).count();
            format!("<tr><th>{}<td>{authors}<td>{count}", name(category))
        });
        let body = format!(
            "<p>A message may have several.</p>\
             <table class=\"names\"><tr><th>category<th>authors<th>messages{}</table>",
            rows.collect::<String>()
        );
        section("Categories", &body)
    }

    fn by_author(&self) -> String {
        let rows = self.authors.iter().take(SHOWN_AUTHORS).enumerate();
        let rows = rows.map(|(place, each)| author(each, place < OPEN_AUTHORS));
        let body = format!(
            "<p>The most surely aggressive first. A bar is the 95% interval of the aggressive \
             share of their own messages, from 0 to 100%.{}</p>{}",
            first_of(SHOWN_AUTHORS, self.authors.len()),
            rows.collect::<String>(),
        );
        section("Authors", &body)
    }
}

fn timeline(timeline: &Timeline) -> String {
    // How much of an RFC 3339 time tells one period from the next.
    let (unit, length) = match timeline.unit {
        Unit::Minute => ("minute", 16),
        Unit::Hour => ("hour", 16),
        Unit::Day => ("day", 10),
        Unit::Week => ("week", 10),
        Unit::Month => ("month", 7),
        Unit::Year => ("year", 4),
    };
    let periods = &timeline.periods;
    let start = |period: &Period| period.start.to_string()[..length].replace('T', " ");
    let chart = |what: &str, class: &str, count: fn(&Counts) -> u64| {
        let counts = periods.iter().map(|period| count(&period.counts));
        let peak = counts.clone().max().unwrap_or(0);
        let bars = periods.iter().zip(counts).map(|(period, count)| {
            let height = 100.0 * count as f64 / peak.max(1) as f64;
            format!(
                r#"<i style="height:{height:.1}%" title="{}: {count}"></i>"#,
                start(period)
            )
        });
        format!(
            r#"<p>{what} by {unit}, at most {peak}</p><div class="bars {class}" role="img" aria-label="{what} by {unit}">{}</div>"#,
            bars.collect::<String>()
        )
    };
    let mut ticks = vec![0, periods.len() / 2, periods.len().saturating_sub(1)];
    if periods.len() < 3 {
        ticks.remove(1);
        ticks.dedup();
    }
    let ticks = ticks.into_iter().filter_map(|place| periods.get(place));
    let ticks: String = ticks
        .map(|period| format!("<small>{}</small>", start(period)))
        .collect();
    let undated = match timeline.undated {
        0 => String::new(),
        count => format!(" Messages with no time are left out: {count}."),
    };
    let body = format!(
        r#"{}{}<div class="ticks">{ticks}</div><p><small>Times are in UTC.{undated}</small></p>"#,
        chart("Aggressive messages", "c1", |counts| counts.aggressive),
        chart("All own messages", "c7", |counts| counts.messages),
    );
    section("Timeline", &body)
}

fn author(author: &Author, is_open: bool) -> String {
    let figures = &author.figures;
    let counts = &figures.counts;
    let (low, high) = (100.0 * figures.interval.low, 100.0 * figures.interval.high);
    let guess = (author.guess_text()).map(|guess| format!(" <small>{}</small>", name(&guess)));
    let head = format!(
        r#"<span><b>{}</b>{}</span><span>{} of {}</span><span>{}</span><span class="interval c1" title="{}"><i style="margin-left:{low:.1}%;width:{:.1}%"></i></span>"#,
        author
            .name
            .as_deref()
            .map_or("(no author)".to_owned(), name),
        guess.unwrap_or_default(),
        counts.aggressive,
        counts.messages - counts.unjudged,
        figures.share_text(),
        figures.interval_text(),
        high - low,
    );
    let targets = author.targets.iter();
    let mut facts = vec![format!("Interval: {}", figures.interval_text())];
    facts.extend(list(
        "Categories",
        figures.commonest_categories().into_iter(),
    ));
    facts.extend(list(
        "Targets",
        targets.map(|each| (&each.name[..], each.attacks)),
    ));
    if counts.reposts > 0 {
        let (all, aggressive) = (counts.reposts, counts.aggressive_reposts);
        facts.push(format!("Reposts: {all}, {aggressive} aggressive"));
    }
    if counts.unjudged > 0 {
        facts.push(format!("Unjudged: {}", counts.unjudged));
    }
    format!(
        "<details{}><summary>{head}</summary><p>{}.</p>{}</details>\n",
        if is_open { " open" } else { "" },
        facts.join(". "),
        author.worst.iter().map(quotation).collect::<String>(),
    )
}

fn quotation(example: &Example) -> String {
    let mut facts = vec![format!("{:.2}", example.probability)];
    facts.extend(example.categories.iter().map(|category| name(category)));
    facts.extend(example.time.map(|time| time.to_string()));
    facts.extend((!example.id.is_empty()).then(|| format!("id {}", name(&example.id))));
    let (quoted, facts) = (text(&example.text), facts.join(" · "));
    format!("<blockquote>{quoted}<small>{facts}</small></blockquote>")
}

fn list<'a>(title: &str, items: impl ExactSizeIterator<Item = (&'a str, u64)>) -> Option<String> {
    let rest = items.len().saturating_sub(SHOWN_FOR_AN_AUTHOR);
    let shown = items.take(SHOWN_FOR_AN_AUTHOR);
    let mut shown = Vec::from_iter(shown.map(|(item, count)| format!("{} ({count})", name(item))));
    shown.extend((rest > 0).then(|| format!("{rest} more")));
    (!shown.is_empty()).then(|| format!("{title}: {}", shown.join(", ")))
}

fn first_of(shown: usize, all: usize) -> String {
    match all > shown {
        true => format!(" These are the first {shown} of {all}."),
        false => String::new(),
    }
}

fn name(name: &str) -> String {
    match name.char_indices().nth(NAME_CHARACTERS) {
        Some((end, _)) => text(&format!("{}…", &name[..end])),
        None => text(name),
    }
}
