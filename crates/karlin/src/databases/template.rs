//! Format strings in which `%` and a letter stand for a field.

use karlin_core::{Error, Result};

enum Piece {
    Text(String),
    Field(char),
}

/// A line of text and fields.
pub struct Template {
    pieces: Vec<Piece>,
    /// The number after `%m`.
    pub mask_algorithm: Option<String>,
}

impl Template {
    /// `known` holds the letters that `flag` allows.
    pub fn parse(format: &str, flag: &str, known: &str) -> Result<Self> {
        let (mut pieces, mut mask_algorithm, mut rest) = (Vec::new(), None, format);
        let wrong = |cause: String| {
            let fields: Vec<_> = known.chars().map(|letter| format!("%{letter}")).collect();
            Error::input(format!("{flag} {cause}; it takes {}", fields.join(" ")))
        };
        while let Some((text, after)) = rest.split_once('%') {
            pieces.push(Piece::Text(text.into()));
            let mut letters = after.chars();
            let letter = letters.next().unwrap_or(' ');
            rest = letters.as_str();
            pieces.push(match letter {
                '%' => Piece::Text("%".into()),
                _ if known.contains(letter) => Piece::Field(letter),
                _ => return Err(wrong(format!("has the unknown field %{letter}"))),
            });
            if letter == 'm' {
                let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
                let id = &rest[..rest.len() - after.len()];
                if id.is_empty() || *mask_algorithm.get_or_insert_with(|| id.to_owned()) != id {
                    return Err(Error::input(
                        "%m needs one masking algorithm's id, as in %m11",
                    ));
                }
                rest = after;
            }
        }
        if !pieces.iter().any(|piece| matches!(piece, Piece::Field(_))) {
            return Err(wrong("has no field".into()));
        }
        pieces.push(Piece::Text(format!("{rest}\n")));
        Ok(Self {
            pieces,
            mask_algorithm,
        })
    }

    pub fn uses(&self, letters: &str) -> bool {
        let is_used = |piece: &Piece| matches!(piece, Piece::Field(it) if letters.contains(*it));
        self.pieces.iter().any(is_used)
    }

    /// Appends one line, for which `field` appends each field.
    pub fn render(
        &self,
        line: &mut Vec<u8>,
        mut field: impl FnMut(char, &mut Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => line.extend(text.as_bytes()),
                Piece::Field(letter) => field(*letter, line)?,
            }
        }
        Ok(())
    }
}
