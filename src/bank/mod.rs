//! A fit used as an item bank: scoring new models, short forms, adaptive tests, and comparing fits.

mod adaptive;
mod answers;
mod belief;
mod belonging;
mod choose;
mod compare;
mod directions;
mod drift;
mod folds;
mod forecast;
mod form;
mod matching;
mod precision;
mod profiles;
mod remark;
mod score;
mod shorten;
mod trial;

pub use adaptive::{NextItems, NextOptions, Replay, next_items, replay};
pub(crate) use answers::{Row, place, row};
pub(crate) use compare::{Change, Status};
pub use compare::{CompareOptions, Comparison, compare};
pub(crate) use folds::{Fold, model_folds, relatives};
pub use form::{ShortenOptions, Size};
pub(crate) use matching::{scale, scales};
pub(crate) use remark::Remark;
pub use score::{Scores, score};
pub use shorten::{ShortForm, shorten};
pub(crate) use trial::Accuracy;
