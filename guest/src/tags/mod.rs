//! What a process runs in. Each category is a table in `tables/`.

mod describe;
mod matching;
mod tables;
pub(crate) mod test;
mod variables;

pub use matching::find;
pub(crate) use tables::{CATEGORIES, DESKTOP_CONTAINERS};

pub struct Tag {
    /// `category:name`.
    pub name: String,
    pub evidence: String,
}

impl Tag {
    /// Whether this is the wanted tag, or of the wanted category.
    pub fn is(&self, wanted: &str) -> bool {
        self.name.strip_prefix(wanted).is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
    }
}

/// Every tag that [`find`] can give, sorted, with its rule as evidence.
pub fn known() -> Vec<Tag> {
    let mut tags = Vec::new();
    for category in CATEGORIES {
        for (name, test) in category.rows.iter().filter(|row| row.0 != test::NO_TAG) {
            let tag =
                Tag { name: [category.name, ":", name].concat(), evidence: describe::rule(test) };
            if let Err((earlier, tag)) = insert_sorted(&mut tags, tag) {
                earlier.evidence.extend(["; or ", &tag.evidence]);
            }
        }
    }
    tags
}

/// Hands the tag back, with the earlier one, if its name is taken.
fn insert_sorted(tags: &mut Vec<Tag>, tag: Tag) -> Result<(), (&mut Tag, Tag)> {
    match tags.binary_search_by(|known| known.name.cmp(&tag.name)) {
        Ok(place) => Err((&mut tags[place], tag)),
        Err(place) => {
            tags.insert(place, tag);
            Ok(())
        }
    }
}
