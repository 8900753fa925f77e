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

impl Classification {
    /// How long a request is for unless it says, in days.
    pub fn usual_days(self) -> u32 {
        if self == Self::Restricted { 30 } else { 90 }
    }

    /// The longest that a request can be for, in days.
    pub fn most_days(self) -> u32 {
        if self == Self::Restricted { 90 } else { 365 }
    }

    /// How often the readers are reviewed.
    pub fn review_months(self) -> Option<u32> {
        match self {
            Self::Restricted => Some(3),
            Self::Confidential => Some(6),
            _ => None,
        }
    }

    /// What someone who reads such data should know.
    pub fn handling(self) -> &'static [&'static str] {
        match self {
            Self::Unclassified => {
                &["Nobody has said how sensitive this is. Ask its owner before you share it."]
            }
            Self::Public => &["It may be shared with anyone, also outside the organisation."],
            Self::Internal => &[
                "Share it inside the organisation only.",
                "A request gives access for up to a year.",
            ],
            Self::Confidential => &[
                "Share it only with people who have access themselves.",
                "Keep copies only where access is as narrow.",
                "A request gives access for up to a year. Readers are reviewed twice a year.",
            ],
            Self::Restricted => &[
                "Use it only for the reason that you gave, and do not copy or export it.",
                "Access always has an end. A request gives it for up to 90 days.",
                "Readers are reviewed every quarter.",
            ],
        }
    }
}
