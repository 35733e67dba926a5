//! Ranks lines and passages against a query, with BM25.

/// The words of a text, with each ideograph as a word of its own.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphanumeric());
    runs.flat_map(|run| run.split_inclusive(|c| c >= '\u{2e80}'))
}

/// How far `word` counts as `term`. A shared stem counts for less, in any language that
/// inflects at the end.
fn likeness(word: &str, term: &str) -> f32 {
    if word == term {
        return 1.0;
    }
    let shared = word.bytes().zip(term.bytes()).take_while(|(a, b)| a == b).count();
    let numeric = term.starts_with(|c: char| c.is_ascii_digit());
    let stem = shared >= 4 && shared + 2 >= word.len().min(term.len()).max(6)
        || shared >= 3 && shared == term.len();
    if stem && !numeric { 0.5 } else { 0.0 }
}

/// A score for each text, which is zero if it has none of the query's words.
pub fn scores<'a>(query: &str, texts: impl Iterator<Item = &'a str>) -> Vec<f32> {
    const SATURATION: f32 = 1.2;
    const LENGTH_WEIGHT: f32 = 0.6;
    let query = query.to_lowercase();
    let terms: Vec<&str> = words(&query).take(32).collect();
    let counted: Vec<(Vec<f32>, f32, bool)> = texts
        .map(|text| {
            let text = text.to_lowercase();
            let words: Vec<&str> = words(&text).collect();
            let count = |term: &&str| words.iter().map(|word| likeness(word, term)).sum();
            let phrase = terms.len() > 1 && words.windows(terms.len()).any(|run| run == terms);
            (terms.iter().map(count).collect(), words.len() as f32, phrase)
        })
        .collect();
    let total = counted.len() as f32;
    let usual = (counted.iter().map(|text| text.1).sum::<f32>() / total).max(1.0);
    let rarities: Vec<f32> = (0..terms.len())
        .map(|term| counted.iter().filter(|text| text.0[term] > 0.0).count() as f32)
        .map(|holders| (1.0 + (total - holders + 0.5) / (holders + 0.5)).ln())
        .collect();
    let score = |(counts, length, phrase): &(Vec<f32>, f32, bool)| {
        let damping = SATURATION * (1.0 - LENGTH_WEIGHT + LENGTH_WEIGHT * length / usual);
        let weights = counts.iter().zip(&rarities);
        let sum: f32 = weights.map(|(count, rarity)| rarity * count / (count + damping)).sum();
        if *phrase { sum * 2.0 } else { sum }
    };
    counted.iter().map(score).collect()
}

/// The indexes of the positive scores, best first, and in document order among equals.
pub fn best_first(scores: &[f32]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..scores.len()).filter(|&at| scores[at] > 0.0).collect();
    order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
    order
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranked(query: &str, texts: &[&str]) -> Vec<usize> {
        best_first(&scores(query, texts.iter().copied()))
    }

    #[test]
    fn rare_words_and_whole_phrases_come_first() {
        let texts = ["Invoice 10420", "Invoice 7", "Invoice 1042 paid", "Help"];
        assert_eq!(ranked("invoice 1042", &texts), [2, 0, 1]);
    }

    #[test]
    fn inflections_and_ideographs_match() {
        assert_eq!(ranked("directors", &["Our director", "Dirt"]), [0]);
        assert_eq!(ranked("東京", &["大阪の天気", "東京の天気"]), [1]);
        assert!(ranked("?", &["?"]).is_empty());
    }
}
