//! Splits the parent's input into lines, none of which can be too long to hold.

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt};

const LINE_LIMIT_MIB: u64 = 16;

pub struct Input(pub Box<dyn AsyncBufRead + Send + Sync + Unpin>);

impl Input {
    /// The next line that is not blank, or why it is refused. None at the end of input.
    pub async fn read_line(&mut self) -> Option<Result<String, String>> {
        loop {
            let mut line = self.read_piece().await?;
            if is_cut(&line) {
                while self.read_piece().await.is_some_and(|rest| is_cut(&rest)) {}
                return Some(Err(format!("the line is longer than the limit of {LINE_LIMIT_MIB} MiB")));
            }
            line.drain(..if line.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 });
            if !line.trim_ascii().is_empty() {
                return Some(String::from_utf8(line).map_err(|_| "the line is not UTF-8 text".into()));
            }
        }
    }

    async fn read_piece(&mut self) -> Option<Vec<u8>> {
        let mut piece = Vec::new();
        let read = (&mut self.0).take((LINE_LIMIT_MIB << 20) + 1).read_until(b'\n', &mut piece).await;
        read.is_ok_and(|count| count > 0).then_some(piece)
    }
}

fn is_cut(piece: &[u8]) -> bool {
    piece.len() as u64 > LINE_LIMIT_MIB << 20 && !piece.ends_with(b"\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use std::io::Cursor;
    use tokio::io::BufReader;

    #[tokio::main(flavor = "current_thread")]
    async fn lines_of(bytes: Vec<u8>, chunk: usize) -> Vec<String> {
        let mut input = Input(Box::new(BufReader::with_capacity(chunk, Cursor::new(bytes))));
        let mut lines = Vec::new();
        while let Some(line) = input.read_line().await {
            lines.push(line.unwrap().trim().to_owned());
        }
        lines
    }

    proptest! {
        #[test]
        fn lines_survive_any_chunking_and_line_end(
            lines in prop::collection::vec("[a-zé😀{}\"]{1,9}", 0..6),
            separator in "(\r?\n ?){1,3}",
            chunk in 1..9_usize,
        ) {
            prop_assert_eq!(lines_of(format!("\u{feff}{}", lines.join(&separator)).into(), chunk), lines);
        }
    }
}
