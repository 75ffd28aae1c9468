//! A table that the caller holds in memory.

use sha2::{Digest, Sha256};

use super::{Columnar, Values};
use crate::data::Column;
use crate::error::Result;

/// Named columns of one length.
pub(in crate::read) struct Frame(pub Vec<(String, Column)>);

impl Frame {
    /// A hash of the content, which stands for the bytes that a file would have.
    pub fn fingerprint(&self) -> Vec<u8> {
        let (mut hash, mut bytes) = (Sha256::new(), Vec::new());
        for (name, column) in &self.0 {
            bytes.clear();
            bytes.extend(name.bytes().chain([0]));
            match column {
                Column::Text(all) => bytes.extend(all.iter().flat_map(|t| t.bytes().chain([0]))),
                Column::Number(all) => bytes.extend(all.iter().flat_map(|x| x.to_le_bytes())),
                whole => bytes.extend(format!("{whole:?}").bytes()),
            }
            hash.update(&bytes);
        }
        hash.finalize().to_vec()
    }
}

impl Columnar for Frame {
    fn names(&self) -> Vec<&str> {
        self.0.iter().map(|column| column.0.as_str()).collect()
    }

    fn groups(&self) -> Vec<usize> {
        self.0.iter().take(1).map(|column| column.1.len()).collect()
    }

    fn column(&self, _: usize, column: usize) -> Result<Values> {
        Ok(match &self.0[column].1 {
            Column::Text(all) => {
                Values::Text(all.iter().map(|t| Some(t.as_str().into())).collect())
            }
            Column::Number(all) => Values::Numbers(all.iter().map(|x| x + 0.0).collect()),
            Column::Integer(all) => Values::whole(all.iter().map(|n| n.map(i128::from)).collect()),
            Column::Boolean(all) => Values::whole(all.iter().map(|b| b.map(i128::from)).collect()),
        })
    }
}
