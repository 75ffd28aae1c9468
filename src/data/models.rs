//! The model catalogue: the systems being evaluated, and what is known of them.

use super::Attribute;

/// Every model, in input order, and the model table's other columns (`family` among them).
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Models {
    pub names: Vec<String>,
    pub attributes: Vec<Attribute>,
}

impl Models {
    pub fn new(names: Vec<String>) -> Self {
        Self { names, attributes: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    /// Each model's value in a column of the model table.
    pub fn column(&self, name: &str) -> Option<&[String]> {
        super::attribute(&self.attributes, name)
    }

    /// Each model's family, or its own name where it states none: the unit to resample by.
    pub fn families(&self) -> Vec<&str> {
        let stated = self.column("family");
        let family = |m: usize| stated.map(|f| f[m].as_str()).filter(|f| !f.is_empty());
        (0..self.len()).map(|m| family(m).unwrap_or(&self.names[m])).collect()
    }
}
