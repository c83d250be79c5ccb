//! A summary as tables for a person.

use std::io::{self, Write};

use aggro_profile::authors::{Author, Summary, Target};

use crate::output::{cells, shortened, write_table};

/// How many categories and targets an author's row names.
const NAMED: usize = 2;
const NAME_CHARACTERS: usize = 32;
const TEXT_CHARACTERS: usize = 80;

pub fn write_summary(out: &mut impl Write, summary: &Summary, top: usize) -> io::Result<()> {
    write_table(out, &headline(summary))?;
    let authors = &summary.authors[..summary.authors.len().min(top)];
    let targets = &summary.targets[..summary.targets.len().min(top)];
    let mut header = cells([
        "author",
        "messages",
        "aggressive",
        "share",
        "95%",
        "unjudged",
        "reposts",
    ]);
    header.extend(summary.profiler.as_ref().map(|_| "profile".to_owned()));
    header.extend(cells(["categories", "targets"]));
    let has_profiles = summary.profiler.is_some();
    for (header, rows) in [
        (
            header,
            Vec::from_iter(
                authors
                    .iter()
                    .map(|author| author_row(author, has_profiles)),
            ),
        ),
        (
            cells(["target", "authors", "attacks"]),
            targets.iter().map(target_row).collect(),
        ),
        (
            cells(["author", "worst message"]),
            authors.iter().filter_map(worst_row).collect(),
        ),
    ] {
        if !rows.is_empty() {
            writeln!(out)?;
            write_table(out, &[vec![header], rows].concat())?;
        }
    }
    if summary.authors.len().max(summary.targets.len()) > top {
        writeln!(
            out,
            "\nEach table stops at {top}; --top sets how many, and --json gives all."
        )?;
    }
    Ok(())
}

fn headline(summary: &Summary) -> Vec<Vec<String>> {
    let (figures, counts) = (&summary.figures, &summary.figures.counts);
    let aggressive = format!(
        "{} ({}; 95%: {})",
        counts.aggressive,
        figures.share_text(),
        figures.interval_text()
    );
    let reposts = format!(
        "{} ({} aggressive)",
        counts.reposts, counts.aggressive_reposts
    );
    let named = summary
        .authors
        .iter()
        .filter(|author| author.name.is_some());
    let mut rows = vec![cells(["model", &summary.model])];
    rows.extend(
        summary
            .profiler
            .iter()
            .map(|name| cells(["profiler", name])),
    );
    rows.extend([
        cells(["own messages", &counts.messages.to_string()]),
        cells(["aggressive", &aggressive]),
        cells(["unjudged", &counts.unjudged.to_string()]),
        cells(["reposts", &reposts]),
        cells(["duplicates", &summary.duplicates.to_string()]),
        cells(["authors", &named.count().to_string()]),
        cells(["targets", &summary.targets.len().to_string()]),
    ]);
    rows
}

fn author_row(author: &Author, has_profiles: bool) -> Vec<String> {
    let (figures, counts) = (&author.figures, &author.figures.counts);
    let mut row = vec![
        name_of(author),
        counts.messages.to_string(),
        counts.aggressive.to_string(),
        figures.share_text(),
        figures.interval_text(),
        counts.unjudged.to_string(),
        counts.reposts.to_string(),
    ];
    if has_profiles {
        row.push(author.guess_text().unwrap_or("-".to_owned()));
    }
    let targets = author.targets.iter();
    row.extend([
        list(figures.commonest_categories().into_iter()),
        list(targets.map(|target| (&target.name[..], target.attacks))),
    ]);
    row
}

fn target_row(target: &Target) -> Vec<String> {
    let name = shortened(&target.name, NAME_CHARACTERS);
    vec![name, target.authors.to_string(), target.attacks.to_string()]
}

fn worst_row(author: &Author) -> Option<Vec<String>> {
    let text = shortened(&author.worst.first()?.text, TEXT_CHARACTERS);
    Some(vec![name_of(author), text])
}

fn name_of(author: &Author) -> String {
    shortened(
        author.name.as_deref().unwrap_or("(no author)"),
        NAME_CHARACTERS,
    )
}

fn list<'a>(items: impl ExactSizeIterator<Item = (&'a str, u64)>) -> String {
    let more = (items.len() > NAMED).then(|| "…".to_owned());
    let named = (items.take(NAMED))
        .map(|(name, count)| format!("{} {count}", shortened(name, NAME_CHARACTERS)));
    Vec::from_iter(named.chain(more)).join(", ")
}
