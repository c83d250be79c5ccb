//! Turns the cells of labelled rows into labels and annotations.

use std::collections::HashSet;
use std::mem;
use std::path::Path;

use crate::categories::{UNKNOWN, are_lists, from_lists, is_known, key, parse_share};
use crate::corpus::pick;
use crate::error::{SHOWN, list, quote};
use crate::labels::LabelCheck;
use crate::notices::Notices;
use crate::rows::{Brief, Choice, Columns, Row};
use crate::{Annotations, Category, Error, MAX_CATEGORIES, Meaning, Result};

/// A label column that nobody named holds ids, not classes, if it has more values than this.
const MOST_GUESSED_CLASSES: usize = 50;

/// The rows of one file, with their labels as they were written.
pub(crate) struct Sheet<'a> {
    pub(crate) rows: Vec<Row<Brief>>,
    pub(crate) columns: Columns,
    pub(crate) path: &'a Path,
    /// The label file, if there is one, and each row's line in it.
    pub(crate) label_file: Option<(&'a Path, Vec<usize>)>,
    pub(crate) notices: Notices,
}

impl Sheet<'_> {
    /// Reads the categories, and checks the labels, which stay in the rows. If the data has none,
    /// they are all left empty.
    pub(crate) fn annotate(&mut self) -> Result<Annotations> {
        self.keep_plain_labels();
        let mut annotations = Annotations::of_rows(&self.rows, &self.columns);
        let mut has_labels = self.label_file.is_some() || self.columns.label.is_some();
        if are_lists(self.rows.iter().map(|row| row.label.as_str())) {
            let (path, _) = self.place_of_label(0);
            let found = from_lists(self.rows.iter().map(|row| row.label.as_str()));
            check_count(found.len(), path)?;
            let (path, names) = (path.display(), names_of(&found));
            let notice = format!("{path}: the labels are lists of the categories {names}");
            self.notices.push(notice);
            self.rows.iter_mut().for_each(|row| row.label.clear());
            (annotations.categories, has_labels) = (found, false);
        }
        self.add_category_columns(&mut annotations.categories)?;
        if has_labels {
            annotations.certainties = self.round_soft_labels();
            self.check_labels()?;
            self.note_unknown_labels();
        } else {
            self.require_something_known(&annotations.categories)?;
        }
        Ok(annotations)
    }

    /// Leaves out the rows whose label is empty, or whose share of a category cannot be read.
    pub(crate) fn skip_bad_rows(&mut self) {
        let has_labels = (self.label_file.is_some() || self.columns.label.is_some())
            && !are_lists(self.rows.iter().map(|row| row.label.as_str()));
        let shares = if self.columns.choice == Choice::Optional {
            0
        } else {
            self.columns.shares.len()
        };
        let mut kept = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let (path, line) = self.place_of_label(index);
            let label =
                has_labels.then(|| LabelCheck::default().accept(&row.label, path, line).err());
            match label
                .flatten()
                .or_else(|| (0..shares).find_map(|place| self.share(row, place).err()))
            {
                Some(cause) => self.notices.skip(&cause),
                None => kept.push(index),
            }
        }
        self.rows = pick(&self.rows, &kept);
        if let Some((_, lines)) = &mut self.label_file {
            *lines = pick(lines, &kept);
        }
    }

    /// Refuses empty labels, two spellings of one, and a guessed column of ids.
    pub(crate) fn check_labels(&mut self) -> Result<()> {
        let mut check = LabelCheck::default();
        for row in 0..self.rows.len() {
            let (path, line) = self.place_of_label(row);
            self.rows[row].label = check.accept(&self.rows[row].label, path, line)?;
        }
        let columns = &self.columns;
        match columns.label {
            Some(label) if !columns.is_label_named && check.distinct() > MOST_GUESSED_CLASSES => {
                Err(Error::Column {
                    path: self.path.to_owned(),
                    problem: format!(
                        "the column {} has {} different values, which look like ids; name the \
                         label column (that one, if they are labels), and for feeds the author \
                         column",
                        quote(&columns.names[label]),
                        check.distinct()
                    ),
                    columns: columns.names.clone(),
                })
            }
            _ => Ok(()),
        }
    }

    /// Beside a yes and a no, `?` or `NA` is likelier a missing answer than a third class.
    fn note_unknown_labels(&mut self) {
        let labels: HashSet<&str> = self.rows.iter().map(|row| row.label.as_str()).collect();
        let has = |meaning| labels.iter().any(|label| Meaning::of(label) == meaning);
        if !(has(Meaning::Harmless) && (has(Meaning::Yes) || has(Meaning::Aggressive))) {
            return;
        }
        let is_unknown = |row: &Row<Brief>| {
            UNKNOWN
                .iter()
                .any(|mark| mark.eq_ignore_ascii_case(&row.label))
        };
        if let Some(first) = self.rows.iter().position(is_unknown) {
            let (path, line) = self.place_of_label(first);
            let problem = format!(
                "the label {} is read as a class of its own, which is not aggressive; if it marks \
                 a missing answer, remove those rows",
                quote(&self.rows[first].label)
            );
            let notice = Error::line(path, line, problem).to_string();
            self.notices.push(notice);
        }
    }

    fn place_of_label(&self, row: usize) -> (&Path, usize) {
        match &self.label_file {
            Some((path, lines)) => (path, lines[row]),
            None => (self.path, self.rows[row].line),
        }
    }

    /// A lone column called `categories` that has one topic in each cell holds labels.
    fn keep_plain_labels(&mut self) {
        let columns = &mut self.columns;
        if columns.choice != Choice::Guessed
            || columns.label.is_some()
            || !columns.shares.is_empty()
        {
            return;
        }
        let cells: HashSet<&str> = self.rows.iter().map(|row| row.list.trim()).collect();
        let is_plain = |cell: &&str| {
            !cell.is_empty() && !cell.contains([',', ';', '|', '?']) && !is_known(cell)
        };
        if cells.iter().all(is_plain) {
            columns.label = columns.list.take();
            for row in &mut self.rows {
                row.label = mem::take(&mut row.list);
            }
        }
    }

    fn add_category_columns(&mut self, categories: &mut Vec<Category>) -> Result<()> {
        let columns = &self.columns;
        let listed = columns.list.map(|column| {
            let cells = self.rows.iter().map(|row| row.list.as_str());
            (column, Ok(from_lists(cells)))
        });
        let own = (columns.shares.iter().enumerate())
            .map(|(place, &column)| (column, self.shares(place, column).map(|one| vec![one])));
        let (mut taken, mut notices) = (Vec::new(), Vec::new());
        for (column, found) in own.chain(listed) {
            let name = &columns.names[column];
            match found.and_then(|found| self.admit(found, categories, &mut notices)) {
                Ok(found) => {
                    taken.extend((!found.is_empty()).then_some(name));
                    categories.extend(found);
                }
                Err(error) if columns.choice == Choice::Optional => notices.push(format!(
                    "{error}; until then the column {} is left out",
                    quote(name)
                )),
                Err(error) => return Err(error),
            }
        }
        if columns.choice != Choice::Named && !columns.shares.is_empty() && !taken.is_empty() {
            let (path, taken) = (self.path.display(), list(&taken, MAX_CATEGORIES));
            notices.push(format!("{path}: categories come from {taken}"));
        }
        self.notices.held.extend(notices);
        Ok(())
    }

    fn shares(&self, place: usize, column: usize) -> Result<Category> {
        let name = self.columns.names[column].clone();
        let shares = (self.rows.iter().map(|row| self.share(row, place))).collect::<Result<_>>()?;
        Ok(Category { name, shares })
    }

    fn share(&self, row: &Row<Brief>, place: usize) -> Result<Option<f32>> {
        parse_share(&row.shares[place]).ok_or_else(|| {
            let name = quote(&self.columns.names[self.columns.shares[place]]);
            let problem = format!(
                "the category {name} has the value {}; write 0, 1 or a probability, or leave it \
                 empty if it is unknown",
                quote(&row.shares[place])
            );
            Error::line(self.path, row.line, problem)
        })
    }

    /// Those of one column's categories that may join the `earlier` ones.
    fn admit(
        &self,
        mut found: Vec<Category>,
        earlier: &[Category],
        notices: &mut Vec<String>,
    ) -> Result<Vec<Category>> {
        let keys: HashSet<String> = earlier.iter().map(|each| key(&each.name)).collect();
        let twins: Vec<_> =
            (found.extract_if(.., |each| keys.contains(&key(&each.name)))).collect();
        check_count(earlier.len() + found.len(), self.path)?;
        if !twins.is_empty() {
            let problem = format!("two columns give {}; keep one", names_of(&twins));
            let error = Error::file(self.path, problem);
            if self.columns.choice == Choice::Named {
                return Err(error);
            }
            notices.push(format!("{error}; until then the first counts"));
        }
        // Training would refuse these, and nobody asked for them.
        let is_useless = |category: &mut Category| {
            let mut sides = category.shares.iter().flatten().map(|&share| share >= 0.5);
            let first = sides.next();
            self.columns.choice == Choice::Optional && sides.all(|side| Some(side) == first)
        };
        let useless: Vec<_> = found.extract_if(.., is_useless).collect();
        if !useless.is_empty() {
            let (path, names) = (self.path.display(), names_of(&useless));
            notices.push(format!(
                "{path}: left out categories that are the same for every tweet: {names}"
            ));
        }
        Ok(found)
    }

    /// Beside categories, a column such as `aggressive` may hold probabilities as they do. Makes
    /// those `0` and `1`, and gives their certainties.
    fn round_soft_labels(&mut self) -> Vec<f32> {
        if self.columns.is_label_named || self.columns.choice == Choice::Optional {
            return Vec::new();
        }
        let shares = self
            .rows
            .iter()
            .map(|row| parse_share(&row.label).flatten());
        let shares: Vec<f32> = shares.collect::<Option<_>>().unwrap_or_default();
        if self.columns.shares.is_empty() || shares.iter().all(|share| share.fract() == 0.0) {
            return Vec::new();
        }
        let round = |(row, share): (&mut Row<Brief>, f32)| {
            row.label = u8::from(share >= 0.5).to_string();
            share.max(1.0 - share)
        };
        self.rows.iter_mut().zip(shares).map(round).collect()
    }

    fn require_something_known(&self, categories: &[Category]) -> Result<()> {
        if categories.is_empty() {
            let problem = "no row has a label or names a category";
            return Err(Error::file(self.place_of_label(0).0, problem));
        }
        let is_unknown = |&row: &usize| categories.iter().all(|each| each.shares[row].is_none());
        match (0..self.rows.len()).find(is_unknown) {
            Some(row) => {
                let (path, line) = self.place_of_label(row);
                let problem = "the row has no label, and none of its categories is known; fill \
                               one in or remove the row";
                Err(Error::line(path, line, problem))
            }
            None => Ok(()),
        }
    }
}

impl Annotations {
    /// The groups and the weights, where they have a column.
    pub(crate) fn of_rows(rows: &[Row<Brief>], columns: &Columns) -> Self {
        let group = |row: &Row<Brief>| Some(row.group.clone()).filter(|group| !group.is_empty());
        Self {
            groups: match columns.group {
                Some(_) => rows.iter().map(group).collect(),
                None => Vec::new(),
            },
            weights: rows.iter().filter_map(|row| row.weight).collect(),
            ..Self::default()
        }
    }
}

fn check_count(categories: usize, path: &Path) -> Result<()> {
    if categories <= MAX_CATEGORIES {
        return Ok(());
    }
    let problem = format!(
        "there are more than {MAX_CATEGORIES} categories, which is the limit; check which column \
         holds them"
    );
    Err(Error::file(path, problem))
}

fn names_of(categories: &[Category]) -> String {
    let names: Vec<&String> = categories.iter().map(|each| &each.name).collect();
    list(&names, 2 * SHOWN)
}
