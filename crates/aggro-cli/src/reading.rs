//! The options that say how data is read.

use aggro_profile::ReadOptions;
use aggro_profile::corpus::{Encoding, Format};
use clap::Args;

use crate::values::separator;

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading data")]
pub struct DataOptions {
    /// The column that holds the text; in JSON, any column is a key or a dotted path
    #[arg(long, global = true, value_name = "NAME")]
    text_column: Option<String>,
    /// The column that holds the label
    #[arg(long, global = true, value_name = "NAME")]
    label_column: Option<String>,
    /// A column that holds one category, as 0, 1 or a probability; repeat, or put commas between
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    category_column: Vec<String>,
    /// The column whose cells list categories, such as insult,threat
    #[arg(long, global = true, value_name = "NAME")]
    categories_column: Option<String>,
    /// The column, such as an author or a thread, whose groups are held out whole
    #[arg(long, global = true, value_name = "NAME")]
    group_column: Option<String>,
    /// The column that says how much each example counts in training
    #[arg(long, global = true, value_name = "NAME")]
    weight_column: Option<String>,
    /// The column that holds the author; in labelled data, it groups the rows into feeds
    #[arg(long, global = true, value_name = "NAME")]
    author_column: Option<String>,
    /// The column that holds a tweet's id
    #[arg(long, global = true, value_name = "NAME")]
    id_column: Option<String>,
    /// The column that holds the time of a message
    #[arg(long, global = true, value_name = "NAME")]
    time_column: Option<String>,
    /// How times are written, such as '%d/%m/%Y %H:%M', where they could have two meanings
    #[arg(long, global = true, value_name = "STRFTIME")]
    time_format: Option<String>,
    /// The column that holds the author whom a message answers
    #[arg(long, global = true, value_name = "NAME")]
    reply_column: Option<String>,
    /// The column that says whether a message is a repost
    #[arg(long, global = true, value_name = "NAME")]
    repost_column: Option<String>,
    /// The dotted path to the list of records inside a JSON object, such as result.rows
    #[arg(long, global = true, value_name = "PATH")]
    records_key: Option<String>,
    /// The sheet of an xlsx workbook [default: the first with a text column]
    #[arg(long, global = true, value_name = "NAME")]
    sheet: Option<String>,
    /// Go on past rows that cannot be read, naming and counting them
    #[arg(long, global = true)]
    skip_bad_rows: bool,
    /// Which trait of a PAN truth file is the label, from 1 after the id [default: the last]
    #[arg(long = "trait", global = true, value_name = "N")]
    trait_column: Option<usize>,
    /// The layout, where the name and the first lines do not tell: text, csv, tsv, json or fasttext
    #[arg(long, global = true)]
    format: Option<Format>,
    /// What separates a table's cells [default: found from the header]
    #[arg(long, global = true, value_name = "CHARACTER", value_parser = separator)]
    separator: Option<char>,
    /// The encoding of data with no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, global = true, value_name = "NAME")]
    encoding: Option<Encoding>,
}

impl DataOptions {
    pub fn read_options(&self) -> ReadOptions {
        let mut options = ReadOptions::new();
        options.text_column = self.text_column.clone();
        options.label_column = self.label_column.clone();
        options.category_columns = self.category_column.clone();
        options.categories_column = self.categories_column.clone();
        options.group_column = self.group_column.clone();
        options.weight_column = self.weight_column.clone();
        options.author_column = self.author_column.clone();
        options.id_column = self.id_column.clone();
        options.time_column = self.time_column.clone();
        options.time_format = self.time_format.clone();
        options.reply_column = self.reply_column.clone();
        options.repost_column = self.repost_column.clone();
        options.records_key = self.records_key.clone();
        options.sheet = self.sheet.clone();
        options.skip_bad_rows = self.skip_bad_rows;
        options.trait_column = self.trait_column;
        options.format = self.format;
        options.separator = self.separator;
        options.encoding = self.encoding;
        options
    }
}
