//! The user's request, cut into words, clauses and literals, so that a small model need not.

use std::ops::Range;

/// Bytes of the request.
pub type Span = Range<usize>;

const QUOTES: [(char, char); 6] =
    [('"', '"'), ('“', '”'), ('„', '“'), ('«', '»'), ('「', '」'), ('\'', '\'')];
const JOINTS: &str = "and but then";
/// Words that name nothing.
const FILLERS: &str = "a an the my me i it its is are be this that these to in into on at of for \
    with as by from and or but then please both all field fields box form button link page";

pub fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

pub fn is_filler(word: &str) -> bool {
    is_among(word, FILLERS)
}

pub fn overlap(one: &Span, other: &Span) -> bool {
    one.start < other.end && other.start < one.end
}

/// A character that is a word by itself: a symbol, or one of a script written without spaces.
pub fn stands_alone(c: char) -> bool {
    let is_symbol = matches!(c, '×' | '\u{2190}'..='\u{2fff}' | '\u{1f000}'..);
    is_symbol || matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}')
}

pub struct Word {
    /// In lower case.
    pub text: String,
    pub span: Span,
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut open = false;
    for (at, c) in text.char_indices() {
        let joins = c.is_alphanumeric() && !stands_alone(c);
        if stands_alone(c) || (joins && !open) {
            words.push(Word { text: String::new(), span: at..at });
        }
        if let Some(word) = words.last_mut().filter(|_| joins || stands_alone(c)) {
            word.text.extend(c.to_lowercase());
            word.span.end = at + c.len_utf8();
        }
        open = joins;
    }
    words
}

pub struct Request {
    pub text: String,
    pub words: Vec<Word>,
    /// What is quoted, and email addresses. Their words are not the user's instructions.
    pub literals: Vec<Span>,
    pub clauses: Vec<Span>,
}

impl Request {
    pub fn new(text: String) -> Self {
        let (words, literals) = (words(&text), literals(&text));
        let mut request = Self { text, words, literals, clauses: Vec::new() };
        request.clauses = request.find_clauses();
        request
    }

    fn find_clauses(&self) -> Vec<Span> {
        let mut clauses: Vec<Span> = Vec::new();
        let mut open = false;
        for word in &self.words {
            let literal = self.literal_at(&word.span);
            if literal.is_none() && is_among(&word.text, JOINTS) {
                open = false;
                continue;
            }
            let span = literal.unwrap_or(&word.span);
            let is_break = |gap: &str| {
                gap.contains(['\n', '。', '，', '、'])
                    || (gap.contains([',', ';', '.', '!', '?']) && gap.contains(' '))
            };
            match clauses.last_mut() {
                Some(last)
                    if open && !self.text.get(last.end..span.start).is_some_and(is_break) =>
                {
                    last.end = span.end;
                }
                _ => clauses.push(span.clone()),
            }
            open = true;
        }
        clauses
    }

    pub fn literal_at(&self, span: &Span) -> Option<&Span> {
        self.literals.iter().find(|literal| overlap(literal, span))
    }

    pub fn clause_at(&self, span: &Span) -> Span {
        self.clauses.iter().find(|clause| overlap(clause, span)).unwrap_or(span).clone()
    }

    /// The user's own words within `span`, without the literals.
    pub fn said(&self, span: Span) -> impl Iterator<Item = &Word> {
        let first = self.words.partition_point(|word| word.span.start < span.start);
        let within = self.words[first..].iter().take_while(move |word| word.span.end <= span.end);
        within.filter(|word| self.literal_at(&word.span).is_none())
    }

    /// Whether one of the words in `list` is said within `span`.
    pub fn says(&self, span: Span, list: &str) -> bool {
        self.said(span).any(|word| is_among(&word.text, list))
    }

    pub fn all(&self) -> Span {
        0..self.text.len()
    }

    /// What stands before `span` in its clause.
    pub fn lead(&self, span: &Span) -> Span {
        self.clause_at(span).start.min(span.start)..span.start
    }

    /// The clause whose verb rules `span`. In "untick A, B and C" that is the first for all three.
    pub fn ruling_clause(&self, span: &Span) -> Span {
        let own = self.clause_at(span);
        if self.said(own.clone()).any(|word| !overlap(&word.span, span) && !is_filler(&word.text)) {
            return own;
        }
        let earlier = self.clauses.iter().rev().filter(|clause| clause.end <= own.start);
        let opens_with_verb = |clause: &&Span| {
            self.said((*clause).clone())
                .take(3)
                .any(|word| is_among(&word.text, super::asked::POINTING))
        };
        earlier.into_iter().find(opens_with_verb).cloned().unwrap_or(own)
    }

    /// Where `name` stands, as whole words. A part of a literal does not count.
    pub fn find(&self, name: &str) -> Vec<Span> {
        let wanted = words(name);
        let quoted = self.literals.iter().filter(|literal| {
            let inner = words(&self.text[(*literal).clone()]);
            match wanted.is_empty() {
                true => self.text[(*literal).clone()] == *name,
                false => {
                    inner.iter().map(|word| &word.text).eq(wanted.iter().map(|word| &word.text))
                }
            }
        });
        let mut found: Vec<Span> = quoted.cloned().collect();
        if wanted.iter().any(|word| !is_filler(&word.text)) {
            let same = |run: &&[Word]| run.iter().zip(&wanted).all(|(a, b)| a.text == b.text);
            let runs = self.words.windows(wanted.len()).filter(same);
            let spans = runs.map(|run| run[0].span.start..run[run.len() - 1].span.end);
            found.extend(spans.filter(|span| {
                self.literal_at(span).is_none_or(|it| span.start < it.start || it.end < span.end)
            }));
        }
        found
    }
}

fn literals(text: &str) -> Vec<Span> {
    let mut literals: Vec<Span> = Vec::new();
    let mut from = 0;
    while let Some(c) = text[from..].chars().next() {
        let start = from + c.len_utf8();
        let starts_word = !text[..from].ends_with(|c: char| c.is_ascii_alphanumeric());
        let closing = QUOTES.iter().find(|(open, _)| *open == c && starts_word);
        let end = closing.and_then(|(_, close)| {
            // An apostrophe within a word closes nothing.
            let ends =
                text[start..].match_indices(*close).map(|(at, mark)| (start + at, mark.len()));
            ends.into_iter().find(|(at, length)| {
                !text[at + length..].starts_with(|c: char| c.is_ascii_alphanumeric())
            })
        });
        from = end.map_or(start, |(at, length)| at + length);
        literals.extend(end.map(|(at, _)| start..at).filter(|span| !span.is_empty()));
    }
    let mut finder = linkify::LinkFinder::new();
    let emails = finder.kinds(&[linkify::LinkKind::Email]).links(text);
    let emails: Vec<Span> = emails
        .map(|email| email.start()..email.end())
        .filter(|email| !literals.iter().any(|literal| overlap(literal, email)))
        .collect();
    literals.extend(emails);
    literals.sort_by_key(|literal| literal.start);
    literals
}
