//! What the words around a block of code say about it.

/// Verbs that ask for a change.
const REQUESTS: &str = "add adjust apply bump change convert copy create delete do document drop edit extend fix make \
    mirror move port regenerate remove rename repeat replace rewrite update write";
/// Words that may stand ahead of such a verb.
const LEAD_INS: &str = "also and then please finally next afterwards additionally lastly you we should must need to \
    remember don t forget be sure could can";
/// Words that make a request an additional one.
const ADDITIONS: &str = "also then finally next afterwards additionally lastly too forget remember";

/// Whether `word` is in a list that has spaces between its words.
pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words of `text` in lower case.
pub fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether `text` has one of the phrases as whole words.
pub fn says(text: &str, phrases: &[&str]) -> bool {
    let text = format!(" {} ", words(text).join(" "));
    phrases.iter().any(|phrase| text.contains(&format!(" {phrase} ")))
}

/// Where the first sentence ends, outside code spans.
pub fn sentence_end(text: &str) -> Option<usize> {
    let mut in_code = false;
    for (at, c) in text.char_indices() {
        in_code ^= c == '`';
        let is_stop = c == '.'
            && text[at + 1..].starts_with([' ', '\n'])
            && !text[..at].ends_with("e.g")
            && !text[..at].ends_with("i.e");
        if !in_code && (is_stop || c == '。') {
            return Some(at);
        }
    }
    None
}

/// Where prose stands in relation to the blocks that spell a change out.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// A block follows, so a plain request describes that block.
    AheadOfBlock,
    AfterLastBlock,
}

/// Whether a line of prose asks for a change that the blocks do not make.
pub fn asks_for_more(line: &str, standing: Standing) -> bool {
    const ELSEWHERE: &[&str] = &[
        "same change",
        "same fix",
        "same edit",
        "same in",
        "same for",
        "same to",
        "same applies",
        "same goes",
        "do the same",
        "likewise",
        "similarly",
        "everywhere",
        "all callers",
        "all call sites",
        "every caller",
        "all occurrences",
        "other occurrences",
        "also applies",
    ];
    line.split(". ").flat_map(|sentence| sentence.split("; ")).any(|sentence| {
        // Such a sentence leads in to the next block.
        if standing == Standing::AheadOfBlock && sentence.trim_end_matches(['*', ' ']).ends_with(':') {
            return says(sentence, &["everywhere", "all callers", "all call sites", "all occurrences"]);
        }
        let said = words(sentence);
        let is_negated = says(sentence, &["no", "not", "nothing", "never"]) && !says(sentence, &["forget"]);
        let verb = said.iter().find(|word| !is_among(word, LEAD_INS) && word.parse::<u32>().is_err());
        let is_request = verb.is_some_and(|verb| is_among(verb, REQUESTS));
        let is_additional = said.iter().any(|word| is_among(word, ADDITIONS)) || says(sentence, &["as well"]);
        let is_duty = says(sentence, &["must", "should", "needs", "need", "has to", "have to"])
            && says(sentence, &["updated", "updating", "changed", "changing", "renamed", "removed", "added"]);
        let is_unexplained = is_additional || standing == Standing::AfterLastBlock;
        !is_negated && (says(sentence, ELSEWHERE) || ((is_request || is_duty) && is_unexplained))
    })
}

/// Whether `after` stands for code that it does not show, as in `// ... rest as before`.
pub fn elides(before: &str, after: &str) -> bool {
    after.lines().map(str::trim).filter(|line| !before.contains(line)).any(|line| {
        let remark = line.trim_start_matches(['/', '#', '*', '<', '!', '-', '{', ';', ' ']);
        let is_remark = remark != line;
        remark.starts_with('…')
            || (remark.starts_with("...") && (is_remark || remark == "..."))
            || (is_remark && says(remark, &["existing code", "rest of the", "as before", "rest unchanged"]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_further_request_from_a_description() {
        for (line, ahead, after) in [
            ("Make the same change in `b.py`.", true, true),
            ("Also add a test for zero.", true, true),
            ("It is safe. Then update the changelog.", true, true),
            ("Don't forget to bump the version", true, true),
            ("The docs must be updated too.", true, true),
            ("Rename the key.", false, true),
            ("2. Delete the old helper", false, true),
            ("Then update the caller:", false, true),
            ("Do not change the signature.", false, false),
            ("This also makes it faster.", false, false),
            ("Run the tests.", false, false),
        ] {
            assert_eq!(asks_for_more(line, Standing::AheadOfBlock), ahead, "{line}");
            assert_eq!(asks_for_more(line, Standing::AfterLastBlock), after, "{line}");
        }
    }
}
