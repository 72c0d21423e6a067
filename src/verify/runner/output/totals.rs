//! Reads the line in which a runner counts its tests.

/// The number in front of `word`, in a line such as `2 failed, 3 passed in 1s`.
pub fn number_before(line: &str, word: &str) -> usize {
    let words: Vec<&str> = line.split([' ', ',', ';']).collect();
    words.windows(2).find_map(|pair| pair[0].parse().ok().filter(|_| pair[1].starts_with(word))).unwrap_or(0)
}
