//! A program that names every public item of the release. If it compiles, none has broken.

use std::fmt::{Debug, Display};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::PathBuf;

use mirtle::*;

/// What every type is.
trait Plain: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Plain for T {}

/// Each of the types has all of the traits.
macro_rules! implement {
    ([$($bounds:tt)*] for $($type:ty),*) => {
        const _: () = {
            const fn check<T: $($bounds)*>() {}
            $(check::<$type>();)*
        };
    };
}

implement!([Plain] for Suite, Audit, Fit, Validation, Pipelines, ShortForm, Scores, NextItems, Replay,
    Comparison);
implement!([Plain + Default] for AuditOptions, CompareOptions, NextOptions, ShortenOptions,
    ValidateOptions, PipelineOptions, ReadOptions, ColumnNames);
implement!([Plain + Default + PartialEq] for FitOptions, Table);
implement!([Plain + Default + Copy + Eq] for Family, Method, Structure, Rotation, Format, Limits);
implement!([Plain + Copy + Eq] for ErrorKind, Duplicates);
implement!([Plain + PartialEq] for Column);
implement!([Plain + Copy + PartialEq + std::str::FromStr<Err = Error>] for Size);
implement!([Plain + std::error::Error] for Error);
implement!([Plain + Display + From<PathBuf> + From<&'static str>] for Input);

/// Each field is public, and has this type.
macro_rules! fields {
    ($owner:ty { $($($field:ident),+: $type:ty;)* }) => {
        $($(const _: fn(&mut $owner) -> &mut $type = |owner| &mut owner.$field;)+)*
    };
}

fields!(ReadOptions {
    items, models, predictions: Option<Input>;
    constructs, variants, metrics, aliases: Vec<(String, String)>;
    factors, include, exclude, reverse, ignore_columns: Vec<String>;
    scales: Vec<(String, f64, f64)>;
    ordinal, transpose, benchmark_from_file, trust_ids, skip_damaged: bool;
    columns: ColumnNames; sheet: Option<String>; duplicates: Option<Duplicates>; limits: Limits;
});
fields!(ColumnNames {
    model, item, score, benchmark, subset, construct, variant, repeat, prediction, text: Option<String>;
});
fields!(Limits { cells, rows, line_bytes, bytes: u64; depth: u8; });
fields!(FitOptions {
    dims, max_iterations: Option<usize>; family: Family; method: Method; structure: Structure;
    rotation: Rotation; prior: bool; tolerance: Option<f64>; seed: u64;
});
fields!(AuditOptions {
    fit: FitOptions; fdr, rival_ratio, added_variance: f64; anchors: Vec<String>;
    sets, dif: Option<String>; item_fit, dependence: bool;
});
fields!(ValidateOptions { fit: FitOptions; folds, shown: usize; });
fields!(ShortenOptions {
    fit: FitOptions; size: Size; per_benchmark, clean: bool; targets: Vec<String>; fdr: f64;
    folds: usize;
});
fields!(NextOptions { count: usize; target_se: f64; targets: Vec<String>; clean: bool; });
fields!(CompareOptions { fdr: f64; });
fields!(PipelineOptions { gold: Vec<Input>; thresholds: Vec<f64>; slice: Option<String>; seed: u64; });

/// Each path is a function of this type.
macro_rules! functions {
    ($($($path:path),+ => $type:ty;)*) => { $($(const _: $type = $path;)+)* };
}

functions! {
    Suite::read => fn(&[Input], &ReadOptions, &dyn Observer) -> Result<Suite>;
    audit => fn(Suite, &AuditOptions, &dyn Observer) -> Result<Audit>;
    fit => fn(&Suite, &FitOptions, &dyn Observer) -> Result<Fit>;
    validate => fn(&Suite, &ValidateOptions, &dyn Observer) -> Result<Validation>;
    pipelines => fn(&[Input], &ReadOptions, &PipelineOptions, &dyn Observer) -> Result<Pipelines>;
    shorten => fn(&Suite, &ShortenOptions, &dyn Observer) -> Result<ShortForm>;
    score => fn(&Fit, &Suite, &dyn Observer) -> Result<Scores>;
    next_items => fn(&Fit, Option<&Suite>, &NextOptions) -> Result<NextItems>;
    replay => fn(&Fit, &Suite, &NextOptions, &dyn Observer) -> Result<Replay>;
    compare => fn(&Fit, &Fit, &CompareOptions) -> Result<Comparison>;
    run_command => fn(Vec<String>) -> u8;
    Input::memory => fn(String, Vec<u8>) -> Input;
    Input::memory => fn(&'static str, &'static [u8]) -> Input;
    Suite::models, Suite::warnings => fn(&Suite) -> &[String];
    Suite::items => fn(&Suite) -> Vec<String>;
    Audit::fit => fn(&Audit) -> &Fit;
    Audit::html => fn(&Audit) -> String;
    Pipelines::html => fn(&Pipelines) -> String;
    Fit::load => fn(PathBuf) -> Result<Fit>;
    Fit::family => fn(&Fit) -> Family;
    Fit::predict => fn(&Fit) -> Table;
    ShortForm::fit => fn(&ShortForm) -> &Fit;
    ShortForm::lm_eval_samples, ShortForm::inspect_sample_ids => fn(&ShortForm) -> Option<String>;
    NextItems::items => fn(&NextItems) -> &[String];
    NextItems::reached => fn(&NextItems) -> bool;
    Table::rows => fn(&Table) -> usize;
    Table::column => for<'a> fn(&'a Table, &str) -> Option<&'a Column>;
    Error::kind => fn(&Error) -> ErrorKind;
    Size::Items => fn(usize) -> Size;
    Size::Share => fn(f64) -> Size;
    Column::Text => fn(Vec<String>) -> Column;
    Column::Integer => fn(Vec<Option<i64>>) -> Column;
    Column::Number => fn(Vec<f64>) -> Column;
    Column::Boolean => fn(Vec<Option<bool>>) -> Column;
}

const _: fn(&Table) -> Vec<(&str, &Column)> = |table| table.columns().collect();

macro_rules! results {
    ($($type:ident),*; saved: $($saved:ident),*) => {
        $(functions! {
            $type::summary => fn(&$type) -> String;
            $type::warnings => fn(&$type) -> &[String];
            $type::tables => fn(&$type) -> Vec<(&'static str, Table)>;
        })*
        $(functions! { $saved::save => fn(&$saved, PathBuf, Format) -> Result<Vec<PathBuf>>; })*
    };
}

results!(Audit, Fit, Validation, Pipelines, ShortForm, Scores, NextItems, Replay, Comparison;
    saved: Audit, Fit, Validation, Pipelines, ShortForm, Scores, Comparison);

#[test]
fn variants_keep_their_numbers() {
    macro_rules! numbered {
        ($($type:ident: $($variant:ident),*;)*) => {
            $(assert!([$($type::$variant as usize),*].iter().enumerate().all(|(at, &n)| at == n));)*
        };
    }
    numbered! {
        Family: Rasch, TwoPl, ThreePl, FourPl, Graded;
        Method: Auto, Variational, Em;
        Structure: Exploratory, Confirmatory, Bifactor;
        Rotation: None, Varimax, Oblimin, Geomin, Target;
        Format: Csv, Parquet, Json;
        Duplicates: Repeats, Last;
        ErrorKind: Input, Usage, Fit, Output, Interrupted;
    }
}

#[test]
fn an_observer_needs_no_method_and_may_have_both() {
    struct Silent;
    impl Observer for Silent {}
    struct Impatient;
    impl Observer for Impatient {
        fn progress(&self, _: &str) {}
        fn cancelled(&self) -> bool {
            true
        }
    }
    let observers: [&dyn Observer; 3] = [&(), &Silent, &Impatient];
    assert_eq!(observers.map(Observer::cancelled), [false, false, true]);
}
