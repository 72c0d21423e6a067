//! Lets a UTF-16 file be edited as UTF-8 and written back as it was.

use encoding_rs::{UTF_8, UTF_16BE};

use crate::model::encoding::{decode_as, detect};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8, or anything else that is edited byte for byte.
    Bytes,
    Utf16 {
        big_endian: bool,
    },
}

impl Encoding {
    /// A byte order mark is kept. With no mark, a NUL shows that the file is binary and only starts as UTF-16 does.
    pub fn decode(content: Vec<u8>) -> (Self, Vec<u8>) {
        let detected = detect(&content);
        if detected != UTF_8
            && let Ok(text) = decode_as(detected, &content)
            && (text.starts_with('\u{feff}') || !text.contains('\0'))
        {
            return (Self::Utf16 { big_endian: detected == UTF_16BE }, text.into_owned().into_bytes());
        }
        (Self::Bytes, content)
    }

    /// `None` if an edit has cut a character in two.
    pub fn encode(self, content: &[u8]) -> Option<Vec<u8>> {
        let Self::Utf16 { big_endian } = self else { return Some(content.to_vec()) };
        // encoding_rs does not write UTF-16.
        let bytes = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
        Some(std::str::from_utf8(content).ok()?.encode_utf16().flat_map(bytes).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_comes_back_byte_for_byte() {
        let wide = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
        let little = Encoding::Utf16 { big_endian: false };
        let big = Encoding::Utf16 { big_endian: true };
        for (file, expected) in [
            (wide("\u{feff}中😀\r\n", u16::to_le_bytes), little),
            (wide("\u{feff}\u{feff}a\0", u16::to_be_bytes), big),
            (wide("é\n", u16::to_le_bytes), little),
            (wide("a中文\n", u16::to_be_bytes), big),
            (b"\xef\xbb\xbfa\xff".to_vec(), Encoding::Bytes),
            (b"\xff\xfea\0b".to_vec(), Encoding::Bytes),
            (b"\xff\xfe\0\xd8a\0".to_vec(), Encoding::Bytes),
            (b"\0asm\x01\0\0\0".to_vec(), Encoding::Bytes),
            (Vec::new(), Encoding::Bytes),
        ] {
            let (encoding, text) = Encoding::decode(file.clone());
            assert_eq!(encoding, expected, "{file:?}");
            assert_eq!(encoding.encode(&text), Some(file));
        }
    }
}
