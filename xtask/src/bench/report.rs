//! Prints figures, and how they stand against their targets.

/// Prints a Markdown table whose first row is its heading.
pub fn print_table(rows: &[Vec<String>]) {
    let Some(heading) = rows.first() else { return };
    let width = |column| rows.iter().filter_map(|row| row.get(column)).map(String::len).max();
    let widths: Vec<usize> = (0..heading.len()).filter_map(width).collect();
    let print = |row: &[String]| {
        let cells = row.iter().zip(&widths).map(|(cell, &width)| format!(" {cell:width$} |"));
        println!("|{}", cells.collect::<String>());
    };
    println!();
    print(heading);
    print(&widths.iter().map(|&width| "-".repeat(width)).collect::<Vec<_>>());
    rows.iter().skip(1).for_each(|row| print(row));
}

#[derive(Clone, Copy)]
pub enum Target {
    /// A multiple of the peer's figure.
    AtMost(f64),
    /// A multiple of the peer's figure.
    AtLeast(f64),
    /// In the figure's own unit.
    Under(f64),
}

impl Target {
    /// `None` if the target needs the peer, and the peer was not run.
    pub fn verdict(self, figure: f64, peer: Option<f64>) -> Option<String> {
        let ratio = peer.map(|peer| figure / peer);
        let (standing, met) = match self {
            Self::AtMost(most) => (format!("{:.2}x, at most {most}x", ratio?), ratio? <= most),
            Self::AtLeast(least) => (format!("{:.2}x, at least {least}x", ratio?), ratio? >= least),
            Self::Under(limit) => (format!("{figure:.1}, under {limit}"), figure < limit),
        };
        Some(format!("{standing}: {}", if met { "met" } else { "MISSED" }))
    }
}

#[cfg(test)]
mod tests {
    use super::Target::{AtLeast, AtMost, Under};

    #[test]
    fn a_verdict_follows_the_direction_of_its_target() {
        assert_eq!(AtMost(0.5).verdict(1.0, Some(4.0)).unwrap(), "0.25x, at most 0.5x: met");
        assert_eq!(AtLeast(2.0).verdict(1.0, Some(4.0)).unwrap(), "0.25x, at least 2x: MISSED");
        assert_eq!(Under(56.0).verdict(56.0, None).unwrap(), "56.0, under 56: MISSED");
        assert_eq!(AtLeast(2.0).verdict(1.0, None), None);
    }
}
