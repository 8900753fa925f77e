use crate::as_text::words;

words! {
    /// How sensitive an entry or column is, lowest first.
    #[derive(Default)]
    Classification, "a classification" {
        /// Nobody has said. This never reads as Public.
        #[default]
        Unclassified = "Unclassified",
        Public = "Public",
        Internal = "Internal",
        Confidential = "Confidential",
        Restricted = "Restricted",
    }
}
